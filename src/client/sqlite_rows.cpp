#include "datacharter/client/sqlite_rows.hpp"

#include <sqlite3.h>

#include "datacharter/util/unicode.hpp"

namespace datacharter::client {

namespace {

/// Keeps other threads from the connection, so that its last error is of our own call.
auto hold(const SqliteConnection& file) {
  sqlite3_mutex* mutex = sqlite3_db_mutex(file.get());
  sqlite3_mutex_enter(mutex);
  return std::unique_ptr<sqlite3_mutex, decltype(&sqlite3_mutex_leave)>(mutex, sqlite3_mutex_leave);
}

}  // namespace

SqliteRows::SqliteRows(SqliteConnection file, const std::string& sql) : m_file(std::move(file)) {
  const auto held = hold(m_file);
  const char* rest = nullptr;
  if (m_file.prepare(sql.c_str(), m_statement, &rest) != SQLITE_OK) m_file.fail();
  // Comments and semicolons prepare to nothing.
  SqliteConnection::Statement second;
  m_has_more_sql = m_file.prepare(rest, second) != SQLITE_OK || second;
}

bool SqliteRows::is_one_query() const {
  return !m_has_more_sql && sqlite3_stmt_readonly(m_statement.get()) != 0 &&
         sqlite3_column_count(m_statement.get()) > 0;
}

int SqliteRows::storage(size_t column) const {
  return sqlite3_column_type(m_statement.get(), static_cast<int>(column));
}

std::vector<SqliteRows::Column> SqliteRows::columns() const {
  std::vector<Column> all;
  for (int i = 0; i < sqlite3_column_count(m_statement.get()); ++i) {
    const char* type = sqlite3_column_decltype(m_statement.get(), i);
    all.push_back({sqlite3_column_name(m_statement.get(), i), util::lower(type ? type : "")});
  }
  return all;
}

bool SqliteRows::next() {
  const auto held = hold(m_file);
  const int result = m_done ? SQLITE_DONE : sqlite3_step(m_statement.get());
  if (result != SQLITE_ROW && result != SQLITE_DONE) m_file.fail();
  m_done = result == SQLITE_DONE;
  return !m_done;
}

std::optional<std::string_view> SqliteRows::cell(size_t column) {
  sqlite3_stmt* statement = m_statement.get();
  const int index = static_cast<int>(column);
  const int storage = sqlite3_column_type(statement, index);
  if (storage == SQLITE_NULL) return std::nullopt;
  // SQLite itself would print only 15 digits.
  if (storage == SQLITE_FLOAT) return spell(sqlite3_column_double(statement, index));
  // As text, a blob would be decoded from the file's encoding.
  const void* start =
      storage == SQLITE_BLOB ? sqlite3_column_blob(statement, index) : sqlite3_column_text(statement, index);
  const std::string_view text(start ? static_cast<const char*>(start) : "", sqlite3_column_bytes(statement, index));
  const bool plain = std::ranges::all_of(text, [](char c) { return c > 0 && (c & 0x80) == 0; });
  return plain || util::first_invalid_utf8(text) == std::string::npos ? text : escape(text);
}

std::string_view SqliteRows::spell(double number) {
  m_spelt = fmt::format("{}", number);
  if (m_spelt.find_first_of(".ei") == std::string::npos) m_spelt += ".0";
  return m_spelt;
}

/// Bytes that are not text become \xE9, as DuckDB prints a BLOB.
std::string_view SqliteRows::escape(std::string_view bytes) {
  m_spelt.clear();
  for (size_t bad = 0; (bad = util::first_invalid_utf8(bytes)) != std::string::npos; bytes.remove_prefix(bad + 1))
    m_spelt.append(bytes.substr(0, bad)).append(fmt::format("\\x{:02X}", static_cast<unsigned char>(bytes[bad])));
  return m_spelt.append(bytes);
}

}  // namespace datacharter::client
