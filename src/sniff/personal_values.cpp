#include "datacharter/sniff/personal_values.hpp"

#include <algorithm>

#include "datacharter/sniff/personal_words.hpp"
#include "datacharter/sniff/value_shape.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/util/text.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::sniff::trait {

namespace {

using util::is_digit;

constexpr shape::Bits k_date_shapes = shape::k_date | shape::k_day_first | shape::k_month_first |
                                      shape::k_day_or_month | shape::k_timestamp | shape::k_zoned_timestamp |
                                      shape::k_named_date;

bool is_letter(char c) {
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c & 0x80) != 0;
}

bool is_word(char c) {
  return is_digit(c) || is_letter(c) || c == '_';
}

using Spans = std::vector<util::Span>;

/// Stops at the first, unless it is to add each to `spans`.
bool has_email(std::string_view value, Spans* spans = nullptr) {
  bool found = false;
  for (size_t at = value.find('@', 1); at != std::string_view::npos; at = value.find('@', at + 1)) {
    size_t end = at + 1;
    while (end < value.size() && (is_word(value[end]) || value[end] == '-' || value[end] == '.')) ++end;
    std::string_view host = value.substr(at + 1, end - at - 1);
    while (host.ends_with('.')) host.remove_suffix(1);
    const size_t dot = host.rfind('.');
    if (!is_word(value[at - 1]) || dot == std::string_view::npos || dot == 0) continue;
    const std::string_view ending = host.substr(dot + 1);
    const bool is_image = util::is_one_of(ending, {"png", "jpg", "jpeg", "svg", "gif", "webp"});  // logo@2x.png
    const bool is_repository = value.substr(0, at).ends_with("git") && value.substr(end).starts_with(':');
    if (ending.size() < 2 || !std::ranges::all_of(ending, is_letter) || is_image || is_repository) continue;
    if (!spans) return true;
    found = true;
    size_t begin = at;
    while (begin > 0 && (is_word(value[begin - 1]) || util::has(std::string_view(".+-%"), value[begin - 1]))) --begin;
    spans->push_back({begin, at + 1 + host.size()});
  }
  return found;
}

/// `run` is digits with the marks that people put between them.
uint32_t traits_of_number(std::string_view run) {
  std::string digits;
  std::string form;
  for (const char c : run) {
    if (is_digit(c)) digits += c;
    form += is_digit(c) ? '9' : c;
  }
  if (util::contains_any(form, {"(999) 999-9999", "(999)999-9999", "(999) 999 9999"})) return k_phone;
  if (form.starts_with("1-") || form.starts_with("9-")) form.erase(0, 2);
  if (util::is_one_of(form, {"999-999-9999", "999.999.9999"})) return k_phone;
  if (digits.size() < 9 || digits.size() > 15) return 0;
  // +40.712776 and +1234567.89 are a latitude and an amount.
  if (run[0] == '+') return std::ranges::count(run, '.') == 1 || digits[0] == '0' || digits.size() < 10 ? 0 : k_phone;
  const bool spaced = util::has(run, ' ') && !util::contains_any(run, {".", "-"});
  return spaced && ((digits[0] == '0' && digits[1] != '0') || form == "999 999 9999") ? k_local_phone : 0;
}

uint32_t phones_in(std::string_view value, Spans* spans = nullptr) {
  constexpr long k_fewest_digits = 9;
  if (value.size() < k_fewest_digits || std::ranges::count_if(value, is_digit) < k_fewest_digits) return 0;
  uint32_t traits = 0;
  const auto joins = [](char c) { return is_word(c) || c == '-'; };
  for (size_t start = 0; start < value.size(); ++start) {
    if (!is_digit(value[start]) && value[start] != '+' && value[start] != '(') continue;
    const size_t stop = std::min(value.find_first_not_of("0123456789 ().-", start + 1), value.size());
    std::string_view run = value.substr(start, stop - start);
    run = run.substr(0, run.find_last_of("0123456789") + 1);
    if (run.starts_with('(') && !util::has(run, ')')) run.remove_prefix(1);
    const size_t end = (run.data() - value.data()) + run.size();
    const bool inside_code =
        (start > 0 && joins(value[start - 1])) || (end < value.size() && joins(value[end]) && value[end] != 'x');
    if (!inside_code && run.size() >= k_fewest_digits) {
      uint32_t found = traits_of_number(run);
      // Another number may stand beside it: "ticket 12 415-555-0100".
      for (const auto& part : util::has(run, ' ') ? util::split(run, ' ') : util::Strings()) {
        if (part.size() >= k_fewest_digits)
          found |= traits_of_number(part.ends_with('.') ? part.substr(0, part.size() - 1) : part);
      }
      if (found != 0 && spans) spans->push_back({end - run.size(), end});
      traits |= found;
    }
    start = stop - 1;
  }
  return traits;
}

bool is_street_address(std::string_view value) {
  static const util::Regex address(
      R"((?i)(^|, )\d{1,6}[a-z]?,? (?!inch|speed|wheel|gb\b|tb\b)([\w.'-]+ ){1,4}(st|street|ave|avenue|rd|road|blvd|boulevard|ln|lane|dr|drive|ct|court|way|pl|place|terrace|close|hwy|highway|pkwy|parkway|circle|square|crescent)\b(?! (?!south|north|east|west|suite|unit|apt|flat)(?-i:[a-z])))"
      R"(|^\d{1,4},? (rue|avenue|boulevard|chemin) \w|(straße|strasse|str\.|gasse|straat|laan|gatan|vägen) \d|^(calle|avenida|rua|via|viale) \D+\d|^p\.? ?o\.? box \d)");
  constexpr size_t k_longest = 200;
  return value.size() <= k_longest && util::has(value, ' ') && std::ranges::any_of(value, is_digit) &&
         address.search(value).has_value();
}

uint32_t traits_of_name(std::string_view value) {
  constexpr size_t k_longest = 50;
  if (value.empty() || value.size() > k_longest || std::ranges::any_of(value, is_digit)) return 0;
  util::Strings words = util::split(value, ' ');
  if (words.size() == 1) return is_given_name(util::Words(value).letters()) ? k_given_name : 0;
  if (words.size() > 4 ||
      util::is_one_of(util::slug(words.back()), {"inc", "ltd", "llc", "co", "corp", "gmbh", "group", "sons"}))
    return 0;
  // "Smith, Ann" and "Dr. Ann Smith"
  const bool second =
      words[0].ends_with(',') || util::is_one_of(util::slug(words[0]), {"mr", "mrs", "ms", "dr", "prof"});
  const auto is_capitalised = [](const std::string& word) {
    return !word.empty() && is_letter(word[0]) && (word[0] < 'a' || word[0] > 'z');
  };
  return (is_given_name(util::Words(words[second ? 1 : 0]).letters()) ? k_full_name : 0) |
         (is_capitalised(words[0]) && is_capitalised(words.back()) ? k_capitalised : 0);
}

}  // namespace

uint32_t unmistakable_in(std::string_view value) {
  return (has_email(value) ? k_email : 0) | (phones_in(value) & k_phone) | of(ids_in(value).kind());
}

uint32_t of(std::string_view value) {
  value = util::trim(value);
  const auto digits = std::ranges::count_if(
      value.substr(0, std::ranges::count(value, '.') == 1 ? value.find('.') : value.size()), is_digit);
  const bool is_flag = value.size() <= 5 && util::is_one_of(util::lower(value), {"yes", "no", "y", "n", "true", "false",
                                                                                 "t", "f", "0", "1"});
  const bool is_date = digits >= 3 && (shape::of(value) & k_date_shapes) != 0;
  const bool has_words_and_number = util::has(value, ' ') && std::ranges::any_of(value, is_digit) &&
                                    std::ranges::any_of(value, is_letter) && !is_date;
  return (has_email(value) ? k_email : 0) | phones_in(value) | (is_street_address(value) ? k_street : 0) |
         traits_of_name(value) | (digits >= 7 ? k_seven_digits : 0) | (digits >= 9 ? k_nine_digits : 0) |
         (is_flag ? k_flag : 0) | (value.starts_with("http") ? k_link : 0) |
         (has_words_and_number ? k_words_and_number : 0) | (is_date ? k_date : 0);
}

uint32_t of(IdKind kind) {
  if (kind == IdKind::none) return 0;
  return kind == IdKind::card ? k_card : k_id;
}

std::vector<util::Span> spans_in(std::string_view text) {
  Spans spans = id_spans_in(text);
  has_email(text, &spans);
  phones_in(text, &spans);
  return spans;
}

std::string kind_of(uint32_t traits) {
  if ((traits & k_email) != 0) return "email";
  if ((traits & (k_phone | k_local_phone)) != 0) return "phone";
  if ((traits & k_card) != 0) return "card number";
  if ((traits & k_id) != 0) return "id number";
  if ((traits & k_street) != 0) return "address";
  return (traits & (k_full_name | k_given_name)) != 0 ? "name" : "";
}

}  // namespace datacharter::sniff::trait
