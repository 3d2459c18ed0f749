#include <deque>

#include "datacharter/govern/detection.hpp"
#include "datacharter/govern/masked_values.hpp"
#include "datacharter/govern/policy_guard.hpp"
#include "datacharter/source/source_readers.hpp"
#include "datacharter/sql/resolver.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/warehouse/warehouse.hpp"
#include "datasets.hpp"
#include "duck_copy.hpp"
#include "outcome.hpp"

namespace datacharter::engine {

namespace {

bool is_only_suspected(const sql::ColumnInfo& column) {
  return column.masked && !column.set_by_charter && column.personal != sql::k_derived;
}

/// A workspace's data as the agent may see it, on the server where it lives.
class ServerData : public Dataset {
public:
  explicit ServerData(const workspace::Workspace& workspace);

  const sql::Catalog& catalog() const override { return m_catalog; }
  const sql::Dialect& dialect() const override { return m_warehouse.dialect(); }
  std::string identity() const override { return dialect().name(); }
  std::shared_ptr<PrivateCopy> private_copy() override { return std::make_shared<DuckCopy>(*m_copies); }
  const util::Strings& notices() const override { return m_notices; }
  std::string fingerprint() const override;
  bool fingerprint_covers_all() const override;
  util::Strings local_files() const override;
  govern::MaskedValues& masked_values() override { return m_masked_values; }
  util::Strings declarations_of(const sql::Relation& relation) override;
  bool is_live() const override { return true; }
  void tag_queries(const std::string& run) override { m_warehouse.server().retag("datacharter-" + run); }

private:
  QueryOutcome run(const std::string& sql) override { return run_as(sql, false); }
  QueryOutcome run_reported(const std::string& sql) override { return run_as(sql, true); }
  const sql::Relation* find(const util::Strings& path) const override;
  QueryOutcome run_as(const std::string& sql, bool reported);
  void govern_and_run(const std::string& sql, bool reported, QueryOutcome& outcome);
  record::Table send(const sql::Query& query);
  bool is_surely_wrong(const std::string& sql);
  bool is_sound_without_rules(const sql::Query& query);
  void copy(const sql::Relation& relation, duck::Connection& target);
  bool read_masked(const govern::MaskedValues::Limits& limits, const govern::MaskedValues::Take& take);

  workspace::Diagnostics m_diagnostics;
  warehouse::Warehouse m_warehouse;
  sql::Catalog m_catalog;
  govern::MaskedValues m_masked_values{std::bind_front(&ServerData::read_masked, this)};
  std::optional<CopyTemplate> m_copies;
  util::Strings m_notices;
};

ServerData::ServerData(const workspace::Workspace& workspace)
    : Dataset(workspace),
      m_warehouse(workspace.charter, workspace.root, m_diagnostics, workspace.settings.query_timeout),
      m_catalog(m_warehouse.catalog().exposed()) {
  check_metrics(std::bind_front(&warehouse::Warehouse::check_binds, &m_warehouse), m_diagnostics);
  m_diagnostics.throw_if_errors();
  m_notices = m_diagnostics.notices();
  govern::announce_detected(m_catalog.relations(), m_notices);
  m_copies.emplace(*this, std::bind_front(&ServerData::copy, this));
}

const sql::Relation* ServerData::find(const util::Strings& path) const {
  const sql::Relation* relation = m_catalog.find(path);
  return relation ? &m_warehouse.examined(*relation) : nullptr;
}

QueryOutcome ServerData::run_as(const std::string& sql, bool reported) {
  return outcome_of(sql, [&](QueryOutcome& outcome) {
    try {
      govern_and_run(sql, reported, outcome);
    } catch (const sql::Unparsed& refusal) {
      if (is_surely_wrong(sql)) throw;
      outcome.query.unparsed = true;
      throw sql::Refusal("{} The SQL may be valid, but datacharter cannot run it as it is. Write it in another way.",
                         refusal.what());
    } catch (const client::ServerError& error) {
      const std::string message = charter().redacted(warehouse::with_own_names(error.what()));
      if (!error.blames_sql())
        throw sql::Outage("{} could not answer: {}", dialect().name(), util::one_line(message, 500));
      const bool is_slow = error.fault() == client::Fault::too_slow;
      outcome.failure = is_slow ? Failure::too_slow : Failure::bad_sql;
      outcome.query.error =
          is_slow ? too_slow_advice() : util::excerpt(dialect().name() + " error: " + message, k_max_error_bytes);
    }
  });
}

// Only a fault of syntax counts. Any other could tell of a hidden table, or come of a name that only we know.
bool ServerData::is_surely_wrong(const std::string& sql) {
  try {
    m_warehouse.server().check(sql);
    return false;
  } catch (const client::ServerError& error) {
    return error.is_of_syntax();
  }
}

// A table's subquery lacks some things that the table has, such as its key and its full-text index.
bool ServerData::is_sound_without_rules(const sql::Query& query) {
  try {
    return m_warehouse.server().check(warehouse::sql_to_send(query, m_warehouse.dialect(), warehouse::Rules::left_out));
  } catch (const client::ServerError&) {
    return false;
  }
}

void ServerData::govern_and_run(const std::string& sql, bool reported, QueryOutcome& outcome) {
  sql::Query query = guarded(dialect().parse(sql));
  m_warehouse.check_for_server(query);
  govern::check_joins(query);
  // A service has seen those values on its own connection, so a mask that the charter does not ask for only hides
  // them in the result.
  std::vector<bool> hidden;
  std::deque<sql::Relation> as_declared;
  if (reported) {
    const sql::Resolution names(query);
    for (const sql::Field* field : names.columns_of(query.tree.root()))
      hidden.push_back(std::ranges::any_of(field->origins, [](const sql::Origin& one) { return one.column->masked; }));
    for (auto& [node, use] : query.reads) {
      use.relation = &as_declared.emplace_back(*use.relation);
      for (sql::ColumnInfo& column : as_declared.back().columns)
        column.masked = column.masked && !is_only_suspected(column);
    }
  }
  outcome.masked_outputs = govern::check_masks(query);
  record::Table table = send(query);
  for (size_t i = 0; i < table.cells.size() && hidden.size() == table.columns.size(); ++i) {
    if (!hidden[i % hidden.size()]) continue;
    table.cells[i] = sql::k_mask;
    table.columns[i % hidden.size()] = {table.columns[i % hidden.size()].name};
  }
  outcome.query.result = std::make_shared<const record::Table>(std::move(table));
  std::set<std::string> tables;
  for (const auto& [node, use] : query.reads) tables.insert(use.relation->name());
  outcome.query.tables.assign(tables.begin(), tables.end());
}

record::Table ServerData::send(const sql::Query& query) {
  try {
    return m_warehouse.server().query(
        warehouse::sql_to_send(query, m_warehouse.dialect(), warehouse::Rules::applied),
        {k_max_result_rows, k_max_result_bytes, workspace().settings.query_timeout, k_max_result_bytes});
  } catch (const client::ServerError& error) {
    const auto has_rules = [](const auto& read) { return read.second.relation->is_altered(); };
    if (error.fault() == client::Fault::bad_sql && std::ranges::any_of(query.reads, has_rules) &&
        is_sound_without_rules(query))
      throw sql::Unparsed("The query does not run once its tables' masks and row filters are applied: {}.",
                          warehouse::with_own_names(error.without_values()));
    // Not every server can be kept from testing a condition on a row that the filter then drops, and a view may fail on
    // a value that it does not show.
    const auto may_quote = [](const auto& read) {
      return !read.second.relation->row_filter.empty() ||
             (read.second.relation->is_view && read.second.relation->has_masks());
    };
    if (std::ranges::none_of(query.reads, may_quote)) throw;
    throw client::ServerError(error.fault(), error.without_values());
  }
}

// Counting rows would scan every table, so a server's fingerprint is of its schemas alone.
std::string ServerData::fingerprint() const {
  constexpr uintmax_t k_hashed_by_value = uintmax_t{16} << 20;
  const std::string& file = m_warehouse.file();
  const bool by_value = !file.empty() && std::filesystem::file_size(file) <= k_hashed_by_value;
  util::Strings parts = {dialect().name()};
  for (const sql::Relation& relation : m_warehouse.catalog().relations()) {
    if (!relation.exposed && file.empty()) continue;
    parts.insert(parts.end(), {relation.name(), relation.is_view ? relation.definition : ""});
    for (const sql::ColumnInfo& column : relation.columns) parts.insert(parts.end(), {column.name, column.server_type});
    if (!by_value || !relation.definition.empty()) continue;
    // Two builds of one database differ in their bytes, and in the order of their rows.
    util::Strings rows;
    for (const auto reader = m_warehouse.server().stream("SELECT * FROM " + relation.raw, std::nullopt);
         reader->next();) {
      std::string& row = rows.emplace_back();
      for (size_t i = 0; i < reader->columns().size(); ++i)
        row.append(reader->cell(i) ? "\x1f=" : "\x1f").append(reader->cell(i).value_or(""));
    }
    std::ranges::sort(rows);
    parts.push_back(util::hash(rows));
  }
  for (const std::string& one : by_value ? util::Strings() : local_files())
    parts.push_back(std::filesystem::exists(one) ? util::hash_file(one) : "");
  return "fp-" + util::hash(parts).substr(0, 24);
}

bool ServerData::fingerprint_covers_all() const {
  const auto varies = [](const sql::Relation& one) {
    return sql::may_vary(one.row_filter) || sql::may_vary(one.definition);
  };
  return !m_warehouse.file().empty() && std::ranges::none_of(m_warehouse.catalog().relations(), varies);
}

util::Strings ServerData::local_files() const {
  const std::string& file = m_warehouse.file();
  return file.empty() ? util::Strings() : util::Strings{file, file + "-wal"};
}

// The other servers enforce no constraint but NOT NULL, or are not tested here.
util::Strings ServerData::declarations_of(const sql::Relation& relation) {
  using enum workspace::SourceType;
  static const std::map<workspace::SourceType, const char*> queries = {
      {sqlite, "SELECT sql FROM sqlite_master WHERE tbl_name = {0} AND type IN ('table', 'index')"},
      {postgres,
       "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = {1}::regclass UNION ALL "
       "SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = {1}::regclass"},
      {mysql, "SHOW CREATE TABLE {2}"}};
  const auto found = queries.find(relation.source->type);
  if (found == queries.end() || relation.is_view) return {};
  try {
    const record::Table table =
        m_warehouse.server().query(fmt::format(fmt::runtime(found->second), dialect().quote_text(relation.table),
                                               dialect().quote_text(relation.raw), relation.raw),
                                   {k_max_result_rows, k_max_result_bytes, workspace().settings.query_timeout});
    return util::map(table.cells, [](const record::Cell& cell) { return cell.value_or(""); });
  } catch (const client::ServerError& error) {
    if (!error.blames_sql()) throw sql::Outage("{} could not list a table's constraints.", dialect().name());
    return {};
  }
}

void ServerData::copy(const sql::Relation& relation, duck::Connection& target) {
  sql::Relation shown = m_warehouse.examined(relation);
  for (sql::ColumnInfo& column : shown.columns) {
    if (column.masked || column.type.starts_with("ENUM(")) column.type = "VARCHAR";
  }
  try {
    source::copy_from_server(m_warehouse.server(), warehouse::governed_select(shown, m_warehouse.dialect()), shown,
                             target);
  } catch (const duck::SqlError& error) {
    throw sql::Outage("cannot copy '{}' for a write case: {}", relation.name(),
                      source::safe_reason(error, *relation.source));
  }
}

bool ServerData::read_masked(const govern::MaskedValues::Limits& limits, const govern::MaskedValues::Take& take) {
  for (const sql::Relation& listed : m_warehouse.catalog().relations()) {
    if (!listed.exposed) continue;
    const sql::Relation relation = m_warehouse.known(listed);
    for (const sql::ColumnInfo& column : relation.columns) {
      if (!column.masked) continue;
      const std::string values =
          fmt::format("{0} FROM {1} WHERE {0} IS NOT NULL", dialect().quote_name(column.name), relation.raw);
      if (!take(m_warehouse.server().query(dialect().select_at_most(limits.values + 1, values),
                                           {limits.values, limits.bytes, limits.seconds_left()})))
        return false;
    }
  }
  return true;
}

}  // namespace

std::unique_ptr<Dataset> open_server_data(const workspace::Workspace& workspace) {
  return std::make_unique<ServerData>(workspace);
}

}  // namespace datacharter::engine
