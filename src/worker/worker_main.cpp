#include "worker_main.hpp"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

#include "datacharter/duck/duck.hpp"
#include "datacharter/util/resources.hpp"
#include "datacharter/util/sanitizers.hpp"
#include "worker_protocol.hpp"

namespace datacharter::worker {

namespace {

// DuckDB does not count a result on its way out, nor its own structures.
constexpr size_t k_least_slack = size_t{128} << 20;
// Libraries and stacks take this much address space before any query does.
constexpr size_t k_idle_address_space = size_t{1} << 30;
// For an instance that has no limit.
constexpr size_t k_unreachable = size_t{1} << 56;

/// The memory and the disk that a worker's process may take, as seen from inside it.
class WorkerLimits {
public:
  /// Sets the instance's own limits to match.
  WorkerLimits(duck::Instance& instance, size_t usual_memory, std::string spill_folder, size_t most_memory);

  /// Ends the process once it has passed a limit. For one thread, which must call it many times a second.
  void enforce();
  /// Whether the system may refuse memory that the limit allows, so that running out says nothing about a statement.
  bool is_starved() const;

private:
  std::string m_spill_folder;
  size_t m_memory_ceiling = 0;
  uintmax_t m_most_free_disk = 0;
};

WorkerLimits::WorkerLimits(duck::Instance& instance, size_t usual_memory, std::string spill_folder, size_t most_memory)
    : m_spill_folder(std::move(spill_folder)) {
  const size_t limit = std::min(usual_memory, most_memory);
  if (limit < usual_memory) duck::Connection(instance).execute(fmt::format("SET GLOBAL memory_limit = '{}B'", limit));
  m_memory_ceiling = (limit + std::max(limit / 4, k_least_slack)) * (util::k_sanitized ? 4 : 1);
}

void WorkerLimits::enforce() {
  if (util::own_memory_bytes() > m_memory_ceiling) std::_Exit(k_past_memory_limit);
  std::error_code no_spill;
  const uintmax_t free_disk = std::filesystem::space(m_spill_folder, no_spill).available;
  if (no_spill) return;
  m_most_free_disk = std::max(m_most_free_disk, free_disk);
  // The last tenth is left for the history.
  if (free_disk < m_most_free_disk / 10) std::_Exit(k_disk_nearly_full);
}

bool WorkerLimits::is_starved() const {
  const auto space = util::address_space_limit();
  // An allocator maps more than it touches.
  return space && *space < (2 * m_memory_ceiling) + k_idle_address_space;
}

// A core fills some tens of megabytes in this time.
constexpr int k_watch_milliseconds = 5;
// A message may quote a value of any size.
constexpr size_t k_longest_message = 64'000;

/// Reads all the chunks of an `append` even if it fails, so that the next request is read from its start.
void append(duck::Connection::Driver& driver, Channel& channel) {
  util::Strings table(channel.get_number());
  for (auto& name : table) name = channel.get_text();
  bool more = true;
  const auto feed = [&](const duck::Connection::Driver::TakeChunk& take) {
    while (more) {
      more = get<Status>(channel) == Status::chunk;
      if (more) take(channel.get_text());
    }
  };
  try {
    driver.append(table, feed);
  } catch (const std::runtime_error&) {
    feed([](std::string_view) {});
    throw;
  }
}

void perform(Operation operation, duck::Connection::Driver& driver, Channel& channel) {
  const std::string first = operation == Operation::append ? "" : channel.get_text();
  switch (operation) {
    case Operation::query: {
      const duck::Limits limits{
          .rows = channel.get_number(), .bytes = channel.get_number(), .row_bytes = channel.get_number()};
      const record::Table table = driver.query(first, limits);
      put(channel, Status::done);
      return put_table(channel, table);
    }
    case Operation::call: {
      const std::string value = driver.call(first, channel.get_text());
      put(channel, Status::done);
      return channel.put_text(value);
    }
    case Operation::read:
      driver.read(first, {}, [&](std::string_view chunk) {
        put(channel, Status::chunk);
        channel.put_text(chunk);
      });
      break;
    case Operation::execute: driver.execute(first, {}); break;
    case Operation::append: append(driver, channel); break;
  }
  put(channel, Status::done);
}

void refuse(Channel& channel, Status status, std::string_view message, duck::SqlError::Kind kind = {}) {
  put(channel, status);
  put(channel, kind);
  channel.put_text(message.substr(0, k_longest_message));
}

/// The worker's side: a thread for each connection, and the first thread to watch over them.
class Server {
public:
  Server(BlankInstance& blank, const std::string& spill_folder, size_t most_memory)
      : m_instance(blank.instance), m_failure(blank.failure) {
    if (!m_instance) return;
    try {
      m_instance->start(spill_folder);
      m_limits.emplace(*m_instance, blank.memory_limit, spill_folder, most_memory);
    } catch (const std::exception& error) {
      m_failure = error.what();
    }
  }

  /// Returns when the parent has gone.
  void run(const Socket& control) {
    for (pollfd waiting{control.descriptor(), POLLIN, 0};;) {
      if (is_busy()) m_limits->enforce();
      if (poll(&waiting, 1, k_watch_milliseconds) <= 0) continue;
      auto posted = control.collect();
      if (!posted) return;
      posted->second.is_open() ? accept(std::move(posted->second)) : interrupt(posted->first);
    }
  }

private:
  bool is_busy() {
    const std::scoped_lock lock(m_mutex);
    return !m_running.empty();
  }

  void interrupt(uint64_t request) {
    const std::scoped_lock lock(m_mutex);
    if (const auto found = m_running.find(request); found != m_running.end()) found->second.cancel();
  }

  void accept(Socket socket) {
    std::thread([this, own = std::move(socket)]() mutable {
      try {
        serve(Channel(std::move(own)));
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the parent sees that the socket is closed.
      }
    }).detach();
  }

  void serve(Channel channel) {
    const auto driver = m_limits ? m_instance->connect() : nullptr;
    for (;; channel.flush()) {
      const auto operation = get<Operation>(channel);
      const uint64_t number = channel.get_number();
      if (!driver) {
        refuse(channel, Status::outage, "cannot start the process that runs SQL: " + m_failure);
        return channel.flush();
      }
      const util::Cancellation cancellation;
      const util::Cancellation::Scope scope(cancellation);
      // The size of a table that is being loaded is no statement's doing.
      const auto watched = operation == Operation::append ? nullptr : watch(number, cancellation);
      answer(operation, *driver, channel);
    }
  }

  std::shared_ptr<void> watch(uint64_t request, const util::Cancellation& cancellation) {
    const std::scoped_lock lock(m_mutex);
    m_running.emplace(request, cancellation);
    return {nullptr, [this, request](void*) {
              const std::scoped_lock finished(m_mutex);
              m_running.erase(request);
            }};
  }

  void answer(Operation operation, duck::Connection::Driver& driver, Channel& channel) const {
    try {
      perform(operation, driver, channel);
    } catch (const ChannelClosed&) {
      throw;
    } catch (const util::Cancelled&) {
      refuse(channel, Status::interrupted, "");
    } catch (const duck::SqlError& error) {
      if (error.kind() != duck::SqlError::Kind::memory || !m_limits->is_starved())
        return refuse(channel, Status::sql_error, error.what(), error.kind());
      refuse(channel, Status::outage,
             "a query ran out of memory, and the system allows less than its limit. Raise `ulimit -v`, or lower "
             "DATACHARTER_MEMORY.");
    } catch (const Error& error) {
      refuse(channel, Status::outage, error.what());
    }
  }

  std::optional<duck::Instance>& m_instance;
  std::optional<WorkerLimits> m_limits;
  std::string m_failure;  ///< Why the instance did not open.
  std::mutex m_mutex;
  std::map<uint64_t, util::Cancellation> m_running;  ///< By the number of the request.
};

}  // namespace

void BlankInstance::open() {
  try {
    duck::Connection connection(instance.emplace());
    const auto usual = connection.column("SELECT try(parse_formatted_bytes(current_setting('memory_limit')))");
    memory_limit = util::parse_integer(usual.at(0)).value_or(k_unreachable);
    // DuckDB would report a nearly full disk as a lack of memory, which is the statement's fault. WorkerLimits sees to
    // it.
    connection.execute("SET GLOBAL max_temp_directory_size = '1000TB'");
  } catch (const std::exception& error) {
    instance.reset();
    failure = error.what();
  }
}

void run_worker(const Socket& control, BlankInstance& blank) {
  pthread_setname_np(pthread_self(), "datacharter-sql");
  // A machine that runs out of memory should end this process, which is replaced, and spare the run.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  auto first = control.collect();
  if (!first) std::_Exit(EXIT_FAILURE);
  // Threads may be inside DuckDB, so from here on nothing is destroyed.
  std::optional<Server> server;
  try {
    Channel options(std::move(first->second));
    const std::string spill_folder = options.get_text();
    server.emplace(blank, spill_folder, options.get_number()).run(control);
    std::error_code ignored;
    std::filesystem::remove_all(spill_folder, ignored);
  } catch (const std::exception&) {
    std::_Exit(EXIT_FAILURE);
  }
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace datacharter::worker
