#include "datacharter/grade/judge.hpp"
#include "datacharter/model/recording.hpp"
#include "datacharter/run/session.hpp"

namespace datacharter::run {

namespace {

std::vector<record::Reply> replies_of(const std::vector<record::Turn>& turns) {
  std::vector<record::Reply> replies;
  replies.reserve(turns.size());
  for (const auto& turn : turns) replies.push_back(turn.reply);
  return replies;
}

}  // namespace

void Session::save_recording(const record::Run& run, const std::filesystem::path& path) {
  std::map<std::pair<std::string, std::string>, CaseVariant> assignments;
  for (const auto& [suite, cases] : m_selection) {
    for (const workspace::Case* one : cases) assignments[{suite->name, one->id}] = {suite, one};
  }
  model::Recording recording(
      {run.header.model, fmt::format("{}, asked on {}", run.header.model, run.header.started.substr(0, 10)),
       // A replay makes each of an outside agent's calls in a turn of its own.
       m_models.outside ? agent::OutsideAgent::k_most_calls + 1 : m_workspace.settings.max_turns});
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
    if (trial.redacted) {
      m_observer.warning(
          fmt::format("{} is left out of the recording: its replies hold a key, and would be graded "
                      "differently without it.",
                      trial.case_id));
      return;
    }
    CaseVariant case_variant = assignments.at({trial.suite, trial.case_id});
    case_variant.variant = &*std::ranges::find(run.plan.variants, trial.variant, &record::Variant::name);
    const model::ConversationKey key = key_of(case_variant, trial.sample);
    const record::Transcript& transcript = trial.transcript;
    // A server's fault must not come back as an answer, so such a trial stays missing.
    if (transcript.has_ended()) recording.add(key, replies_of(transcript.turns));
    const auto asks = case_variant.source->asks();
    for (size_t question = 0; question <= transcript.follow_ups.size(); ++question) {
      recording.add(grade::judge_key({key, question, asks.at(question)->expected_answer}, transcript),
                    replies_of(grade::judge_turns_for(question, transcript)));
    }
  });
  recording.save(path);
}

}  // namespace datacharter::run
