#pragma once

#include <filesystem>
#include <vector>

#include "datacharter/sql/dialect.hpp"
#include "datacharter/workspace/dbt.hpp"

namespace datacharter::author {

struct SavedQuery {
  std::string sql;  ///< One statement, without comments.
  std::string file;
  size_t count = 0;                              ///< Of the statements that differ from it only in their values.
  std::map<std::string, std::string> dbt_calls;  ///< As in workspace::ResolvedSql.
};

/// The statements in .sql files and in query logs, or in folders of them: one of each shape, the commonest first.
/// Throws when a path holds none.
std::vector<SavedQuery> read_saved_queries(const util::Strings& paths, const sql::Dialect& dialect,
                                           const workspace::Charter& charter);

}  // namespace datacharter::author
