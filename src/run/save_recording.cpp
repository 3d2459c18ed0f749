#include "datacharter/grade/judge.hpp"
#include "datacharter/model/recording.hpp"
#include "datacharter/run/evaluation.hpp"
#include "datacharter/run/plan.hpp"

namespace datacharter::run {

namespace {

std::vector<record::Reply> replies_of(const std::vector<record::Turn>& turns) {
  std::vector<record::Reply> replies;
  replies.reserve(turns.size());
  for (const auto& turn : turns) replies.push_back(turn.reply);
  return replies;
}

}  // namespace

void Evaluation::save_recording(const record::Run& run, const std::filesystem::path& path) {
  std::map<std::pair<std::string, std::string>, const record::PlannedCase*> cases;
  for (const auto& suite : run.plan.suites) {
    for (const auto& one : suite.cases) cases[{suite.name, one.id}] = &one;
  }
  model::Recording recording({run.header.model,
                              fmt::format("{}, asked on {}", run.header.model, run.header.started.substr(0, 10)),
                              m_workspace.settings.max_turns});
  // A run of some cases renews those, and keeps the rest.
  if ((run.header.filtered || run.plan.suites.size() < m_workspace.suites.size()) &&
      std::filesystem::is_regular_file(path)) {
    recording = model::Recording::load(path);
    if (recording.header().model != run.header.model) {
      throw Error(
          "{} was kept: it is of another model, and this run has only some cases. Save this one elsewhere with --reuse "
          "--record.",
          path.string());
    }
  }
  history().each_whole_trial(run.header.id, "", [&](const record::Trial& trial) {
    const record::PlannedCase& one = *cases.at({trial.suite, trial.case_id});
    const auto key = conversation_key(*std::ranges::find(run.plan.variants, trial.variant, &record::Variant::name),
                                      trial.suite, one, trial.sample);
    // A server's fault must not come back as an answer, so such a trial stays missing.
    if (trial.transcript.has_ended()) recording.add(key, replies_of(trial.transcript.turns));
    recording.add(grade::judge_key(key, one.expected_answer, trial.transcript.answer),
                  replies_of(trial.transcript.judge_turns));
  });
  recording.save(path);
}

}  // namespace datacharter::run
