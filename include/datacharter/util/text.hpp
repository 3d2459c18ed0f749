#pragma once

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace datacharter::util {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
/// ASCII only, which is how SQL compares names.
std::string lower(std::string_view text);
constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
bool same_name(std::string_view a, std::string_view b);
bool contains(std::string_view text, std::string_view part);
bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices);
bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);
Strings split(std::string_view text, char separator);
std::string join(const Strings& parts, std::string_view separator = ", ");
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

template <typename Range, typename Value>
bool has(const Range& range, const Value& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

/// "" when the key is not there.
std::string text_at(const std::map<std::string, std::string>& texts, const std::string& key);

/// The text that `to_text` gives for each item.
template <typename Range, typename ToText>
Strings map(const Range& range, ToText to_text) {
  Strings texts;
  for (const auto& item : range) texts.emplace_back(std::invoke(to_text, item));
  return texts;
}

/// The whole text as a finite number, or nothing.
std::optional<double> parse_double(std::string_view text);
std::optional<long long> parse_integer(std::string_view text);

/// "1 case", "1,200 cases".
std::string count_of(size_t count, std::string_view noun);
std::string with_commas(size_t number);

/// Advice to follow an unknown name: the nearest of `known`, or else a list of them.
std::string suggest(std::string_view unknown, const Strings& known);

/// Quoted for a shell, if it needs to be.
std::string shell_word(const std::string& word);

}  // namespace datacharter::util
