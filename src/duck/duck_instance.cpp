#include <condition_variable>

#include "datacharter/duck/duck.hpp"
#include "datacharter/duck/duck_handles.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/process.hpp"
#include "duck_watch.hpp"

namespace datacharter::duck {

Instance::Watch::Watch(Instance& instance, duckdb_connection connection, const Limits& limits)
    : m_instance(instance), m_connection(connection), m_allowance(limits) {
  const std::scoped_lock lock(instance.m_mutex);
  instance.m_watched.insert(this);
}

Instance::Watch::~Watch() {
  const std::scoped_lock lock(m_instance.m_mutex);
  m_instance.m_watched.erase(this);
}

void Instance::Watch::interrupt_if_due() {
  if (m_work.cancelled() || m_allowance.has_run_out()) duckdb_interrupt(m_connection);
}

Instance::Instance(const std::string& spill_folder) : Instance() {
  start(spill_folder);
}

Instance::Instance() {
  Owned<duckdb_config, duckdb_destroy_config> config;
  duckdb_create_config(config.address());
  if (!is_version_1()) duckdb_set_config(config.get(), "async_threads", "0");
  for (const auto& [name, value] : std::initializer_list<std::pair<const char*, const char*>>{
           {"autoinstall_known_extensions", "false"},
           {"autoload_known_extensions", "false"},
           {"allow_persistent_secrets", "false"},
           {"allow_community_extensions", "false"},
           // Or one query that trips a bug in DuckDB would fail every query after it.
           {"disable_database_invalidation", "true"},
           {"temp_directory", ""},
           {"threads", "1"},
       }) {
    if (duckdb_set_config(config.get(), name, value) == DuckDBError)
      throw Error("this DuckDB refuses the setting {}", name);
  }
  duckdb_database database = nullptr;
  char* error = nullptr;
  if (duckdb_open_ext(nullptr, &database, config.get(), &error) == DuckDBError) {
    const Memory owner(error, duckdb_free);
    throw Error("cannot start DuckDB: {}", error ? error : "");
  }
  m_database.reset(database, [](duckdb_database handle) { duckdb_close(&handle); });
  // A score must not depend on where the machine stands.
  Connection connection(*this);
  connection.execute("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'");
  // The loader and the sandbox are busy at once, and share DuckDB's usual 80% of the machine.
  const std::string memory = util::environment("DATACHARTER_MEMORY");
  if (memory.empty() && is_version_1()) return;  // DuckDB 1 takes no percentage.
  try {
    connection.execute("SET GLOBAL memory_limit = " + sql::quote_text(memory.empty() ? "40%" : memory));
  } catch (const SqlError&) {
    throw Error("DATACHARTER_MEMORY must be a size such as 2GB.");
  }
}

void Instance::start(const std::string& spill_folder) {
  m_watchdog = std::jthread([this](const std::stop_token& stop) { interrupt_late_statements(stop); });
  if (!spill_folder.empty()) Connection(*this).execute("SET GLOBAL temp_directory = " + sql::quote_text(spill_folder));
}

void use_all_cores(Connection& connection) {
  connection.execute("RESET GLOBAL threads");
}

void read_ahead(Connection& connection) {
  if (!is_version_1()) connection.execute("RESET GLOBAL async_threads");
}

void Instance::interrupt_late_statements(const std::stop_token& stop) {
  std::condition_variable_any wake;
  std::unique_lock lock(m_mutex);
  while (!wake.wait_for(lock, stop, util::k_cancel_poll, [&] { return stop.stop_requested(); })) {
    for (Watch* watch : m_watched) watch->interrupt_if_due();
  }
}

}  // namespace datacharter::duck
