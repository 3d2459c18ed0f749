#include "datacharter/workspace/values.hpp"

#include "datacharter/util/error.hpp"
#include "datacharter/util/text.hpp"

namespace datacharter::workspace {

std::optional<bool> as_boolean(std::string_view text) {
  const std::string word = util::lower(text);
  if (util::is_one_of(word, {"true", "yes", "on"})) return true;
  if (util::is_one_of(word, {"false", "no", "off"})) return false;
  return std::nullopt;
}

bool parse_boolean(std::string_view text) {
  const auto value = as_boolean(text);
  if (!value) throw Error("'{}' must be true or false.", text);
  return *value;
}

int parse_count(std::string_view text, int least, int most) {
  const auto value = util::parse_integer(text);
  if (!value || *value < least || *value > most) {
    throw Error("'{}' must be a whole number from {} to {}.", text, least, util::with_commas(most));
  }
  return static_cast<int>(*value);
}

double parse_seconds(std::string_view text) {
  const auto value = util::parse_double(text);
  if (!value || *value <= 0 || *value > 86400)
    throw Error("'{}' must be a number of seconds, above 0 and at most 86400.", text);
  return *value;
}

double parse_fraction(std::string_view text) {
  const bool percent = text.ends_with('%');
  const auto value = util::parse_double(util::trim(text.substr(0, text.size() - (percent ? 1 : 0))));
  if (!value || *value < 0 || *value > (percent ? 100 : 1)) {
    throw Error("'{}' must be a fraction such as 0.8, or a percentage such as 80%.", text);
  }
  return percent ? *value / 100 : *value;
}

bool is_number(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  const bool padded = digits.size() > 1 && digits[0] == '0' && digits[1] >= '0' && digits[1] <= '9';
  const size_t last_mark = digits.find_last_of("eE+-");
  const bool is_hash = last_mark != std::string_view::npos && digits.size() - last_mark > 4;
  return !padded && !is_hash && util::parse_double(text).has_value();
}

}  // namespace datacharter::workspace
