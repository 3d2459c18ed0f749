#pragma once

#include <span>

#include "datacharter/sql/catalog.hpp"

namespace datacharter::govern {

/// Ties each relation to its node in the charter's dbt project, and masks the columns that the project marks as
/// personal. It takes the relations of all sources, before their rules, which may then show a column again.
void apply_dbt_project(const workspace::Charter& charter, std::span<sql::Relation> relations,
                       workspace::Diagnostics& diagnostics);

}  // namespace datacharter::govern
