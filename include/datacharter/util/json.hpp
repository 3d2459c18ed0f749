#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>

namespace datacharter {

using Json = nlohmann::ordered_json;

namespace util {

/// Copying and serialising a value recurse, and an ordered object takes quadratic time to fill.
struct JsonLimits {
  size_t depth = 200;
  size_t keys = 1000;  ///< In one object.
};

/// Parses text from outside. Anything that is not JSON, or is past a limit, gives a discarded value.
Json parse_json(std::string_view text, const JsonLimits& limits = {});
/// Such as "is nested past the limit of 200 levels". Empty when the text is within the limits.
std::string passed_json_limit(std::string_view text, const JsonLimits& limits = {});

/// A string's own text, "" for null, and anything else as JSON.
std::string as_text(const Json& value);

/// Serialises without failing: bytes that are not UTF-8 become U+FFFD.
std::string dump(const Json& value, int indent = -1);

/// The member, or null when it is absent or `object` is not an object.
const Json& member(const Json& object, std::string_view key);

/// The member's text, or "" when it is anything but a string.
const std::string& text_of(const Json& object, std::string_view key);

}  // namespace util
}  // namespace datacharter
