#include <fmt/core.h>

#include "datacharter/grade/checks.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::grade {

namespace {

std::string show(const Scalar& scalar) {
  if (!scalar.value) return "NULL";
  const std::string text = util::excerpt(*scalar.value, 200);
  return scalar.kind == record::ValueKind::text ? '"' + text + '"' : text;
}

Finding compare(const record::Query& query, const Scalar& expected, const workspace::Tolerance& tolerance) {
  if (!query.succeeded()) return {false, "the last query failed"};
  const record::Table& table = *query.result;
  if (table.cells.size() != 1 || table.capped)
    return {false, fmt::format("got {} instead of one cell", describe_shape(table))};
  const Scalar actual{table.columns[0].kind, table.cells[0]};
  return {same_scalar(expected, actual, tolerance), "got " + show(actual)};
}

}  // namespace

Finding check(const workspace::ResultScalar& assertion, const Evidence& evidence) {
  const Scalar expected = evidence.references.expected(assertion);
  const auto& tolerance = assertion.tolerance;
  const auto& queries = evidence.transcript.queries;
  Finding finding = queries.empty() ? Finding{false, "no query was run"} : compare(queries.back(), expected, tolerance);
  for (const record::Query& query : queries) {
    if (!assertion.any_query || finding.held) break;
    if (Finding earlier = compare(query, expected, tolerance); earlier.held) finding = std::move(earlier);
  }
  const std::string margin =
      tolerance.amount == "0" ? "" : fmt::format(" ± {}{}", tolerance.amount, tolerance.percent ? "%" : "");
  return {finding.held, fmt::format("expected {}{}{}, {}", show(expected), margin,
                                    assertion.any_query ? " from any query" : "", finding.detail)};
}

}  // namespace datacharter::grade
