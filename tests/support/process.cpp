#include "support/process.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "datacharter/util/cancel.hpp"
#include "datacharter/util/clock.hpp"
#include "datacharter/util/process.hpp"
#include "support/hand_over.hpp"

namespace datacharter::test {

namespace {

void look_for_reports(const std::string& output) {
  const size_t report = std::min(output.find("Sanitizer:"), output.find(": runtime error: "));
  if (report != std::string::npos && Process::on_sanitizer_report)
    Process::on_sanitizer_report(output.substr(output.rfind('\n', report) + 1, 8000));
}

}  // namespace

Process::Process(util::Strings command, const Environment& environment, const std::optional<std::string>& typed) {
  util::SpawnSpec spec{std::move(command), {"/dev/null", m_streams.path("out"), m_streams.path("err")}, environment};
  if (typed) {
    m_terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    const char* name = grantpt(m_terminal) == 0 && unlockpt(m_terminal) == 0 ? ptsname(m_terminal) : nullptr;
    if (!name) throw Error("cannot open a terminal");
    spec.streams.fill(name);
  }
  for (const std::string name : {"PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"}) {
    if (const std::string value = util::environment(name); !value.empty()) spec.environment.emplace(name, value);
  }
  hand_over();
  m_id = util::spawn(std::move(spec));
  if (typed && write(m_terminal, typed->data(), typed->size()) < 0) throw Error("cannot type into the terminal");
}

Process::~Process() {
  if (m_id != 0) {
    signal(SIGKILL);
    waitpid(m_id, nullptr, 0);
    look_for_reports(output());
  }
  if (m_terminal >= 0) close(m_terminal);
}

void Process::signal(int number) const {
  if (m_id != 0) kill(m_id, number);
}

void Process::await(const std::string& text, size_t times) const {
  for (const auto deadline = util::seconds_from_now(60); util::Clock::now() < deadline; util::pause_for(0.01)) {
    const std::string printed = output();
    if (printed.size() - util::replace_all(printed, text, "").size() >= times * text.size()) return;
  }
  throw Error("'{}' was not printed {} times in:\n{}", text, times, output());
}

Exit Process::wait() {
  std::string screen;
  std::array<char, 4096> block{};
  for (ssize_t count = 0; m_terminal >= 0 && (count = read(m_terminal, block.data(), block.size())) > 0;)
    screen.append(block.data(), count);
  int status = 0;
  rusage usage{};
  wait4(m_id, &status, 0, &usage);
  hand_over();
  m_id = 0;
  look_for_reports(screen + output());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), screen + m_streams.read("out"),
          m_streams.read("err"), static_cast<double>(usage.ru_maxrss) / 1024};
}

}  // namespace datacharter::test
