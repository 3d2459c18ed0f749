#include "support/folder.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "datacharter/util/error.hpp"
#include "datacharter/util/files.hpp"

namespace datacharter::test {

namespace fs = std::filesystem;

Folder::Folder() {
  std::string pattern = (fs::temp_directory_path() / "datacharter-XXXXXX").string();
  if (!mkdtemp(pattern.data())) throw Error("cannot make a temporary folder");
  m_path = pattern;
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(m_path, ignored);
}

void Folder::write(const std::string& name, const std::string& content) const {
  util::prepare_to_write(m_path / name);
  util::write_file(m_path / name, content);
}

std::string Folder::read(const std::string& name) const {
  return read_bytes(m_path / name);
}

std::string Folder::read_all(const std::string& name) const {
  std::string bytes;
  for (const auto& entry : fs::recursive_directory_iterator(m_path / name)) {
    if (entry.is_regular_file()) bytes += read_bytes(entry.path());
  }
  return bytes;
}

std::string read_bytes(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

}  // namespace datacharter::test
