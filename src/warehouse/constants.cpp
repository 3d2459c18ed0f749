#include "datacharter/warehouse/server_dialect.hpp"
#include "datacharter/workspace/values.hpp"

namespace datacharter::warehouse {

namespace {

using workspace::SourceType;

/// What a column of constants is cast to. Empty when it needs no cast. A text's own type may have a length, which
/// would cut a new value short.
std::string cast_for(SourceType server, const sql::ColumnInfo& column, record::ValueKind kind) {
  // In SQLite a cast gives the affinity by which '1' equals 1. Its result's kind is that of the values that it has.
  if (server == SourceType::sqlite) {
    if (is_numeric(kind)) return is_float(kind) ? "REAL" : "NUMERIC";
    return "TEXT";
  }
  if (column.masked || column.type == "VARCHAR") {
    if (server != SourceType::postgres) return "";
    return !column.masked && column.server_type.ends_with("citext") ? column.server_type : "text";
  }
  if (server != SourceType::mysql) return column.server_type;
  if (kind == record::ValueKind::temporal) return column.type == "TIMESTAMP" ? "DATETIME(6)" : column.type;
  return is_float(kind) ? "DOUBLE" : "";
}

}  // namespace

std::string ServerDialect::select_constants(const std::vector<const sql::ColumnInfo*>& columns,
                                            const record::Table& rows) const {
  const bool has_values = m_type == SourceType::sqlite || m_type == SourceType::postgres;
  util::Strings lines;
  for (size_t row = 0; row < rows.row_count(); ++row) {
    util::Strings cells;
    for (size_t i = 0; i < columns.size(); ++i) {
      const record::Cell& cell = rows.at(row, i);
      const record::ValueKind kind = rows.columns[i].kind;
      const bool is_bare = cell && ((is_numeric(kind) && workspace::is_number(*cell)) ||
                                    (kind == record::ValueKind::boolean && m_type == SourceType::mysql));
      const std::string constant = cell && !is_bare ? quote_text(*cell) : cell.value_or("NULL");
      cells.push_back(has_values ? constant : fmt::format("{} AS column{}", constant, i + 1));
    }
    lines.push_back(has_values ? "(" + util::join(cells) + ")" : "SELECT " + util::join(cells));
  }
  util::Strings items;
  for (const sql::ColumnInfo* column : columns) {
    const std::string name = fmt::format("column{}", items.size() + 1);
    const std::string type = cast_for(m_type, *column, rows.columns[items.size()].kind);
    const bool collates = m_type == SourceType::sqlite && !column->collation.empty();
    items.push_back(fmt::format("{}{} AS {}", type.empty() ? name : fmt::format("CAST({} AS {})", name, type),
                                collates ? " COLLATE " + quote_name(column->collation) : "", quote_name(column->name)));
  }
  return fmt::format("SELECT {} FROM ({}) AS constants", util::join(items),
                     has_values ? "VALUES " + util::join(lines) : util::join(lines, " UNION ALL "));
}

}  // namespace datacharter::warehouse
