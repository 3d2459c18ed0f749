#pragma once

#include <sys/stat.h>
#include <zip.h>

#include <stdexcept>
#include <vector>

#include "support/folder.hpp"

namespace datacharter::test {

struct Zipped {
  std::string path;
  std::string content;
  zip_uint32_t type = S_IFREG;
  bool is_encrypted = false;
};

/// The bytes of a zip, whose paths are just as they are given. One that libzip will not write is left out.
inline std::string zip_of(const std::vector<Zipped>& files) {
  const Folder folder;
  zip_t* archive = zip_open(folder.path("a.zip").c_str(), ZIP_CREATE, nullptr);
  for (const Zipped& file : files) {
    zip_source_t* source = zip_source_buffer(archive, file.content.data(), file.content.size(), 0);
    const zip_int64_t added = zip_file_add(archive, file.path.c_str(), source, ZIP_FL_ENC_UTF_8);
    if (added < 0) {
      zip_source_free(source);
      continue;
    }
    const auto index = static_cast<zip_uint64_t>(added);
    zip_file_set_external_attributes(archive, index, 0, ZIP_OPSYS_UNIX, (file.type | 0644) << 16);
    if (file.is_encrypted) zip_file_set_encryption(archive, index, ZIP_EM_AES_256, "password");
  }
  if (zip_close(archive) != 0) throw std::runtime_error(zip_strerror(archive));
  return folder.read("a.zip");
}

}  // namespace datacharter::test
