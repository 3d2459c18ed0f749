#include "datacharter/util/json.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "datacharter/util/text.hpp"

namespace datacharter::util {

std::string passed_json_limit(std::string_view text, const JsonLimits& limits) {
  std::vector<size_t> keys_at_depth;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (c == '\\') ++i;
    } else if (c == '[' || c == '{') {
      if (keys_at_depth.size() == limits.depth)
        return fmt::format("is nested past the limit of {} levels", limits.depth);
      keys_at_depth.push_back(0);
    } else if (keys_at_depth.empty()) {
      continue;
    } else if (c == ']' || c == '}') {
      keys_at_depth.pop_back();
    } else if (c == ':' && ++keys_at_depth.back() > limits.keys) {
      return fmt::format("has an object past the limit of {}", count_of(limits.keys, "key"));
    }
  }
  return "";
}

Json parse_json(std::string_view text, const JsonLimits& limits) {
  if (!passed_json_limit(text, limits).empty()) return Json::value_t::discarded;
  return Json::parse(text, nullptr, false);
}

std::string as_text(const Json& value) {
  if (value.is_null()) return "";
  return value.is_string() ? value.get<std::string>() : dump(value);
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
