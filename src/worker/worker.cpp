#include "datacharter/worker/worker.hpp"

#include <sys/socket.h>
#include <sys/wait.h>

#include <filesystem>

#include "fork_server.hpp"
#include "worker_protocol.hpp"

namespace datacharter::worker {

namespace {

WorkerEnded describe_end(int wait_status) {
  const int code = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : -1;
  if (code == k_past_memory_limit)
    return {"the process that runs SQL passed its memory limit. Raise DATACHARTER_MEMORY.", true};
  if (code == k_not_forked)
    return {"the process that runs SQL did not start. Raise `ulimit -u`, or free memory.", false};
  if (code == k_disk_nearly_full)
    return {"a query that outgrew memory has nearly filled the disk. Free some disk space.", false};
  return {fmt::format("the process that runs SQL ended with {} {}. The machine may be short of memory or threads.",
                      code < 0 ? "signal" : "status", code < 0 ? WTERMSIG(wait_status) : code),
          false};
}

}  // namespace

duck::SqlError past_memory_limit() {
  return duck::SqlError(
      "Out of Memory Error: the query was stopped at the memory limit. Build smaller values, check that each join has "
      "a condition, and filter or aggregate sooner.",
      duck::SqlError::Kind::memory);
}

Worker::Worker(Options options) : m_options(std::move(options)) {
  auto [ours, theirs] = Socket::pair();
  m_control = std::move(ours);
  Channel first(open_socket());
  first.put_text(m_options.spill_folder);
  first.put_number(m_options.most_memory);
  first.flush();
  m_server = ForkServer::running();
  m_number = m_server->start_worker(theirs);
}

Socket Worker::open_socket() const {
  auto [ours, theirs] = Socket::pair();
  m_control.post(0, theirs);
  return std::move(ours);
}

bool Worker::has_ended() const {
  const std::scoped_lock lock(m_mutex);
  return m_wait_status.has_value();
}

WorkerEnded Worker::end() {
  const std::scoped_lock lock(m_mutex);
  if (!m_wait_status) {
    m_wait_status = m_server->end_worker(m_number, std::move(m_for_status));
    // A worker that has outlived its server ends by itself.
    shutdown(m_control.descriptor(), SHUT_RDWR);
    std::error_code ignored;
    std::filesystem::remove_all(m_options.spill_folder, ignored);
  }
  return describe_end(*m_wait_status);
}

}  // namespace datacharter::worker
