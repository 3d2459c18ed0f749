#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>

namespace datacharter {

using Json = nlohmann::ordered_json;

namespace util {

/// Parses text from outside. Anything that is not JSON, or is nested absurdly deep, gives a discarded value.
Json parse_json(std::string_view text, int max_depth = 200);

/// Serialises without failing: bytes that are not UTF-8 become U+FFFD.
std::string dump(const Json& value, int indent = -1);

/// The member, or null when it is absent or `object` is not an object.
const Json& member(const Json& object, std::string_view key);

/// The member's text, or "" when it is anything but a string.
const std::string& text_of(const Json& object, std::string_view key);

}  // namespace util
}  // namespace datacharter
