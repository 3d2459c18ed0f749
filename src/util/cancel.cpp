#include "datacharter/util/cancel.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>
#include <utility>

#include "datacharter/util/clock.hpp"

namespace datacharter::util {

namespace {

std::atomic<bool> g_signalled;

void on_signal(int /*number*/) {
  g_signalled = true;
}

}  // namespace

struct Cancellation::State {
  std::atomic<bool> cancelled = false;
  std::shared_ptr<State> outer = of_this_thread();
};

std::shared_ptr<Cancellation::State>& Cancellation::of_this_thread() {
  thread_local std::shared_ptr<State> state;
  return state;
}

bool Cancellation::is_set(const State* state) {
  return state ? state->cancelled || is_set(state->outer.get()) : g_signalled.load();
}

Cancellation::Cancellation() : m_state(std::make_shared<State>()) {}

void Cancellation::cancel() const {
  m_state->cancelled = true;
}

bool Cancellation::cancelled() const {
  return is_set(m_state.get());
}

Cancellation::Scope::Scope(const Cancellation& cancellation)
    : m_outer(std::exchange(of_this_thread(), cancellation.m_state)) {}

Cancellation::Scope::~Scope() {
  of_this_thread() = std::move(m_outer);
}

void cancel_on_signals() {
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
  // Under nohup, a closed terminal must leave the work running.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

bool cancelled() {
  return Cancellation::is_set(Cancellation::of_this_thread().get());
}

void throw_if_cancelled() {
  if (cancelled()) throw Cancelled();
}

void pause_for(double seconds) {
  const auto end = seconds_from_now(seconds);
  while (Clock::now() < end) {
    throw_if_cancelled();
    std::this_thread::sleep_until(std::min(end, Clock::now() + k_cancel_poll));
  }
}

}  // namespace datacharter::util
