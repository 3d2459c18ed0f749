#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "datacharter/record/json.hpp"
#include "datacharter/util/error.hpp"

// How a record's members become JSON, for the files of this room that define its stored form. An enum is
// NAMED in the order of its values.

namespace datacharter::record {

template <typename Value>
void write(Json& json, const char* key, const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    json[key] = names(value).at(static_cast<size_t>(value));
  } else if constexpr (requires { value.has_value(); }) {
    if (value) json[key] = *value;
  } else if constexpr (requires { value.empty(); }) {
    if (!value.empty()) json[key] = value;
  } else {
    json[key] = value;
  }
}

template <typename Value>
void read(const Json& json, const char* key, Value& value) {
  const Json& stored = util::member(json, key);
  if (stored.is_null()) return;
  if constexpr (std::is_enum_v<Value>) {
    const auto known = names(value);
    const auto found = std::find(known.begin(), known.end(), stored.get<std::string>());
    if (found == known.end()) throw Error("'{}' has the unknown value {}", key, util::dump(stored));
    value = static_cast<Value>(found - known.begin());
  } else if constexpr (requires { value.has_value(); }) {
    value = stored.get<typename Value::value_type>();
  } else {
    stored.get_to(value);
  }
}

/// The default, for the records whose older stored forms need no upgrade.
void upgrade(auto& /*record*/) {}

/// A member is stored under its own name, unless it had another when its format was released.
constexpr const char* stored_key(const char* member) {
  return std::string_view(member) == "other_model" ? "rival" : member;
}

// nlohmann's own macros serve neither ordered objects nor optional members.
#define WRITE_MEMBER(member) write(json, stored_key(#member), value.member);
#define READ_MEMBER(member) read(json, stored_key(#member), value.member);
// NOLINTBEGIN(bugprone-macro-parentheses)
#define STORED(Type, ...)                                                \
  void to_json(Json& json, const Type& value) {                          \
    json = Json::object();                                               \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(WRITE_MEMBER, __VA_ARGS__)) \
  }                                                                      \
  void from_json(const Json& json, Type& value) {                        \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(READ_MEMBER, __VA_ARGS__))  \
    upgrade(value);                                                      \
  }
#define NAMED(Enum, ...)                                \
  static constexpr auto names(Enum) {                   \
    return std::array{__VA_ARGS__};                     \
  }                                                     \
  std::string name_of(Enum value) {                     \
    return names(value).at(static_cast<size_t>(value)); \
  }
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace datacharter::record
