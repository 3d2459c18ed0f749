#pragma once

#include <nlohmann/json_fwd.hpp>

#include <algorithm>
#include <string>
#include <string_view>

namespace datacharter {

/// An object's members, in their order. nlohmann's own copies each value whole whenever its vector grows, since a pair
/// with a constant key cannot be moved safely.
template <class Key, class Value, class Less, class Allocator>
struct JsonMembers : nlohmann::ordered_map<Key, Value, Less, Allocator> {
  using Base = nlohmann::ordered_map<Key, Value, Less, Allocator>;
  using Base::Base;

  template <class Name>
  auto emplace(Name&& name, Value&& value) {
    if (const auto found = this->find(name); found != this->end()) return std::pair(found, false);
    if (this->size() == this->capacity()) {
      typename Base::Container larger;
      larger.reserve(std::max<size_t>(4, 2 * this->size()));
      for (auto& [key, member] : *this) larger.emplace_back(key, std::move(member));
      this->swap(larger);
    }
    this->emplace_back(std::forward<Name>(name), std::move(value));
    return std::pair(std::prev(this->end()), true);
  }

  template <class Name>
  Value& operator[](Name&& name) {
    return emplace(std::forward<Name>(name), Value()).first->second;
  }
};

using Json = nlohmann::basic_json<JsonMembers>;

namespace util {

/// Depth is limited because copying and serialising recurse, and keys because an ordered object fills in quadratic
/// time.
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
