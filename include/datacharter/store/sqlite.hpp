#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "datacharter/client/sqlite_connection.hpp"

namespace datacharter::store {

/// A file of our own, whose errors name the file and the way out. For one thread at a time.
class SqliteFile {
public:
  using Value = std::variant<int64_t, std::string_view>;

  class Row {
  public:
    explicit Row(sqlite3_stmt* statement) : m_statement(statement) {}
    int64_t integer(int column) const;
    std::string_view text(int column) const;

  private:
    sqlite3_stmt* m_statement;
  };

  enum class Access : uint8_t { write, read };

  explicit SqliteFile(std::filesystem::path path, Access access = Access::write);

  bool is_read_only() const { return m_access == Access::read; }
  /// From now on works on a temporary copy, and leaves the file as it is.
  void detach();

  void execute_script(const std::string& sql);
  /// Runs one statement, which is prepared only once, and hands over its rows.
  void run(const std::string& sql, const std::vector<Value>& parameters = {},
           const std::function<void(const Row&)>& take = {});
  /// The first column of the last row, or 0.
  int64_t integer(const std::string& sql, const std::vector<Value>& parameters = {});
  /// All of `work` is stored, or none of it.
  void transaction(const std::function<void()>& work);
  /// All that `work` reads is of one moment.
  void snapshot(const std::function<void()>& work) { within("BEGIN", work); }

  const std::filesystem::path& path() const { return m_path; }
  [[noreturn]] void fail_as_damaged(std::string_view detail) const;

private:
  client::SqliteConnection open() const;
  void check(int result) const;
  void within(const char* begin, const std::function<void()>& work);

  std::filesystem::path m_path;
  Access m_access;
  client::SqliteConnection m_connection;
  std::map<std::string, client::SqliteConnection::Statement> m_statements;
};

}  // namespace datacharter::store
