#include "datacharter/data/duck.hpp"
#include <duckdb.h>
#include <condition_variable>
#include "datacharter/data/duck_values.hpp"
#include "datacharter/data/sql_text.hpp"
#include "datacharter/util/cancel.hpp"

namespace datacharter::data {

namespace {

/// A C API handle that is released with its scope.
template <typename Handle, auto release>
class Owned {
public:
  explicit Owned(Handle handle = {}) : m_handle(handle) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { release(&m_handle); }

  Handle get() const { return m_handle; }
  Handle* address() { return &m_handle; }

private:
  Handle m_handle;
};

using Chunk = Owned<duckdb_data_chunk, duckdb_destroy_data_chunk>;
using Result = Owned<duckdb_result, duckdb_destroy_result>;
using LogicalType = Owned<duckdb_logical_type, duckdb_destroy_logical_type>;
using Memory = std::unique_ptr<void, decltype(&duckdb_free)>;

[[noreturn]] void fail(const char* message) {
  util::throw_if_cancelled();
  const std::string text = message ? message : "DuckDB failed without a message";
  if (util::lower(text).starts_with("interrupt")) throw TimedOut();
  throw SqlError(text);
}

class Statement {
public:
  Statement(duckdb_connection connection, const std::string& sql) {
    if (duckdb_prepare(connection, sql.c_str(), m_handle.address()) == DuckDBError) fail(duckdb_prepare_error(m_handle.get()));
  }

  size_t width() const { return duckdb_prepared_statement_column_count(m_handle.get()); }
  int type(size_t column) const { return duckdb_prepared_statement_column_type(m_handle.get(), column); }
  std::string name(size_t column) const {
    const Memory text(const_cast<char*>(duckdb_prepared_statement_column_name(m_handle.get(), column)), duckdb_free);
    return text ? static_cast<const char*>(text.get()) : "";
  }

  /// Streams the result to `take` until it returns false.
  template <typename Take>
  void each_chunk(Take take) const {
    Result result;
    if (duckdb_execute_prepared_streaming(m_handle.get(), result.address()) == DuckDBError) {
      fail(duckdb_result_error(result.address()));
    }
    while (true) {
      const Chunk chunk(duckdb_fetch_chunk(result.get()));
      if (!chunk.get()) break;
      if (!take(chunk.get())) return;
    }
    if (const char* error = duckdb_result_error(result.address())) fail(error);
  }

private:
  Owned<duckdb_prepared_statement, duckdb_destroy_prepare> m_handle;
};

void fetch(const Statement& statement, const Limits& limits, record::Table& table) {
  size_t bytes = 0;
  statement.each_chunk([&](duckdb_data_chunk chunk) {
    std::vector<VectorReader> readers;
    readers.reserve(table.columns.size());
    for (size_t i = 0; i < table.columns.size(); ++i) readers.emplace_back(duckdb_data_chunk_get_vector(chunk, i));
    for (size_t row = 0, rows = duckdb_data_chunk_get_size(chunk); row < rows; ++row) {
      table.capped = table.row_count() >= limits.rows || bytes >= limits.bytes;
      if (table.capped) return false;
      for (const auto& reader : readers) {
        const record::Cell& cell = table.cells.emplace_back(reader.cell(row));
        bytes += sizeof(cell) + (cell ? cell->size() : 0);
      }
    }
    return true;
  });
}

using TextFunction = uint32_t (*)(std::string_view);

void apply_text_function(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  const auto function = reinterpret_cast<TextFunction>(duckdb_scalar_function_get_extra_info(info));
  const VectorReader reader(duckdb_data_chunk_get_vector(input, 0));
  auto* results = static_cast<uint32_t*>(duckdb_vector_get_data(output));
  for (size_t row = 0, rows = duckdb_data_chunk_get_size(input); row < rows; ++row) {
    const auto text = reader.text(row);
    results[row] = text ? function(*text) : 0;
  }
}

}  // namespace

std::string engine_version() { return duckdb_library_version(); }

std::string SqlError::kind() const {
  const std::string_view message = what();
  const size_t end = message.find(" Error:");
  return std::string(end < 40 ? message.substr(0, end) : "Unknown");
}

std::string SqlError::without_values() const {
  if (util::is_one_of(kind(), {"Parser", "Binder", "Catalog"})) return what();
  return kind() + " Error. The details are withheld because they may quote a row.";
}

/// Puts a connection under the watchdog while a statement runs.
class Instance::Watch {
public:
  Watch(Instance& instance, duckdb_connection connection, const Limits& limits) : m_instance(instance), m_connection(connection) {
    const std::scoped_lock lock(instance.m_mutex);
    instance.m_deadlines[connection] = util::seconds_from_now(limits.seconds);
  }
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() {
    const std::scoped_lock lock(m_instance.m_mutex);
    m_instance.m_deadlines.erase(m_connection);
  }

private:
  Instance& m_instance;
  duckdb_connection m_connection;
};

Instance::Instance(const std::string& spill_folder) {
  Owned<duckdb_config, duckdb_destroy_config> config;
  duckdb_create_config(config.address());
  for (const auto& [name, value] : std::initializer_list<std::pair<const char*, const char*>>{
           {"autoinstall_known_extensions", "false"},
           {"autoload_known_extensions", "false"},
           {"allow_persistent_secrets", "false"},
           // Or one query that trips a bug in DuckDB would fail every query after it.
           {"disable_database_invalidation", "true"},
           {"temp_directory", spill_folder.c_str()},
       }) {
    if (duckdb_set_config(config.get(), name, value) == DuckDBError) throw Error("this DuckDB refuses the setting {}", name);
  }
  duckdb_database database = nullptr;
  char* error = nullptr;
  if (duckdb_open_ext(nullptr, &database, config.get(), &error) == DuckDBError) {
    const Memory owner(error, duckdb_free);
    throw Error("cannot start DuckDB: {}", error ? error : "");
  }
  m_database.reset(database, [](duckdb_database handle) { duckdb_close(&handle); });
  m_watchdog = std::jthread([this](const std::stop_token& stop) { interrupt_late_statements(stop); });
  // A score must not depend on where the machine stands.
  Connection(*this).execute("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'");
}

void Instance::interrupt_late_statements(const std::stop_token& stop) {
  std::condition_variable_any wake;
  std::unique_lock lock(m_mutex);
  while (!wake.wait_for(lock, stop, util::k_cancel_poll, [&] { return stop.stop_requested(); })) {
    for (const auto& [connection, deadline] : m_deadlines) {
      if (util::cancelled() || util::Clock::now() > deadline) duckdb_interrupt(connection);
    }
  }
}

Connection::Connection(Instance& instance) : m_instance(instance) {
  duckdb_connection connection = nullptr;
  if (duckdb_connect(instance.m_database.get(), &connection) == DuckDBError) throw Error("cannot connect to DuckDB");
  m_connection.reset(connection, [](duckdb_connection handle) { duckdb_disconnect(&handle); });
}

void Connection::execute(const std::string& sql) {
  const Instance::Watch watch(m_instance, m_connection.get(), {});
  Result result;
  if (duckdb_query(m_connection.get(), sql.c_str(), result.address()) == DuckDBError) fail(duckdb_result_error(result.address()));
}

record::Table Connection::query(const std::string& sql, const Limits& limits) {
  const Instance::Watch watch(m_instance, m_connection.get(), limits);
  const Statement statement(m_connection.get(), sql);
  record::Table table;
  util::Strings readable;
  bool needs_cast = false;
  for (size_t i = 0; i < statement.width(); ++i) {
    const int type = statement.type(i);
    table.columns.push_back({statement.name(i), VectorReader::kind_of(type)});
    readable.push_back(fmt::format("#{}{}", i + 1, VectorReader::reads(type) ? "" : "::VARCHAR"));
    needs_cast = needs_cast || !VectorReader::reads(type);
  }
  if (needs_cast) {
    fetch({m_connection.get(), fmt::format("SELECT {} FROM query({})", util::join(readable), quote_text(sql))}, limits, table);
  } else {
    fetch(statement, limits, table);
  }
  return table;
}

util::Strings Connection::column(const std::string& sql) {
  const record::Table table = query(sql);
  util::Strings values;
  for (size_t row = 0; row < table.row_count(); ++row) values.push_back(table.text(row, 0));
  return values;
}

void Connection::copy(const std::string& sql, Connection& target, const util::Strings& table) {
  const Instance::Watch watch(m_instance, m_connection.get(), {});
  Owned<duckdb_appender, duckdb_appender_destroy> appender;
  const auto check = [&](duckdb_state state) {
    if (state == DuckDBError) fail(duckdb_appender_error(appender.get()));
  };
  check(duckdb_appender_create_ext(target.m_connection.get(), table.at(0).c_str(), table.at(1).c_str(), table.at(2).c_str(),
                                   appender.address()));
  Statement(m_connection.get(), sql).each_chunk([&](duckdb_data_chunk chunk) {
    check(duckdb_append_data_chunk(appender.get(), chunk));
    return true;
  });
  check(duckdb_appender_close(appender.get()));
}

void Connection::define(const std::string& name, TextFunction function) {
  const Owned<duckdb_scalar_function, duckdb_destroy_scalar_function> definition(duckdb_create_scalar_function());
  duckdb_scalar_function_set_name(definition.get(), name.c_str());
  duckdb_scalar_function_add_parameter(definition.get(), LogicalType(duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR)).get());
  duckdb_scalar_function_set_return_type(definition.get(), LogicalType(duckdb_create_logical_type(DUCKDB_TYPE_UINTEGER)).get());
  duckdb_scalar_function_set_special_handling(definition.get());
  duckdb_scalar_function_set_extra_info(definition.get(), reinterpret_cast<void*>(function), nullptr);
  duckdb_scalar_function_set_function(definition.get(), apply_text_function);
  if (duckdb_register_scalar_function(m_connection.get(), definition.get()) == DuckDBError) throw Error("DuckDB refuses the function {}", name);
}

}  // namespace datacharter::data
