#include "datacharter/duck/time_allowance.hpp"

#include <atomic>
#include <utility>

#include "datacharter/util/resources.hpp"

namespace datacharter::duck {

namespace {

std::atomic<int> g_running_statements;  ///< In all instances and workers.

}  // namespace

TimeAllowance::TimeAllowance(const Limits& limits) : m_seconds_left(limits.seconds) {
  const auto cores = static_cast<double>(util::cores());
  m_room = limits.one_thread ? cores : 1;
  ++g_running_statements;
}

TimeAllowance::~TimeAllowance() {
  --g_running_statements;
}

bool TimeAllowance::has_run_out() {
  // A longer gap means that the process was suspended.
  const double passed = std::min(1.0, util::seconds_since(std::exchange(m_charged, util::Clock::now())));
  m_seconds_left -= passed * std::min(1.0, m_room / g_running_statements);
  return m_seconds_left < 0;
}

}  // namespace datacharter::duck
