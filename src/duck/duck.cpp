#include "datacharter/duck/duck.hpp"

#include <cerrno>
#include <list>
#include <utility>

#include "datacharter/duck/duck_handles.hpp"
#include "duck_watch.hpp"

namespace datacharter::duck {

namespace {

/// A commit that cannot be written has the type of any other failed transaction, so only the system's words tell.
bool tells_of_full_disk(std::string_view message) {
  return std::ranges::any_of(std::initializer_list<int>{ENOSPC, EDQUOT, EFBIG},
                             [&](int code) { return util::contains(message, std::generic_category().message(code)); });
}

SqlError::Kind error_kind(duckdb_error_type type, std::string_view message) {
  using enum SqlError::Kind;
  const auto is = [&](auto... types) { return ((type == types) || ...); };
  if (is(DUCKDB_ERROR_PARSER, DUCKDB_ERROR_BINDER, DUCKDB_ERROR_CATALOG)) return binding;
  if (is(DUCKDB_ERROR_OUT_OF_MEMORY)) return memory;
  if (is(DUCKDB_ERROR_IO)) return file;
  if (is(DUCKDB_ERROR_HTTP)) return http;
  if (is(DUCKDB_ERROR_FATAL) || (is(DUCKDB_ERROR_TRANSACTION) && tells_of_full_disk(message))) return fatal;
  // The C API has no type for this one.
  if (message.starts_with("Data Corruption Error:")) return damage;
  return is(DUCKDB_ERROR_INVALID, DUCKDB_ERROR_CONNECTION, DUCKDB_ERROR_PERMISSION, DUCKDB_ERROR_INTERNAL) ? unclassed
                                                                                                           : execution;
}

[[noreturn]] void fail(const char* message, duckdb_error_type type) {
  util::throw_if_cancelled();
  if (type == DUCKDB_ERROR_INTERRUPT) throw TimedOut();
  const std::string_view text = message ? message : "DuckDB failed without a message";
  // The line that DuckDB quotes is of the statement that wraps the query.
  throw SqlError(std::string(text.substr(0, text.find("\n\nLINE "))), error_kind(type, text));
}

[[noreturn]] void fail(Result& result) {
  fail(duckdb_result_error(result.address()), duckdb_result_error_type(result.address()));
}

/// Hands each chunk to `take` until it returns false.
template <typename Take>
void each_chunk(Result& result, Take take) {
  while (!duckdb_result_error(result.address())) {
    const Chunk chunk(duckdb_fetch_chunk(result.get()));
    if (!chunk.get()) break;
    if (!take(chunk.get())) return;
  }
  if (duckdb_result_error(result.address())) fail(result);
}

/// The chunk holds the table's columns as text, and then the name of each one's type.
void append_rows(duckdb_data_chunk chunk, const Limits& limits, size_t& bytes, record::Table& table) {
  const size_t width = table.columns.size();
  const size_t rows = duckdb_data_chunk_get_size(chunk);
  std::vector<Texts> columns;
  for (size_t i = 0; i < width && rows > 0; ++i) {
    columns.emplace_back(chunk, i);
    if (table.cells.empty()) set_type(table.columns[i], Texts(chunk, width + i)[0].value_or(""));
  }
  for (size_t row = 0; row < rows; ++row) {
    size_t row_bytes = 0;
    for (const Texts& column : columns) row_bytes += sizeof(record::Cell) + column[row].value_or("").size();
    table.capped = table.row_count() >= limits.rows || bytes >= limits.bytes || row_bytes > limits.row_bytes;
    if (table.capped) return;
    for (const Texts& column : columns) table.cells.emplace_back(column[row]);
    bytes += row_bytes;
  }
}

}  // namespace

std::string engine_version() {
  return duckdb_library_version();
}

bool is_version_1() {
  return engine_version().starts_with("v1.");
}

std::string SqlError::label() const {
  const std::string_view message = what();
  const size_t end = message.find(" Error:");
  return std::string(end < 40 ? message.substr(0, end) : "Unknown");
}

std::string SqlError::without_values() const {
  if (m_kind == Kind::binding) return what();
  return label() + " Error. The details are withheld because they may quote a row.";
}

class Instance::Driver : public Connection::Driver {
public:
  explicit Driver(Instance& instance) : m_instance(instance) {
    if (duckdb_connect(instance.m_database.get(), m_connection.address()) == DuckDBError)
      throw sql::Outage("cannot connect to DuckDB");
  }

  void execute(const std::string& sql, const Limits& limits) override;
  record::Table query(const std::string& sql, const Limits& limits) override;
  std::string call(const std::string& function, const std::string& argument) override;
  void read(const std::string& sql, const Limits& limits, const TakeChunk& take) override;
  void append(const util::Strings& table, const std::function<void(const TakeChunk&)>& feed) override;
  duckdb_connection handle() override { return m_connection.get(); }

private:
  /// The statement, prepared once, with its one parameter set.
  duckdb_prepared_statement bound(const std::string& sql, const std::string& parameter);

  Instance& m_instance;
  Owned<duckdb_connection, duckdb_disconnect> m_connection;
  std::map<std::string, std::shared_ptr<_duckdb_prepared_statement>> m_prepared;
};

std::unique_ptr<Connection::Driver> Instance::connect() {
  return std::make_unique<Driver>(*this);
}

void Instance::Driver::execute(const std::string& sql, const Limits& limits) {
  const Watch watch(m_instance, m_connection.get(), limits);
  Result result;
  if (duckdb_query(m_connection.get(), sql.c_str(), result.address()) == DuckDBError) fail(result);
}

duckdb_prepared_statement Instance::Driver::bound(const std::string& sql, const std::string& parameter) {
  auto& statement = m_prepared[sql];
  if (!statement) {
    Owned<duckdb_prepared_statement, duckdb_destroy_prepare> prepared;
    if (duckdb_prepare(m_connection.get(), sql.c_str(), prepared.address()) == DuckDBError)
      fail(duckdb_prepare_error(prepared.get()), DUCKDB_ERROR_INVALID);
    statement.reset(std::exchange(*prepared.address(), nullptr),
                    [](duckdb_prepared_statement handle) { duckdb_destroy_prepare(&handle); });
  }
  if (duckdb_bind_varchar_length(statement.get(), 1, parameter.data(), parameter.size()) == DuckDBError)
    throw SqlError("Parser Error: the SQL is not UTF-8", SqlError::Kind::binding);
  return statement.get();
}

// Only a prepared statement can stream, and preparing each query would plan it twice. So one prepared statement takes
// the query as its parameter, and has DuckDB print every value, whatever its type.
record::Table Instance::Driver::query(const std::string& sql, const Limits& limits) {
  const Watch watch(m_instance, m_connection.get(), limits);
  Result result;
  duckdb_execute_prepared_streaming(bound("SELECT COLUMNS(*)::VARCHAR, typeof(COLUMNS(*)) FROM query($1)", sql),
                                    result.address());
  record::Table table;
  for (size_t i = 0; i < duckdb_column_count(result.address()) / 2; ++i)
    table.columns.push_back({duckdb_column_name(result.address(), i)});
  size_t bytes = 0;
  each_chunk(result, [&](duckdb_data_chunk chunk) {
    append_rows(chunk, limits, bytes, table);
    return !table.capped;
  });
  if (!table.capped) return table;
  // DuckDB goes on with a query that was not read to its end, until the connection's next statement.
  duckdb_query(m_connection.get(), "SELECT 1", nullptr);
  if (table.cells.empty()) {
    throw SqlError(
        fmt::format("Out of Range Error: one row is larger than {} MB, the size limit of a whole result. "
                    "Select smaller values.",
                    limits.row_bytes >> 20));
  }
  return table;
}

std::string Instance::Driver::call(const std::string& function, const std::string& argument) {
  Result result;
  duckdb_execute_prepared(bound(fmt::format("SELECT {}($1::VARCHAR)::VARCHAR", function), argument), result.address());
  std::string value;
  each_chunk(result, [&](duckdb_data_chunk chunk) {
    value = Texts(chunk, 0)[0].value_or("");
    return false;
  });
  return value;
}

void Instance::Driver::read(const std::string& sql, const Limits& limits, const TakeChunk& take) {
  const Watch watch(m_instance, m_connection.get(), limits);
  Result result;
  duckdb_execute_prepared_streaming(bound("FROM query($1)", sql), result.address());
  each_chunk(result, [&](duckdb_data_chunk chunk) {
    take(pack_chunk(chunk));
    return true;
  });
}

void Instance::Driver::append(const util::Strings& table, const std::function<void(const TakeChunk&)>& feed) {
  Owned<duckdb_appender, duckdb_appender_destroy> appender;
  const auto check = [&](duckdb_state state) {
    if (state != DuckDBError) return;
    const Owned<duckdb_error_data, duckdb_destroy_error_data> error(duckdb_appender_error_data(appender.get()));
    fail(duckdb_error_data_message(error.get()), duckdb_error_data_error_type(error.get()));
  };
  check(duckdb_appender_create_ext(m_connection.get(), table.at(0).c_str(), table.at(1).c_str(), table.at(2).c_str(),
                                   appender.address()));
  std::list<LogicalType> owned_types;
  std::vector<duckdb_logical_type> types;
  for (size_t i = 0; i < duckdb_appender_column_count(appender.get()); ++i)
    types.push_back(owned_types.emplace_back(duckdb_appender_column_type(appender.get(), i)).get());
  feed([&](std::string_view packed) {
    const Chunk chunk(duckdb_create_data_chunk(types.data(), types.size()));
    if (!chunk.get()) fail("Out of Memory Error: there is no room for the rows to copy", DUCKDB_ERROR_OUT_OF_MEMORY);
    unpack_chunk(packed, chunk.get());
    check(duckdb_append_data_chunk(appender.get(), chunk.get()));
  });
  check(duckdb_appender_close(appender.get()));
}

Connection::Connection(Instance& instance) : m_driver(instance.connect()) {}

util::Strings Connection::column(const std::string& sql) {
  const record::Table table = query(sql);
  util::Strings values;
  for (size_t row = 0; row < table.row_count(); ++row) values.push_back(table.text(row, 0));
  return values;
}

void Connection::copy(const std::string& sql, Connection& target, const util::Strings& table, const Limits& limits) {
  target.m_driver->append(table, [&](const Driver::TakeChunk& take) { m_driver->read(sql, limits, take); });
}

}  // namespace datacharter::duck
