#include "datacharter/run/trial_runner.hpp"

#include "datacharter/agent/builtin_agent.hpp"
#include "datacharter/data/sql_text.hpp"
#include "datacharter/grade/checks.hpp"
#include "datacharter/grade/judge.hpp"
#include "datacharter/run/plan.hpp"
#include "datacharter/util/hash.hpp"

namespace datacharter::run {

using record::Ending;
using record::Verdict;

namespace {

bool is_repeatable(const record::Transcript& transcript) {
  return transcript.ending != Ending::error &&
         std::ranges::none_of(transcript.queries, data::may_vary, &record::Query::sql);
}

/// False when a query that once succeeded no longer does.
bool restore_results(record::Transcript& transcript, data::GovernedData& data) {
  for (record::Query& query : transcript.queries) {
    if (!query.succeeded() || query.result) continue;
    query.result = data.query(query.sql).query.result;
    if (!query.result) return false;
  }
  return true;
}

}  // namespace

std::optional<record::Trial> TrialRunner::recall(const Assignment& assignment, const std::string& inputs,
                                                 const record::Trial* earlier) const {
  std::optional<record::Trial> stored;
  if (earlier && earlier->transcript.ending != Ending::error) {
    stored = *earlier;
  } else if (reuse && reusable && (stored = history.find_reusable(inputs, run_id))) {
    stored->reused = true;
  }
  if (stored && grade::needs_results(*assignment.source) && !restore_results(stored->transcript, data))
    return std::nullopt;
  return stored;
}

void TrialRunner::judge(record::Trial& trial, const Assignment& assignment, const model::ConversationKey& key,
                        model::Patience& patience) const {
  patience.seconds_left = settings.timeout;
  trial.checks.push_back(
      grade::judge(*models.judge, key, assignment.source->expected_answer, trial.transcript, patience, trial.usage));
}

record::Trial TrialRunner::run(const Assignment& assignment, int sample, const record::Trial* earlier,
                               const std::function<void(std::string)>& report) const {
  const record::Variant& variant = *assignment.variant;
  const model::ConversationKey key = conversation_key(variant, assignment.suite->name, *assignment.planned, sample);
  const std::string inputs = util::hash({variant.inputs, key.question, std::to_string(sample)});
  model::Patience patience{settings.timeout, report};

  record::Trial trial{assignment.suite->name, assignment.planned->id, variant.name, sample};
  record::Transcript& transcript = trial.transcript;
  if (auto stored = recall(assignment, inputs, earlier)) {
    transcript = std::move(stored->transcript);
    trial.reused = stored->reused;
  } else {
    transcript = agent::answer({variant.system_prompt, key, settings.max_turns}, *models.agent, tools, patience);
    for (const auto& turn : transcript.turns) trial.usage += turn.reply.usage;
  }
  for (const auto& turn : transcript.turns) trial.seconds += turn.reply.seconds;
  if (reusable && is_repeatable(transcript)) trial.inputs = inputs;

  std::exception_ptr stop;
  if (transcript.ending == Ending::error) {
    trial.checks = {{"endpoint", Verdict::error, transcript.problem}};
  } else if (transcript.ending != Ending::answered) {
    trial.checks = {{"final_answer", Verdict::fail, transcript.problem}};
  } else {
    trial.checks = grade::check_all(*assignment.source, {transcript, references});
    try {
      if (models.judge && !assignment.source->expected_answer.empty()) judge(trial, assignment, key, patience);
    } catch (const Error& error) {
      // The agent's work is paid for, so it is stored before the run stops.
      trial.checks.push_back({"judge", Verdict::error, error.what()});
      stop = std::current_exception();
    }
  }
  trial.verdict = grade::verdict_of(trial.checks);

  const record::Usage spent_now = trial.usage;
  if (earlier) trial.usage += earlier->usage;
  history.add(run_id, trial);
  if (stop) std::rethrow_exception(stop);
  trial.usage = spent_now;
  return trial;
}

}  // namespace datacharter::run
