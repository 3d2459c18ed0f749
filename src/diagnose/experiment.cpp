#include "experiment.hpp"

#include <utility>

#include "datacharter/grade/result_match.hpp"
#include "datacharter/sql/output_columns.hpp"

namespace datacharter::diagnose {

namespace {

/// A sum of no rows is NULL or 0 or no row, as the query has it, and a quotient by zero may be infinite.
bool is_degenerate(const record::Table& table) {
  return std::ranges::all_of(table.cells,
                             [](const record::Cell& cell) { return !cell || util::parse_double(*cell) == 0.0; });
}

bool has_no_number(const record::Table& table) {
  return std::ranges::any_of(table.cells, [](const record::Cell& cell) {
    return cell && util::is_one_of(util::lower(*cell), {"nan", "-nan", "inf", "-inf", "infinity", "-infinity"});
  });
}

/// Half of the last place that either query rounds to. A result that was exact on the real data need not be on a
/// sample.
std::optional<workspace::Tolerance> rounding_in(std::initializer_list<const QueryParts*> queries) {
  std::optional<long long> fewest;
  for (const QueryParts* query : queries) {
    for (size_t at = 0; query && at < query->outline.size(); ++at) {
      const sql::Outline& outline = query->outline;
      if (!util::is_one_of(outline.word(at), {"round", "decimal", "numeric"}) || outline.word(at + 1) != "(") continue;
      const auto arguments = outline.list_in({at + 2, outline.after(at + 1) - 1});
      const long long places =
          arguments.size() < 2 ? 0 : util::parse_integer(outline.text_of(arguments[1])).value_or(0);
      fewest = std::min(fewest.value_or(places), std::clamp(places, 0LL, 20LL));
    }
  }
  if (!fewest) return std::nullopt;
  return workspace::Tolerance{"0." + std::string(std::max(*fewest, 0LL), '0') + "51"};
}

}  // namespace

Experiment::Experiment(engine::Engine& engine, const SamplePlan& plan, size_t number, const QueryParts& reference,
                       const grade::Reference& real, const workspace::ResultMatches& target)
    : m_real(engine),
      m_plan(plan),
      m_reference(reference),
      m_target(target),
      m_sample(make_sample(plan, number)),
      m_engine(engine, plan, m_sample),
      m_expected{m_engine.result_of(reference), {}, real.is_sorted, real.traits} {}

std::string Experiment::mismatch(const record::Table& actual, const QueryParts* query) {
  compare::TableRules rules{.tolerance = m_target.tolerance, .extra_columns = m_target.extra_columns};
  if (query) {
    for (const sql::OutputColumn& output : sql::output_columns(query->outline.query(), actual.columns))
      rules.actual_traits.push_back({.through_real = output.through_real});
  }
  grade::Finding finding = grade::match_any({m_expected}, actual, rules, false);
  if (const auto rounding = finding.held ? std::nullopt : rounding_in({query, &m_reference})) {
    rules.tolerance = rounding;
    finding.held = grade::match_any({m_expected}, actual, rules, false).held;
  }
  const record::Table& expected = *m_expected.table;
  if (!finding.held && expected.cells.size() == 1 && actual.cells.size() == 1) {
    return fmt::format("expected {}, got {}",
                       compare::show(compare::Scalar{expected.columns[0].kind, expected.cells[0]}),
                       compare::show(compare::Scalar{actual.columns[0].kind, actual.cells[0]}));
  }
  if (!finding.held || !m_target.ordered || !m_expected.is_sorted) return finding.held ? "" : finding.detail;
  if (m_expected.tie_groups.empty()) m_expected.tie_groups = compare::fixed_order(m_expected.table->row_count());
  finding = grade::match_any({m_expected}, actual, rules, true);
  if (finding.held || std::exchange(m_knows_ties, true)) return finding.held ? "" : finding.detail;
  const auto ties = grade::find_ties(*m_expected.table, m_reference.outline.text(), m_engine);
  m_expected.tie_groups = ties.value_or(compare::Keys(m_expected.table->row_count()));
  return mismatch(actual, query);
}

bool Experiment::depends_on_ties(const QueryParts& query, const record::Table& result) {
  const compare::TableRules exactly{.extra_columns = false, .names = compare::Names::ignored};
  if (query.has_word({"limit", "offset", "fetch", "top", "row_number", "arg_max", "arg_min", "max_by", "min_by"})) {
    const auto breaks = m_engine.break_ties(query.outline.text(), sql::Ties::every_limit, result.columns.size());
    if (!breaks || !compare::same_table(*breaks->ascending, *breaks->descending, exactly)) return true;
  }
  // What takes the first row that it meets, as DISTINCT ON does and a bare column in SQLite, changes with their order.
  Sample reversed = m_sample;
  for (std::vector<Row>& rows : reversed) std::ranges::reverse(rows);
  const auto again = SampleEngine(m_real, m_plan, reversed).result_of(query);
  return !again || !compare::same_table(result, *again, exactly);
}

// No tie changes how many rows a query has, unless it cuts rows before its end.
bool Experiment::is_of_length(const QueryParts& query, const record::Table& result) const {
  const auto cuts_early = [](const QueryParts& parts) {
    return parts.has_word({"over", "top", "any_value", "first", "arg_max", "arg_min", "max_by", "min_by"}) ||
           std::ranges::any_of(parts.limits, [&](const Part& limit) { return !parts.is_output(*limit.select); });
  };
  return result.row_count() != m_expected.table->row_count() && !cuts_early(query) && !cuts_early(m_reference) &&
         query.limits.empty() == m_reference.limits.empty();
}

std::string Experiment::difference_of(const QueryParts& query) {
  const auto actual = m_expected.table ? m_engine.result_of(query) : nullptr;
  if (!actual || actual->capped || m_expected.table->capped) return "";
  const record::Table& expected = *m_expected.table;
  if ((is_degenerate(expected) && is_degenerate(*actual)) || has_no_number(expected) || has_no_number(*actual))
    return "";
  std::string difference = mismatch(*actual, &query);
  if (is_of_length(query, *actual)) return difference;
  return difference.empty() || depends_on_ties(m_reference, expected) || depends_on_ties(query, *actual) ? ""
                                                                                                         : difference;
}

bool Experiment::accepts(const std::string& sql) {
  const auto actual = m_expected.table ? m_engine.query(sql).query.result : nullptr;
  return actual && !actual->capped && mismatch(*actual, nullptr).empty();
}

}  // namespace datacharter::diagnose
