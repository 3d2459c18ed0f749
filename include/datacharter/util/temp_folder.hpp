#pragma once

#include <sys/stat.h>

#include <filesystem>

#include "datacharter/util/error.hpp"
#include "datacharter/util/random.hpp"

namespace datacharter::util {

/// A new folder that only this user can open, removed with its scope.
class TempFolder {
public:
  explicit TempFolder(const std::filesystem::path& parent)
      : m_path(parent / ("datacharter-" + random_token().substr(0, 12))) {
    if (mkdir(m_path.c_str(), S_IRWXU) != 0)
      throw Error("cannot write {}: {}", m_path.string(), std::generic_category().message(errno));
  }
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(m_path, ignored);
  }

  const std::filesystem::path& path() const { return m_path; }

private:
  std::filesystem::path m_path;
};

}  // namespace datacharter::util
