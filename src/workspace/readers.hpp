#pragma once

#include <optional>

#include "datacharter/workspace/charter.hpp"
#include "datacharter/workspace/suite.hpp"
#include "datacharter/workspace/variables.hpp"
#include "field.hpp"

namespace datacharter::workspace {

// The readers of the larger parts of a charter and a suite. Each takes one entry.

/// Settles which engine the charter has, and refuses what that one could not read or enforce.
void read_engine(const Field& file, Charter& charter);
Source read_source(const Field& entry, Variables& variables);
/// Where a source is: its `path`, `connection` and `credentials`.
void read_location(const Field& entry, Variables& variables, Source& source);
Policy read_policy(const Field& entry);
/// Adds the workspace's dbt project, if it has one, with its tests and metrics.
void read_dbt(const Field& file, const std::filesystem::path& root, Charter& charter, Diagnostics& diagnostics);

/// One item of a case's `expect`. Nothing, with the reason reported, when it is wrong.
std::optional<Assertion> read_assertion(const Field& item);

}  // namespace datacharter::workspace
