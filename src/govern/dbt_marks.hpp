#pragma once

#include <map>

#include "datacharter/sql/catalog.hpp"
#include "datacharter/workspace/dbt.hpp"

namespace datacharter::govern {

/// The relations of each table's name, in lower case.
using Namesakes = std::map<std::string, std::vector<sql::Relation*>>;

/// A marked field, such as address.zip, is masked with the whole of its column.
inline bool holds(const sql::ColumnInfo& column, std::string_view marked) {
  return util::same_name(column.name, marked) || util::same_name(column.name, marked.substr(0, marked.find('.')));
}

/// Follows each marked column upstream, where it may have another name, and masks what it is made from. One that cannot
/// be followed is an error.
void mask_origins(const workspace::DbtProject& project, Namesakes& by_table, workspace::Diagnostics& diagnostics);

}  // namespace datacharter::govern
