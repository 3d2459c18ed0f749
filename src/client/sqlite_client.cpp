#include <sqlite3.h>

#include "connection.hpp"
#include "datacharter/client/sqlite_rows.hpp"
#include "watchdog.hpp"

namespace datacharter::client {

namespace {

// A view that no longer runs would fail a query of all tables' columns, so each table is asked for its own.
const CatalogSql k_sqlite_catalog = {
    .tables =
        R"(SELECT '', 'main', name, list.type = 'view', list.type <> 'shadow', '', iif(list.type = 'table', '', sql)
      FROM pragma_table_list AS list JOIN sqlite_master USING (name)
      WHERE sqlite_master.type <> 'trigger' AND name NOT LIKE 'sqlite\_%' ESCAPE '\')",
    .search_path = "SELECT 'main'",
    .functions =
        "SELECT DISTINCT '', name, 1, type <> 's', iif(type = 's', flags & 2048 > 0, NULL), NULL FROM "
        "pragma_function_list"};
constexpr std::string_view k_sqlite_columns = R"(
    SELECT c.name, c.type, c.pk > 0, k."table", coalesce(k."to", (SELECT name FROM pragma_table_info(k."table") WHERE pk = k.seq + 1))
    FROM pragma_table_xinfo('{0}') c LEFT JOIN pragma_foreign_key_list('{0}') k ON k."from" = c.name
    WHERE c.hidden <> 1 GROUP BY c.cid ORDER BY c.cid)";

class SqliteClient : public Client {
public:
  explicit SqliteClient(const Options& options);

  ServerCatalog catalog() override;
  std::vector<ServerFunction> functions() override { return read_functions(*trusting(), k_sqlite_catalog); }
  std::unique_ptr<Rows> stream(const std::string& sql, TimeLimit seconds) override;
  bool check(const std::string& sql) override { return stream(sql, k_lock_seconds) != nullptr; }

private:
  class Query;

  /// Lets our own SQL read pragmas and every table, for as long as it is held.
  std::shared_ptr<SqliteClient> trusting();
  bool allows(int action, const char* first, const char* second) const;
  [[noreturn]] void fail(Fault sql_fault) const;

  SqliteConnection m_file;
  Deadline m_deadline{{}};
  bool m_trusting = false;
};

class SqliteClient::Query : public Rows {
public:
  Query(SqliteClient& client, const std::string& sql) : m_client(client), m_rows(client.m_file, sql) {
    for (const SqliteRows::Column& column : m_rows.columns()) m_columns.push_back({column.name});
    m_storages.resize(m_columns.size());
  }

  bool is_one_query() const { return m_rows.is_one_query(); }
  std::optional<std::string_view> cell(size_t column) override { return m_rows.cell(column); }

  bool next() override {
    try {
      if (!m_rows.next()) return false;
    } catch (const Error&) {
      m_client.fail(Fault::row_error);
    }
    using enum record::ValueKind;
    for (size_t i = 0; i < m_columns.size(); ++i) {
      const unsigned seen = m_storages[i] |= 1U << m_rows.storage(i);
      if ((seen & ((1U << SQLITE_TEXT) | (1U << SQLITE_BLOB))) != 0) {
        m_columns[i].kind = text;
      } else if ((seen & (1U << SQLITE_FLOAT)) != 0) {
        m_columns[i].kind = float_number;
      } else if ((seen & (1U << SQLITE_INTEGER)) != 0) {
        m_columns[i].kind = exact_number;
      }
    }
    return true;
  }

private:
  SqliteClient& m_client;
  SqliteRows m_rows;
  std::vector<unsigned> m_storages;  ///< A bit for each storage class that a column has shown.
};

SqliteClient::SqliteClient(const Options& options) : m_file(open_sqlite(options.file)) {
  constexpr int k_longest_value = 64 << 20;
  constexpr int k_steps_between_looks = 1000;
  sqlite3* file = m_file.get();
  // A file is not read until it is asked for something.
  SqliteRows(m_file, "SELECT 1 FROM sqlite_master").next();
  sqlite3_limit(file, SQLITE_LIMIT_LENGTH, k_longest_value);
  sqlite3_set_authorizer(
      file,
      [](void* self, int action, const char* first, const char* second, const char*, const char*) {
        return static_cast<SqliteClient*>(self)->allows(action, first, second) ? SQLITE_OK : SQLITE_DENY;
      },
      this);
  sqlite3_progress_handler(
      file, k_steps_between_looks,
      [](void* watched) {
        const auto& deadline = *static_cast<Deadline*>(watched);
        return static_cast<int>(deadline.is_cancelled() || deadline.has_passed());
      },
      &m_deadline);
  sqlite3_busy_handler(
      file,
      [](void* watched, int waits) {
        const auto& deadline = *static_cast<Deadline*>(watched);
        std::this_thread::sleep_for(util::k_cancel_poll);
        const bool is_late = deadline.seconds()
                                 ? deadline.has_passed()
                                 : waits * util::k_cancel_poll > std::chrono::duration<double>(k_lock_seconds);
        return static_cast<int>(!deadline.is_cancelled() && !is_late);
      },
      &m_deadline);
}

// Writes are refused by the statement's kind, and not here: a virtual table prepares some that it never runs.
bool SqliteClient::allows(int action, const char* first, const char* second) const {
  if (m_trusting) return true;
  switch (action) {
    case SQLITE_FUNCTION: return !util::is_one_of(second, {"load_extension", "fts3_tokenizer"});
    case SQLITE_PRAGMA:
      return !second && util::is_one_of(first, {"data_version", "page_size"});  // Full-text search asks.
    case SQLITE_ATTACH:
    case SQLITE_DETACH:
    case SQLITE_TRANSACTION:
    case SQLITE_SAVEPOINT: return false;
    default: return true;
  }
}

void SqliteClient::fail(Fault sql_fault) const {
  m_deadline.throw_if_cancelled();
  const int code = sqlite3_errcode(m_file.get());
  if (code == SQLITE_INTERRUPT) throw too_slow_error();
  Fault fault = Fault::outage;
  if (code == SQLITE_ERROR || code == SQLITE_TOOBIG || code == SQLITE_MISMATCH) fault = sql_fault;
  if (code == SQLITE_AUTH || code == SQLITE_READONLY) fault = Fault::denied;
  if (code == SQLITE_BUSY || code == SQLITE_LOCKED) fault = Fault::locked;
  throw ServerError(fault, sqlite3_errmsg(m_file.get()), std::to_string(code));
}

std::unique_ptr<Rows> SqliteClient::stream(const std::string& sql, TimeLimit seconds) {
  require_no_nul(sql);
  m_deadline = Deadline(seconds);
  std::unique_ptr<Query> query;
  try {
    query = std::make_unique<Query>(*this, sql);
  } catch (const Error&) {
    fail(Fault::bad_sql);
  }
  if (!query->is_one_query()) throw not_a_query_error();
  return query;
}

std::shared_ptr<SqliteClient> SqliteClient::trusting() {
  m_trusting = true;
  return {this, [](SqliteClient* self) { self->m_trusting = false; }};
}

ServerCatalog SqliteClient::catalog() {
  const auto trust = trusting();
  ServerCatalog catalog = read_catalog(*this, k_sqlite_catalog);
  for (ServerTable& table : catalog.tables) {
    try {
      const record::Table columns = query(fmt::format(k_sqlite_columns, util::replace_all(table.name, "'", "''")));
      for (size_t row = 0; row < columns.row_count(); ++row) {
        table.columns.push_back({.name = columns.text(row, 0),
                                 .type = columns.text(row, 1),
                                 .base_type = columns.text(row, 1),
                                 .in_key = columns.text(row, 2) == "1"});
        if (columns.at(row, 3)) table.columns.back().references = {"main", columns.text(row, 3), columns.text(row, 4)};
      }
    } catch (const ServerError& error) {
      if (!error.blames_sql()) throw;
      table.readable = false;
    }
  }
  return catalog;
}

}  // namespace

std::unique_ptr<Client> connect_sqlite(const workspace::Source& source, const Options& options) {
  try {
    return std::make_unique<SqliteClient>(options);
  } catch (const Error& error) {
    throw ServerError(Fault::unreachable,
                      fmt::format("cannot open {}: {}. Check the source's path.", source.written_path, error.what()));
  }
}

}  // namespace datacharter::client
