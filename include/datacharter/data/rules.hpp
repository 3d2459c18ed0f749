#pragma once

#include <span>
#include <vector>

#include "datacharter/data/catalog.hpp"

namespace datacharter::data {

/// Applies a source's `tables`, `pii`, `agent_access`, `row_filters` and `context` to its relations.
void apply_source_rules(const workspace::Source& source, std::span<Relation> relations,
                        workspace::Diagnostics& diagnostics);

void apply_policies(const workspace::Charter& charter, std::span<Relation> relations,
                    workspace::Diagnostics& diagnostics);

}  // namespace datacharter::data
