#pragma once

#include <sys/types.h>

#include <atomic>
#include <memory>

#include "datacharter/worker/channel.hpp"

namespace datacharter::worker {

/// A process that opens DuckDB once and forks each worker, which takes a millisecond where opening takes thirty. It
/// never sees data, and runs no SQL but our own. Safe to use from many threads.
class ForkServer {
public:
  ForkServer(Socket socket, pid_t id) : m_socket(std::move(socket)), m_id(id) {}
  ForkServer(const ForkServer&) = delete;
  ForkServer& operator=(const ForkServer&) = delete;
  ~ForkServer();

  /// This process's server. One that has ended is replaced.
  static std::shared_ptr<ForkServer> running();

  /// Gives the worker's number, and does not wait for it to start.
  uint64_t start_worker(const Socket& control);
  /// Kills the worker if it still runs, and gives its status as `waitpid` does.
  int end_worker(uint64_t number, std::pair<Socket, Socket> for_reply) const;

private:
  bool has_ended() const;

  Socket m_socket;
  pid_t m_id;
  std::atomic<uint64_t> m_workers = 0;
};

}  // namespace datacharter::worker
