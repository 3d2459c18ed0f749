#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "datacharter/record/table.hpp"
#include "datacharter/util/cancel.hpp"
#include "datacharter/util/clock.hpp"
#include "datacharter/util/error.hpp"
#include "datacharter/util/text.hpp"

// DuckDB's handles, as duckdb.h names them.
// NOLINTBEGIN(bugprone-reserved-identifier)
struct _duckdb_database;
struct _duckdb_connection;
struct _duckdb_prepared_statement;
// NOLINTEND(bugprone-reserved-identifier)

namespace datacharter::data {

/// DuckDB turned a statement down, or failed while running it.
class SqlError : public Error {
public:
  explicit SqlError(const std::string& message) : Error(message) {}

  /// "Binder" for a message that begins "Binder Error:".
  std::string kind() const;
  bool is_damage() const { return kind() == "Data Corruption"; }
  /// The message if it was raised before any row was read. Otherwise just its kind, since it may quote a row.
  std::string without_values() const;
};

class TimedOut : public Error {
public:
  TimedOut() : Error("the query ran out of time") {}
};

/// DuckDB's, which bears on results.
std::string engine_version();

struct Limits {
  size_t rows = std::numeric_limits<size_t>::max();
  size_t bytes = std::numeric_limits<size_t>::max();
  double seconds = 1e7;     ///< Statements that run at once share the cores, so each is charged only its share.
  bool one_thread = false;  ///< Then it shares only when there are more statements than cores.
};

/// An in-memory DuckDB that loads no extension by itself. It interrupts statements that run late or are cancelled.
class Instance {
public:
  /// `spill_folder` is created only if data outgrows memory, and is removed at the end.
  explicit Instance(const std::string& spill_folder);

private:
  friend class Connection;
  class Watch;
  struct Deadline {
    double seconds_left = 0;
    double room = 1;          ///< How many such statements can run at once at full speed.
    util::Cancellation work;  ///< Of the thread that runs the statement.
  };
  void interrupt_late_statements(const std::stop_token& stop);

  std::shared_ptr<_duckdb_database> m_database;
  std::mutex m_mutex;
  std::map<_duckdb_connection*, Deadline> m_deadlines;
  std::jthread m_watchdog;
};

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
  explicit Connection(Instance& instance);

  /// Runs statements for their effect.
  void execute(const std::string& sql, const Limits& limits = {});
  /// Runs one SELECT.
  record::Table query(const std::string& sql, const Limits& limits = {});
  /// The first column of a SELECT, with "" for NULL.
  util::Strings column(const std::string& sql);
  /// A SQL function of one text.
  std::string call(const std::string& function, const std::string& argument);
  /// Appends a SELECT's rows to a table, named by catalog, schema and name, that may be in another instance.
  void copy(const std::string& sql, Connection& target, const util::Strings& table);
  using TextFunction = uint64_t (*)(std::string_view);
  /// Adds a SQL function from VARCHAR to UBIGINT, which gives 0 for NULL.
  void define(const std::string& name, TextFunction function);

  using OpenRows = std::function<std::unique_ptr<RowReader>(const std::string& table)>;
  /// Adds a table function `name(table, width)`, whose columns are text, and are called c0, c1 and so on.
  void define_rows(const std::string& name, OpenRows open);

private:
  /// The statement, prepared once, with its one parameter set.
  _duckdb_prepared_statement* bound(const std::string& sql, const std::string& parameter);

  Instance& m_instance;
  std::shared_ptr<_duckdb_connection> m_connection;
  std::map<std::string, std::shared_ptr<_duckdb_prepared_statement>> m_prepared;
};

}  // namespace datacharter::data
