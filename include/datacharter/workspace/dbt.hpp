#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "datacharter/workspace/suite.hpp"

namespace datacharter::workspace {

struct Charter;

struct DbtColumn {
  std::string name;
  std::string description;
  bool personal = false;                   ///< Its `meta` or its tags say so.
  std::optional<util::Strings> made_from;  ///< Its names upstream, if its `meta` lists them.
};

/// A model, or a version of one; a seed; a snapshot; or a source's table.
struct DbtNode {
  enum class Kind : uint8_t { model, seed, snapshot, source };

  Kind kind = Kind::model;
  std::string name;
  std::string owner;    ///< Its package, or its source.
  std::string version;  ///< Empty unless it is a version of a model.
  bool is_latest = true;
  bool is_own = true;  ///< The project's, and not a package's.
  std::string layer;   ///< Of a model: staging, intermediate, marts or other.
  std::string database;
  std::string schema;  ///< Empty when only the model's file is known.
  std::string table;   ///< Its alias, or else its name.
  bool is_ephemeral = false;
  bool is_elsewhere = false;  ///< In a database that the charter does not read.
  std::string description;
  std::vector<DbtColumn> columns;
  bool personal = false;                      ///< It is marked as a whole.
  std::set<std::string> personal_in_lineage;  ///< The columns marked in its ancestors and descendants, in lower case.

  std::string label;  ///< Unique in the project: `orders`, `orders.v1` or `shop.orders`.
  std::string call;   ///< As unique: `ref('orders')` or `source('shop', 'orders')`.

  /// Null when the project does not list it.
  const DbtColumn* column(std::string_view column_name) const;
  /// Whether a word of `dbt_tables`, such as `seeds` or `marts`, takes it in.
  bool is_among(const util::Strings& groups) const;
};

inline const util::Strings k_dbt_groups = {"models",  "seeds",        "snapshots", "sources",
                                           "staging", "intermediate", "marts"};

struct DbtProject {
  std::filesystem::path manifest;  ///< Where it is, or would be.
  util::Strings seed_folders;      ///< They hold raw data.
  bool has_manifest = false;
  bool is_named_by_charter = false;
  std::string adapter;
  std::vector<DbtNode> nodes;  ///< By name.
  util::Strings left_out;      ///< Its tests and metrics that have no equivalent here, each with the reason.

  /// The node that a call of `ref` or `source` means. Throws an Error when there is none.
  const DbtNode& find(std::string_view call) const;
};

/// One of dbt's settings from the environment, such as TARGET for DBT_ENGINE_TARGET or DBT_TARGET.
std::string dbt_variable(const std::string& name);
/// Where a project keeps its manifest.
std::filesystem::path dbt_manifest_file(const std::filesystem::path& project);

/// Without Jinja's comments and calls of `config()`, which leave nothing in the SQL.
std::string without_silent_jinja(std::string_view sql);

struct ResolvedSql {
  std::string sql;
  std::map<std::string, std::string> calls;  ///< Each `{{ ref() }}` and `{{ source() }}`, by the name in its place.
};
/// Throws an Error for a call that stands for no table.
ResolvedSql resolve_refs(std::string_view sql, const Charter& charter);
/// Puts tables' names in place of `{{ ref() }}` and `{{ source() }}` in the suite's SQL.
void resolve_refs(Suite& suite, const Charter& charter, Diagnostics& diagnostics);

}  // namespace datacharter::workspace
