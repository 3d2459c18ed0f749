#include "datacharter/util/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <set>
#include <utility>

#include "datacharter/util/cancel.hpp"
#include "datacharter/util/clock.hpp"
#include "datacharter/util/process.hpp"

namespace datacharter::util {

namespace {

using End = ChildOutcome::End;

constexpr double k_memory_poll_seconds = 0.2;

class Pipe {
public:
  Pipe() {
    if (pipe(m_ends.data()) != 0) throw Error("cannot start a program: {}", std::generic_category().message(errno));
    for (const int end : m_ends) fcntl(end, F_SETFD, FD_CLOEXEC);
    fcntl(m_ends[0], F_SETFL, O_NONBLOCK);
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    for (const int end : m_ends) close(end);
  }

  int reading_end() const { return m_ends[0]; }
  int writing_end() const { return m_ends[1]; }
  void close_writing_end() { close(std::exchange(m_ends[1], -1)); }

  /// What has arrived, up to a pipe's whole capacity.
  std::string take() {
    std::string bytes(size_t{1} << 16, '\0');
    const ssize_t count = read(m_ends[0], bytes.data(), bytes.size());
    if (count == 0) close(std::exchange(m_ends[0], -1));
    bytes.resize(std::max<ssize_t>(count, 0));
    return bytes;
  }

private:
  std::array<int, 2> m_ends{};
};

/// 0 when the process is gone.
pid_t parent_of(pid_t id) {
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", id)), status, '\0');
  // The program's name is in brackets, and may hold anything. The state and the parent follow it.
  const Strings fields = split(status.substr(status.rfind(')') + 1), ' ');
  return fields.size() > 2 ? static_cast<pid_t>(parse_integer(fields[2]).value_or(0)) : 0;
}

/// A process and all that it starts.
class Group {
public:
  Group(const ChildSpec& spec, const Pipe& output, const Pipe& errors)
      : m_id(spawn({.command = spec.command,
                    .streams = {spec.input, output.writing_end(), errors.writing_end()},
                    .environment = spec.environment,
                    .folder = spec.folder,
                    .own_session = true})) {}
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  // The leader is reaped only now, so that its number cannot have gone to another group.
  ~Group() {
    kill(-m_id, SIGKILL);
    // One may start another before it is killed.
    for (std::set<pid_t> killed;;) {
      const size_t before = killed.size();
      for (const pid_t member : members()) {
        if (killed.insert(member).second) kill(member, SIGKILL);
      }
      if (killed.size() == before) break;
    }
    waitpid(m_id, nullptr, 0);
  }

  bool has_exited(ChildOutcome& outcome) const {
    siginfo_t info{};
    if (waitid(P_PID, m_id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0) return false;
    outcome.end = info.si_code == CLD_EXITED ? End::exited : End::signalled;
    outcome.code = info.si_status;
    return true;
  }

  /// Resident memory that no file backs.
  size_t memory_bytes() const {
    size_t pages = 0;
    for (const pid_t member : members()) {
      size_t size = 0;
      size_t resident = 0;
      size_t shared = 0;
      if (std::ifstream(fmt::format("/proc/{}/statm", member)) >> size >> resident >> shared)
        pages += resident - shared;
    }
    return pages * static_cast<size_t>(sysconf(_SC_PAGESIZE));
  }

private:
  /// Those of its session, since a wrapper such as `timeout` makes a process group of its own, and their descendants.
  std::set<pid_t> members() const {
    std::vector<pid_t> waiting;
    std::multimap<pid_t, pid_t> children;
    std::error_code error;
    for (std::filesystem::directory_iterator entry("/proc", error), end; entry != end; entry.increment(error)) {
      const auto id = static_cast<pid_t>(parse_integer(entry->path().filename().string()).value_or(0));
      if (id <= 0) continue;
      if (getsid(id) == m_id) {
        waiting.push_back(id);
      } else {
        children.emplace(parent_of(id), id);
      }
    }
    std::set<pid_t> found;
    while (!waiting.empty()) {
      const pid_t id = waiting.back();
      waiting.pop_back();
      if (!found.insert(id).second) continue;
      for (auto [child, end] = children.equal_range(id); child != end; ++child) waiting.push_back(child->second);
    }
    return found;
  }

  pid_t m_id;
};

}  // namespace

ChildOutcome run_child(const ChildSpec& spec) {
  Pipe output;
  Pipe errors;
  const Group group(spec, output, errors);
  output.close_writing_end();
  errors.close_writing_end();

  const auto started = Clock::now();
  auto measured = started;
  ChildOutcome outcome;
  for (bool exited = false; !exited;) {
    throw_if_cancelled();
    std::array<pollfd, 2> waiting{{{output.reading_end(), POLLIN, 0}, {errors.reading_end(), POLLIN, 0}}};
    // With both pipes closed, the exit is a moment away.
    poll(waiting.data(), waiting.size(),
         waiting[0].fd < 0 && waiting[1].fd < 0 ? 1 : static_cast<int>(k_cancel_poll.count()));
    exited = group.has_exited(outcome);
    outcome.output += output.take();
    if (const std::string text = errors.take(); !text.empty()) spec.on_error_output(text);

    if (outcome.output.size() > spec.output_bytes) return {End::too_much_output};
    if (!exited && seconds_since(started) > spec.seconds) return {End::out_of_time};
    if (exited || seconds_since(measured) < k_memory_poll_seconds) continue;
    measured = Clock::now();
    if (group.memory_bytes() > spec.memory_bytes) return {End::out_of_memory};
  }
  return outcome;
}

}  // namespace datacharter::util
