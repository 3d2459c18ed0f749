#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace datacharter::util {

std::string compress(std::string_view text);

/// Nothing unless the bytes came from `compress` of a text of this size.
std::optional<std::string> decompress(std::string_view bytes, size_t size);

}  // namespace datacharter::util
