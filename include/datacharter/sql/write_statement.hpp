#pragma once

#include <functional>
#include <optional>
#include <string>

#include "datacharter/sql/catalog.hpp"

namespace datacharter::sql {

// Only a SELECT has a tree, so these go by a statement's words. They keep numbers right and
// messages clear; what confines a write is the lock on its instance. The statement must have no comments.

/// Whether the statement's first word is one that can begin a query.
bool begins_as_query(const std::string& statement);

/// Throws a Refusal unless the statement makes, changes or drops tables, views or schemas.
void check_write(const std::string& statement);

/// A SELECT that reads what the write reads. Gives "" if it reads nothing, and nullopt if that cannot be told.
std::optional<std::string> reading_part(const std::string& statement);

/// In place of the guard, for a statement with no such SELECT. Throws a Refusal if it names a masked column, or looks
/// past the data.
void check_words(const std::string& statement, const Catalog& catalog);

/// The statement with the table that it makes or changes named in full. `resolve` gives nothing to leave it as it is.
std::string with_target_resolved(const std::string& statement,
                                 const std::function<util::Strings(const util::Strings&)>& resolve);

}  // namespace datacharter::sql
