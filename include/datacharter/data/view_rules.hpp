#pragma once

#include <span>
#include <string>
#include <vector>

#include "datacharter/data/catalog.hpp"
#include "datacharter/data/duck.hpp"

namespace datacharter::data {

/// A named piece of SQL that a view may call.
struct Macro {
  std::string name;
  std::string definition;
};

/// A view is a way round the rules of what it reads, so it is hidden until its own rules cover those. Its columns
/// that are made from masked ones are masked.
void withhold_revealing_views(std::span<Relation> relations, const std::vector<Macro>& macros, Connection& connection,
                              workspace::Diagnostics& diagnostics);

}  // namespace datacharter::data
