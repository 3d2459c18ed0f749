#include "datacharter/util/files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <system_error>

#include "datacharter/util/error.hpp"
#include "datacharter/util/random.hpp"
#include "datacharter/util/text.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::util {

namespace fs = std::filesystem;

namespace {

std::string system_reason() {
  return std::generic_category().message(errno);
}

/// With the mode of the file that it `replaces`, which is set before there is anything to read.
bool write_in_place(const fs::path& path, std::string_view content, const fs::path& replaces) {
  std::ofstream file(path, std::ios::binary);
  if (struct stat old{}; file && path != replaces && stat(replaces.c_str(), &old) == 0)
    chmod(path.c_str(), old.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
  file.write(content.data(), static_cast<std::streamsize>(content.size()));
  file.close();
  return file.good();
}

}  // namespace

std::string read_bytes(const fs::path& path, size_t max_megabytes) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (error) throw Error("{}: cannot be read: {}", path.string(), error.message());
  if (size > max_megabytes << 20) throw Error("{}: is larger than the limit of {} MB", path.string(), max_megabytes);
  std::ifstream file(path, std::ios::binary);
  std::string text(size, '\0');
  if (!file.read(text.data(), static_cast<std::streamsize>(size))) {
    throw Error("{}: cannot be read: {}", path.string(), system_reason());
  }
  return text;
}

std::string read_text(const fs::path& path, size_t max_megabytes) {
  std::string text = read_bytes(path, max_megabytes);
  if (text.starts_with("\uFEFF")) text.erase(0, 3);
  text = replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  if (const size_t bad = first_invalid_utf8(text); bad != std::string::npos) {
    const auto line = std::ranges::count(std::string_view(text).substr(0, bad), '\n') + 1;
    throw Error("{}:{}: this is not UTF-8 text. Save the file with the UTF-8 encoding.", path.string(), line);
  }
  return text;
}

void write_file(const fs::path& path, std::string_view content) {
  // Renaming would replace a device, a pipe or a link with a plain file.
  const bool in_place = fs::is_symlink(path) || (fs::exists(path) && !fs::is_regular_file(path));
  // Another thread or process may be writing the same file.
  const fs::path target =
      in_place ? path : fs::path(fmt::format("{}.{}.tmp", path.string(), random_token().substr(0, 8)));
  if (write_in_place(target, content, path) && (in_place || std::rename(target.c_str(), path.c_str()) == 0)) return;
  const std::string reason = system_reason();
  if (!in_place) unlink(target.c_str());
  throw Error("cannot write {}: {}", path.string(), reason);
}

void prepare_to_write(const fs::path& path) {
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error("cannot write {}: {}", path.string(), error.message());
  if (fs::is_directory(path)) throw Error("cannot write {}: it is a folder. Name a file.", path.string());
  const bool special = fs::exists(path) && !fs::is_regular_file(path);
  if (access((special ? path : folder).c_str(), W_OK) != 0)
    throw Error("cannot write {}: {}", path.string(), system_reason());
}

std::string file_stamp(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return "missing";
  std::error_code ignored;
#ifdef __APPLE__
  const timespec changed = status.st_ctimespec;
#else
  const timespec changed = status.st_ctim;
#endif
  return fmt::format("{}-{}-{}.{}-{}", status.st_ino, status.st_size, changed.tv_sec, changed.tv_nsec,
                     static_cast<long long>(fs::last_write_time(path, ignored).time_since_epoch().count()));
}

// Merely reading a SQLite file may leave an empty log behind, or set its owner anew.
std::string data_stamp(const std::string& file) {
  std::error_code missing;
  const uintmax_t size = fs::file_size(file, missing);
  if (missing || size == 0) return "";
  if (!file.ends_with("-wal")) return file_stamp(file);
  return fmt::format("{}-{}", size,
                     static_cast<long long>(fs::last_write_time(file, missing).time_since_epoch().count()));
}

std::string log_file(const std::string& database, std::string_view suffix) {
  std::error_code missing;
  const fs::path target = fs::canonical(database, missing);
  return fmt::format("{}{}", missing ? database : target.string(), suffix);
}

}  // namespace datacharter::util
