#include "datacharter/grade/scalar.hpp"

#include <boost/multiprecision/cpp_dec_float.hpp>

#include <chrono>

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

/// One spelling for each instant in ISO 8601, with a date standing for its midnight in UTC.
std::string canonical_time(const std::string& text) {
  static const util::Regex iso(
      R"(^(?:(\d{4})-(\d\d)-(\d\d)[T ]?)?(?:(\d\d):(\d\d)(?::(\d\d)(?:\.(\d*?)0*)?)?)?(?:Z|([+-])(\d\d):?(\d\d)?)?$)");
  const auto parts = iso.search(text);
  if (!parts || text.empty()) return text;
  const auto part = [&](size_t index) { return static_cast<int>(util::parse_integer((*parts)[index]).value_or(0)); };
  const std::chrono::sys_days day(std::chrono::year(part(1)) / std::max(part(2), 1) / part(3));
  const int offset = ((part(9) * 60) + part(10)) * ((*parts)[8] == "-" ? -1 : 1);
  const auto instant =
      day + std::chrono::hours(part(4)) + std::chrono::minutes(part(5) - offset) + std::chrono::seconds(part(6));
  return std::to_string(instant.time_since_epoch().count()) + "." + (*parts)[7];
}

std::optional<bool> truth_of(const Scalar& scalar) {
  if (is_numeric(scalar) && (scalar.value == "0" || scalar.value == "1")) return scalar.value == "1";
  return workspace::as_boolean(scalar.value.value_or(""));
}

}  // namespace

Scalar written_scalar(const std::string& text, bool quoted) {
  if (!quoted && util::is_one_of(util::lower(text), {"true", "false"})) return {ValueKind::boolean, text};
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
