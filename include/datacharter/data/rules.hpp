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

/// A named piece of SQL that a view may call.
struct Macro {
  std::string name;
  std::string definition;
};

/// A view is a way round the rules of the tables under it, so it is hidden until it has rules of the same kinds.
void withhold_revealing_views(const workspace::Source& source, std::span<Relation> relations,
                              const std::vector<Macro>& macros, workspace::Diagnostics& diagnostics);

}  // namespace datacharter::data
