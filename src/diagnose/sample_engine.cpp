#include "sample_engine.hpp"

#include "datacharter/sql/splices.hpp"

namespace datacharter::diagnose {

SampleEngine::SampleEngine(engine::Engine& real, const SamplePlan& plan, const Sample& sample) : m_real(real) {
  for (size_t t = 0; t < plan.tables.size(); ++t) {
    const PlannedTable& table = plan.tables[t];
    std::vector<size_t> places;
    std::vector<const sql::ColumnInfo*> columns;
    std::deque<sql::ColumnInfo> infos;
    record::Table rows;
    for (size_t i = 0; i < table.columns.size(); ++i) {
      const PlannedColumn& column = table.columns[i];
      if (!column.is_read && i > 0) continue;
      places.push_back(i);
      columns.push_back(&infos.emplace_back(*column.info));
      if (infos.back().collation.empty()) infos.back().collation = column.collation;
      rows.columns.push_back({column.info->name, column.kind});
    }
    // Constants have their types from a row, so an empty table is a real row that is left out.
    for (const Row& row : sample[t].empty() ? std::span(table.real).first(1) : std::span(sample[t]))
      std::ranges::move(cells_of(row, places), std::back_inserter(rows.cells));
    const std::string select = real.dialect().select_constants(columns, rows);
    m_tables[table.relation] = sample[t].empty() ? "SELECT * FROM (" + select + ") AS no_rows WHERE 1 = 0" : select;
  }
}

std::shared_ptr<const record::Table> SampleEngine::result_of(const QueryParts& parts) {
  return run_outline(parts.outline).query.result;
}

engine::QueryOutcome SampleEngine::run(const std::string& sql) {
  auto query = inspect(sql);
  return query ? run_outline(sql::Outline(sql, std::move(*query), dialect()))
               : engine::QueryOutcome{.failure = engine::Failure::refused};
}

engine::QueryOutcome SampleEngine::run_outline(const sql::Outline& outline) {
  sql::Splices splices;
  size_t replaced = 0;
  for (const auto& [token, name] : outline.all_names()) {
    const sql::Tokens tokens = name.tokens;
    // `shop.orders.id` cannot name a column of a subquery.
    const sql::Fields& meant = outline.names().meant_by(*name.node);
    if (!meant.empty() && tokens.size() > 3 && util::same_name(meant[0]->name, name.node->path.back()))
      splices.replace({tokens.begin, tokens.end - 3}, "");
    const auto rows = m_tables.find(outline.query().relation_at(*name.node));
    if (rows == m_tables.end()) continue;
    const std::string alias = name.node->alias.empty() ? " AS " + std::string(outline.token(tokens.end - 1)) : "";
    splices.replace(tokens, "(" + rows->second + ")" + alias);
    ++replaced;
  }
  if (replaced != outline.query().reads.size()) return {.failure = engine::Failure::refused};
  if (m_has_timed_out) return {.failure = engine::Failure::too_slow};
  engine::QueryOutcome outcome = m_real.query_constants(splices.apply(outline));
  m_has_timed_out = outcome.failure == engine::Failure::too_slow;
  return outcome;
}

}  // namespace datacharter::diagnose
