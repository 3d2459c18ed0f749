#include "datacharter/grade/references.hpp"

#include <fmt/core.h>

#include "datacharter/compare/same_table.hpp"
#include "datacharter/compare/table_text.hpp"
#include "datacharter/engine/engine.hpp"
#include "datacharter/sql/output_columns.hpp"
#include "datacharter/sql/query_shape.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/parallel.hpp"
#include "datacharter/workspace/values.hpp"

namespace datacharter::grade {

using record::ValueKind;
using workspace::Assertion;
using workspace::Case;

namespace {

util::Strings reference_sql_of(const Case& eval_case) {
  util::Strings all;
  for (const workspace::Ask* ask : eval_case.asks()) {
    for (const Assertion& assertion : ask->expect)
      std::ranges::move(assertion.reference_sql(), std::back_inserter(all));
  }
  return all;
}

/// Most references are one text or one whole number, which compares the same whatever its parse tree says.
bool needs_traits(const record::Table& table) {
  if (table.cells.size() != 1) return !table.cells.empty();
  const ValueKind kind = table.columns[0].kind;
  return is_float(kind) || is_nested(kind) || (is_numeric(kind) && util::has(table.text(0, 0), '.'));
}

/// MySQL gives a quotient four more decimals than its dividend has, in every row alike.
void note_rounded_quotients(const record::Table* table, compare::TableTraits& traits) {
  for (size_t i = 0; i < traits.size(); ++i) {
    for (size_t row = 0;
         row < table->row_count() && traits[i].rounded_to == 0 && table->columns[i].kind == ValueKind::exact_number;
         ++row) {
      const std::string text = table->text(row, i);
      if (const size_t point = text.find('.'); point != std::string::npos && text.size() - point > 4)
        traits[i].rounded_to = static_cast<int>(text.size() - point - 1);
    }
  }
}

std::string flaw_in(const engine::QueryOutcome& outcome) {
  const record::Query& query = outcome.query;
  if (!outcome.misused_mask.empty())
    return fmt::format(
        "uses {0}, which is masked. If the agent may see it, give its source agent_access: {{columns: {{{0}: true}}}}",
        outcome.misused_mask);
  if (!query.succeeded()) return "fails: " + query.error.substr(0, query.error.find('\n'));
  if (!outcome.masked_outputs.empty() || util::has(query.result->cells, sql::k_mask)) {
    return fmt::format(
        "returns a masked column{}, and {} would match anyone's. Select another, such as an id, or show it with "
        "agent_access.",
        outcome.masked_outputs.empty() ? "" : " (" + util::join(outcome.masked_outputs) + ")", sql::k_mask);
  }
  if (!query.result->capped) return "";
  return fmt::format("returns {}, which is too much to compare. Aggregate or filter it.",
                     query.result->row_count() < engine::k_max_result_rows
                         ? fmt::format("more than {} MB", engine::k_max_result_bytes >> 20)
                         : compare::describe_shape(*query.result));
}

std::string misfit(const record::Query& query, const Assertion& assertion) {
  const bool wants_number = assertion.as<workspace::AnswerNumber>() != nullptr;
  if (!wants_number && !assertion.as<workspace::ResultScalar>()) return "";
  const auto held = query.table();
  const record::Table& table = *held;
  if (table.cells.size() != 1)
    return fmt::format("returns {}, and {} needs one cell.", compare::describe_shape(table), assertion.type);
  if (!table.cells[0]) return "returns NULL, as any query that matches nothing would. Fix it, or use coalesce.";
  if (!wants_number || workspace::is_number(*table.cells[0])) return "";
  return fmt::format("returns {}, and answer_number needs a number.",
                     compare::show(compare::Scalar{table.columns[0].kind, table.cells[0]}));
}

// A misspelt name would let never_reads pass whatever the agent did.
std::string unknown_name_in(const workspace::ReadsData& check, const sql::Catalog& catalog) {
  util::Strings columns;
  for (const sql::Relation& relation : catalog.relations()) {
    if (!check.table.empty() && !relation.answers_to(check.table)) continue;
    for (const auto& column : relation.columns) {
      if (check.column.empty() || util::same_name(column.name, check.column)) return "";
      columns.push_back(column.name);
    }
  }
  if (columns.empty() && !check.table.empty()) return catalog.explain_unknown(check.table);
  return fmt::format("There is no column '{}'. {}", check.column, util::suggest(check.column, columns));
}

/// Whether a write case may have the table by the time it is graded, though the data lacks it.
bool may_be_made(const Case& eval_case, const workspace::ReadsData& check) {
  const std::string& name = check.table.empty() ? check.column : check.table;
  const auto has_name = [&](const std::string& text) { return sql::mentions(text, util::split(name, '.').back()); };
  return eval_case.writes && (has_name(eval_case.setup) || std::ranges::any_of(eval_case.builds, has_name) ||
                              std::ranges::any_of(eval_case.asks(), has_name, &workspace::Ask::question));
}

/// Whether a write case's reference means the data as it was before the setup: it reads a table that the setup has
/// dropped, or it is just a table to be built, which after the setup would be right already.
bool means_original(const Case& eval_case, const std::string& sql, const sql::RelationReads& before,
                    const engine::PrivateCopy& copy) {
  const auto is_gone = [&](const sql::RelationRead& read) {
    return std::ranges::none_of(copy.catalog().relations(), [&](const sql::Relation& one) {
      return util::same_name(one.table, read.relation.table) &&
             (util::same_name(one.name(), read.relation.name()) || one.source->name == "temp");
    });
  };
  const std::string table = sql::whole_table_of(sql, copy.dialect());
  const auto is_table = [&](const std::string& built) {
    return util::same_name(util::split(built, '.').back(), table);
  };
  return std::ranges::any_of(before, is_gone) || std::ranges::any_of(eval_case.builds, is_table);
}

}  // namespace

std::optional<compare::Keys> find_ties(const record::Table& table, const std::string& sql, engine::Engine& database) {
  const size_t rows = table.row_count();
  const auto breaks = database.break_ties(sql, sql::Ties::outermost_sort, table.columns.size());
  if (!breaks || breaks->ascending->row_count() != rows || breaks->descending->row_count() != rows) return std::nullopt;
  return compare::tie_groups_of(*breaks->ascending, *breaks->descending);
}

Reference written_reference(const workspace::ResultMatches& assertion) {
  const auto table = std::make_shared<record::Table>();
  for (size_t column = 0; !assertion.rows.empty() && column < assertion.rows[0].size(); ++column) {
    std::set<ValueKind> kinds;
    for (const auto& row : assertion.rows) {
      if (row[column]) kinds.insert(compare::written_scalar(*row[column]).kind);
    }
    if (kinds.contains(ValueKind::float_number)) kinds.erase(ValueKind::exact_number);
    table->columns.push_back(
        {fmt::format("column {}", column + 1), kinds.size() == 1 ? *kinds.begin() : ValueKind::text});
  }
  for (const auto& row : assertion.rows) {
    for (const auto& cell : row) table->cells.push_back(cell ? record::Cell(cell->text) : std::nullopt);
  }
  return {table, compare::fixed_order(table->row_count()), false, compare::traits_of_written(*table)};
}

bool References::runs_after_setup(const Case& eval_case, const std::string& sql) const {
  return !eval_case.setup.empty() && !m_on_original.contains({eval_case.setup, eval_case.builds, sql});
}

std::pair<std::string, std::string> References::key_for(const Case& eval_case, const std::string& sql) const {
  return {runs_after_setup(eval_case, sql) ? eval_case.setup : "", sql};
}

bool References::set_up(const Case& eval_case, engine::PrivateCopy& copy) {
  std::map<std::string, sql::RelationReads> reads;
  for (const std::string& sql : reference_sql_of(eval_case)) reads[sql] = copy.would_read(sql);
  std::vector<record::LogEntry> log;
  if (!copy.run_logged("setup", eval_case.setup, log).empty()) return false;
  for (const auto& [sql, before] : reads) {
    if (means_original(eval_case, sql, before, copy)) m_on_original.emplace(eval_case.setup, eval_case.builds, sql);
  }
  return true;
}

References::References(const std::vector<const Case*>& cases, engine::Dataset& data)
    : References(data.workspace().root) {
  workspace::Diagnostics diagnostics;
  prepare(cases, data, diagnostics);
  diagnostics.throw_if_errors();
}

References::References(const std::vector<const Case*>& cases, engine::Dataset& data,
                       workspace::Diagnostics& diagnostics)
    : References(data.workspace().root) {
  prepare(cases, data, diagnostics);
}

void References::prepare(const std::vector<const Case*>& cases, engine::Dataset& data,
                         workspace::Diagnostics& diagnostics) {
  if (std::ranges::any_of(cases, [](const Case* one) { return !reference_sql_of(*one).empty(); }))
    data.charter().require_dialect("the reference SQL");
  run_on_all_cores(cases, data);
  for (const Case* eval_case : cases) {
    const bool needs_copy = !eval_case->setup.empty() && !reference_sql_of(*eval_case).empty();
    const auto copy = needs_copy ? data.private_copy() : nullptr;
    const bool is_set_up = copy && set_up(*eval_case, *copy);
    // Null after a failed setup, which each trial then reports as its error.
    const auto database_for = [&](const std::string& sql) -> engine::Engine* {
      if (!runs_after_setup(*eval_case, sql)) return &data;
      return is_set_up ? copy.get() : nullptr;
    };
    for (const workspace::Ask* ask : eval_case->asks()) {
      for (const Assertion& assertion : ask->expect) {
        if (const auto* check = assertion.as<workspace::ReadsData>(); check && !may_be_made(*eval_case, *check)) {
          if (const std::string flaw = unknown_name_in(*check, data.catalog()); !flaw.empty())
            diagnostics.error(assertion.where, flaw);
        }
        const util::Strings alternatives = assertion.reference_sql();
        for (const auto& sql : alternatives) {
          const std::string which =
              alternatives.size() == 1 ? "" : fmt::format("(number {}) ", &sql - alternatives.data() + 1);
          engine::Engine* database = database_for(sql);
          if (const std::string flaw = database ? examine(*eval_case, assertion, sql, *database) : ""; !flaw.empty())
            diagnostics.error(assertion.where, "the reference SQL " + which + flaw);
        }
      }
    }
  }
}

void References::run_on_all_cores(const std::vector<const Case*>& cases, engine::Engine& shared) {
  constexpr size_t k_queries_at_once = 8;
  std::vector<decltype(m_results)::iterator> pending;
  for (const Case* eval_case : cases) {
    if (!eval_case->setup.empty()) continue;
    for (const std::string& sql : reference_sql_of(*eval_case)) {
      if (const auto [entry, is_new] = m_results.try_emplace(key_for(*eval_case, sql)); is_new)
        pending.push_back(entry);
    }
  }
  util::in_parallel(
      pending.size(), [&](size_t i) { pending[i]->second = run(pending[i]->first.second, shared); },
      shared.is_live() ? k_queries_at_once : 0);
}

References::Result References::run(const std::string& sql, engine::Engine& database) const {
  const engine::QueryOutcome outcome = database.query(sql);
  Result result{flaw_in(outcome)};
  if (result.flaw.empty()) result.query.result = outcome.query.result;
  result.is_filtered = std::ranges::any_of(outcome.query.tables, [&](const std::string& name) {
    const sql::Relation* relation = database.catalog().find_written(name);
    return !relation || !relation->row_filter.empty() || relation->policy.min_group_size > 0;
  });
  const auto has_numbers = [](const record::Column& column) { return is_numeric(column.kind); };
  if (const auto& table = result.query.result;
      table && (needs_traits(*table) || std::ranges::any_of(table->columns, has_numbers))) {
    const std::optional<sql::Query> query = database.inspect(sql);
    const std::vector<sql::OutputColumn> outputs = sql::output_columns(query, table->columns);
    // The average of a key is a way to pick it.
    const bool sums_a_key = query && std::ranges::any_of(sql::summed_columns(*query), compare::names_a_key);
    if (needs_traits(*table)) result.traits = compare::traits_of(*table, outputs);
    for (const sql::OutputColumn& output : outputs) result.summaries.push_back(output.is_summary && !sums_a_key);
  }
  if (database.dialect().rounds_quotients()) note_rounded_quotients(result.query.result.get(), result.traits);
  m_spill.put_aside(result.query);
  return result;
}

std::string References::examine(const Case& eval_case, const Assertion& assertion, const std::string& sql,
                                engine::Engine& database) {
  const auto [entry, is_new] = m_results.try_emplace(key_for(eval_case, sql));
  Result& result = entry->second;
  if (is_new) result = run(sql, database);
  if (!result.flaw.empty()) return result.flaw;
  const auto* matches = assertion.as<workspace::ResultMatches>();
  if (matches && matches->ordered && result.tie_groups.empty()) {
    const auto table = result.query.table();
    const auto ties = find_ties(*table, sql, database);
    result.is_sorted = ties.has_value();
    result.tie_groups = ties.value_or(compare::fixed_order(table->row_count()));
  }
  return misfit(result.query, assertion);
}

std::unique_ptr<References> References::if_moved(const Case& eval_case, const Assertion& assertion,
                                                 engine::Engine& database) const {
  std::unique_ptr<References> fresh(new References(m_root));
  bool has_moved = false;
  for (const std::string& sql : assertion.reference_sql()) {
    if (const std::string flaw = fresh->examine(eval_case, assertion, sql, database); !flaw.empty())
      throw Error("the data has changed during the run, and the reference SQL now {}", flaw);
    has_moved = has_moved || !compare::same_table(*of(eval_case, sql).table, *fresh->of(eval_case, sql).table,
                                                  {.tolerance = workspace::Tolerance()});
  }
  return has_moved ? std::move(fresh) : nullptr;
}

bool References::has(const Case& eval_case, const std::string& sql) const {
  const auto found = m_results.find(key_for(eval_case, sql));
  return found != m_results.end() && found->second.flaw.empty();
}

Reference References::of(const Case& eval_case, const std::string& sql) const {
  if (!has(eval_case, sql)) throw Error("the reference SQL has no result, since it or the setup failed.");
  const Result& result = m_results.at(key_for(eval_case, sql));
  return {result.query.table(), result.tie_groups, result.is_sorted,
          result.traits,        result.summaries,  result.is_filtered};
}

compare::Scalar References::scalar(const Case& eval_case, const std::string& sql,
                                   const workspace::Literal& equals) const {
  if (sql.empty()) return compare::written_scalar(equals);
  const Reference reference = of(eval_case, sql);
  const ValueKind kind = reference.table->columns.at(0).kind;
  const bool was_real = is_float(kind) && !reference.traits.empty() && reference.traits[0].through_real;
  return {was_real ? ValueKind::single_float : kind, reference.table->cells.at(0)};
}

std::string References::describe(const Case& eval_case, const workspace::Ask& ask) const {
  util::Strings tables;
  for (const Assertion& assertion : ask.expect) {
    const util::Strings sql = assertion.reference_sql();
    const auto* matches = assertion.as<workspace::ResultMatches>();
    if (sql.empty() && !matches) continue;
    const auto table = sql.empty() ? written_reference(*matches).table : of(eval_case, sql[0]).table;
    const std::string text = compare::lay_out(
        {{"", table.get(), compare::first_places(table->columns.size()), compare::first_places(table->row_count())}},
        {.rows = 50, .columns = 12, .cell_width = 80});
    if (!util::has(tables, text)) tables.push_back(text);
  }
  return util::join(tables, "\n\n");
}

}  // namespace datacharter::grade
