#pragma once

#include <map>

#include "datacharter/workspace/dbt.hpp"

namespace datacharter::workspace {

/// What a model or a snapshot is made from.
struct DbtRecipe {
  std::vector<const DbtNode*> parents;
  std::string code;  ///< As it was written, but for the Jinja that leaves nothing in the SQL.
  /// The model's SQL for each way that its `if` statements can go. It has `parent_name` in place of each `ref` and
  /// `source`, `k_this` for its own table, and a query of `k_macro` in place of any other `{{ }}`. One is empty when
  /// other Jinja decides its shape.
  util::Strings branches;
  std::string compiled;  ///< As dbt ran it, which is one of those ways. `dbt parse` leaves it out.
  std::string hooks;     ///< Those of its post-hooks that write rows, as they were written.
  bool is_python = false;

  /// A table, and its one column.
  static constexpr const char* k_macro = "dbt_macro";
  static constexpr const char* k_this = "dbt_this";

  bool has_macro() const {
    return std::ranges::any_of(branches, [](const auto& sql) { return sql.empty() || util::contains(sql, k_macro); });
  }

  static std::string parent_name(size_t place) { return "dbt_parent_" + std::to_string(place); }
};

/// Reads the manifest again, for the SQL that few projects need. A seed or a source has no recipe.
std::map<const DbtNode*, DbtRecipe> read_dbt_recipes(const DbtProject& project);

}  // namespace datacharter::workspace
