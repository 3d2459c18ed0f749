#include "copy_template.hpp"

#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/cancel.hpp"
#include "datacharter/util/regex.hpp"

namespace datacharter::engine {

namespace fs = std::filesystem;

namespace {

fs::path file_of(const fs::path& folder, size_t database) {
  return folder / fmt::format("datacharter-copy-{}.duckdb", database);
}

/// So that ON CONFLICT works, and an INSERT that leaves a column out, as they do on the source.
void add_key_and_defaults(const sql::Relation& relation, duck::Connection& connection) {
  static const util::Regex plain(
      R"((?i)^(?:-?[\d.]+|'(?:[^']|'')*'|true|false|current_(?:date|timestamp)|now\(\)|CAST\('\w' AS BOOLEAN\))\z)");
  const util::Strings home = relation.home();
  const std::string table = sql::quote_path(home);
  util::Strings changes;
  util::Strings key;
  for (const sql::ColumnInfo& column : relation.columns) {
    if (column.in_key) key.push_back(column.masked ? "" : sql::quote_name(column.name));
    std::string value = !column.masked && plain.search(column.formula) ? column.formula : "";
    if (!column.masked && column.formula.starts_with("nextval(") && util::contains(column.type, "INT")) {
      const std::string sequence =
          sql::quote_path({home[0], home[1], fmt::format("datacharter_next_{}_{}", home[2], column.name)});
      const std::string start = connection
                                    .column(fmt::format("SELECT greatest(max({})::HUGEINT + 1, 1) FROM {}",
                                                        sql::quote_name(column.name), table))
                                    .at(0);
      changes.push_back(fmt::format("CREATE SEQUENCE {} START {}", sequence, start));
      value = fmt::format("nextval({})", sql::quote_text(sequence));
    }
    if (!value.empty())
      changes.push_back(
          fmt::format("ALTER TABLE {} ALTER {} SET DEFAULT {}", table, sql::quote_name(column.name), value));
  }
  if (!key.empty() && !util::has(key, ""))
    changes.push_back(fmt::format("ALTER TABLE {} ADD PRIMARY KEY ({})", table, util::join(key)));
  for (const auto& change : changes) {
    try {
      connection.execute(change);
    } catch (const duck::SqlError& error) {
      // SQLite allows what DuckDB does not, such as a NULL in a key.
      if (!error.is_of_statement()) throw;
    }
  }
}

/// What was a view stays one, so that DROP VIEW works as it does on the source.
void turn_into_view(const sql::Relation& relation, duck::Connection& connection) {
  util::Strings rows = relation.home();
  rows.back().insert(0, CopyTemplate::k_view_rows);
  connection.execute(fmt::format("ALTER TABLE {0} RENAME TO {1}; CREATE VIEW {0} AS FROM {2}",
                                 sql::quote_path(relation.home()), sql::quote_name(rows.back()),
                                 sql::quote_path(rows)));
}

}  // namespace

CopyTemplate::CopyTemplate(const Dataset& data, CopyTable copy) : m_data(data), m_copy(std::move(copy)) {
  for (const sql::Relation& relation : data.catalog().relations()) {
    if (!util::has(m_databases, relation.home()[0])) m_databases.push_back(relation.home()[0]);
  }
}

void CopyTemplate::attach(duck::Connection& connection, const fs::path& folder) const {
  // The first file takes the name of the instance's own database, which cannot be detached while it is in use.
  std::string script = R"(ATTACH ':memory:' AS "datacharter start"; USE "datacharter start"; DETACH memory;)";
  for (size_t i = 0; i < m_databases.size(); ++i) {
    script += fmt::format("ATTACH {} AS {} (STORAGE_VERSION 'latest');", sql::quote_text(file_of(folder, i).string()),
                          sql::quote_name(m_databases[i]));
  }
  connection.execute(script + R"(USE memory; DETACH "datacharter start")");
}

void CopyTemplate::build() {
  const std::scoped_lock lock(m_building);
  if (m_folder) return;
  auto folder = std::make_unique<source::ScratchFolder>(m_data.workspace().root);
  duck::Instance instance((folder->path() / "spill").string());
  duck::Connection connection(instance);
  attach(connection, folder->path());
  for (const sql::Relation& relation : m_data.catalog().relations()) {
    if (!is_copied(relation)) continue;
    const util::Strings home = relation.home();
    if (home[1] != "main") connection.execute("CREATE SCHEMA IF NOT EXISTS " + sql::quote_path({home[0], home[1]}));
    m_copy(relation, connection);
    relation.is_view ? turn_into_view(relation, connection) : add_key_and_defaults(relation, connection);
  }
  for (const auto& name : m_databases) connection.execute("CHECKPOINT " + sql::quote_name(name));
  m_folder = std::move(folder);
}

duck::Instance& CopyTemplate::capturing_instance() {
  const std::scoped_lock lock(m_building);
  return m_capturing ? *m_capturing : m_capturing.emplace(source::spill_folder(m_data.workspace().root));
}

record::Table CopyTemplate::first_columns(const std::function<record::Table()>& list) {
  const std::scoped_lock lock(m_building);
  if (!m_first_columns) m_first_columns = list();
  return *m_first_columns;
}

std::shared_ptr<void> CopyTemplate::wait_for_place() {
  while (!m_places.try_acquire()) util::pause_for(std::chrono::duration<double>(util::k_cancel_poll).count());
  return {nullptr, [this](void*) { m_places.release(); }};
}

CopyTemplate::Duplicate::Duplicate(CopyTemplate& original)
    : m_original(original), m_place(original.wait_for_place()), m_folder(original.m_data.workspace().root) {
  original.build();
  reset();
}

void CopyTemplate::Duplicate::reset() const {
  for (size_t i = 0; i < m_original.m_databases.size(); ++i) {
    const fs::path file = file_of(folder(), i);
    std::error_code error;
    for (const char* suffix : {"", ".wal", ".wal.checkpoint"}) fs::remove(file.string() + suffix, error);
    fs::copy_file(file_of(m_original.m_folder->path(), i), file, error);
    if (error) throw sql::Outage("cannot copy the data to {}: {}", folder().string(), error.message());
  }
}

}  // namespace datacharter::engine
