#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "datacharter/record/table.hpp"
#include "datacharter/sql/errors.hpp"
#include "datacharter/util/cancel.hpp"
#include "datacharter/util/clock.hpp"
#include "datacharter/util/text.hpp"

// DuckDB's handles, as duckdb.h names them.
// NOLINTBEGIN(bugprone-reserved-identifier)
struct _duckdb_database;
struct _duckdb_connection;
// NOLINTEND(bugprone-reserved-identifier)

namespace datacharter::duck {

/// DuckDB turned a statement down, or failed while running it.
class SqlError : public sql::QueryError {
public:
  enum class Kind : uint8_t {
    execution,  ///< Of the statement, while it ran.
    binding,    ///< Of the statement, before any row was read.
    memory,
    file,
    fatal,  ///< The instance cannot go on, or cannot commit.
    damage,
    http,
    unclassed  ///< An extension's own failures are among these.
  };

  explicit SqlError(const std::string& message, Kind kind = Kind::execution) : QueryError(message), m_kind(kind) {}

  Kind kind() const { return m_kind; }
  bool is_of_storage() const { return m_kind == Kind::file || m_kind == Kind::fatal; }
  bool is_of_statement() const { return m_kind != Kind::memory && !is_of_storage(); }
  /// Only to show: "Binder" for a message that begins "Binder Error:".
  std::string label() const;
  /// The message if it was raised before any row was read. Otherwise just its label, since it may quote a row.
  std::string without_values() const;

private:
  Kind m_kind;
};

class TimedOut : public sql::QueryError {
public:
  TimedOut() : QueryError("the query ran out of time") {}
};

/// DuckDB's, which bears on results.
std::string engine_version();
/// DuckDB 1 lacks some of the settings of DuckDB 2.
bool is_version_1();

struct Limits {
  size_t rows = std::numeric_limits<size_t>::max();
  size_t bytes = std::numeric_limits<size_t>::max();
  double seconds = 1e7;     ///< Statements that run at once share the cores, so each is charged only its share.
  bool one_thread = false;  ///< Then it shares only when there are more statements than cores.
  size_t row_bytes =
      std::numeric_limits<size_t>::max();  ///< A result ends before a larger row, or fails if it is first.
};

class Instance;

/// Rows that DuckDB has no reader for.
class RowReader {
public:
  virtual ~RowReader() = default;

  /// False after the last row, and from then on.
  virtual bool next() = 0;
  /// UTF-8 that lasts until the next call, or nothing for NULL.
  virtual std::optional<std::string_view> cell(size_t column) = 0;
};

/// For one thread at a time.
class Connection {
public:
  /// Reaches an instance, in this process or in a worker. The first three functions are as in Connection.
  class Driver {
  public:
    /// Is given some rows, in a form that only `append` reads.
    using TakeChunk = std::function<void(std::string_view)>;

    virtual ~Driver() = default;

    virtual void execute(const std::string& sql, const Limits& limits) = 0;
    virtual record::Table query(const std::string& sql, const Limits& limits) = 0;
    virtual std::string call(const std::string& function, const std::string& argument) = 0;
    /// Hands over all the rows of a SELECT.
    virtual void read(const std::string& sql, const Limits& limits, const TakeChunk& take) = 0;
    /// Adds the rows that `feed` hands over to a table.
    virtual void append(const util::Strings& table, const std::function<void(const TakeChunk&)>& feed) = 0;
    /// Null for an instance in another process, where no function of ours can be defined.
    virtual _duckdb_connection* handle() { return nullptr; }
  };

  explicit Connection(Instance& instance);
  explicit Connection(std::unique_ptr<Driver> driver) : m_driver(std::move(driver)) {}

  /// Runs statements for their effect.
  void execute(const std::string& sql, const Limits& limits = {}) { m_driver->execute(sql, limits); }
  /// Runs one SELECT.
  record::Table query(const std::string& sql, const Limits& limits = {}) { return m_driver->query(sql, limits); }
  /// The first column of a SELECT, with "" for NULL.
  util::Strings column(const std::string& sql);
  /// A SQL function of one text.
  std::string call(const std::string& function, const std::string& argument) {
    return m_driver->call(function, argument);
  }
  /// Appends a SELECT's rows to a table, named by catalog, schema and name, that may be in another instance. Their
  /// types must be the table's own.
  void copy(const std::string& sql, Connection& target, const util::Strings& table, const Limits& limits = {});
  using TextFunction = uint64_t (*)(std::string_view);
  /// Adds a SQL function from VARCHAR to UBIGINT, which gives 0 for NULL.
  void define(const std::string& name, TextFunction function);

  using OpenRows = std::function<std::unique_ptr<RowReader>(const std::string& table)>;
  /// Adds a table function `name(table, width)`, whose columns are text, and are called c0, c1 and so on.
  void define_rows(const std::string& name, OpenRows open);

private:
  std::unique_ptr<Driver> m_driver;
};

/// An in-memory DuckDB that loads no extension by itself. It interrupts statements that run late or are cancelled, as
/// far as DuckDB can. Untrusted SQL needs a Worker.
class Instance {
public:
  /// `spill_folder` is created only if data outgrows memory, and is removed at the end.
  explicit Instance(const std::string& spill_folder);
  /// Has no thread, so that the process may fork. It keeps no time limit and cannot spill until `start` is called.
  Instance();

  void start(const std::string& spill_folder);
  std::unique_ptr<Connection::Driver> connect();

private:
  class Driver;
  class Watch;
  void interrupt_late_statements(const std::stop_token& stop);

  std::shared_ptr<_duckdb_database> m_database;
  std::mutex m_mutex;
  std::set<Watch*> m_watched;
  std::jthread m_watchdog;
};

/// An instance begins by running each statement on its caller's thread. On small tables that is a third quicker than
/// handing it to other threads, which pays only from about 100,000 rows.
void use_all_cores(Connection& connection);
/// Starts the threads with which the instance fetches a file's parts before it needs them.
void read_ahead(Connection& connection);

}  // namespace datacharter::duck
