#pragma once

#include <filesystem>
#include <memory>
#include <optional>

namespace datacharter::util {

/// An exclusive lock on a file, which the system releases when the process ends, however it ends.
class FileLock {
public:
  /// Waits for it. Creates the file if need be.
  static FileLock acquire(const std::filesystem::path& path);
  /// Nothing when someone else holds it for all of this time.
  static std::optional<FileLock> try_acquire(const std::filesystem::path& path, double seconds = 0);

private:
  explicit FileLock(const std::filesystem::path& path);

  std::shared_ptr<const int> m_descriptor;
};

}  // namespace datacharter::util
