#include "datacharter/sql/dialect.hpp"

#include "datacharter/sql/sql_text.hpp"

namespace datacharter::sql {

// DuckDB parses one string for each column many times faster than a constant for each cell.
std::string Dialect::select_constants(const std::vector<const ColumnInfo*>& columns, const record::Table& rows) const {
  util::Strings items;
  for (const ColumnInfo* column : columns) {
    util::Strings cells;
    for (size_t row = 0; row < rows.row_count(); ++row) {
      const record::Cell& cell = rows.at(row, items.size());
      cells.push_back(cell ? '"' + util::replace_all(util::replace_all(*cell, "\\", "\\\\"), "\"", "\\\"") + '"'
                           : "NULL");
    }
    const std::string list = quote_text("[" + util::join(cells, ",") + "]");
    const bool is_text = column->masked || column->type == "VARCHAR";
    items.push_back(fmt::format("unnest({}::VARCHAR[]){}{} AS {}", list, is_text ? "" : "::" + column->type,
                                collate_clause(column->collation), quote_name(column->name)));
  }
  return "SELECT " + util::join(items);
}

}  // namespace datacharter::sql
