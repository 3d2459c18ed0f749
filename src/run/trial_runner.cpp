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

// The other endings can turn on the server's own settings, such as its context size, which we cannot see.
bool is_repeatable(const record::Transcript& transcript) {
  return (transcript.ending == Ending::answered || transcript.ending == Ending::turn_limit) &&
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
  if (earlier) {
    stored = *earlier;
  } else if (reuse && reusable) {
    stored = history.find_reusable(inputs, run_id);
    if (stored) stored->reused = true;
  }
  if (stored && grade::needs_results(*assignment.source) && !restore_results(stored->transcript, data))
    return std::nullopt;
  return stored;
}

void TrialRunner::grade(record::Trial& trial, const Assignment& assignment, const model::ConversationKey& key,
                        model::Patience& patience) const {
  record::Transcript& transcript = trial.transcript;
  if (transcript.ending != Ending::answered) {
    const bool own_doing = transcript.has_ended();
    trial.checks = {
        {own_doing ? "final_answer" : "endpoint", own_doing ? Verdict::fail : Verdict::error, transcript.problem}};
    return;
  }
  trial.checks = grade::check_all(*assignment.source, {transcript, references});
  if (!models.judge || assignment.source->expected_answer.empty()) return;
  patience.seconds_left = settings.timeout;
  trial.checks.push_back(grade::judge(*models.judge, key, assignment.source->expected_answer, transcript, patience));
}

record::Trial TrialRunner::run(const Assignment& assignment, int sample, const record::Trial* earlier,
                               const std::function<void(std::string)>& report) const {
  const record::Variant& variant = *assignment.variant;
  const model::ConversationKey key = conversation_key(variant, assignment.suite->name, *assignment.planned, sample);
  const std::string inputs = util::hash({variant.inputs, key.question, std::to_string(sample)});
  model::Patience patience{settings.timeout, report};

  record::Trial trial{assignment.suite->name, assignment.planned->id, variant.name, sample};
  record::Transcript& transcript = trial.transcript;
  auto stored = recall(assignment, inputs, earlier);
  if (stored) {
    transcript = std::move(stored->transcript);
    trial.reused = stored->reused;
  }
  std::exception_ptr stop;
  try {
    if (!stored || !transcript.has_ended())
      agent::answer({variant.system_prompt, key, settings.max_turns}, *assignment.model, tools, patience, transcript);
    grade(trial, assignment, key, patience);
  } catch (const Error& error) {
    // What is paid for is stored before the run stops.
    if (transcript.turns.empty()) throw;
    trial.checks.push_back({transcript.has_ended() ? "judge" : "endpoint", Verdict::error, error.what()});
    stop = std::current_exception();
  }
  trial.verdict = grade::verdict_of(trial.checks);
  for (const auto& turn : transcript.turns) trial.seconds += turn.reply.seconds;
  if (reusable && is_repeatable(transcript)) trial.inputs = inputs;
  if (earlier) trial.usage = earlier->usage;
  trial.usage += patience.spent;
  history.add(run_id, trial);
  if (stop) std::rethrow_exception(stop);
  trial.usage = patience.spent;
  return trial;
}

}  // namespace datacharter::run
