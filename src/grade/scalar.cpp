#include "datacharter/grade/scalar.hpp"

#include <boost/multiprecision/cpp_dec_float.hpp>

#include "datacharter/workspace/values.hpp"

namespace datacharter::grade {

using record::ValueKind;
using workspace::is_number;

namespace {

// Decimal, so that 1.01 − 1 is 0.01 exactly.
using Number = boost::multiprecision::number<boost::multiprecision::cpp_dec_float<100>, boost::multiprecision::et_off>;

bool is_numeric(const Scalar& scalar) {
  return scalar.kind == ValueKind::exact_number || scalar.kind == ValueKind::float_number;
}

bool same_number(const std::string& expected_text, const std::string& actual_text, bool floating,
                 const workspace::Tolerance& tolerance) {
  const Number expected(expected_text);
  const Number actual(actual_text);
  Number allowed(tolerance.amount);
  if (tolerance.percent) allowed *= abs(expected) * Number("0.01");
  if (floating) allowed += std::max(Number("1e-12"), Number("1e-9") * std::max(abs(expected), abs(actual)));
  return abs(expected - actual) <= allowed;
}

/// ISO 8601 as DuckDB prints it in UTC, with a date standing for its midnight.
std::string canonical_time(std::string text) {
  if (text.size() > 10 && text[10] == 'T') text[10] = ' ';
  for (const std::string_view zone : {"Z", "+00:00", "+00"}) {
    if (text.ends_with(zone)) text.resize(text.size() - zone.size());
  }
  if (util::has(text, '.')) text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  if (std::ranges::count(text, ':') == 1) text += ":00";
  if (text.ends_with(" 00:00:00")) text.resize(text.size() - 9);
  return text;
}

std::optional<bool> truth_of(const Scalar& scalar) {
  if (is_numeric(scalar) && (scalar.value == "0" || scalar.value == "1")) return scalar.value == "1";
  return workspace::as_boolean(scalar.value.value_or(""));
}

}  // namespace

Scalar written_scalar(const std::string& text, bool quoted) {
  if (quoted || !is_number(text)) return {ValueKind::text, text};
  // Only a float prints so many digits, as in 0.30000000000000004, and its last ones are noise.
  const bool pasted_float =
      util::has(text, '.') && text.size() - text.find('.') > 10 && text.size() >= 16 && text.size() <= 24;
  return {pasted_float ? ValueKind::float_number : ValueKind::exact_number, text};
}

bool same_scalar(const Scalar& expected, const Scalar& actual, const workspace::Tolerance& tolerance) {
  if (!expected.value || !actual.value) return !expected.value && !actual.value;
  const auto either = [&](ValueKind kind) { return expected.kind == kind || actual.kind == kind; };
  if (either(ValueKind::boolean)) return truth_of(expected) == truth_of(actual);
  if (either(ValueKind::temporal)) return canonical_time(*expected.value) == canonical_time(*actual.value);
  const bool numbers = is_numeric(expected) || is_numeric(actual) || tolerance.amount != "0";
  if (numbers && is_number(*expected.value) && is_number(*actual.value)) {
    return same_number(*expected.value, *actual.value, either(ValueKind::float_number), tolerance);
  }
  return *expected.value == *actual.value;
}

}  // namespace datacharter::grade
