#include "datacharter/grade/number_reader.hpp"

#include <fmt/core.h>

#include <array>

namespace datacharter::grade {

using util::is_one_of;

namespace {

constexpr size_t k_longest_number = 80;

using util::is_digit;

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool is_word_byte(char c) {
  return is_digit(c) || is_letter(c);
}

char first_of(std::string_view text, size_t skip = 0) {
  return skip < text.size() ? text[skip] : '\n';
}

char last_of(std::string_view text, size_t skip = 0) {
  return skip < text.size() ? text[text.size() - 1 - skip] : '\n';
}

std::string_view leading(std::string_view text, bool (*holds)(char)) {
  return text.substr(0, std::ranges::find_if_not(text, holds) - text.begin());
}

std::string_view trailing(std::string_view text, bool (*holds)(char)) {
  return text.substr(text.rend() - std::find_if_not(text.rbegin(), text.rend(), holds));
}

/// Takes the trailing characters off the text, and returns them.
std::string_view pop(std::string_view& text, bool (*holds)(char)) {
  const std::string_view taken = trailing(text, holds);
  text.remove_suffix(taken.size());
  return taken;
}

bool is_gap(char c) {
  return c == ' ' || c == '*';
}

std::string_view past_gap(std::string_view text) {
  return text.substr(leading(text, is_gap).size());
}

/// Without code blocks, and with one spelling of each sign, space and separator.
std::string plain_prose(std::string_view answer) {
  std::string prose;
  std::string fence;
  for (const auto& line : util::split(answer, '\n')) {
    // A fence may open or close in the middle of a line.
    for (std::string_view rest = line; !rest.empty();) {
      const size_t at = fence.empty() ? (util::trim(rest).starts_with("~~~") ? rest.find("~~~") : rest.find("```"))
                                      : rest.find(fence);
      if (fence.empty()) prose.append(rest.substr(0, at)).append(" ");
      if (at == std::string_view::npos) break;
      const size_t end = std::min(rest.find_first_not_of(rest[at], at), rest.size());
      fence = fence.empty() ? rest.substr(at, end - at) : "";
      rest.remove_prefix(end);
    }
    prose += '\n';
  }
  for (const auto& [from, to] : std::initializer_list<std::pair<const char*, const char*>>{{"−", "-"},
                                                                                           {"–", "-"},
                                                                                           {"‑", "-"},
                                                                                           {"{,}", ","},
                                                                                           {"\\%", "%"},
                                                                                           {"\\$", "$"},
                                                                                           {"€", "$"},
                                                                                           {"£", "$"},
                                                                                           {"¥", "$"},
                                                                                           {"₹", "$"},
                                                                                           {"\u00A0", "\x01"},
                                                                                           {"\u202F", "\x01"},
                                                                                           {"\u2009", "\x01"},
                                                                                           {"\\,", "\x01"}})
    prose = util::replace_all(prose, from, to);
  // A thin or unbreakable space groups thousands, where an ordinary one parts two numbers.
  for (size_t at = prose.find('\x01'); at != std::string::npos; at = prose.find('\x01', at)) {
    const bool groups =
        util::has(std::array{1U, 2U, 3U}, trailing(std::string_view(prose).substr(0, at), is_digit).size()) &&
        leading(std::string_view(prose).substr(at + 1), is_digit).size() == 3;
    prose[at] = groups ? ',' : ' ';
  }
  return prose;
}

/// The length of the digits, and of the single marks between them, that the text starts with.
size_t run_length(std::string_view text) {
  size_t length = 0;
  while (is_digit(first_of(text, length)) ||
         (util::has(std::string_view(".,:/-"), first_of(text, length)) && is_digit(first_of(text, length + 1))))
    ++length;
  return length;
}

/// 1250.5, 1,250.50 or 1,25,000. Not 007, 1.2.3 or 3,5.
std::optional<StatedNumber> read_digits(std::string_view text) {
  const util::Strings sides = util::split(text, '.');
  const util::Strings groups = util::split(sides[0], ',');
  const std::string fraction = sides.size() > 1 ? sides[1] : "";
  if (sides.size() > 2 || util::has(fraction, ',') || (sides[0].size() > 1 && sides[0][0] == '0')) return std::nullopt;
  for (size_t i = 1; i < groups.size(); ++i) {
    const bool lakhs = groups[i].size() == 2 && i + 1 < groups.size() && groups[0].size() <= 2;
    if (groups[0].size() > 3 || (groups[i].size() != 3 && !lakhs)) return std::nullopt;
  }
  const std::string digits = util::join(groups, "") + fraction;
  return StatedNumber{.digits = digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1)),
                      .exponent = -static_cast<int>(fraction.size()),
                      .spelling = std::string(text)};
}

bool is_month(std::string_view word) {
  return is_one_of(word, {"January",   "February", "March",    "April",    "May",  "June", "July", "August",
                          "September", "October",  "November", "December", "Jan",  "Feb",  "Mar",  "Apr",
                          "Jun",       "Jul",      "Aug",      "Sep",      "Sept", "Oct",  "Nov",  "Dec"});
}

bool is_between(std::string_view digits, long long least, long long most) {
  const auto value = util::parse_integer(digits);
  return value && *value >= least && *value <= most;
}

bool is_year(std::string_view digits) {
  return is_between(digits, 1900, 2199);
}

/// Takes a month's name, and the space after it, off the end of the text.
bool pop_month(std::string_view& text) {
  // "March **17**" sets a figure apart from its label.
  if (const std::string_view gap = pop(text, is_gap); gap.empty() || util::has(gap, '*')) return false;
  const bool dotted = text.ends_with('.');
  if (dotted) text.remove_suffix(1);
  const std::string_view word = pop(text, is_letter);
  return is_month(word) && (!dotted || (word.size() <= 4 && !is_one_of(word, {"May", "June", "July"})));
}

/// Whether what could be a date counts the things named after it: "17 March orders", "3/12 customers".
bool counts_things(std::string_view before, std::string_view after) {
  pop(before, is_gap);
  const std::string_view next = leading(past_gap(after), is_letter);
  const bool plural = next.size() > 3 && next.ends_with('s') && next[0] >= 'a' && next != "this";
  return (plural || next == "of") && !is_one_of(util::lower(trailing(before, is_letter)),
                                                {"on", "by", "since", "until", "from", "to", "before", "after"});
}

/// The 5 or the 2026 of "March 5, 2026", "5 March 2026" or "March 2026".
bool is_in_worded_date(std::string_view before, std::string_view digits, std::string_view after) {
  if (is_year(digits)) {
    if (std::string_view rest = before; pop_month(rest)) return true;
    pop(before, [](char c) { return c == ' ' || c == ','; });
    if (is_one_of(trailing(before, is_letter), {"st", "nd", "rd", "th"})) pop(before, is_letter);
    return is_between(pop(before, is_digit), 1, 31) && pop_month(before);
  }
  if (!is_between(digits, 1, 31)) return false;
  if (const std::string_view month = leading(past_gap(after), is_letter); is_month(month))
    return !after.starts_with('*') && !counts_things(before, past_gap(after).substr(month.size()));
  if (!pop_month(before)) return false;
  // "In March 17 orders came" gives a count.
  pop(before, is_gap);
  return !util::same_name(trailing(before, is_letter), "in") || after.starts_with(',');
}

/// 2026-01, 2025-26, 1/5 or 01/2026, as against a range or a share.
bool is_short_date(const util::Strings& parts, char mark) {
  if (is_year(parts[0]) && parts[1].size() <= 2) return true;
  if (is_year(parts[1]) && is_between(parts[0], 1, 12)) return true;
  return mark == '/' && is_between(parts[0], 1, 31) && is_between(parts[1], 1, 31) &&
         (is_between(parts[0], 1, 12) || is_between(parts[1], 1, 12));
}

bool is_currency(std::string_view word) {
  return is_one_of(word, {"USD", "EUR", "GBP", "CAD", "AUD", "CHF", "JPY", "INR"});
}

/// Whether the digits go on from a word, as in Q3, order_7 and COVID-19.
bool continues_word(std::string_view before) {
  if (is_currency(trailing(before, is_letter))) return false;
  if (before.ends_with('-')) return is_letter(last_of(before, 1));
  pop(before, [](char c) { return c == '_'; });
  return is_word_byte(last_of(before));
}

/// `has_positive`: the word is in the text, which makes "negative" the name of a class.
bool has_minus(std::string_view before, bool has_positive) {
  pop(before, [](char c) { return c == '$' || c == '*'; });
  // -US$7 and -USD 7
  std::string_view rest = before.substr(0, before.size() - (before.ends_with(' ') ? 1 : 0));
  if (const std::string_view code = pop(rest, is_letter); (is_currency(code) || code == "US") && rest.ends_with('-'))
    before = rest;
  if (before.ends_with('-')) {
    before.remove_suffix(1);
    pop(before, [](char c) { return c == '*'; });
    return !is_word_byte(last_of(before)) && !util::has(std::string_view("-%)"), last_of(before));
  }
  pop(before, is_gap);
  const std::string word = util::lower(pop(before, is_letter));
  pop(before, is_gap);
  // "Revenue minus 30" subtracts.
  const bool follows_verb =
      is_one_of(util::lower(trailing(before, is_letter)), {"", "is", "was", "were", "are", "of", "at", "to", "by", "a",
                                                           "equals", "about", "approximately", "around"}) &&
      !is_digit(last_of(before));
  return word == "negative" ? !has_positive : word == "minus" && follows_verb;
}

/// The power of ten that a word such as "million" or "M" stands for; 0 for any other.
int power_of(std::string_view word, bool attached) {
  const std::string name = util::lower(word);
  if (name == "thousand" || name == "k") return 3;
  if (is_one_of(name, {"million", "mn", "mln"}) || is_one_of(word, {"M", "MM"}) || (attached && word == "m")) return 6;
  if (is_one_of(name, {"billion", "bn"}) || word == "B" || (attached && word == "b")) return 9;
  return is_one_of(name, {"trillion", "tn"}) || (attached && word == "T") ? 12 : 0;
}

/// Reads an exponent, a scale or a percent sign. Returns their length, or nothing when the digits begin a word.
std::optional<size_t> read_suffix(std::string_view after, StatedNumber& number) {
  if (first_of(after) == 'e' || first_of(after) == 'E') {
    const size_t sign = first_of(after, 1) == '-' || first_of(after, 1) == '+' ? 1 : 0;
    const std::string_view power = leading(after.substr(1 + sign), is_digit);
    const size_t length = 1 + sign + power.size();
    if (is_between(power, 0, 200) && !is_letter(first_of(after, length))) {
      number.exponent += static_cast<int>(*util::parse_integer(power)) * (after[1] == '-' ? -1 : 1);
      return length;
    }
  }
  const std::string_view rest = past_gap(after);
  const size_t gap = after.size() - rest.size();
  const std::string_view word = leading(rest, is_word_byte);
  if (rest.starts_with('%') || util::same_name(word, "percent") || rest.starts_with("per cent")) {
    number.percent = true;
    return rest.starts_with('%') ? gap + 1 : gap + word.size();
  }
  if (const int power = power_of(word, gap == 0);
      power > 0 && (gap == 0 || first_of(rest, word.size()) != '-' || word.size() > 2)) {
    number.exponent += power;
    return gap + word.size();
  }
  if (gap == 0 && !word.empty())
    return is_currency(word) || is_one_of(word, {"x",  "kg",  "g",   "lb",  "lbs",  "km", "mi", "cm",  "mm",
                                                 "ms", "s",   "sec", "min", "mins", "h",  "hr", "hrs", "d",
                                                 "yr", "yrs", "pp",  "bps", "KB",   "MB", "GB", "TB",  "kWh"})
               ? std::optional(word.size())
               : std::nullopt;
  const size_t joiners = leading(after, [](char c) { return c == '_'; }).size();
  const bool joined =
      joiners > 0 ? is_word_byte(first_of(after, joiners)) : after.starts_with('-') && is_letter(first_of(after, 1));
  return joined ? std::nullopt : std::optional<size_t>(0);
}

class Reader {
public:
  explicit Reader(std::string_view prose) : m_prose(prose) {}

  std::vector<StatedNumber> read_all() {
    for (size_t at = 0; at < m_prose.size();) {
      const bool bare_point = m_prose[at] == '.' && is_digit(first_of(m_prose, at + 1)) &&
                              util::has(std::string_view(" \n($-*"), last_of(m_prose.substr(0, at)));
      at = is_digit(m_prose[at]) || bare_point ? read_run(at) : at + 1;
    }
    return std::move(m_numbers);
  }

private:
  /// Returns where to go on from.
  size_t read_run(size_t start) {
    const std::string_view run = m_prose.substr(start, run_length(m_prose.substr(start)));
    const size_t end = start + run.size();
    const bool ends_range = m_last_end + 1 == start && m_prose[m_last_end] == '-';
    if (run.size() > k_longest_number || util::has(run, ':') ||
        (!ends_range && continues_word(m_prose.substr(0, start))))
      return end;
    const size_t mark = run.find_first_of("-/");
    if (mark == std::string_view::npos) return is_list_marker(start, end) ? end : read_one(start, end);
    if (run.find_first_of("-/", mark + 1) != std::string_view::npos ||
        (is_short_date(util::split(run, run[mark]), run[mark]) && !is_share(start, end)) ||
        is_in_worded_date(m_prose.substr(0, start), run.substr(0, mark), m_prose.substr(end)))
      return end;
    read_one(start, start + mark);
    return read_one(start + mark + 1, end);
  }

  bool is_share(size_t start, size_t end) const {
    std::string_view before = m_prose.substr(0, start);
    if (end - start > 5 || m_prose[start] == '0') return false;
    pop(before, [](char c) { return is_gap(c) || c == ':'; });
    return is_one_of(util::lower(trailing(before, is_letter)), {"rated", "rating", "score", "scored", "scores"}) ||
           counts_things(before, m_prose.substr(end));
  }

  size_t read_one(size_t start, size_t end) {
    const std::string_view before = m_prose.substr(0, start);
    const std::string_view digits = m_prose.substr(start, end - start);
    auto number = read_digits(digits);
    if (!number || is_in_worded_date(before, digits, m_prose.substr(end))) return end;
    StatedNumber unscaled = *number;
    const auto suffix = read_suffix(m_prose.substr(end), *number);
    if (!suffix) return end;
    unscaled.negative = number->negative = has_minus(before, m_has_positive);
    // 350m may be metres, and "15 M" men. Money is neither.
    const std::string_view unit = m_prose.substr(end, *suffix);
    if (is_one_of(unit, {"m", " M", " B"}) && !before.ends_with('$') && (unit == "m" || unscaled.exponent == 0))
      m_numbers.push_back(std::move(unscaled));
    number->spelling += m_prose.substr(end, *suffix);
    m_numbers.push_back(std::move(*number));
    return m_last_end = end + *suffix;
  }

  /// The 1 and the 2 of lines that start "1. " and "2. ". An answer may start "17. " too.
  bool is_list_marker(size_t start, size_t end) {
    std::string_view before = m_prose.substr(0, start);
    pop(before, [](char c) { return is_gap(c) || c == '#'; });
    const std::string_view after = m_prose.substr(end);
    if (last_of(before) != '\n' || (!after.starts_with(". ") && !after.starts_with(") "))) return false;
    const long long number = util::parse_integer(m_prose.substr(start, end - start)).value_or(0);
    if (first_of(past_gap(after.substr(1))) == '\n' || (number != 1 && number != m_last_marker + 1)) return false;
    m_last_marker = number;
    return true;
  }

  std::string_view m_prose;
  bool m_has_positive = util::contains(util::lower(m_prose), "positive");
  std::vector<StatedNumber> m_numbers;
  size_t m_last_end = std::string_view::npos - 1;
  long long m_last_marker = 0;
};

}  // namespace

std::string StatedNumber::text(int shift) const {
  std::string plain = digits;
  if (const int power = exponent + shift; power >= 0) {
    plain.append(digits == "0" ? 0 : power, '0');
  } else {
    const auto places = static_cast<size_t>(-power);
    plain.insert(0, places + 1 - std::min(places + 1, plain.size()), '0');
    plain.insert(plain.size() - places, ".");
  }
  return negative ? "-" + plain : plain;
}

std::vector<StatedNumber> numbers_in(std::string_view prose) {
  return Reader(plain_prose(prose)).read_all();
}

bool states(const StatedNumber& number, const Scalar& expected, const std::optional<workspace::Tolerance>& tolerance) {
  const auto holds = [&](int shift) {
    const workspace::Tolerance half_a_digit{
        number.digits.size() < 2 ? "0" : fmt::format("5e{}", number.exponent + shift - 1)};
    return same_scalar(expected, {record::ValueKind::exact_number, number.text(shift)},
                       tolerance.value_or(half_a_digit));
  };
  return holds(0) || (number.percent && holds(-2));
}

}  // namespace datacharter::grade
