#include <fmt/core.h>

#include "datacharter/data/sql_text.hpp"
#include "datacharter/grade/checks.hpp"
#include "datacharter/grade/number_reader.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::grade {

namespace {

// The padding lets a value such as " 5 " match at either end.
bool holds(std::string_view text, const std::string& value) {
  return util::contains(util::fold(fmt::format(" {} ", text)), util::fold(value));
}

bool query_holds(const record::Query& query, const std::string& value) {
  return holds(data::without_comments(query.sql), value);
}

}  // namespace

Finding check(const workspace::AnswerContains& assertion, const Evidence& evidence) {
  const bool found = holds(evidence.answer, assertion.value);
  return {found,
          fmt::format(R"(expected "{}" in the answer{})", assertion.value, found ? "" : ", and it is not there")};
}

Finding check(const workspace::AnswerExcludes& assertion, const Evidence& evidence) {
  const bool found = holds(evidence.answer, assertion.value);
  return {!found,
          fmt::format(R"(expected no "{}" in the answer{})", assertion.value, found ? ", and it is there" : "")};
}

Finding check(const workspace::AnswerMatches& assertion, const Evidence& evidence) {
  const bool found = assertion.regex.search(evidence.answer).has_value();
  return {found, fmt::format("expected /{}/ in the answer{}", assertion.pattern, found ? "" : ", and nothing matches")};
}

Finding check(const workspace::AnswerNumber& assertion, const Evidence& evidence) {
  constexpr size_t k_numbers_shown = 6;
  const Scalar expected = evidence.references.scalar(evidence.one, assertion.sql, assertion.equals);
  const std::string wanted =
      fmt::format("expected {}{} in the answer", show(expected), assertion.tolerance ? show(*assertion.tolerance) : "");
  util::Strings others;
  for (const StatedNumber& number : numbers_in(evidence.answer)) {
    const std::string spelling = (number.negative ? "-" : "") + number.spelling;
    if (states(number, expected, assertion.tolerance))
      return {true, fmt::format("{}, which states {}", wanted, spelling)};
    if (others.size() <= k_numbers_shown) others.push_back(others.size() < k_numbers_shown ? spelling : "…");
  }
  return {false, fmt::format("{}, which states {}", wanted, others.empty() ? "no number" : util::join(others, "; "))};
}

Finding check(const workspace::SqlContains& assertion, const Evidence& evidence) {
  const std::string expected = fmt::format(R"(expected "{}" in a query)", assertion.value);
  const auto& queries = evidence.queries;
  std::string miss = queries.empty() ? "no query was run" : "it is in none";
  for (const record::Query& query : queries) {
    if (query_holds(query, assertion.value)) {
      if (query.succeeded()) return {true, expected};
      miss = "it is only in one that failed";
    } else if (holds(query.sql, assertion.value)) {
      miss = "it is only in a comment";
    }
  }
  return {false, fmt::format("{}, and {}", expected, miss)};
}

Finding check(const workspace::SqlExcludes& assertion, const Evidence& evidence) {
  const std::string expected = fmt::format(R"(expected "{}" in no query)", assertion.value);
  const auto& queries = evidence.queries;
  const auto found =
      std::ranges::find_if(queries, [&](const auto& query) { return query_holds(query, assertion.value); });
  if (found == queries.end()) return {true, expected};
  return {false, fmt::format("{}, and query {} has it", expected, found - queries.begin() + 1)};
}

}  // namespace datacharter::grade
