#include "datacharter/run/session.hpp"

#include "datacharter/analysis/trends.hpp"
#include "datacharter/run/preflight.hpp"
#include "datacharter/run/variants.hpp"
#include "datacharter/util/activity.hpp"
#include "datacharter/util/process.hpp"
#include "datacharter/util/resources.hpp"
#include "stored_run.hpp"

namespace datacharter::run {

namespace {

std::string git_commit(const std::filesystem::path& root) {
  return std::string(
      util::trim(util::output_of({"git", "-C", (root / ".").string(), "rev-parse", "--verify", "HEAD"}).value_or("")));
}

}  // namespace

void assign_flags(const Flags& flags, workspace::Settings& settings) {
  for (const auto& spec : workspace::setting_specs()) {
    const auto flag = flags.find(spec.key);
    if (flag == flags.end()) continue;
    for (const auto& text : flag->second) spec.assign(settings, text);
  }
}

Session::Session(Request request, const Observer& observer, const record::Run* repeats)
    : m_request(std::move(request)),
      m_observer(observer),
      m_repeats(repeats),
      m_workspace(workspace::load_workspace(m_request.root)),
      m_commit(std::async(std::launch::async, git_commit, m_request.root)) {
  consult_history();
  apply_flags();
  m_selection = select_cases(m_workspace, m_request);
  m_suites_left_out = m_unfinished ? m_unfinished->plan.suites_left_out : suites_left_out(m_workspace, m_selection);
  if (m_request.shard) keep_shard(m_selection, *m_request.shard);
  if (!repeats) check_settings(m_workspace, m_request.proposals);
  for (const auto& notice : m_workspace.notices) observer.standing_notice(notice);

  // Setting up the history waits on the disk, so it overlaps with reading the sources.
  auto history_ready = std::async(std::launch::async, [this] { history(); });
  std::optional<util::Activity> activity("opening the data");
  m_data = engine::open_dataset(m_workspace);
  engine::Dataset& data = *m_data;
  for (const auto& notice : data.notices()) observer.standing_notice(notice);
  m_fingerprint = data.fingerprint();
  workspace::Diagnostics diagnostics;
  m_coverage.emplace(check_selection(data, m_selection, diagnostics));
  diagnostics.throw_if_errors();
  std::vector<const workspace::Case*> cases;
  for (const auto& suite : m_selection) cases.insert(cases.end(), suite.cases.begin(), suite.cases.end());
  activity.emplace("running the reference SQL");
  m_references.emplace(cases, data);
  activity.reset();
  m_tools.emplace(data);
  m_diagnoser.emplace(data);
  history_ready.get();

  m_models = choose_models(m_request, data, history(), observer);
  if (m_models.recorded_max_turns > 0 && !m_request.flags.contains("max_turns"))
    m_workspace.settings.max_turns = m_models.recorded_max_turns;
  if (!m_models.recording) m_budget = Budget(m_workspace.settings);
}

void Session::consult_history() {
  if (m_repeats) inherit_flags(m_request, m_repeats->plan.flags);
  if (m_request.resume) {
    m_unfinished = m_request.resume_id.empty() ? find_unfinished(history()) : history().load(m_request.resume_id);
    inherit_flags(m_request, m_unfinished->plan.flags);
    CaseSet& cases = m_request.only.emplace();
    for (const auto& suite : m_unfinished->plan.suites) {
      for (const auto& one : suite.cases) cases.emplace(suite.name, one.id);
    }
  } else if (m_request.failed_only) {
    const auto failures =
        analysis::latest_failures(history().list(), [this](const std::string& id) { return history().load(id); });
    m_request.only.emplace(failures.begin(), failures.end());
  }
}

void Session::apply_flags() {
  workspace::Settings& settings = m_workspace.settings;
  if (const std::string model = util::environment("DATACHARTER_MODEL"); !util::trim(model).empty())
    settings.models = {std::string(util::trim(model))};
  if (m_request.flags.contains("model")) settings.models.clear();
  if (m_request.flags.contains("judge_model")) settings.judge = true;
  assign_flags(m_request.flags, settings);
  if (!m_repeats) return;
  settings.models = {m_repeats->header.model};
  settings.judge_model = m_repeats->plan.judge_model;
  settings.judge = !settings.judge_model.empty();
}

RunSpec Session::requested_run() {
  const workspace::Settings& settings = m_workspace.settings;
  return {.purpose = m_request.proposals.empty() ? record::Purpose::measure : record::Purpose::proposal,
          .design = design_variants(m_workspace, m_request.proposals, m_models.agent_names),
          .samples = settings.samples,
          .threshold = settings.threshold,
          .stop_early = settings.stop_early,
          .reuse = m_request.reuse,
          .shard = m_unfinished ? m_unfinished->plan.shard : m_request.shard,
          .resumes = std::exchange(m_unfinished, {})};
}

Evaluation& Session::prepare(const RunSpec& spec) {
  // The first run's time includes the opening.
  const auto started = m_runs.empty() ? m_opened : util::Clock::now();
  m_runs.remove_if(std::not_fn(&Evaluation::has_stragglers));
  return m_runs.emplace_back(*this, spec, started);
}

void Session::release_data() {
  m_diagnoser.reset();
  m_references.reset();
  m_tools.reset();
  m_coverage.reset();
  // Closing DuckDB and ending its worker overlap with scoring the run.
  m_data_released = std::async([data = std::move(m_data)]() mutable {
    data.reset();
    util::return_free_memory();
  });
}

}  // namespace datacharter::run
