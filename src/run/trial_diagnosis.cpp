#include "datacharter/run/trial_runner.hpp"

namespace datacharter::run {

using record::Verdict;
using workspace::LuckyRule;

void TrialRunner::look_for_luck(record::Trial& trial, const workspace::Case& eval_case) const {
  const auto asks = eval_case.asks();
  try {
    for (size_t question = 0; question < asks.size() && trial.witness.empty(); ++question) {
      trial.witness = diagnoser.find_luck(*asks[question], evidence_for(trial, eval_case, question, data),
                                          trial.transcript, !may_quote_raw_data);
      if (question > 0 && !trial.witness.empty())
        trial.witness = fmt::format("follow-up {}: {}", question, trial.witness);
    }
  } catch (const std::exception& error) {
    // A mark can be done without, and a verdict cannot.
    if (settings.lucky == LuckyRule::fail)
      trial.checks.push_back({"lucky", Verdict::error, fmt::format("the pass could not be tested: {}", error.what())});
  }
  if (settings.lucky == LuckyRule::fail && !trial.witness.empty())
    trial.checks.push_back({"lucky", Verdict::fail, trial.witness});
  trial.verdict = grade::verdict_of(trial.checks);
}

void TrialRunner::look_for_causes(record::Trial& trial, const workspace::Case& eval_case) const {
  const record::Transcript& transcript = trial.transcript;
  const size_t question = std::ranges::find(trial.checks, Verdict::fail, &record::Check::verdict)->question;
  const bool is_answered = transcript.is_answered(question);
  trial.causes = {is_answered ? diagnose::unknown_cause() : diagnose::cause_of_ending(transcript.ending)};
  if (!is_answered || eval_case.writes) return;
  try {
    trial.causes = diagnoser.find_causes(*eval_case.asks()[question], evidence_for(trial, eval_case, question, data),
                                         !may_quote_raw_data);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the verdict stands, and its cause is unknown.
  }
}

}  // namespace datacharter::run
