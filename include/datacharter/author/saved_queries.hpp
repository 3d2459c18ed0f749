#pragma once

#include <filesystem>
#include <vector>

#include "datacharter/sql/dialect.hpp"
#include "datacharter/workspace/diagnostics.hpp"

namespace datacharter::author {

struct SavedQuery {
  std::string sql;  ///< One statement, without comments.
  std::string file;
  size_t count = 0;  ///< Of the statements that differ from it only in their values.
};

/// The statements in .sql files and in query logs, or in folders of them: one of each shape, the commonest first.
/// Throws when a path holds none.
std::vector<SavedQuery> read_saved_queries(const util::Strings& paths, const sql::Dialect& dialect);

}  // namespace datacharter::author
