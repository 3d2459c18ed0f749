#pragma once

#include <filesystem>
#include <optional>

#include "datacharter/util/file_lock.hpp"

namespace datacharter::data {

/// A new folder under `.datacharter/copies/`, removed with its scope or else by a later sweep.
class ScratchFolder {
public:
  explicit ScratchFolder(const std::filesystem::path& workspace_root);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return m_path; }

  /// Removes those whose process has ended.
  static void sweep(const std::filesystem::path& workspace_root);

private:
  std::filesystem::path m_path;
  std::optional<util::FileLock> m_in_use;
};

}  // namespace datacharter::data
