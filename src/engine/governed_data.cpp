#include <shared_mutex>
#include <utility>

#include "datacharter/duck/dialect.hpp"
#include "datacharter/engine/sandbox.hpp"
#include "datacharter/govern/detection.hpp"
#include "datacharter/govern/fingerprint.hpp"
#include "datacharter/govern/masked_values.hpp"
#include "datacharter/govern/policy_guard.hpp"
#include "datacharter/source/scratch_folder.hpp"
#include "datacharter/source/source_readers.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/activity.hpp"
#include "datacharter/util/unicode.hpp"
#include "datasets.hpp"
#include "duck_copy.hpp"
#include "outcome.hpp"

namespace datacharter::engine {

namespace {

bool is_remote_failure(const duck::SqlError& error) {
  using enum duck::SqlError::Kind;
  return util::has(std::array{file, http, unclassed}, error.kind());
}

// DuckDB's own list would lack every table that is not loaded yet.
std::string with_own_table_list(const std::string& sql, const sql::Catalog& catalog) {
  if (!sql::mentions(sql, "show")) return sql;
  const std::string words = util::fold(util::replace_all(sql::without_comments(sql), ";", " "));
  if (!util::is_one_of(util::trim(words), {"show tables", "show all tables"})) return sql;
  return fmt::format("SELECT unnest({}) AS name",
                     sql::quote_list(util::map(catalog.relations(), &sql::Relation::sql_name)));
}

/// A workspace's data as the agent may see it, in DuckDB.
class GovernedData : public Dataset {
public:
  explicit GovernedData(const workspace::Workspace& workspace);

  const sql::Catalog& catalog() const override { return m_catalog; }
  const sql::Dialect& dialect() const override { return m_dialect; }
  std::string identity() const override { return duck::engine_version(); }
  std::shared_ptr<PrivateCopy> private_copy() override { return std::make_shared<DuckCopy>(*m_copies); }
  const util::Strings& notices() const override { return m_notices; }
  std::string fingerprint() const override;
  bool fingerprint_covers_all() const override { return m_loader->files_tell_all(); }
  util::Strings local_files() const override;
  QueryOutcome query_constants(const std::string& sql) override;
  util::Strings declarations_of(const sql::Relation& relation) override;
  govern::MaskedValues& masked_values() override { return m_masked_values; }

private:
  QueryOutcome run(const std::string& sql) override;
  duck::Limits limits() const {
    return {k_max_result_rows, k_max_result_bytes, workspace().settings.query_timeout, !m_sandbox.uses_all_cores(),
            k_max_result_bytes};
  }
  void run_with_room(const std::function<void()>& work);
  void govern_and_run(const std::string& sql, QueryOutcome& outcome);
  std::string with_text_columns(const std::string& message, const sql::Query& query) const;
  void lend(const duck::Dialect::Use& use);
  bool read_masked(const govern::MaskedValues::Limits& limits, const govern::MaskedValues::Take& take);

  mutable Sandbox m_sandbox;  ///< First, so that its worker starts while the sources are read.
  std::unique_ptr<govern::Loader> m_loader;
  sql::Catalog m_catalog;
  govern::MaskedValues m_masked_values{std::bind_front(&GovernedData::read_masked, this)};
  duck::Dialect m_dialect{std::bind_front(&GovernedData::lend, this)};
  std::optional<CopyTemplate> m_copies;
  std::set<std::string> m_row_functions;
  util::Strings m_notices;
  std::shared_mutex m_worker;  ///< Held alone by a query that could not finish beside others.
  std::mutex m_turnstile;      ///< Keeps further queries out while that one waits.
};

GovernedData::GovernedData(const workspace::Workspace& workspace) : Dataset(workspace), m_sandbox(workspace) {
  workspace::Diagnostics diagnostics;
  m_loader = std::make_unique<govern::Loader>(workspace.charter, workspace.root, diagnostics);
  m_catalog = m_loader->catalog().exposed();
  check_metrics(std::bind_front(&govern::Loader::check_binds, m_loader.get()), diagnostics);
  diagnostics.throw_if_errors();
  m_notices = diagnostics.notices();
  govern::announce_detected(m_catalog.relations(), m_notices);

  m_sandbox.seal(m_catalog, *m_loader);
  m_copies.emplace(*this, [this](const sql::Relation& relation, duck::Connection& target) {
    m_sandbox.with_loader([&](govern::Loader& loader) { loader.copy(relation, target); });
  });
  m_loader->sources().cache().prune();
  source::sweep_spills(workspace.root);
  source::ScratchFolder::sweep(workspace.root);
  if (std::ranges::any_of(m_catalog.relations(),
                          [](const sql::Relation& relation) { return relation.policy.aggregate_only; })) {
    m_row_functions = duck::row_functions(Sandbox::Lease(m_sandbox).connection());
  }
}

void GovernedData::lend(const duck::Dialect::Use& use) {
  run_with_room([&] {
    Sandbox::Lease lease(m_sandbox);
    use(lease.connection());
    lease.keep();
  });
}

std::string GovernedData::fingerprint() const {
  const util::Activity activity("taking the data's fingerprint");
  std::string fingerprint;
  m_sandbox.with_loader([&](govern::Loader& loader) { fingerprint = govern::fingerprint_of(charter(), loader); });
  return fingerprint;
}

// The agent's own connection knows no row filter, and no hidden table. Hidden views and a server's hidden tables are
// left out, since nothing bounds how many of them there are or whether they run.
bool GovernedData::read_masked(const govern::MaskedValues::Limits& limits, const govern::MaskedValues::Take& take) {
  for (const sql::Relation& relation : m_loader->relations()) {
    if (!relation.exposed && (relation.is_view || relation.source->is_remote())) continue;
    for (const sql::ColumnInfo& column : relation.columns) {
      if (!column.masked) continue;
      record::Table values;
      // A column at a time, so that other trials can load their tables in between.
      m_sandbox.with_loader([&](govern::Loader& loader) {
        if (relation.is_view) loader.sources().enter(relation.source);
        // A server would have to send all of its rows for DISTINCT.
        values = loader.sources().connection().query(
            fmt::format("SELECT {0} {1} FROM {2} WHERE {1} IS NOT NULL LIMIT {3}",
                        relation.source->is_remote() ? "" : "DISTINCT", sql::quote_name(column.name), relation.raw,
                        limits.values + 1),
            {limits.values, limits.bytes, limits.seconds_left()});
      });
      if (!take(values)) return false;
    }
  }
  return true;
}

util::Strings GovernedData::local_files() const {
  util::Strings files;
  for (const auto& source : charter().sources) {
    for (const auto& [file, stamp] : m_loader->sources().opened(source).stamps) files.push_back(file);
  }
  return files;
}

util::Strings GovernedData::declarations_of(const sql::Relation& relation) {
  if (relation.source->type != workspace::SourceType::duckdb) return {};
  const std::string own = fmt::format("WHERE (database_name, schema_name, table_name) = ({})",
                                      util::join(util::map(relation.home(), sql::quote_text)));
  util::Strings declarations;
  m_sandbox.with_loader([&](govern::Loader& loader) {
    declarations = loader.sources().connection().column(
        fmt::format("SELECT sql FROM duckdb_tables() {0} UNION ALL SELECT sql FROM duckdb_indexes() {0}", own));
  });
  return declarations;
}

QueryOutcome GovernedData::query_constants(const std::string& sql) {
  // Only the guard keeps a query from the rows of a table under a policy.
  if (!charter().policies.empty()) return query(sql);
  QueryOutcome outcome = outcome_of(sql, [&](QueryOutcome& running) {
    lend([&](duck::Connection& connection) {
      running.query.result = std::make_shared<const record::Table>(connection.query(sql, limits()));
    });
  });
  if (outcome.failure == Failure::outage) throw sql::Outage(outcome.query.error);
  return outcome;
}

QueryOutcome GovernedData::run(const std::string& sql) {
  QueryOutcome outcome = outcome_of(sql, [&](QueryOutcome& running) {
    run_with_room([&] { govern_and_run(with_own_table_list(sql, m_catalog), running); });
  });
  std::string& error = outcome.query.error;
  if (outcome.failure == Failure::bad_sql) error = util::excerpt(charter().redacted(error), k_max_error_bytes);
  if (outcome.failure == Failure::too_slow) error = too_slow_advice();
  return outcome;
}

// Queries share one worker, with its memory and its disk. Only what goes wrong when a query runs alone is its own
// doing.
void GovernedData::run_with_room(const std::function<void()>& work) {
  std::unique_lock turn(m_turnstile);
  std::shared_lock together(m_worker);
  turn.unlock();
  std::unique_lock alone(m_worker, std::defer_lock);
  for (bool worker_is_new = false;;) {
    try {
      return work();
    } catch (const worker::WorkerEnded& ended) {
      // An old worker may still hold memory that earlier queries took.
      if (std::exchange(worker_is_new, true)) {
        if (ended.for_memory()) throw worker::past_memory_limit();
        throw;
      }
    } catch (const sql::Outage&) {
      if (alone) throw;
    } catch (const duck::SqlError& error) {
      if (error.kind() != duck::SqlError::Kind::memory) throw;
      if (alone) throw worker::past_memory_limit();
    }
    if (alone) continue;
    together.unlock();
    turn.lock();
    alone.lock();
  }
}

void GovernedData::govern_and_run(const std::string& sql, QueryOutcome& outcome) {
  Sandbox::Lease lease(m_sandbox);
  duck::Connection& connection = lease.connection();
  const duck::Dialect leased(connection);
  const sql::Query query = guarded(leased.parse(sql));
  const sql::Reads& reads = query.reads;
  govern::check_joins(query);
  outcome.masked_outputs = govern::check_masks(query);

  std::set<std::string> tables;
  bool summarised = false;
  for (const auto& [node, use] : reads) {
    tables.insert(use.relation->name());
    summarised = summarised || use.relation->policy.aggregate_only;
    outcome.smallest_group = std::max(outcome.smallest_group, use.relation->policy.min_group_size);
  }
  std::string allowed = sql;
  if (summarised) {
    allowed = leased.rewrite(query.tree, govern::enforce_aggregates(query, leased, m_row_functions));
    // What runs is the printed tree, so that is checked too.
    guarded(leased.parse(allowed));
  }
  lease.provide(reads);
  std::set<const workspace::Source*> in_place;
  for (const auto& [node, use] : reads) {
    if (m_sandbox.is_in_place(*use.relation)) in_place.insert(use.relation->source);
  }
  const auto remote = std::ranges::find_if(in_place, &workspace::Source::is_remote);
  const auto require_unchanged = [&] {
    for (const workspace::Source* source : in_place) m_loader->sources().require_unchanged(*source);
  };
  try {
    outcome.query.result = std::make_shared<const record::Table>(connection.query(allowed, limits()));
  } catch (const duck::SqlError& error) {
    require_unchanged();
    if (error.kind() == duck::SqlError::Kind::damage) {
      m_sandbox.remove_cached();
      throw Error("the data cannot be read: {}. Run again, which rebuilds the cache if that was damaged.",
                  util::one_line(error.what(), 500));
    }
    if (remote != in_place.end() && is_remote_failure(error))
      throw Error("the data cannot be read: {}", source::safe_reason(error, **remote));
    const std::string message = summarised ? error.without_values() : error.what();
    if (error.is_of_storage())
      throw sql::Outage("a query could not use the disk: {}", util::one_line(charter().redacted(message), 500));
    // Only DuckDB's words say that the type which did not fit was text.
    const bool met_text = util::contains_any(error.what(), {"VARCHAR", "convert string"});
    throw duck::SqlError(met_text ? with_text_columns(message, query) : message, error.kind());
  }
  require_unchanged();
  outcome.query.tables.assign(tables.begin(), tables.end());
  lease.keep();
}

/// Names the columns that the query reads which seem to be numbers or dates, and says why they are text. That goes
/// after the first line, since a long list of candidate functions may follow and be cut.
std::string GovernedData::with_text_columns(const std::string& message, const sql::Query& query) const {
  constexpr size_t k_most_named = 5;
  util::Strings lines;
  for (const auto& [relation, columns] : sql::column_reads(query)) {
    const auto& why_text = m_loader->sources().opened(*relation.source).notes.why_text;
    for (const sql::ColumnInfo& column : relation.columns) {
      const auto why = why_text.find({relation.table, util::lower(column.name)});
      if (why != why_text.end() && !column.masked && columns.contains(why->first.second) && lines.size() < k_most_named)
        lines.push_back(fmt::format(" Column '{}' of {} is text: {}.", column.name, relation.name(), why->second));
    }
  }
  return std::string(message).insert(std::min(message.find('\n'), message.size()), util::join(lines, ""));
}

}  // namespace

std::unique_ptr<Dataset> open_duck_data(const workspace::Workspace& workspace) {
  return std::make_unique<GovernedData>(workspace);
}

}  // namespace datacharter::engine
