#include "datacharter/run/budget.hpp"

#include <fmt/core.h>

#include <cmath>

namespace datacharter::run {

void Budget::add(const record::Trial& trial) {
  m_spent += trial.usage;
  // A trial that the server turned away has no usage, which says nothing of the server's counting.
  const bool answered = !trial.reused && trial.transcript.ending == record::Ending::answered;
  if (answered || trial.usage.input > 0) ++m_paid_trials;
}

size_t Budget::affordable() const {
  double trials = 1e6;
  for (const auto& [limit, spent] :
       {std::pair(m_max_tokens, tokens()), std::pair(m_max_cost, m_spent.cost.value_or(0))}) {
    if (!limit) continue;
    if (m_paid_trials == 0) return 1;
    // Half of what the average predicts, since trials differ.
    if (spent > 0) trials = std::min(trials, (*limit - spent) / (spent / static_cast<double>(m_paid_trials)) / 2);
  }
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
    return "the cost is unknown, so --max-cost cannot be kept. Give the model's price under 'prices' in "
           "eval.config.yaml, then continue with --resume.";
  }
  return "";
}

}  // namespace datacharter::run
