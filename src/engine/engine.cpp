#include "datacharter/engine/engine.hpp"

#include "datacharter/client/server_error.hpp"
#include "datacharter/govern/loader.hpp"
#include "datacharter/sql/metric_sql.hpp"
#include "datacharter/util/unicode.hpp"
#include "datacharter/warehouse/warehouse.hpp"
#include "datasets.hpp"

namespace datacharter::engine {

QueryOutcome Engine::query(const std::string& sql, bool reported) {
  QueryOutcome outcome = reported ? run_reported(sql) : run(sql);
  if (outcome.failure == Failure::outage) throw sql::Outage(outcome.query.error);
  return outcome;
}

sql::Query Engine::guarded(sql::Tree tree) const {
  return sql::guard(std::move(tree), dialect(), catalog(), std::bind_front(&Engine::find, this));
}

std::optional<sql::Query> Engine::inspect(const std::string& sql) const {
  try {
    return guarded(dialect().parse(sql));
  } catch (const sql::Refusal&) {
    return std::nullopt;
  }
}

sql::RelationReads Engine::would_read(const std::string& sql) const {
  const auto inspected = inspect(sql);
  return inspected ? sql::column_reads(*inspected) : sql::RelationReads();
}

std::optional<TieBreaks> Engine::break_ties(const std::string& sql, sql::Ties which, size_t width) {
  const auto inspected = inspect(sql);
  const auto result = [&](bool ascending) {
    const auto broken = inspected ? sql::break_ties(inspected->tree, dialect(), which, width, ascending) : std::nullopt;
    return broken ? query(*broken).query.result : nullptr;
  };
  TieBreaks breaks{result(true)};
  if (breaks.ascending) breaks.descending = result(false);
  return breaks.descending ? std::optional(breaks) : std::nullopt;
}

std::string PrivateCopy::run_logged(const std::string& stage, const std::string& script,
                                    std::vector<record::LogEntry>& log) {
  for (const auto& statement : dialect().split_statements(script)) {
    log.push_back({stage, statement, execute(statement).back().query.error});
    if (!log.back().error.empty()) return log.back().error;
  }
  return "";
}

void Dataset::check_metrics(const std::function<void(const std::string&)>& check_binds,
                            workspace::Diagnostics& diagnostics) {
  for (const auto& metric : charter().metrics) {
    // Its SQL would tell of a hidden table.
    if (metric.from_dbt && !catalog().find_written(metric.relation)) continue;
    try {
      check_binds(sql::metric_sql(metric, catalog(), dialect(), std::nullopt, metric.time_column.empty() ? "" : "day"));
      m_metrics.push_back(metric);
    } catch (const Error& error) {
      const std::string reason = util::one_line(charter().redacted(error.what()), 500);
      const auto* of_server = dynamic_cast<const client::ServerError*>(&error);
      if (metric.from_dbt && (!of_server || of_server->blames_sql())) {
        diagnostics.notice(metric.where, fmt::format("the metric '{}' is left out: {}", metric.name, reason));
      } else {
        diagnostics.error(metric.where, fmt::format("metric '{}': {}", metric.name, reason));
      }
    }
  }
}

std::string Dataset::too_slow_advice() const {
  return fmt::format(
      "The query was stopped at the time limit of {} s. Check that each join has a condition, and filter or aggregate "
      "sooner.",
      m_workspace.settings.query_timeout);
}

std::unique_ptr<Dataset> open_dataset(const workspace::Workspace& workspace) {
  return workspace.charter.engine_source() ? open_server_data(workspace) : open_duck_data(workspace);
}

std::unique_ptr<govern::RawData> open_raw_data(const workspace::Charter& charter, const std::filesystem::path& root,
                                               workspace::Diagnostics& diagnostics) {
  if (charter.engine_source()) return std::make_unique<warehouse::Warehouse>(charter, root, diagnostics);
  return std::make_unique<govern::Loader>(charter, root, diagnostics);
}

}  // namespace datacharter::engine
