#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

struct sqlite3;
struct sqlite3_stmt;

namespace datacharter::client {

/// An open SQLite database, whether a user's or the history. Copies share the connection.
class SqliteConnection {
public:
  enum class Access : uint8_t {
    write,
    read,
    read_unchanging  ///< SQLite takes no locks, and needs no files beside it.
  };
  using Statement = std::shared_ptr<sqlite3_stmt>;

  /// An empty path is a temporary database. Throws an Error with SQLite's reason.
  SqliteConnection(const std::string& path, Access access, int busy_seconds);

  sqlite3* get() const { return m_handle.get(); }
  /// Prepares the first statement, and gives SQLite's result code. `rest` is left at the text after it.
  int prepare(const char* sql, Statement& statement, const char** rest = nullptr) const;
  /// Throws an Error with SQLite's latest message.
  [[noreturn]] void fail() const;
  /// How often `fail` has been for the SQL's fault and not the file's. DuckDB passes on only an error's text.
  size_t sql_faults() const { return *m_sql_faults; }

private:
  std::shared_ptr<sqlite3> m_handle;
  std::shared_ptr<std::atomic<size_t>> m_sql_faults = std::make_shared<std::atomic<size_t>>();
};

/// A user's database, read-only.
SqliteConnection open_sqlite(const std::string& path);

}  // namespace datacharter::client
