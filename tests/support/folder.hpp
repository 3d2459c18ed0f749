#pragma once

#include <filesystem>
#include <string>

namespace datacharter::test {

/// A temporary folder, removed with its scope.
class Folder {
public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  const std::filesystem::path& path() const { return m_path; }
  std::string path(const std::string& name) const { return (m_path / name).string(); }
  void write(const std::string& name, const std::string& content) const;
  std::string read(const std::string& name) const;
  /// Every byte of every file under a subfolder.
  std::string read_all(const std::string& name) const;

private:
  std::filesystem::path m_path;
};

std::string read_bytes(const std::filesystem::path& path);

}  // namespace datacharter::test
