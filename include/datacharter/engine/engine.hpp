#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "datacharter/record/transcript.hpp"
#include "datacharter/sql/column_uses.hpp"
#include "datacharter/sql/tie_breaks.hpp"
#include "datacharter/workspace/workspace.hpp"

namespace datacharter::govern {
class MaskedValues;
class RawData;
}  // namespace datacharter::govern

namespace datacharter::engine {

constexpr size_t k_max_result_rows = 200'000;
constexpr size_t k_max_result_bytes = size_t{64} << 20;

enum class Failure : uint8_t { none, refused, bad_sql, too_slow, outage };

struct QueryOutcome {
  record::Query query;  ///< With its result, or with an error that is worded for its author.
  Failure failure = Failure::none;
  std::string misused_mask;      ///< The masked column that it was refused for.
  util::Strings masked_outputs;  ///< The masked columns in the result.
  int smallest_group = 0;        ///< Groups with fewer rows were withheld.
};

/// A query's result with its ties broken one way, and the other way.
struct TieBreaks {
  std::shared_ptr<const record::Table> ascending;
  std::shared_ptr<const record::Table> descending;
};

/// Runs untrusted SQL on data as the agent may see it.
class Engine {
public:
  virtual ~Engine() = default;

  virtual const sql::Catalog& catalog() const = 0;
  virtual const sql::Dialect& dialect() const = 0;

  /// An outage is thrown, as is a fault of the data itself, so that no caller can hold either against the agent.
  /// `reported` is for SQL that a service ran on a connection of its own.
  QueryOutcome query(const std::string& sql, bool reported = false);
  /// For a query that the guard has allowed, with constants of our own in place of all its tables. An engine that
  /// keeps its data from any query by construction need not parse it again.
  virtual QueryOutcome query_constants(const std::string& sql) { return query(sql); }
  /// Whether others may change the data during a run.
  virtual bool is_live() const { return false; }
  /// The relation that a query means by this name, with all its rules. Null when there is none.
  virtual const sql::Relation* find(const util::Strings& path) const { return catalog().find(path); }
  /// Runs nothing. Gives nothing for SQL that the guard refuses.
  std::optional<sql::Query> inspect(const std::string& sql) const;
  /// What the SQL would read now. Nothing if the guard refuses it.
  sql::RelationReads would_read(const std::string& sql) const;
  /// What the SQL read when it ran here.
  virtual sql::RelationReads reads_of(const std::string& sql) { return would_read(sql); }
  /// As sql::break_ties, but runs both queries.
  std::optional<TieBreaks> break_ties(const std::string& sql, sql::Ties which, size_t width);

protected:
  virtual QueryOutcome run(const std::string& sql) = 0;
  virtual QueryOutcome run_reported(const std::string& sql) { return run(sql); }
  sql::Query guarded(sql::Tree tree) const;
};

/// One trial's own copy of the agent's data, whose catalog has the tables as they now stand. It holds no masked value,
/// no filtered-out row and no table under a policy. For one thread at a time.
class PrivateCopy : public Engine {
public:
  /// Runs untrusted statements in turn, up to the first that fails. Each has an outcome of its own.
  virtual std::vector<QueryOutcome> execute(const std::string& script) = 0;
  /// Runs a case's setup or teardown, and logs each statement. Returns the error, or "".
  std::string run_logged(const std::string& stage, const std::string& script, std::vector<record::LogEntry>& log);
  /// Rolls back a transaction that the agent has left open.
  virtual void drop_uncommitted() = 0;

  /// The lasting table or view that a suite means by this name. Null when there is none, or more than one.
  virtual const sql::Relation* find_built(const std::string& name) const = 0;
  /// Runs a SELECT of our own, without the guard. Throws a sql::QueryError if it fails.
  virtual record::Table read(const std::string& sql) = 0;
  /// Saves evidence of the tables that the case builds to a new file, and lists them in the transcript. A table that
  /// cannot be captured is logged there. `file` is relative to the workspace.
  virtual void capture(const workspace::Case& eval_case, const std::filesystem::path& file,
                       record::Transcript& transcript) = 0;
};

/// Whether private copies have the relation. No guard could hold a write to a policy.
inline bool is_copied(const sql::Relation& relation) {
  return !relation.policy.any();
}

/// An engine with a workspace's data, which all trials share. Safe to use from many threads.
class Dataset : public Engine {
public:
  explicit Dataset(const workspace::Workspace& workspace) : m_workspace(workspace) {}

  const workspace::Workspace& workspace() const { return m_workspace; }
  const workspace::Charter& charter() const { return m_workspace.charter; }
  /// The charter's own, and those of dbt's that the agent can compute.
  const std::vector<workspace::Metric>& metrics() const { return m_metrics; }
  /// What bears on results besides the data, such as the engine's version. It is in every trial's reuse key.
  virtual std::string identity() const = 0;
  /// The data as each trial of a write case starts with it.
  virtual std::shared_ptr<PrivateCopy> private_copy() = 0;
  virtual const util::Strings& notices() const = 0;
  /// Changes when a value in a local source does, a server's schemas, or a remote file's schema or row count.
  virtual std::string fingerprint() const = 0;
  /// False when a source is remote, or a view or a row filter reads the clock or other files.
  virtual bool fingerprint_covers_all() const = 0;
  /// Those that the sources were read from, and a database's log whether or not it has one now.
  virtual util::Strings local_files() const = 0;
  virtual govern::MaskedValues& masked_values() = 0;
  /// The SQL by which its database declares the table's constraints and indexes, where that can be had. It is not
  /// governed, so it must never be shown.
  virtual util::Strings declarations_of(const sql::Relation& /*relation*/) { return {}; }
  /// Names the run in a server's list of queries.
  virtual void tag_queries(const std::string& /*run*/) {}

protected:
  /// A broken metric would otherwise be held against the agent that used it.
  void check_metrics(const std::function<void(const std::string& sql)>& check_binds,
                     workspace::Diagnostics& diagnostics);
  std::string too_slow_advice() const;

private:
  const workspace::Workspace& m_workspace;
  std::vector<workspace::Metric> m_metrics;
};

/// Throws an Error that lists each unreadable source and each rule that matches nothing.
std::unique_ptr<Dataset> open_dataset(const workspace::Workspace& workspace);
/// As above, but reports those to `diagnostics`.
std::unique_ptr<govern::RawData> open_raw_data(const workspace::Charter& charter, const std::filesystem::path& root,
                                               workspace::Diagnostics& diagnostics);

}  // namespace datacharter::engine
