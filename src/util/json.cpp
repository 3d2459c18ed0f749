#include "datacharter/util/json.hpp"

#include <nlohmann/json.hpp>

namespace datacharter::util {

namespace {

// Copying and serialising a value recurse, so depth is bounded before one is built.
bool nests_deeper(std::string_view text, int limit) {
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (c == '\\') ++i;
    } else if (c == '[' || c == '{') {
      if (++depth > limit) return true;
    } else if (c == ']' || c == '}') {
      --depth;
    }
  }
  return false;
}

}  // namespace

Json parse_json(std::string_view text, int max_depth) {
  if (nests_deeper(text, max_depth)) return Json::value_t::discarded;
  return Json::parse(text, nullptr, false);
}

std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

const Json& member(const Json& object, std::string_view key) {
  static const Json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

const std::string& text_of(const Json& object, std::string_view key) {
  static const std::string absent;
  const Json& value = member(object, key);
  return value.is_string() ? value.get_ref<const std::string&>() : absent;
}

}  // namespace datacharter::util
