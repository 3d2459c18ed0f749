#pragma once

#include <filesystem>

#include "safe_files.hpp"

namespace datacharter::serve {

constexpr size_t k_version_bytes = 64;

/// A suite or a guide, which can only be a plain file in `evals/` or `guides/`.
class EditedFile {
public:
  /// A draft stands in its folder's `drafts/`, where no run reads it unless it is asked to.
  enum class Stage : uint8_t { adopted, draft };

  /// Rejects any other folder, a name that the loader would pass over, and a link.
  EditedFile(std::filesystem::path root, std::string folder, std::string name, Stage stage = Stage::adopted);

  std::string shown() const { return m_folder + "/" + m_name; }
  bool is_guide() const { return m_folder == "guides"; }
  /// Byte for byte.
  std::string read() const;
  /// Its `text` and `version`, and the `diff` from that text to `instead`. Null when there is no such file.
  Json on_disk(const std::string& instead) const;
  /// Rejects a name that another file stands in the way of.
  void require_place() const;
  // `version` is that of the text which the caller last saw, or empty for a file that must be new.
  void save(const std::string& text, const std::string& version) const;
  /// As `save`, but the text need not load.
  void write(const std::string& text, const std::string& version) const;
  void remove(const std::string& version) const;

private:
  std::filesystem::path path() const { return m_root / m_folder / m_name; }
  /// Rejects any other version with 409 and `on_disk`.
  void require_version(const std::string& version, const std::string& instead) const;

  std::filesystem::path m_root;
  std::string m_folder;
  std::string m_name;
};

std::string version_of(const std::string& text);
/// The names of the suites' files or the guides'.
util::Strings file_names(const std::filesystem::path& root, const std::string& folder);
/// The names of those in the folder's `drafts/`.
util::Strings draft_names(const std::filesystem::path& root, const std::string& folder);
/// Rejects a name that is not one of a file that the loader would read in that folder.
void check_file_name(const std::string& folder, const std::string& name);
}  // namespace datacharter::serve
