#include "datacharter/store/sqlite.hpp"

#include <sqlite3.h>

#include <utility>

#include "datacharter/util/error.hpp"
#include "datacharter/util/file_lock.hpp"

namespace datacharter::store {

constexpr int k_busy_seconds = 30;

int64_t SqliteFile::Row::integer(int column) const {
  return sqlite3_column_int64(m_statement, column);
}

std::string_view SqliteFile::Row::text(int column) const {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(m_statement, column));
  return bytes ? std::string_view(bytes, sqlite3_column_bytes(m_statement, column)) : "";
}

SqliteFile::SqliteFile(std::filesystem::path path, Access access)
    : m_path(std::move(path)), m_access(access), m_connection(open()) {}

client::SqliteConnection SqliteFile::open() const {
  using enum client::SqliteConnection::Access;
  // A reader needs the log's files, and cannot make them here. Without a log, the file itself is whole.
  const auto reading = std::filesystem::exists(m_path.string() + "-wal") ? read : read_unchanging;
  try {
    return {m_path, is_read_only() ? reading : write, k_busy_seconds};
  } catch (const Error& error) {
    throw Error("cannot use {}: {}", m_path.string(), error.what());
  }
}

void SqliteFile::detach() {
  m_statements.clear();
  const auto file = std::exchange(m_connection, {"", client::SqliteConnection::Access::write, k_busy_seconds});
  sqlite3_backup* backup = sqlite3_backup_init(m_connection.get(), "main", file.get(), "main");
  sqlite3_backup_step(backup, -1);
  check(sqlite3_backup_finish(backup));
}

void SqliteFile::fail_as_damaged(std::string_view detail) const {
  throw Error("{} is damaged ({}). It was left as it is: restore it, or move it away to start a new history.",
              m_path.string(), detail);
}

void SqliteFile::check(int result) const {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return;
  const char* detail = sqlite3_errmsg(m_connection.get());
  if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB) fail_as_damaged(detail);
  if (result == SQLITE_FULL || result == SQLITE_IOERR) {
    throw Error("cannot write {}: {}. Free some disk space, then continue with --resume. What was stored is safe.",
                m_path.string(), detail);
  }
  throw Error("cannot use {}: {}", m_path.string(), detail);
}

void SqliteFile::execute_script(const std::string& sql) {
  check(sqlite3_exec(m_connection.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void SqliteFile::run(const std::string& sql, const std::vector<Value>& parameters,
                     const std::function<void(const Row&)>& take) {
  client::SqliteConnection::Statement& kept = m_statements[sql];
  if (!kept) check(m_connection.prepare(sql.c_str(), kept));
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> statement(kept.get(), sqlite3_reset);
  int index = 0;
  for (const Value& parameter : parameters) {
    if (const auto* text = std::get_if<std::string_view>(&parameter)) {
      check(sqlite3_bind_text64(statement.get(), ++index, text->empty() ? "" : text->data(), text->size(), nullptr,
                                SQLITE_UTF8));
    } else {
      check(sqlite3_bind_int64(statement.get(), ++index, std::get<int64_t>(parameter)));
    }
  }
  int result = SQLITE_OK;
  while ((result = sqlite3_step(statement.get())) == SQLITE_ROW) {
    if (take) take(Row(statement.get()));
  }
  check(result);
}

int64_t SqliteFile::integer(const std::string& sql, const std::vector<Value>& parameters) {
  int64_t value = 0;
  run(sql, parameters, [&](const Row& row) { value = row.integer(0); });
  return value;
}

void SqliteFile::transaction(const std::function<void()>& work) {
  if (is_read_only()) throw Error("cannot write {}: it, or its folder, is read-only.", m_path.string());
  // Before SQLite 3.51.3, a write at the instant of another connection's checkpoint could damage the file.
  const auto only_writer = util::FileLock::try_acquire(m_path.string() + ".writer", k_busy_seconds);
  if (!only_writer)
    throw Error("cannot use {}: another process has kept it locked for {} s.", m_path.string(), k_busy_seconds);
  within("BEGIN IMMEDIATE", work);
}

void SqliteFile::within(const char* begin, const std::function<void()>& work) {
  run(begin);
  try {
    work();
    run("COMMIT");
  } catch (...) {
    sqlite3_exec(m_connection.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace datacharter::store
