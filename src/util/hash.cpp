#include "datacharter/util/hash.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <fstream>
#include <memory>

#include "datacharter/util/cancel.hpp"
#include "datacharter/util/error.hpp"

namespace datacharter::util {

namespace {

class Hasher {
public:
  Hasher() { XXH3_128bits_reset(m_state.get()); }
  void add(std::string_view bytes) { XXH3_128bits_update(m_state.get(), bytes.data(), bytes.size()); }
  std::string digest() const {
    const XXH128_hash_t value = XXH3_128bits_digest(m_state.get());
    return fmt::format("{:016x}{:016x}", value.high64, value.low64);
  }

private:
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> m_state{XXH3_createState(), XXH3_freeState};
};

}  // namespace

std::string hash(const Strings& parts) {
  Hasher hasher;
  for (const auto& part : parts) {
    hasher.add(fmt::format("{}:", part.size()));
    hasher.add(part);
  }
  return hasher.digest();
}

uint64_t hash_number(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

std::string hash_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string block(size_t{1} << 17, '\0');
  Hasher hasher;
  while (file.read(block.data(), static_cast<std::streamsize>(block.size())).gcount() > 0) {
    throw_if_cancelled();
    hasher.add(std::string_view(block).substr(0, file.gcount()));
  }
  if (!file.eof()) throw Error("cannot read {}", path.string());
  return hasher.digest();
}

}  // namespace datacharter::util
