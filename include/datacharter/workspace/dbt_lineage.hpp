#pragma once

#include <map>

#include "datacharter/workspace/dbt.hpp"

namespace datacharter::workspace {

/// What a model or a snapshot is made from.
struct DbtRecipe {
  std::vector<const DbtNode*> parents;
  /// With `parent_name` in place of each `ref` and `source`. Empty when it has other Jinja, or is not SQL.
  std::string sql;

  static std::string parent_name(size_t place) { return "dbt_parent_" + std::to_string(place); }
};

/// Reads the manifest again, for the SQL that few projects need. A node that has no parents has no recipe.
std::map<const DbtNode*, DbtRecipe> read_dbt_recipes(const DbtProject& project);

}  // namespace datacharter::workspace
