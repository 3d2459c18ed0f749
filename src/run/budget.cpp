#include "datacharter/run/budget.hpp"

#include <fmt/core.h>

#include <limits>

namespace datacharter::run {

void Budget::add(const record::Trial& trial) {
  m_spent += trial.usage;
  m_most_tokens = std::max(m_most_tokens, static_cast<double>(trial.usage.input + trial.usage.output));
  m_most_cost = std::max(m_most_cost, trial.usage.cost.value_or(0));
  // A trial that the server turned away has no usage, which says nothing of the server's counting.
  const bool answered = !trial.reused && trial.transcript.ending == record::Ending::answered;
  if (answered || trial.usage.input > 0) ++m_paid_trials;
}

size_t Budget::affordable() const {
  if (!m_max_tokens && !m_max_cost) return std::numeric_limits<size_t>::max();
  // No more than have been measured, and each taken to be as dear as the dearest so far.
  auto trials = static_cast<double>(m_paid_trials);
  if (m_max_tokens && m_most_tokens > 0) trials = std::min(trials, (*m_max_tokens - tokens()) / m_most_tokens);
  if (m_max_cost && m_most_cost > 0) trials = std::min(trials, (*m_max_cost - m_spent.cost.value_or(0)) / m_most_cost);
  return static_cast<size_t>(std::max(1.0, trials));
}

std::string Budget::exhausted() const {
  if (m_max_tokens && tokens() >= *m_max_tokens)
    return fmt::format("the budget of {:.0f} tokens (--max-tokens) is spent. Continue with --resume.", *m_max_tokens);
  if (m_max_cost && m_spent.cost.value_or(0) >= *m_max_cost)
    return fmt::format("the budget of {} (--max-cost) is spent. Continue with --resume.", *m_max_cost);
  if (m_paid_trials == 0) return "";
  if (m_max_tokens && tokens() == 0)
    return "the endpoint reports no token counts, so --max-tokens cannot be kept. Continue without it, with --resume.";
  if (m_max_cost && !m_spent.cost) {
    return "the cost is unknown, so --max-cost cannot be kept. Give each model's price under 'prices' in "
           "eval.config.yaml, then continue with --resume.";
  }
  return "";
}

}  // namespace datacharter::run
