#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "datacharter/util/text.hpp"

namespace datacharter::util {

/// 32 hex digits, the same on every machine. Where one part ends and the next begins counts.
std::string hash(const Strings& parts);

uint64_t hash_number(std::string_view text);
std::string hash_file(const std::filesystem::path& path);

}  // namespace datacharter::util
