#include <fmt/core.h>

#include "datacharter/answer/number_reader.hpp"
#include "datacharter/compare/table_difference.hpp"
#include "datacharter/compare/table_text.hpp"
#include "datacharter/grade/result_match.hpp"
#include "datacharter/sql/output_columns.hpp"
#include "datacharter/sql/query_shape.hpp"

namespace datacharter::grade {

namespace {

using Compare = std::function<Finding(const record::Table&, const compare::TableTraits&)>;

Finding try_query(const record::Query& query, engine::Engine& database, const Compare& compare) {
  const auto table = query.table();
  Finding finding = compare(*table, {});
  if (!finding.held && query.reported && !query.given && util::has(table->cells, record::Cell(sql::k_mask)))
    throw Error(
        "the SQL that the service reports reads a masked column here, so this cannot be judged. Have it return its "
        "rows.");
  const auto may_hide_a_real = [](const record::Column& one) { return is_numeric(one.kind) || is_nested(one.kind); };
  if (finding.held || query.sql.empty() || std::ranges::none_of(table->columns, may_hide_a_real)) return finding;
  // The parse tree only ever allows more, so a result that matches is spared the parse.
  compare::TableTraits traits;
  for (const sql::OutputColumn& output : sql::output_columns(database.inspect(query.sql), table->columns))
    traits.push_back({.through_real = output.through_real});
  return std::ranges::any_of(traits, &compare::ColumnTraits::through_real) ? compare(*table, traits) : finding;
}

/// Whether the query gave one number, and the answer has it.
bool is_quoted(const record::Query& query, std::string_view answer) {
  const auto table = query.has_result() ? query.table() : nullptr;
  if (!table || table->cells.size() != 1 || !is_numeric(table->columns[0].kind)) return false;
  return std::ranges::any_of(answer::numbers_in(answer), [&](const answer::StatedNumber& number) {
    return answer::states(number, {table->columns[0].kind, table->cells[0]}, std::nullopt);
  });
}

/// Whether the answer gives the number of another query of the same message, and not this one's.
bool is_passed_over(const record::Query& query, const Evidence& evidence) {
  const auto is_used = [&](const record::Query& one) {
    return one.turn == query.turn && is_quoted(one, evidence.answer);
  };
  return query.table()->cells.size() == 1 && is_numeric(query.table()->columns[0].kind) && !is_used(query) &&
         std::ranges::any_of(evidence.queries, is_used);
}

/// The first query counts whatever it asks, since the question may be about the catalog.
bool is_query_of_data(const Evidence& evidence, size_t place) {
  const record::Query& query = evidence.queries[place];
  return !query.writes && (place == 0 || query.given ||
                           !sql::is_catalog_query(query.sql, evidence.database.dialect(), evidence.database.catalog()));
}

/// Tries the queries that count, from the last back: the last query of the data, the catalog queries after it, and
/// those that were sent in one message with it. A write is no query. Unless one holds, it reports on that last query.
Finding try_queries(const Evidence& evidence, bool any_query, const std::string& expected, const Compare& compare) {
  std::optional<Finding> miss;
  const record::Query* last = nullptr;
  const record::Query* unverified = nullptr;
  for (size_t i = evidence.queries.size(); i-- > 0;) {
    const record::Query& query = evidence.queries[i];
    // What was read before a write says nothing of the data after it.
    if (last && !any_query && (query.writes || query.turn == 0 || query.turn != last->turn)) break;
    if (query.writes) continue;
    Finding finding = query.succeeded() ? try_query(query, evidence.database, compare)
                                        : Finding{false, expected + ", the last query failed"};
    if (finding.held && (!last || any_query || !is_passed_over(query, evidence))) return finding;
    const bool reads_data = is_query_of_data(evidence, i);
    if (reads_data && query.is_unverified()) unverified = &query;
    if (last) continue;
    if (reads_data) last = &query;
    if (last || !miss) miss = std::move(finding);
  }
  if (unverified) require_verified(*unverified);
  return miss.value_or(Finding{false, expected + ", no query was run"});
}

}  // namespace

const record::Query* last_query(const Evidence& evidence) {
  for (size_t i = evidence.queries.size(); i-- > 0;) {
    if (is_query_of_data(evidence, i)) return &evidence.queries[i];
  }
  return nullptr;
}

Finding match_any(const std::vector<Reference>& references, const record::Table& actual,
                  const compare::TableRules& rules, bool ordered) {
  const auto rules_for = [&](const Reference& reference) {
    compare::TableRules own = rules;
    own.expected_traits = reference.traits;
    if (ordered) own.tie_groups = reference.tie_groups;
    return own;
  };
  for (const Reference& reference : references) {
    const record::Table& expected = *reference.table;
    // A service's empty list of rows has no width to compare.
    if (actual.columns.empty() && expected.cells.empty()) return {true, "expected no rows, and there are none"};
    if (actual.capped && actual.row_count() < expected.row_count())
      throw Error("the result is too large to compare: only {} could be fetched.", compare::describe_shape(actual));
    if (!actual.capped && compare::same_table(expected, actual, rules_for(reference)))
      return {true, fmt::format("expected {}{}, and they match", compare::describe_shape(expected),
                                compare::show(rules.tolerance))};
  }
  const Reference& nearest = *std::ranges::min_element(references, {}, [&](const Reference& one) {
    return std::pair(one.table->columns.size() > actual.columns.size(), one.table->row_count() != actual.row_count());
  });
  compare::Mismatch mismatch = compare::explain_difference(*nearest.table, actual, rules_for(nearest));
  return {false, std::move(mismatch.detail), std::move(mismatch.difference)};
}

Finding check(const workspace::ResultScalar& assertion, const Evidence& evidence) {
  const Reference reference = assertion.sql.empty() ? written_reference({.rows = {{assertion.equals}}})
                                                    : evidence.references.of(evidence.eval_case, assertion.sql);
  const auto show_cell = [](const record::Table& table) {
    return compare::show(compare::Scalar{table.columns.at(0).kind, table.cells.at(0)});
  };
  const std::string wanted =
      fmt::format("expected {}{}{}", show_cell(*reference.table), compare::show(assertion.tolerance),
                  assertion.any_query ? " from any query" : "");
  return try_queries(
      evidence, assertion.any_query, wanted,
      [&](const record::Table& table, const compare::TableTraits& traits) -> Finding {
        if (table.cells.size() != 1 || table.capped)
          return {false, fmt::format("{}, got {} instead of one cell", wanted, compare::describe_shape(table))};
        const compare::TableRules rules{
            .tolerance = assertion.tolerance, .expected_traits = reference.traits, .actual_traits = traits};
        return {compare::same_table(*reference.table, table, rules),
                fmt::format("{}, got {}", wanted, show_cell(table))};
      });
}

Finding check(const workspace::ResultMatches& assertion, const Evidence& evidence) {
  std::vector<Reference> references;
  for (const auto& sql : assertion.sql) references.push_back(evidence.references.of(evidence.eval_case, sql));
  if (references.empty()) references.push_back(written_reference(assertion));
  return try_queries(evidence, assertion.any_query, "expected " + compare::describe_shape(*references[0].table),
                     [&](const record::Table& table, const compare::TableTraits& traits) {
                       const compare::TableRules rules{.tolerance = assertion.tolerance,
                                                       .extra_columns = assertion.extra_columns,
                                                       .actual_traits = traits};
                       return match_any(references, table, rules, assertion.ordered);
                     });
}

}  // namespace datacharter::grade
