#pragma once

#include <deque>
#include <filesystem>
#include <memory>
#include <string>

struct zip;  // NOLINT(readability-identifier-naming)

namespace datacharter::util {

/// A zip file that appears whole at `finish`, or not at all.
class ZipWriter {
public:
  explicit ZipWriter(std::filesystem::path path);

  void add(const std::string& name, std::string content);
  void finish();

private:
  [[noreturn]] void fail() const;

  std::filesystem::path m_path;
  std::deque<std::string> m_contents;  ///< libzip reads them only at the end.
  std::unique_ptr<zip, void (*)(zip*)> m_archive;
};

}  // namespace datacharter::util
