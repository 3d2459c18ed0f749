#pragma once

#include <mutex>
#include <optional>

#include "datacharter/duck/duck.hpp"
#include "datacharter/worker/channel.hpp"

namespace datacharter::worker {

class ForkServer;

/// The worker ended while a statement ran, which may have been the doing of another statement.
class WorkerEnded : public sql::Outage {
public:
  WorkerEnded(const std::string& message, bool for_memory) : sql::Outage(message), m_for_memory(for_memory) {}

  /// Whether it ended because it had passed its memory limit.
  bool for_memory() const { return m_for_memory; }

private:
  bool m_for_memory;
};

/// What the author of a statement is told when it alone needs more memory than the limit.
duck::SqlError past_memory_limit();

/// A DuckDB instance in a process of its own. DuckDB can neither interrupt one long call of a function nor count all
/// the memory that it takes, so the limits on untrusted SQL are held by ending the process. It also ends when this one
/// does. Safe to use from many threads.
class Worker {
public:
  struct Options {
    std::string spill_folder;
    double call_seconds = 0;                                  ///< The time limit of Connection::call, which parses.
    size_t most_memory = std::numeric_limits<size_t>::max();  ///< It can only lower the usual limit.
  };

  /// Does not wait for the instance to open.
  explicit Worker(Options options);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { end(); }

  /// For a Connection, which must not outlive the worker. Its calls may throw WorkerEnded.
  std::unique_ptr<duck::Connection::Driver> connect();
  bool has_ended() const;

private:
  class Driver;

  Socket open_socket() const;
  /// Kills the process if it still runs, and says how it ended.
  WorkerEnded end();

  Options m_options;
  Socket m_control;
  std::shared_ptr<ForkServer> m_server;
  uint64_t m_number = 0;                                    ///< By which the fork server knows it.
  std::pair<Socket, Socket> m_for_status = Socket::pair();  ///< Made now, so that ending it cannot fail.
  mutable std::mutex m_mutex;
  std::optional<int> m_wait_status;
};

/// Never returns in a process that was started as the fork server, from which workers are forked. A program that makes
/// a Worker calls this first, since the server is that same program.
void serve_if_worker(int argc, char** argv);

/// Forks that server now, which is quicker than starting it when the first Worker is made. The process must have no
/// other thread yet, and must not have read any data, since each worker gets a copy of its memory.
void prepare_for_workers();

/// The one connection to a worker of its own, which outlasts the worker. When that ends, `reset` puts its files back as
/// they were at the start, and a new worker executes the earlier statements again. So temporary tables come back too.
///
/// A statement that passes the memory limit throws a SqlError. Trouble with the disk or the process is an Outage.
std::unique_ptr<duck::Connection::Driver> recovering_driver(Worker::Options options, std::function<void()> reset);

}  // namespace datacharter::worker
