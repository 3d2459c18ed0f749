#pragma once

#include <future>
#include <list>

#include "datacharter/run/coverage_plan.hpp"
#include "datacharter/run/evaluation.hpp"

namespace datacharter::run {

/// Lays the flags over the settings of a workspace's file.
void assign_flags(const Flags& flags, workspace::Settings& settings);

/// What any number of runs share: a workspace, its data, the references of the selected cases, its history, the models
/// and one budget.
class Session {
public:
  /// Does all that can be done without asking a model, and throws for any bad input. With `repeats`, which must outlive
  /// it, it takes that run's settings where the request gives none, and refuses to run on other data or suites.
  Session(Request request, const Observer& observer, const record::Run* repeats = nullptr);

  /// The run that the request itself asks for. Call it once.
  RunSpec requested_run();
  /// Plans a run, and stores nothing yet. It lasts until the next is prepared.
  Evaluation& prepare(const RunSpec& spec);
  record::Run run(const RunSpec& spec) { return prepare(spec).execute(); }
  /// Whether a cancelled trial is still inside a call that cannot be interrupted. Destruction would wait for it.
  bool has_stragglers() const { return std::ranges::any_of(m_runs, &Evaluation::has_stragglers); }

  /// Writes a stored run's replies for --replay.
  void save_recording(const record::Run& run, const std::filesystem::path& path);

  const Request& request() const { return m_request; }
  const Observer& observer() const { return m_observer; }
  const workspace::Workspace& workspace() const { return m_workspace; }
  Budget& budget() { return m_budget; }
  const Models& models() const { return m_models; }
  // These last until a run that `is_last` ends.
  engine::Dataset& data() const { return *m_data; }
  const grade::References& references() const { return m_references.value(); }
  store::History& history() { return m_history ? *m_history : m_history.emplace(m_request.root); }

private:
  friend class Evaluation;

  void consult_history();
  void apply_flags();
  void release_data();

  util::Clock::time_point m_opened = util::Clock::now();
  Request m_request;
  const Observer& m_observer;
  const record::Run* m_repeats;
  workspace::Workspace m_workspace;
  std::shared_future<std::string> m_commit;
  std::future<void> m_data_released;
  std::optional<store::History> m_history;
  std::optional<record::Run> m_unfinished;
  std::vector<SelectedSuite> m_selection;
  util::Strings m_suites_left_out;
  std::unique_ptr<engine::Dataset> m_data;
  std::string m_fingerprint;
  std::optional<CoveragePlan> m_coverage;
  std::optional<agent::Tools> m_tools;
  std::optional<grade::References> m_references;
  std::optional<diagnose::Diagnoser> m_diagnoser;
  Models m_models;
  Budget m_budget;
  std::list<Evaluation> m_runs;  ///< Last, since their trials use all the rest.
};

}  // namespace datacharter::run
