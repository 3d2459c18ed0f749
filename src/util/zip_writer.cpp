#include "datacharter/util/zip_writer.hpp"

#include <zip.h>

#include <tuple>

#include "datacharter/util/error.hpp"

namespace datacharter::util {

ZipWriter::ZipWriter(std::filesystem::path path)
    : m_path(std::move(path)),
      m_archive(zip_open(std::filesystem::weakly_canonical(m_path).c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr),
                zip_discard) {
  if (!m_archive) throw Error("cannot write {}: a zip needs a plain file.", m_path.string());
}

void ZipWriter::fail() const {
  throw Error("cannot write {}: {}", m_path.string(), zip_strerror(m_archive.get()));
}

void ZipWriter::add(const std::string& name, std::string content) {
  const std::string& kept = m_contents.emplace_back(std::move(content));
  zip_source_t* source = zip_source_buffer(m_archive.get(), kept.data(), kept.size(), 0);
  if (source && zip_file_add(m_archive.get(), name.c_str(), source, ZIP_FL_ENC_UTF_8) >= 0) return;
  zip_source_free(source);
  fail();
}

void ZipWriter::finish() {
  if (zip_close(m_archive.get()) != 0) fail();
  std::ignore = m_archive.release();
}

}  // namespace datacharter::util
