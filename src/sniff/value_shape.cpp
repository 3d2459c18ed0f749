#include "datacharter/sniff/value_shape.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <chrono>

#include "datacharter/util/text.hpp"

namespace datacharter::sniff::shape {

namespace {

constexpr size_t k_double_digits = 15;

/// Takes pieces off the front of a value.
class Cursor {
public:
  explicit Cursor(std::string_view text) : m_rest(text) {}

  bool done() const { return m_rest.empty(); }
  std::string_view rest() const { return m_rest; }

  /// The next character if it is one of `choices`, else 0.
  char take(std::string_view choices) {
    if (done() || !util::has(choices, m_rest[0])) return 0;
    const char taken = m_rest[0];
    m_rest.remove_prefix(1);
    return taken;
  }

  std::string_view digits() {
    size_t length = 0;
    while (length < m_rest.size() && m_rest[length] >= '0' && m_rest[length] <= '9') ++length;
    const std::string_view taken = m_rest.substr(0, length);
    m_rest.remove_prefix(length);
    return taken;
  }

private:
  std::string_view m_rest;
};

int number(std::string_view digits) {
  int value = 0;
  for (const char digit : digits) value = (value * 10) + (digit - '0');
  return value;
}

bool two_digits_below(Cursor& cursor, int limit) {
  const std::string_view digits = cursor.digits();
  return digits.size() == 2 && number(digits) < limit;
}

bool is_date(std::string_view year, std::string_view month, std::string_view day) {
  if (year.size() != 4 || month.size() > 2 || day.size() > 2 || number(year) == 0) return false;
  return (std::chrono::year(number(year)) / number(month) / number(day)).ok();
}

/// Reads hh:mm[:ss[.ffffff]], and says whether it was there with seconds, or without where they may be left out.
bool take_time(Cursor& cursor) {
  const std::string_view hour = cursor.digits();
  if (hour.empty() || hour.size() > 2 || number(hour) > 23 || !cursor.take(":") || !two_digits_below(cursor, 60))
    return false;
  if (!cursor.take(":")) return cursor.done();
  if (!two_digits_below(cursor, 60)) return false;
  if (!cursor.take(".")) return true;
  const std::string_view fraction = cursor.digits();
  return !fraction.empty() && fraction.find_first_not_of('0', 6) == std::string_view::npos;
}

Bits shape_after_date(Cursor& cursor) {
  if (cursor.done()) return k_date;
  if (!cursor.take("T ") || !take_time(cursor)) return k_text;
  if (cursor.done()) return k_timestamp;
  if (cursor.rest() == "Z" || cursor.rest() == " UTC") return k_zoned_timestamp;
  if (!cursor.take("+-")) return k_text;
  const std::string_view offset = cursor.digits();
  const bool sound = offset.size() == 4 || (offset.size() == 2 && (!cursor.take(":") || two_digits_below(cursor, 60)));
  return sound && cursor.done() && number(offset.substr(0, 2)) < 16 ? k_zoned_timestamp : k_text;
}

bool is_date_of_any_year(std::string_view year, std::string_view month, std::string_view day) {
  return year.size() == 2 ? is_date("20" + std::string(year), month, day) : is_date(year, month, day);
}

Bits iso_shape(std::string_view value) {
  Cursor cursor(value);
  if (value.size() >= 8 && value[2] == ':') return take_time(cursor) && cursor.done() ? k_time : k_text;
  const std::string_view year = cursor.digits();
  const char separator = cursor.take("-/");
  const std::string_view month = cursor.digits();
  if (separator == 0 || cursor.take("-/") != separator) return k_text;
  return is_date(year, month, cursor.digits()) ? shape_after_date(cursor) : k_text;
}

Bits numbered_date_shape(std::string_view value) {
  Cursor cursor(value);
  const std::string_view first = cursor.digits();
  const char separator = cursor.take("-/.");
  const std::string_view second = cursor.digits();
  if (separator == 0 || cursor.take("-/.") != separator) return k_text;
  const std::string_view year = cursor.digits();
  const Bits flags = year.size() == 2 ? k_short_year : 0;
  // 1.2.26 is more often a version.
  if (!cursor.done() || (flags != 0 && separator == '.' && first.size() + second.size() < 4)) return k_text;
  const bool day_first = is_date_of_any_year(year, second, first);
  const bool month_first = is_date_of_any_year(year, first, second);
  // Points put the day first, but 10.11.12 alone is too little to go by.
  if (separator == '.' && (flags == 0 || !day_first)) return day_first ? k_day_first : k_text;
  if (day_first) return (month_first ? k_day_or_month : k_day_first) | flags;
  return month_first ? k_month_first | flags : k_text;
}

/// The number of the English month, whole or in three letters, that starts the cursor's text. 0 if none does.
int take_month(Cursor& cursor) {
  constexpr std::array<std::string_view, 12> k_months = {"january",   "february", "march",    "april",
                                                         "may",       "june",     "july",     "august",
                                                         "september", "october",  "november", "december"};
  const std::string_view rest = cursor.rest();
  const std::string_view word = rest.substr(0, rest.find_first_of(" -"));
  for (size_t i = 0; i < k_months.size(); ++i) {
    if (!util::same_name(word, word.size() == 3 ? k_months[i].substr(0, 3) : k_months[i])) continue;
    cursor = Cursor(rest.substr(word.size()));
    return static_cast<int>(i) + 1;
  }
  return 0;
}

Bits named_date_shape(std::string_view value) {
  if (value.size() < 8 || value.size() > 18 || value.back() < '0' || value.back() > '9') return k_text;
  Cursor cursor(value);
  std::string_view day = cursor.digits();
  if (!day.empty() && !cursor.take(" -")) return k_text;
  const int month = take_month(cursor);
  if (month == 0 || !cursor.take(" -")) return k_text;
  if (day.empty()) {
    day = cursor.digits();
    cursor.take(",");
    if (!cursor.take(" ")) return k_text;
  }
  const std::string_view year = cursor.digits();
  if (!cursor.done() || !is_date_of_any_year(year, std::to_string(month), day)) return k_text;
  return k_named_date | (year.size() == 2 ? k_short_year : 0);
}

/// 9:05 or 9:05:30, with or without AM or PM.
bool is_clock(std::string_view value) {
  Cursor cursor(value);
  const std::string_view hour = cursor.digits();
  if (hour.empty() || hour.size() > 2 || !cursor.take(":") || !two_digits_below(cursor, 60)) return false;
  if (cursor.take(":") && !two_digits_below(cursor, 60)) return false;
  if (cursor.done()) return number(hour) < 24;
  return (util::same_name(cursor.rest(), " am") || util::same_name(cursor.rest(), " pm")) && number(hour) >= 1 &&
         number(hour) <= 12;
}

/// A date as a locale writes it.
Bits spelt_date_shape(std::string_view value) {
  constexpr size_t k_longest = 32;
  if (value.size() < 6 || value.size() > k_longest) return k_text;
  Bits flags = 0;
  if (const size_t colon = value.find(':'); colon != std::string_view::npos) {
    const size_t space = value.rfind(' ', colon);
    if (space == std::string_view::npos || !is_clock(value.substr(space + 1))) return k_text;
    value = value.substr(0, space);
    if (value.ends_with(',')) value.remove_suffix(1);
    flags = k_with_clock;
  }
  Bits shape = numbered_date_shape(value);
  if (shape == k_text) shape = named_date_shape(value);
  return shape == k_text ? k_text : shape | flags;
}

std::string significant_digits(std::string_view text) {
  std::string digits(text.substr(0, text.find_first_of("eE")));
  std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  digits.erase(0, digits.find_first_not_of('0'));
  return digits.erase(digits.find_last_not_of('0') + 1);
}

// Programs print doubles with up to 17 digits, and those lose nothing by going back.
bool survives_double(std::string_view value) {
  const auto parsed = util::parse_double(value);
  if (!parsed) return false;
  const std::string digits = significant_digits(value);
  return digits.size() <= 17 &&
         significant_digits(fmt::format("{:.{}e}", *parsed, digits.empty() ? 0 : digits.size() - 1)) == digits;
}

/// The cursor stands after `whole` and a first `mark`, which is a decimal mark or separates thousands.
Bits marked_number_shape(std::string_view value, std::string_view whole, char mark, Cursor& cursor) {
  std::string_view part = cursor.digits();
  if (part.empty()) return k_text;
  const bool may_group = !whole.empty() && whole.size() <= 3 && whole[0] != '0' && part.size() == 3;
  const bool fits = value.size() <= k_double_digits + 1;
  if (cursor.done()) {
    if (may_group) return mark == '.' ? k_point_or_group : k_comma_or_group;
    if (mark == ',') return fits ? k_comma : k_text;
    return fits || survives_double(value) ? k_point : k_wide;
  }
  if (mark == '.' && cursor.take("eE")) return survives_double(value) ? k_exponent : k_text;
  while (part.size() == 3 && cursor.take({&mark, 1})) part = cursor.digits();
  if (!may_group || part.size() != 3 || significant_digits(value).size() > k_double_digits) return k_text;
  if (cursor.done()) return mark == '.' ? k_dotted_groups : k_grouped_point;
  if (!cursor.take(mark == '.' ? "," : ".") || cursor.digits().empty() || !cursor.done()) return k_text;
  return mark == '.' ? k_sure_comma : k_grouped_point;
}

// A leading zero or plus sign makes a code or a phone number, and 12E3 is more often a code than 12000.
Bits number_shape(std::string_view value) {
  Cursor cursor(value);
  cursor.take("-");
  const std::string_view whole = cursor.digits();
  if (whole.size() > 1 && whole[0] == '0') return k_text;
  if (const char mark = cursor.take(".,")) return marked_number_shape(value, whole, mark, cursor);
  if (whole.empty()) return k_text;
  if (!cursor.done()) return cursor.take("eE") && cursor.take("+-") && survives_double(value) ? k_exponent : k_text;
  if (whole.size() <= k_double_digits) return k_integer;
  return util::parse_integer(value) ? k_long_integer : k_wide;
}

// Those that are written with a decimal point come first. One in letters needs a space beside it.
constexpr size_t k_point_currencies = 17;
constexpr std::array<std::string_view, 40> k_currencies = {
    "$",   "£",   "¥",   "￥",  "₹",   "₩",   "₪",   "₱",   "US$", "A$", "C$", "USD", "GBP", "JPY",
    "CNY", "INR", "AUD", "€",   "₽",   "₺",   "₫",   "₴",   "₦",   "฿",  "R$", "EUR", "CHF", "CAD",
    "NZD", "SEK", "NOK", "DKK", "PLN", "CZK", "BRL", "MXN", "ZAR", "kr", "zł", "Kč"};
constexpr int k_currency_width = 6;
constexpr Bits k_currency_mask = (1U << k_currency_width) - 1;

/// The currency's number beside its complement, so that the union of two that differ has a bit in both halves.
Bits currency_bits(size_t index) {
  return (index | ((~index & k_currency_mask) << k_currency_width)) << std::countr_zero(k_money);
}

Bits currency_in(Bits bits) {
  return (bits >> std::countr_zero(k_money)) & k_currency_mask;
}

/// How many times it took one of the parts out.
size_t remove_all(std::string& text, std::initializer_list<std::string_view> parts) {
  size_t count = 0;
  for (const std::string_view part : parts) {
    for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++count) text.erase(at, part.size());
  }
  return count;
}

size_t remove_spaces(std::string& text) {
  return remove_all(text, {" ", "\u00A0", "\u202F", "\u2009"});
}

/// Digits whose thousands may be parted by spaces or apostrophes, which leaves no doubt about a decimal mark.
Bits spaced_number_shape(std::string_view value) {
  if (value.find_first_not_of("0123456789.,") == std::string_view::npos) return number_shape(value);
  std::string plain(value);
  for (const std::string_view gap : {"\u00A0", "\u202F", "\u2009", "'", "’"})
    plain = util::replace_all(plain, gap, " ");
  Cursor cursor(plain);
  const size_t lead = cursor.digits().size();
  size_t groups = 1;
  for (; cursor.take(" "); ++groups) {
    if (lead == 0 || lead > 3 || cursor.digits().size() != 3) return k_text;
  }
  if (cursor.take(".,")) cursor.digits();
  if (!cursor.done()) return k_text;
  remove_spaces(plain);
  const Bits shape = number_shape(plain);
  if (shape == k_integer && lead == 3 && groups > 2) return k_number_or_code;
  return shape == k_comma ? k_sure_comma : shape;
}

/// What a spreadsheet's number formats add: -$5, (500.00), 500.00-, 1 250,50 €, and "$ -" for zero.
Bits formatted_number_shape(std::string_view before, std::string_view digits, std::string_view after) {
  Bits shape = digits.empty() ? k_integer : spaced_number_shape(digits);
  if (shape == k_text) return k_text;
  std::string prefix(before);
  std::string suffix(after);
  const size_t spaces = remove_spaces(prefix) + remove_spaces(suffix);
  const size_t brackets = remove_all(prefix, {"("});
  const size_t leading = remove_all(prefix, {"-", "−"});
  const size_t trailing = remove_all(suffix, {"-"});
  if (remove_all(suffix, {")"}) != brackets || brackets + leading + trailing > 1) return k_text;
  if (prefix.empty() && suffix.empty()) {
    if (digits.empty()) return k_text;
    return (shape == k_integer && brackets + trailing > 0 ? k_number_or_code : shape) | k_formatted;
  }
  if ((!prefix.empty() && !suffix.empty()) || (digits.empty() && leading == 0)) return k_text;
  const std::string& unit = prefix.empty() ? suffix : prefix;
  const auto* currency = std::ranges::find(k_currencies, unit);
  if (currency == k_currencies.end()) {
    const bool is_unit =
        suffix == "%" ||
        (spaces > 0 && util::is_one_of(util::lower(suffix),
                                       {"kg", "g", "mg", "t", "lb",  "lbs", "oz", "km",  "m",  "cm", "mm", "mi",
                                        "ft", "l", "ml", "h", "min", "s",   "ms", "pcs", "kb", "mb", "gb", "kwh"}));
    return is_unit ? k_with_unit : k_text;
  }
  if (spaces == 0 && unit[0] >= 'A' && unit[0] <= 'z' && !unit.ends_with('$')) return k_text;
  if (shape == k_number_or_code) shape = k_integer;
  if (shape == k_comma || shape == k_dotted_groups) shape = k_sure_comma;
  return shape | k_formatted | currency_bits(static_cast<size_t>(currency - k_currencies.begin()));
}

Bits near_number_shape(std::string_view value) {
  constexpr size_t k_longest = 48;
  constexpr size_t k_longest_affix = 16;
  if (std::ranges::all_of(value.substr(value.starts_with('+') ? 1 : 0), util::is_digit)) return k_code;
  if (value.size() > k_longest) return k_text;
  size_t start = static_cast<size_t>(std::ranges::find_if(value, util::is_digit) - value.begin());
  if (start == value.size()) return util::has(value, '-') ? formatted_number_shape(value, "", "") : k_text;
  if (start > 0 && value[start - 1] == '.') --start;
  size_t end = value.size();
  while (!util::is_digit(value[end - 1])) --end;
  if (start > k_longest_affix || value.size() - end > k_longest_affix) return k_text;
  return formatted_number_shape(value.substr(0, start), value.substr(start, end - start), value.substr(end));
}

Bits word_shape(std::string_view value) {
  if (value.size() > 7) return k_text;
  const std::string word = util::lower(value);
  if (word == "true" || word == "false") return k_boolean;
  if (util::has(k_missing_words, word)) return k_missing_word;
  return util::is_one_of(word, {"nil", "-", "--", "–", "—", "?"}) ? k_filler : k_text;
}

bool is_total_word(std::string_view word) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{
          "total",         "totals", "subtotal",    "subtotals",      "sub-total", "sum",    "summe",
          "zwischensumme", "gesamt", "gesamtsumme", "gesamtergebnis", "insgesamt", "totaal", "totale",
          "totalt",        "totaux", "sous-total",  "suma",           "summa",     "razem",  "toplam",
          "Итого",         "Всего",  "合计",        "总计",           "合計",      "総計",   "합계"},
      [&](std::string_view label) { return word.size() == label.size() && util::same_name(word, label); });
}

/// Without a colon or a remark in brackets at its end.
std::string_view bare_label(std::string_view value) {
  if (value.ends_with(':')) value.remove_suffix(1);
  return util::trim(value.ends_with(')') ? value.substr(0, value.rfind('(')) : value);
}

bool has_total_word(std::string_view value) {
  constexpr size_t k_longest = 60;
  if (value.size() > k_longest) return false;
  value = bare_label(value);
  const size_t last_space = value.rfind(' ');
  // pandas calls it All.
  if (last_space == std::string_view::npos) return value == "All" || is_total_word(value);
  const size_t start = util::same_name(value.substr(0, 6), "grand ") ? 6 : 0;
  return is_total_word(value.substr(start, value.find_first_of(" :", start) - start)) ||
         is_total_word(value.substr(last_space + 1));
}

}  // namespace

Bits of(std::string_view value) {
  while (value.starts_with(' ')) value.remove_prefix(1);
  while (value.ends_with(' ')) value.remove_suffix(1);
  if (value.empty()) return k_blank;
  Bits shape = number_shape(value);
  if (shape == k_text) shape = util::is_digit(value[0]) ? iso_shape(value) : word_shape(value);
  if (shape == k_text) shape = spelt_date_shape(value);
  if (shape == k_text) shape = near_number_shape(value);
  return shape == k_text && has_total_word(value) ? k_text | k_total_label : shape;
}

bool is_whole_total_label(std::string_view value) {
  value = bare_label(util::trim(value));
  util::Strings words = util::split(value, ' ');
  std::erase_if(words, [](const std::string& word) {
    return util::is_one_of(util::lower(word), {"grand", "overall", "general", "général", "generale", "geral", "genel"});
  });
  return value == "All" || (words.size() == 1 && is_total_word(words[0]));
}

bool has_several_currencies(Bits column) {
  return (currency_in(column) & currency_in(column >> k_currency_width)) != 0;
}

bool has_point_currency(Bits column) {
  return (column & k_money) != 0 && currency_in(column) < k_point_currencies;
}

}  // namespace datacharter::sniff::shape
