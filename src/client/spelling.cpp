#include "spelling.hpp"

#include <fmt/core.h>

#include <chrono>

#include "datacharter/client/server_error.hpp"
#include "datacharter/util/regex.hpp"

namespace datacharter::client {

namespace {

std::string_view without_idle_zeros(std::string_view time) {
  if (!util::has(time, '.')) return time;
  time = time.substr(0, time.find_last_not_of('0') + 1);
  return time.ends_with('.') ? time.substr(0, time.size() - 1) : time;
}

}  // namespace

std::string spell_float(std::string_view text) {
  if (text == "NaN") return "nan";
  if (text.ends_with("Infinity")) return text.starts_with('-') ? "-inf" : "inf";
  return std::string(text);
}

std::string spell_time(std::string_view text) {
  const size_t colon = text.find(':');
  const size_t sign = text.find_first_of("+-", colon);
  if (sign == std::string_view::npos) return std::string(without_idle_zeros(text));
  if (text.substr(sign) == "+00") return std::string(without_idle_zeros(text.substr(0, sign))) + "+00";

  static const util::Regex zoned(
      R"(^(?:(\d{4})-(\d\d)-(\d\d) )?(\d\d):(\d\d):(\d\d)(\.\d+)? ?([+-])(\d\d)(?::(\d\d))?(?::(\d\d))?$)");
  const auto parts = zoned.search(text);
  if (!parts) return std::string(text);
  const auto part = [&](size_t index) { return static_cast<int>(util::parse_integer((*parts)[index]).value_or(0)); };
  const auto clock = [&](size_t first) {
    return std::chrono::seconds((((part(first) * 60) + part(first + 1)) * 60) + part(first + 2));
  };
  const std::chrono::sys_days day(std::chrono::year(part(1)) / std::max(part(2), 1) / std::max(part(3), 1));
  const auto instant = day + clock(4) + ((*parts)[8] == "-" ? clock(9) : -clock(9));
  const auto midnight = std::chrono::floor<std::chrono::days>(instant);
  const auto seconds = (instant - midnight).count();
  std::string time = fmt::format("{:02}:{:02}:{:02}{}+00", seconds / 3600, seconds / 60 % 60, seconds % 60,
                                 without_idle_zeros((*parts)[7]));
  if ((*parts)[1].empty()) return time;
  const std::chrono::year_month_day date(midnight);
  return fmt::format("{:04}-{:02}-{:02} {}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()), time);
}

std::string spell_interval(long long months, long long days, std::string_view clock) {
  util::Strings parts;
  for (const auto& [count, unit] :
       {std::pair(months / 12, "year"), std::pair(months % 12, "month"), std::pair(days, "day")}) {
    if (count != 0) parts.push_back(fmt::format("{} {}{}", count, unit, std::abs(count) == 1 ? "" : "s"));
  }
  if (clock.find_first_of("123456789") != std::string_view::npos) parts.emplace_back(without_idle_zeros(clock));
  return parts.empty() ? "00:00:00" : util::join(parts, " ");
}

std::string spell_bytes(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    if (c >= ' ' && c <= '~' && c != '\\' && c != '\'' && c != '"') {
      text += c;
    } else {
      text += fmt::format("\\x{:02X}", static_cast<unsigned char>(c));
    }
  }
  return text;
}

std::string spell_quoted(std::string_view text) {
  return '\'' + util::replace_all(util::replace_all(text, "\\", "\\\\"), "'", "\\'") + '\'';
}

std::string spell_part(const record::Cell& cell, record::ValueKind kind) {
  if (!cell) return "NULL";
  if (record::is_nested(kind) && kind != record::ValueKind::json) return *cell;
  const bool is_plain = !cell->empty() && cell->find_first_of("[]{}(),:='\"\\") == std::string::npos &&
                        util::trim(*cell).size() == cell->size() && !util::same_name(*cell, "null");
  return is_plain ? *cell : spell_quoted(*cell);
}

void fail_as_misfit() {
  throw ServerError(Fault::outage, "the server sent a value that does not fit its type");
}

long long interval_count(std::string_view text) {
  constexpr long long k_most = 1LL << 50;
  const auto count = text.empty() ? std::optional(0LL) : util::parse_integer(text);
  if (!count || *count > k_most || *count < -k_most) fail_as_misfit();
  return *count;
}

}  // namespace datacharter::client
