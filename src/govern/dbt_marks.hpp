#pragma once

#include "dbt_graph.hpp"

namespace datacharter::govern {

/// A marked field, such as address.zip, is masked with the whole of its column.
inline bool holds(const sql::ColumnInfo& column, std::string_view marked) {
  return util::same_name(column.name, marked) || util::same_name(column.name, marked.substr(0, marked.find('.')));
}

/// Masks what each marked column is made from, and then all that is made from those columns, under whatever names. A
/// mark that cannot be followed upstream is an error.
void follow_marks(const workspace::DbtProject& project, Namesakes& by_table, workspace::Diagnostics& diagnostics);

}  // namespace datacharter::govern
