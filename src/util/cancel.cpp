#include "datacharter/util/cancel.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>

#include "datacharter/util/clock.hpp"

namespace datacharter::util {

namespace {

std::atomic<bool> g_cancelled;
std::atomic<bool> g_signalled;

void on_signal(int /*number*/) {
  g_signalled = true;
  g_cancelled = true;
}

}  // namespace

void cancel_on_signals() {
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
  // Under nohup, a closed terminal must leave the work running.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

void cancel() {
  g_cancelled = true;
}

bool cancelled() {
  return g_cancelled;
}

bool cancelled_by_signal() {
  return g_signalled;
}

void throw_if_cancelled() {
  if (g_cancelled) throw Cancelled();
}

void pause_for(double seconds) {
  const auto end = seconds_from_now(seconds);
  while (Clock::now() < end) {
    throw_if_cancelled();
    std::this_thread::sleep_until(std::min(end, Clock::now() + k_cancel_poll));
  }
}

}  // namespace datacharter::util
