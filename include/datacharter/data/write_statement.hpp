#pragma once

#include <optional>
#include <string>

namespace datacharter::data {

// DuckDB gives a parse tree for a SELECT only, so these go by a statement's words. They keep numbers right and
// messages clear; what confines a write is the lock on its instance. The statement must have no comments.

/// Whether it begins as a SELECT may.
bool begins_as_query(const std::string& statement);

/// Throws a Refusal unless the statement makes, changes or drops tables, views or schemas.
void check_write(const std::string& statement);

/// A SELECT that reads what the write reads. Empty when it reads nothing, and nothing when that cannot be told.
std::optional<std::string> reading_part(const std::string& statement);

}  // namespace datacharter::data
