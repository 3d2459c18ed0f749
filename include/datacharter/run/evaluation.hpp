#pragma once

#include "datacharter/run/models.hpp"
#include "datacharter/run/scheduler.hpp"
#include "datacharter/run/selection.hpp"

namespace datacharter::run {

class Session;

/// One run of a session, from its plan to its stored trials.
class Evaluation {
public:
  Evaluation(Session& session, const RunSpec& spec, util::Clock::time_point started);

  /// Its header and its plan, as `begin` will store them.
  record::Run& planned() { return m_run; }

  /// Runs the trials, and gives the run for `experiment::finish_run` to close. One that stops early says why in its
  /// header. To interrupt this run alone, call it in the scope of a util::Cancellation.
  record::Run execute();

  // The steps of `execute`, for a run whose samples are chosen round by round.
  void begin();
  /// Takes the spec again, once its design has gained variants that differ from the first in their guides alone. No
  /// trial may be under way.
  void add_variants(const RunSpec& spec);
  /// Overrides the spec, for the rounds from now on.
  void set_reuse(bool reuse);
  /// An empty queue for the samples of one case under one variant.
  SampleQueue queue_of(const std::string& suite, const std::string& id, size_t variant) const;
  /// Gives each queue's verdicts.
  std::vector<record::Tally> sample(std::vector<SampleQueue> queues);
  record::Run end();

  const TrialRunner& runner() const { return *m_runner; }
  bool has_stragglers() const { return m_scheduler && m_scheduler->has_stragglers(); }

private:
  void make_plan(const RunSpec& spec);
  void hash_inputs();
  std::vector<SampleQueue> pending_queues();

  Session& m_session;
  util::Clock::time_point m_started;
  bool m_is_last;
  Scheduler::Options m_options;
  std::vector<SelectedSuite> m_selection;
  record::Run m_run;
  Agents m_agents;
  std::optional<TrialRunner> m_runner;
  std::unique_ptr<Scheduler> m_scheduler;
};

}  // namespace datacharter::run
