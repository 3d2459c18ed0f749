#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace datacharter::util {

/// A file that the build has compiled in.
struct EmbeddedFile {
  std::string_view path;
  std::string_view content;
};

/// Errors begin with the path.
std::string read_bytes(const std::filesystem::path& path, size_t max_megabytes);

/// A UTF-8 text file without its byte-order mark, with "\n" line ends. Errors begin with the path.
std::string read_text(const std::filesystem::path& path, size_t max_megabytes);

/// Writes beside the file and renames, so a reader sees the old content or the new, whole.
void write_file(const std::filesystem::path& path, std::string_view content);

/// Creates the file's folder, and throws if `write_file` could not succeed there.
void prepare_to_write(const std::filesystem::path& path);

/// Differs once the file has been written to or replaced.
std::string file_stamp(const std::filesystem::path& path);

/// The same for a data file, or a database's log. Empty when it is missing or empty.
std::string data_stamp(const std::string& file);

/// Where DuckDB or SQLite keeps a database's latest changes, which is beside the target of a link.
std::string log_file(const std::string& database, std::string_view suffix);

}  // namespace datacharter::util
