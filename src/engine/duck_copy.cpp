#include "duck_copy.hpp"

#include <utility>

#include "datacharter/sql/sql_text.hpp"
#include "datacharter/sql/write_statement.hpp"
#include "datacharter/util/unicode.hpp"
#include "datacharter/worker/worker.hpp"
#include "outcome.hpp"

namespace datacharter::engine {

using workspace::Source;

namespace {

constexpr size_t k_max_statements = 1000;
constexpr size_t k_memory_bytes = 1'000'000'000;

// They stand for DuckDB's own databases, which no source of the charter does.
const Source k_memory{.name = "memory"};
const Source k_temporary{.name = "temp"};

constexpr std::string_view k_short_name_mark = "datacharter short name";

std::optional<sql::Tree> tree_of(const std::string& select, const sql::Dialect& dialect) {
  try {
    return dialect.parse(select);
  } catch (const sql::Refusal&) {
    return std::nullopt;
  }
}

/// Inside the agent's own transaction, a statement that fails would stay half done. Returns a note on what was undone.
std::string roll_back(duck::Connection& connection) {
  try {
    connection.execute("ROLLBACK");
    return "\nThe open transaction was rolled back.";
  } catch (const duck::SqlError&) {
    return "";
  }
}

}  // namespace

DuckCopy::DuckCopy(CopyTemplate& original)
    : m_original(original),
      m_limits{k_max_result_rows, k_max_result_bytes, m_data.workspace().settings.query_timeout, true,
               k_max_result_bytes},
      m_files(original),
      m_connection(worker::recovering_driver({(m_files.folder() / "spill").string(), m_limits.seconds, k_memory_bytes},
                                             [this] { m_files.reset(); })) {
  m_files.attach(m_connection);
  // It keeps to one core, so that the same statements give the same table, as reusing a transcript needs.
  m_connection.execute(
      "PRAGMA disable_checkpoint_on_shutdown; SET max_temp_directory_size = '8GB';"
      "SET enable_external_access = false; SET lock_configuration = true");
  adopt_columns(original.first_columns([this] { return list_columns(); }));
}

sql::Relation DuckCopy::relation_at(const util::Strings& home) const {
  if (const sql::Relation* original = m_data.catalog().find(home); original && is_copied(*original)) {
    sql::Relation copied = *original;
    copied.server_path.clear();
    copied.spelling.clear();
    return copied;
  }
  if (home[0] == k_memory.name)
    return {.source = &k_memory, .schema = home[1] == "main" ? "" : home[1], .table = home[2]};
  const auto& sources = m_data.charter().sources;
  const auto source = std::ranges::find(sources, home[0], &Source::name);
  return {.source = source == sources.end() ? &k_temporary : &*source,
          .schema = home[1],
          .table = home[2],
          .in_default_schema = home[1] == "main"};
}

record::Table DuckCopy::list_columns() {
  return m_connection.query(fmt::format(
      "SELECT database_name, schema_name, table_name, column_name, data_type FROM duckdb_columns() "
      "WHERE NOT internal AND NOT starts_with(table_name, {}) "
      "AND table_oid NOT IN (SELECT view_oid FROM duckdb_views() WHERE comment = {}) ORDER BY 1, 2, 3, column_index",
      sql::quote_text(CopyTemplate::k_view_rows), sql::quote_text(k_short_name_mark)));
}

void DuckCopy::adopt_columns(const record::Table& found) {
  std::vector<sql::Relation> relations;
  std::vector<sql::ColumnInfo> original_columns;
  for (size_t row = 0; row < found.row_count(); ++row) {
    const util::Strings home = {found.text(row, 0), found.text(row, 1), found.text(row, 2)};
    if (relations.empty() ||
        util::lower(sql::quote_path(relations.back().home())) != util::lower(sql::quote_path(home)))
      original_columns = std::exchange(relations.emplace_back(relation_at(home)).columns, {});
    const auto original = std::ranges::find(original_columns, found.text(row, 3), &sql::ColumnInfo::name);
    relations.back().columns.push_back(
        {found.text(row, 3), found.text(row, 4), original != original_columns.end() && original->masked});
  }
  m_catalog = sql::Catalog(std::move(relations));

  // A bare name finds a table anywhere, and a new one goes to the first database source.
  const auto& all = m_data.catalog().relations();
  const auto in_database = std::ranges::find_if(all, [](const sql::Relation& one) { return !one.schema.empty(); });
  util::Strings path = {
      sql::quote_path({in_database == all.end() ? k_memory.name : in_database->source->name, "main"})};
  for (const sql::Relation& relation : m_catalog.relations()) {
    const std::string schema = sql::quote_path({relation.home()[0], relation.home()[1]});
    if (relation.source != &k_temporary && !util::has(path, schema)) path.push_back(schema);
  }
  m_connection.execute("SET search_path = " + sql::quote_text(util::join(path, ",")));
}

const sql::Relation* DuckCopy::find(const util::Strings& path) const {
  if (const sql::Relation* relation = m_catalog.find(path)) return relation;
  // DuckDB settles what the catalog finds ambiguous, such as a temporary table named after a lasting one.
  const auto& all = m_catalog.relations();
  const auto found = std::ranges::find_if(all, [&](const auto& one) { return one.answers_to(util::join(path, ".")); });
  return found == all.end() ? nullptr : &*found;
}

const sql::Relation* DuckCopy::find_built(const std::string& name) const {
  const sql::Relation* found = m_catalog.find_written(name);
  if (found && found->source != &k_temporary) return found;
  found = nullptr;
  for (const sql::Relation& relation : m_catalog.relations()) {
    if (relation.source == &k_temporary || !relation.answers_to(name)) continue;
    if (std::exchange(found, &relation)) return nullptr;
  }
  return found;
}

util::Strings DuckCopy::home_of(const util::Strings& path) const {
  // One that is gone is made again where it was.
  const sql::Relation* relation = find(path) ? m_catalog.find(path) : m_data.catalog().find(path);
  return relation && relation->source != &k_temporary && is_copied(*relation) ? relation->home() : util::Strings();
}

void DuckCopy::drop_uncommitted() {
  if (!roll_back(m_connection).empty()) refresh();
}

/// Makes `source__table` work.
void DuckCopy::add_short_names(const sql::Reads& reads) {
  for (const auto& [node, use] : reads) {
    if (use.alias.empty() || util::same_name(use.alias, use.relation->table)) continue;
    m_connection.execute(fmt::format("CREATE OR REPLACE TEMP VIEW {0} AS FROM {1}; COMMENT ON VIEW {0} IS {2}",
                                     sql::quote_name(use.alias), sql::quote_path(use.relation->home()),
                                     sql::quote_text(k_short_name_mark)));
  }
}

void DuckCopy::note(sql::RelationReads reads, QueryOutcome& outcome) {
  for (sql::RelationRead& read : reads) {
    if (!util::has(outcome.query.tables, read.relation.name())) outcome.query.tables.push_back(read.relation.name());
    m_reads[outcome.query.sql].push_back(std::move(read));
  }
}

void DuckCopy::check_reading(sql::Tree select, QueryOutcome& outcome) {
  const sql::Query query = guarded(std::move(select));
  note(sql::column_reads(query), outcome);
  outcome.masked_outputs = govern::check_masks(query);
  add_short_names(query.reads);
}

void DuckCopy::write(const std::string& statement, QueryOutcome& outcome) {
  outcome.query.writes = true;
  sql::check_write(statement);
  const auto part = sql::reading_part(statement);
  if (const auto tree = part && !part->empty() ? tree_of(*part, m_dialect) : std::nullopt) {
    check_reading(*tree, outcome);
  } else if (!part || !part->empty()) {
    sql::check_words(statement, m_catalog);
    note(sql::named_reads(statement, m_catalog), outcome);
  }
  // Left to DuckDB, CREATE OR REPLACE with a bare name would make a second table in the first schema of the path.
  m_connection.execute(sql::with_target_resolved(statement, std::bind_front(&DuckCopy::home_of, this)), m_limits);
  refresh();
}

QueryOutcome DuckCopy::attempt(const std::string& sql, const std::function<void(QueryOutcome&)>& work) {
  QueryOutcome outcome = outcome_of(sql, work);
  if (outcome.failure == Failure::none || outcome.failure == Failure::outage) return outcome;
  std::string& error = outcome.query.error;
  if (outcome.failure == Failure::too_slow)
    error = fmt::format("The statement was stopped at the time limit of {} s.", m_limits.seconds);
  if (outcome.failure != Failure::refused) error = util::excerpt(error, k_max_error_bytes) + roll_back(m_connection);
  refresh();
  return outcome;
}

QueryOutcome DuckCopy::run(const std::string& sql) {
  return attempt(sql, [&](QueryOutcome& outcome) {
    check_reading(m_dialect.parse(sql), outcome);
    outcome.query.result = std::make_shared<const record::Table>(read(sql));
  });
}

std::vector<QueryOutcome> DuckCopy::execute(const std::string& script) {
  const util::Strings statements = sql::split_statements(script);
  if (statements.empty() || statements.size() > k_max_statements || util::has(script, '\0'))
    return {{{.sql = script,
              .error = fmt::format("Send from 1 to {} statements, with no NUL character.", k_max_statements),
              .writes = true},
             Failure::refused}};
  std::vector<QueryOutcome> outcomes;
  for (const auto& statement : statements) {
    outcomes.push_back(sql::begins_as_query(statement)
                           ? run(statement)
                           : attempt(statement, std::bind_front(&DuckCopy::write, this, statement)));
    if (outcomes.back().failure == Failure::outage) throw sql::Outage(outcomes.back().query.error);
    if (outcomes.back().query.succeeded()) continue;
    if (outcomes.size() > 1)
      outcomes.back().query.error += fmt::format("\nThat was statement {} of the script.", outcomes.size());
    break;
  }
  return outcomes;
}

}  // namespace datacharter::engine
