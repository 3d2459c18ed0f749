#pragma once

#include <map>
#include <string>

#include "datacharter/record/run.hpp"
#include "datacharter/workspace/settings.hpp"

namespace datacharter::run {

/// Holds a run to --max-tokens and --max-cost by starting no more trials than the rest is likely to pay for. Those in
/// flight finish, so nothing paid for is thrown away.
class Budget {
public:
  Budget() = default;
  explicit Budget(const workspace::Settings& settings)
      : m_max_tokens(settings.max_tokens), m_max_cost(settings.max_cost) {}

  /// How many trials of each model are under way.
  using InFlight = std::map<std::string, size_t>;

  void add(const std::string& model, const record::Trial& trial);
  /// For a request that is no part of a trial.
  void add_reply(const std::string& model, const record::Usage& usage) { add(model, {.usage = usage}); }
  /// Whether a trial of this model may start beside those.
  bool affords(const std::string& model, const InFlight& in_flight) const;
  /// Why no further trial may start; empty while one may.
  std::string exhausted() const;

private:
  /// What one model's trials have taken, which says nothing of another's.
  struct Measure {
    size_t paid_trials = 0;
    double most_tokens = 0;
    std::optional<double> most_cost;
  };

  Measure measure_of(const std::string& model) const;
  double tokens() const { return static_cast<double>(m_spent.input + m_spent.output); }

  std::optional<double> m_max_tokens;
  std::optional<double> m_max_cost;
  record::Usage m_spent;
  std::map<std::string, Measure> m_measures;
};

}  // namespace datacharter::run
