#include "datacharter/util/compress.hpp"

#include <zlib.h>

#include <new>

namespace datacharter::util {

std::string compress(std::string_view text) {
  uLongf size = compressBound(text.size());
  std::string bytes(size, '\0');
  if (::compress(reinterpret_cast<Bytef*>(bytes.data()), &size, reinterpret_cast<const Bytef*>(text.data()),
                 text.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  bytes.resize(size);
  return bytes;
}

std::optional<std::string> decompress(std::string_view bytes, size_t size) {
  constexpr size_t k_best_ratio = 1032;  // The most that deflate can achieve.
  if (size > bytes.size() * k_best_ratio) return std::nullopt;
  std::string text(size, '\0');
  uLongf written = size;
  const int result = uncompress(reinterpret_cast<Bytef*>(text.data()), &written,
                                reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  if (result != Z_OK || written != size) return std::nullopt;
  return text;
}

}  // namespace datacharter::util
