#include "datacharter/data/governed_data.hpp"

#include <unistd.h>

#include <future>

#include "datacharter/data/fingerprint.hpp"
#include "datacharter/data/metric_sql.hpp"
#include "datacharter/data/policy_guard.hpp"
#include "datacharter/data/sandbox.hpp"
#include "datacharter/data/sql_text.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::data {

namespace {

constexpr size_t k_max_result_rows = 200'000;
constexpr size_t k_max_result_bytes = size_t{64} << 20;
constexpr size_t k_max_error_bytes = 1500;

std::string spill_folder(const workspace::Workspace& workspace, std::string_view user) {
  return std::filesystem::absolute(workspace::state_folder(workspace.root) / fmt::format("spill-{}-{}", getpid(), user))
      .string();
}

// A broken metric would otherwise be held against the agent that used it.
void check_metric(const workspace::Metric& metric, const Catalog& catalog, Loader& loader) {
  util::Strings names = util::map(metric.joins, &workspace::Metric::Join::relation);
  names.push_back(metric.relation);
  for (const auto& name : names) {
    if (!catalog.find_written(name)) throw Refusal(catalog.explain_unknown(name));
  }
  loader.check_binds(metric_sql(metric, catalog, std::nullopt, metric.time_column.empty() ? "" : "day"));
}

// DuckDB's own list would lack every table that is not loaded yet.
std::string with_own_table_list(const std::string& sql, const Catalog& catalog) {
  if (!mentions(sql, "show")) return sql;
  const std::string words = util::fold(util::replace_all(without_comments(sql), ";", " "));
  if (!util::is_one_of(util::trim(words), {"show tables", "show all tables"})) return sql;
  return fmt::format("SELECT unnest({}) AS name", quote_list(util::map(catalog.relations(), &Relation::sql_name)));
}

}  // namespace

GovernedData::GovernedData(const workspace::Workspace& workspace) : m_workspace(workspace) {
  auto sandbox =
      std::async(std::launch::async, [&] { return std::make_unique<Sandbox>(spill_folder(workspace, "agent")); });
  workspace::Diagnostics diagnostics;
  m_loader =
      std::make_unique<Loader>(workspace.charter, workspace.root, spill_folder(workspace, "loader"), diagnostics);
  std::vector<Relation> exposed;
  std::ranges::copy_if(m_loader->relations(), std::back_inserter(exposed), &Relation::exposed);
  m_catalog = Catalog(std::move(exposed));
  for (const auto& metric : workspace.charter.metrics) {
    try {
      check_metric(metric, m_catalog, *m_loader);
    } catch (const Error& error) {
      diagnostics.error(metric.where, fmt::format("metric '{}': {}", metric.name, util::one_line(error.what(), 500)));
    }
  }
  diagnostics.throw_if_errors();
  m_notices = diagnostics.notices();

  m_sandbox = sandbox.get();
  m_sandbox->seal(m_catalog, *m_loader);
  if (std::ranges::any_of(m_catalog.relations(),
                          [](const Relation& relation) { return relation.policy.aggregate_only; })) {
    m_row_functions = row_functions(Sandbox::Lease(*m_sandbox).connection());
  }
}

GovernedData::~GovernedData() = default;

std::string GovernedData::fingerprint() const {
  std::map<std::string, util::Strings> files;
  for (const auto& source : charter().sources) {
    util::Strings& own = files[source.name] = m_loader->files_of(source);
    // DuckDB keeps a database's latest changes in a log beside it.
    if (std::filesystem::exists(own[0] + ".wal")) own.push_back(own[0] + ".wal");
  }
  return fingerprint_of(files, workspace::state_folder(m_workspace.root));
}

bool GovernedData::fingerprint_covers_all() const {
  return std::ranges::none_of(m_loader->relations(), [&](const Relation& relation) {
    return may_vary(relation.row_filter) || may_vary(relation.definition) || reads_files(relation.definition);
  });
}

Outcome GovernedData::query(const std::string& sql) {
  Outcome outcome{.query = {.sql = sql}};
  try {
    run(with_own_table_list(sql, m_catalog), outcome);
  } catch (const Refusal& refusal) {
    outcome.query.error = util::excerpt(refusal.what(), k_max_error_bytes);
  } catch (const TimedOut&) {
    outcome.query.error = fmt::format(
        "The query was stopped at the time limit of {} s. Check that each join has a condition, "
        "and filter or aggregate sooner.",
        m_workspace.settings.query_timeout);
  } catch (const SqlError& error) {
    if (util::is_one_of(error.kind(), {"IO", "FATAL"})) throw Error("the data cannot be read: {}", error.what());
    outcome.query.error = util::excerpt(error.what(), k_max_error_bytes);
  }
  return outcome;
}

void GovernedData::run(const std::string& sql, Outcome& outcome) {
  Sandbox::Lease lease(*m_sandbox);
  Connection& connection = lease.connection();
  const auto find = [this](const util::Strings& path) { return m_catalog.find(path); };
  Statement statement = parse_select(connection, sql);
  const Reads reads = check_reads(statement.root(), m_catalog, find);
  check_joins(statement.root(), reads);
  outcome.masked_outputs = check_masks(statement.root(), reads);

  std::set<std::string> tables;
  bool summarised = false;
  for (const auto& [node, use] : reads) {
    tables.insert(use.relation->name());
    summarised = summarised || use.relation->policy.aggregate_only;
    outcome.smallest_group = std::max(outcome.smallest_group, use.relation->policy.min_group_size);
  }
  std::string allowed = sql;
  if (summarised) {
    enforce_aggregates(statement.root(), reads, m_row_functions, connection);
    allowed = statement.to_sql(connection);
    // What runs is the printed tree, so that is checked too.
    check_reads(parse_select(connection, allowed).root(), m_catalog, find);
  }
  lease.provide(reads);
  try {
    const Limits limits{k_max_result_rows, k_max_result_bytes, m_workspace.settings.query_timeout};
    outcome.query.result = std::make_shared<const record::Table>(connection.query(allowed, limits));
  } catch (const SqlError& error) {
    if (summarised) throw SqlError(error.without_values());
    throw;
  }
  outcome.query.tables.assign(tables.begin(), tables.end());
  lease.keep();
}

void GovernedData::inspect(const std::string& sql,
                           const std::function<void(Statement&, const Reads&, Connection&)>& look) {
  Sandbox::Lease lease(*m_sandbox);
  Statement statement = parse_select(lease.connection(), sql);
  look(statement,
       check_reads(statement.root(), m_catalog, [this](const util::Strings& path) { return m_catalog.find(path); }),
       lease.connection());
  lease.keep();
}

void GovernedData::copy(const Relation& relation, Connection& target) {
  m_sandbox->copy(relation, target);
}

}  // namespace datacharter::data
