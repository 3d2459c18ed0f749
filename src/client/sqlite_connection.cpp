#include "datacharter/client/sqlite_connection.hpp"

#include <sqlite3.h>
#include <unistd.h>

#include <fstream>

#include "datacharter/util/error.hpp"
#include "datacharter/util/files.hpp"

namespace datacharter::client {

SqliteConnection::SqliteConnection(const std::string& path, Access access, int busy_seconds) {
  std::string uri = "file:";
  for (const char c : path) uri += fmt::format("%{:02X}", static_cast<unsigned char>(c));
  if (access == Access::read_unchanging) uri += "?immutable=1";
  const int mode = access == Access::write ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
  sqlite3* handle = nullptr;
  const int result = sqlite3_open_v2(uri.c_str(), &handle, mode | SQLITE_OPEN_URI | SQLITE_OPEN_FULLMUTEX, nullptr);
  m_handle.reset(handle, sqlite3_close_v2);
  if (result != SQLITE_OK) throw Error(sqlite3_errstr(result));
  sqlite3_busy_timeout(handle, busy_seconds * 1000);
}

int SqliteConnection::prepare(const char* sql, Statement& statement, const char** rest) const {
  sqlite3_stmt* prepared = nullptr;
  const int result = sqlite3_prepare_v2(get(), sql, -1, &prepared, rest);
  statement.reset(prepared, sqlite3_finalize);
  return result;
}

void SqliteConnection::fail() const {
  if (sqlite3_errcode(get()) == SQLITE_ERROR) ++*m_sql_faults;
  throw Error(sqlite3_errmsg(get()));
}

SqliteConnection open_sqlite(const std::string& path) {
  constexpr int k_busy_seconds = 10;
  constexpr std::streamoff k_read_version = 19;
  // A file in write-ahead mode needs an index beside it, unless SQLite is told that nothing can change it.
  const std::filesystem::path log = util::log_file(path, "-wal");
  const bool is_logged = std::ifstream(path, std::ios::binary).seekg(k_read_version).get() == 2;
  const bool lacks_index = is_logged && !std::filesystem::exists(log) && access(log.parent_path().c_str(), W_OK) != 0;
  return {path, lacks_index ? SqliteConnection::Access::read_unchanging : SqliteConnection::Access::read,
          k_busy_seconds};
}

}  // namespace datacharter::client
