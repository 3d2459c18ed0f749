#include "fork_server.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "datacharter/util/process.hpp"
#include "datacharter/worker/worker.hpp"
#include "worker_main.hpp"
#include "worker_protocol.hpp"

// The server's standard input is a socket, and it ends when that is closed. A worker's number is posted there twice:
// with its control socket, to start it, and then with a socket for its status, to end it. The server reaps a worker
// only then, so the id that it kills cannot have passed to another process.

namespace datacharter::worker {

namespace {

constexpr std::string_view k_server_argument = "--fork-server";

std::mutex g_server_mutex;
std::shared_ptr<ForkServer> g_server;

void prepare_blank(BlankInstance& blank, size_t workers_so_far) {
  if (workers_so_far == 0) blank.open();
  // Most runs have one worker. Those with more have write cases, and each would take 9 ms to set this up.
  if (workers_so_far != 1 || !blank.instance) return;
  try {
    duck::Connection(*blank.instance).execute("FROM duckdb_columns()");
  } catch (const std::exception& error) {
    blank.failure = error.what();
  }
}

int kill_and_reap(pid_t worker) {
  if (worker < 0) return W_EXITCODE(k_not_forked, 0);
  int status = 0;
  kill(worker, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(worker, &status, 0));
  return status;
}

[[noreturn]] void serve_forks() {
  pthread_setname_np(pthread_self(), "sql-fork-server");
  // The parent decides what a signal means, and the server and its workers follow it.
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
  Socket requests(STDIN_FILENO);
  BlankInstance blank;
  std::map<uint64_t, pid_t> workers;
  size_t started = 0;
  while (const auto posted = requests.collect()) {
    const auto& [number, socket] = *posted;
    if (const auto ending = workers.extract(number)) {
      socket.post(kill_and_reap(ending.mapped()));
      continue;
    }
    prepare_blank(blank, started++);
    workers[number] = fork();
    if (workers[number] != 0) continue;
    // The parent must find the socket closed once the server has gone.
    dup2(STDOUT_FILENO, STDIN_FILENO);
    run_worker(socket, blank);
  }
  std::_Exit(EXIT_SUCCESS);
}

std::shared_ptr<ForkServer> spawn_server() {
  auto [ours, theirs] = Socket::pair();
  try {
    // Standard output may be a report, or the stream of an MCP client. The path names the running program even after
    // an upgrade has replaced its file.
    const pid_t id = util::spawn({.command = {"datacharter", std::string(k_server_argument)},
                                  .streams = {theirs.descriptor(), "/dev/null", STDERR_FILENO},
                                  .program = "/proc/self/exe"});
    return std::make_shared<ForkServer>(std::move(ours), id);
  } catch (const Error& error) {
    throw sql::Outage("the process that runs SQL did not start: {}", error.what());
  }
}

}  // namespace

ForkServer::~ForkServer() {
  m_socket = Socket();
  TEMP_FAILURE_RETRY(waitpid(m_id, nullptr, 0));
}

std::shared_ptr<ForkServer> ForkServer::running() {
  const std::scoped_lock lock(g_server_mutex);
  if (!g_server || g_server->has_ended()) g_server = spawn_server();
  return g_server;
}

bool ForkServer::has_ended() const {
  pollfd hang_up{m_socket.descriptor(), 0, 0};
  return poll(&hang_up, 1, 0) > 0;
}

uint64_t ForkServer::start_worker(const Socket& control) {
  const uint64_t number = ++m_workers;
  m_socket.post(number, control);
  return number;
}

int ForkServer::end_worker(uint64_t number, std::pair<Socket, Socket> for_reply) const {
  auto& [ours, theirs] = for_reply;
  m_socket.post(number, std::exchange(theirs, Socket()));
  const auto reply = ours.collect();
  return reply ? static_cast<int>(reply->first) : W_EXITCODE(0, SIGKILL);
}

void serve_if_worker(int argc, char** argv) {
  if (argc == 2 && argv[1] == k_server_argument) serve_forks();
}

void prepare_for_workers() {
  auto [ours, theirs] = Socket::pair();
  const pid_t id = fork();
  if (id > 0) g_server = std::make_shared<ForkServer>(std::move(ours), id);
  if (id != 0) return;
  dup2(theirs.descriptor(), STDIN_FILENO);
  dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
  closefrom(STDERR_FILENO + 1);
  serve_forks();
}

}  // namespace datacharter::worker
