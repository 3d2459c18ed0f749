#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "datacharter/workspace/diagnostics.hpp"

namespace datacharter::workspace {

struct DbtProject;

constexpr size_t k_max_tables = 20'000;

/// A setting for one named table or column, with the place to report when the name matches nothing.
template <typename Value>
struct Rule {
  std::string table;
  Value value;
  Location where;
};

struct Access {
  std::string column;  ///< Empty for the whole table.
  bool shown = false;
};

/// Settles what a CSV file or a workbook leaves ambiguous.
struct FileOptions {
  std::string delimiter;
  std::string encoding;
  std::optional<int> header_line;  ///< 0 when there is no header.
  std::string decimal_mark;
  std::string date_format;
  util::Strings null_values;
  util::Strings text_columns;
  std::string sheet;
  std::map<std::string, std::string> column_types;
};

/// Those from `postgres` on are servers.
enum class SourceType : uint8_t {
  csv,
  parquet,
  json,
  duckdb,
  excel,
  sqlite,
  postgres,
  mysql,
  redshift,
  trino,
  snowflake,
  bigquery,
  databricks,
  mssql,
  clickhouse
};

struct Source {
  std::string name;
  SourceType type = SourceType::csv;
  std::string path;          ///< With `${NAME}` filled in: relative to the workspace, or a URL. A server has none.
  std::string written_path;  ///< For messages, since a variable may hold a secret.
  Location where;            ///< Of the path.
  FileOptions options;
  std::map<std::string, std::string> connection;  ///< Credentials included.
  util::Strings secrets;
  std::vector<Rule<bool>> tables;
  std::vector<Rule<std::string>> pii;  ///< One rule a column.
  std::optional<bool> shown;           ///< `agent_access.source`
  std::vector<Rule<Access>> access;
  std::vector<Rule<std::string>> row_filters;
  std::vector<Rule<std::string>> context;
  util::Strings functions;   ///< Users' functions that the agent may call, though some data is protected.
  util::Strings dbt_tables;  ///< The groups of the dbt project's tables that are exposed, besides `tables`.

  bool is_server() const { return type >= SourceType::postgres; }
  bool is_remote() const { return is_server() || util::contains(path, "://"); }
  bool lists_tables() const { return !tables.empty() || !dbt_tables.empty(); }
  /// The value of a key of `connection` or `credentials`, or "".
  std::string setting(const std::string& key) const { return util::text_at(connection, key); }
  /// A library's message, with none of the secrets in it.
  std::string redacted(std::string message) const;
};

struct Policy {
  bool aggregate_only = false;
  int min_group_size = 0;
  bool no_joins = false;
  util::Strings no_joins_to;

  bool any() const { return aggregate_only || no_joins || !no_joins_to.empty(); }
  /// Makes it at least as strict as `other`.
  void add(const Policy& other);
};

struct Metric {
  struct Join {
    std::string relation;
    std::string on;
    std::string type;
  };

  std::string name;
  std::string relation;
  std::string expression;
  util::Strings dimensions;
  std::string time_column;
  std::vector<Join> joins;
  Location where;
  std::string description;
  bool from_dbt = false;
};

struct DataTest {
  std::string name;
  std::string type;      ///< not_null, unique, accepted_values, relationships, row_count or expression.
  std::string relation;  ///< As `sql::Catalog::find_written` takes it.
  util::Strings columns;
  util::Strings values;
  std::optional<long long> min;
  std::optional<long long> max;
  std::string expression;
  Location where;
  std::string to;     ///< Of `relationships`: the relation that `columns` refers to,
  std::string field;  ///< and its column.
  bool from_dbt = false;
};

struct Charter {
  std::string engine;  ///< A source's name, or "duckdb". Empty when it could as well be the only source as DuckDB.
  Location where;
  std::vector<Source> sources;
  std::vector<Rule<Policy>> policies;
  std::vector<Metric> metrics;  ///< Its own, then dbt's. The agent has only those of `engine::Dataset::metrics`.
  std::vector<DataTest> tests;  ///< Its own, then dbt's.
  std::shared_ptr<const DbtProject> dbt;  ///< Null without one.
  util::Strings variables;                ///< Each ${NAME} that it uses.
  std::string rules_hash;                 ///< Of all that bears on what the agent sees, apart from the docs.
  std::string own_hash;                   ///< Of the part of that which is in its file.
  std::string dbt_hash;                   ///< Of the part that it takes from dbt. Empty if there is none.

  /// The source on which SQL runs. Null when that is DuckDB.
  const Source* engine_source() const;
  /// Whether SQL runs where each query may cost money or load.
  bool runs_on_server() const { return engine_source() && engine_source()->is_server(); }
  /// Throws an Error when the charter leaves open which dialect that SQL is in.
  void require_dialect(std::string_view of_what) const;
  /// A library's message, with no source's secret in it.
  std::string redacted(std::string message) const;
};

Charter load_charter(const std::filesystem::path& root, Diagnostics& diagnostics);

/// For the commands that need no suite or guide. Throws an Error that lists every problem.
Charter load_charter_alone(const std::filesystem::path& root);

SourceType parse_source_type(const std::string& name);
std::string name_of(SourceType type);

}  // namespace datacharter::workspace
