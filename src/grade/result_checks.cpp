#include <fmt/core.h>

#include "datacharter/grade/table_difference.hpp"
#include "datacharter/grade/table_text.hpp"

namespace datacharter::grade {

namespace {

/// Tries the last query, or each from the last back, and reports on the last unless another holds. A write is no query.
template <typename Compare>
Finding try_queries(const Evidence& evidence, bool any_query, const std::string& expected, Compare compare) {
  std::optional<Finding> last;
  for (size_t i = evidence.queries.size(); i-- > 0 && (any_query || !last);) {
    const record::Query& query = evidence.queries[i];
    if (query.writes) continue;
    Finding finding =
        query.succeeded() ? compare(*query.table()) : Finding{false, expected + ", the last query failed"};
    if (finding.held) return finding;
    if (!last) last = std::move(finding);
  }
  return last.value_or(Finding{false, expected + ", no query was run"});
}

}  // namespace

Finding check(const workspace::ResultScalar& assertion, const Evidence& evidence) {
  const Scalar expected = evidence.references.scalar(evidence.one, assertion.sql, assertion.equals);
  const std::string wanted = fmt::format("expected {}{}{}", show(expected), show(assertion.tolerance),
                                         assertion.any_query ? " from any query" : "");
  return try_queries(evidence, assertion.any_query, wanted, [&](const record::Table& table) -> Finding {
    if (table.cells.size() != 1 || table.capped)
      return {false, fmt::format("{}, got {} instead of one cell", wanted, describe_shape(table))};
    const Scalar actual{table.columns[0].kind, table.cells[0]};
    return {same_scalar(expected, actual, assertion.tolerance), fmt::format("{}, got {}", wanted, show(actual))};
  });
}

Finding check(const workspace::ResultMatches& assertion, const Evidence& evidence) {
  std::vector<Reference> references;
  for (const auto& sql : assertion.sql) references.push_back(evidence.references.of(evidence.one, sql));
  if (references.empty()) references.push_back(written_reference(assertion));
  return try_queries(evidence, assertion.any_query, "expected " + describe_shape(*references[0].table),
                     [&](const record::Table& table) { return match_any(references, table, assertion); });
}

}  // namespace datacharter::grade
