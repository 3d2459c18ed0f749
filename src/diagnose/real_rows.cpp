#include "real_rows.hpp"

namespace datacharter::diagnose {

record::Cell RealRows::cell_of(const std::string& sql) {
  return m_values.get(sql, [&] {
    const auto result = m_engine.query(sql).query.result;
    return result && result->cells.size() == 1 ? result->cells[0] : std::nullopt;
  });
}

std::shared_ptr<const record::Table> RealRows::head_of(const sql::Relation& relation,
                                                       const std::vector<const sql::ColumnInfo*>& columns) {
  // One look at a narrow table serves every case.
  constexpr size_t k_widest_read_whole = 40;
  const sql::Dialect& dialect = m_engine.dialect();
  const std::string items =
      relation.columns.size() <= k_widest_read_whole
          ? "*"
          : util::join(util::map(columns, [&](const sql::ColumnInfo* one) { return dialect.quote_name(one->name); }));
  const std::string query = dialect.select_at_most(k_most_rows, fmt::format("{} FROM {}", items, relation.sql_name()));
  return m_heads.get(query, [&] { return m_engine.query(query).query.result; });
}

bool RealRows::is_small(const sql::Relation& relation) {
  constexpr long long k_small_rows = 20'000;
  // A view's few rows may be made from many.
  if (relation.is_view) return false;
  const record::Cell count =
      cell_of(fmt::format("SELECT count(*) FROM ({}) AS head",
                          m_engine.dialect().select_at_most(k_small_rows + 1, "1 AS one FROM " + relation.sql_name())));
  return count && util::parse_integer(*count).value_or(0) <= k_small_rows;
}

sql::Constraints RealRows::constraints_of(const sql::Relation& relation) {
  return m_constraints.get(relation.name(),
                           [&] { return sql::constraints_in(m_engine.declarations_of(relation), m_engine.dialect()); });
}

record::Cell RealRows::value_of(const std::string& expression) {
  return cell_of("SELECT " + expression);
}

}  // namespace datacharter::diagnose
