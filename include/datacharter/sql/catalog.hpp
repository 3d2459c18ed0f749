#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "datacharter/workspace/charter.hpp"

namespace datacharter::workspace {
struct DbtNode;
}

namespace datacharter::sql {

/// What the agent sees in place of a masked value.
constexpr std::string_view k_mask = "•••";

/// The reason given for a mask that a column inherits, where a detected one gives its kind of personal data.
constexpr std::string_view k_derived = "made from a masked column";

struct ColumnInfo {
  std::string name;
  std::string type;
  bool masked = false;
  std::string collation;
  bool is_ordered_enum = false;  ///< Though `type` does not say so.
  bool set_by_charter = false;   ///< The charter says whether it is masked.
  std::string personal;          ///< The kind of personal data that it seems to hold, such as "email".
  std::string formula;           ///< Its default, or what generates it.
  bool in_key = false;           ///< Part of the primary key.
  // Where its server is the engine. `type` is then the nearest of DuckDB's.
  std::string spelling;
  std::string server_type;

  std::string comment;         ///< The database's own.
  bool marked_in_dbt = false;  ///< Its mask comes from dbt, and no rule of the charter overrides it.
};

/// A table of a source, with the charter's rules for it.
struct Relation {
  const workspace::Source* source = nullptr;
  std::string schema;  ///< Empty for a file, which is one relation named after its source.
  std::string table;
  std::vector<ColumnInfo> columns;
  std::string raw;         ///< What the loader puts after FROM to read it, ungoverned.
  std::string definition;  ///< Its SQL, if it is a view; or whatever else names the tables that its rows come from.
  bool is_view = false;
  bool in_default_schema = false;  ///< So that `source.table` means it.

  // Where its server is the engine.
  util::Strings server_path;    ///< Its database or "", its schema and its name.
  bool in_search_path = false;  ///< So that its bare name means it.
  std::string spelling;         ///< Its shortest name in the server's SQL.

  bool exposed = true;
  std::string fault;  ///< Why it does not run, if it is a view.
  std::string row_filter;
  std::string context;
  workspace::Policy policy;
  std::string comment;                           ///< The database's own.
  const workspace::DbtNode* dbt = nullptr;       ///< What it is in the dbt project.
  const workspace::DbtNode* dbt_twin = nullptr;  ///< A source that names the same table, as one may name a seed.
  std::string dbt_label;                         ///< Its dbt node's label, unless that name is already taken.

  /// `orders`, `shop.orders` or `shop.marts.orders`.
  std::string name() const;
  /// Its name as SQL.
  std::string sql_name() const;
  /// Its catalog, schema and table in DuckDB.
  util::Strings home() const;
  /// Other paths that DuckDB must know it by, for its name to work.
  std::vector<util::Strings> second_homes() const;
  /// Whether a charter may mean it by this name.
  bool answers_to(std::string_view written) const;
  bool has_masks() const;
  /// Whether the agent sees other values or rows than it has.
  bool is_altered() const { return has_masks() || !row_filter.empty(); }
  bool is_protected() const { return is_altered() || policy.any(); }
};

/// A named piece of SQL that a view may call.
struct Macro {
  std::string name;
  std::string definition;
};

/// Relations, by every spelling that SQL may use for them.
class Catalog {
public:
  explicit Catalog(std::vector<Relation> relations = {});

  const std::vector<Relation>& relations() const { return m_relations; }
  /// Of those that the agent may see.
  Catalog exposed() const;
  /// Null when the name is unknown or ambiguous.
  const Relation* find(const util::Strings& path) const;
  /// As `find`, for a dotted name with or without quotes, or a dbt node's call.
  const Relation* find_written(std::string_view name) const;
  /// Tells a model that a name is not here, and what is.
  std::string explain_unknown(const std::string& name) const;

private:
  std::vector<Relation> m_relations;
  std::unordered_map<std::string, size_t> m_by_spelling;
};

}  // namespace datacharter::sql
