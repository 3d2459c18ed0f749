#include "datacharter/run/trial_runner.hpp"

#include "datacharter/agent/prompt.hpp"
#include "datacharter/engine/engine.hpp"
#include "datacharter/govern/masked_values.hpp"
#include "datacharter/grade/checks.hpp"
#include "datacharter/grade/judge.hpp"
#include "datacharter/record/redaction.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/clock.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::run {

using record::Ending;
using record::Verdict;

namespace {

// A crash can lose this much of a trial's work, besides the turn in flight.
constexpr double k_unstored_seconds = 0.5;

// The other endings can turn on the server's own settings, such as its context size, which we cannot see.
bool is_repeatable(const record::Transcript& transcript, const workspace::Case& eval_case) {
  return (transcript.ending == Ending::answered || transcript.ending == Ending::turn_limit) &&
         std::ranges::none_of(transcript.queries, sql::may_vary, &record::Query::sql) &&
         (eval_case.setup.empty() || !sql::may_vary(eval_case.setup));
}

/// Runs a stored question's SQL again, for its results and to bring a copy to where the agent had it. False when a
/// statement does not fare as it did.
bool restore(record::Transcript& transcript, size_t question, const agent::Tools& tools, engine::PrivateCopy* copy) {
  for (size_t i = transcript.first_query(question); i < transcript.first_query(question + 1); ++i) {
    record::Query& query = transcript.queries[i];
    if (query.given && !query.has_result()) return false;
    if (query.given || (!copy && (!query.succeeded() || query.has_result()))) continue;
    const record::Query again =
        (copy && query.writes ? copy->execute(query.sql).back() : tools.database().query(query.sql, query.reported))
            .query;
    if (again.succeeded() != query.succeeded() && (query.writes || query.succeeded())) return false;
    if (!query.succeeded() || query.has_result()) continue;
    query.result = again.result;
    tools.keep_for_grading(query);
  }
  return true;
}

/// Whether resuming could go on from the transcript, as it stands at this event.
bool is_worth_storing(const record::Transcript& transcript, record::Event::Kind kind, bool of_outside_agent) {
  using enum record::Event::Kind;
  if (kind == phase && transcript.has_ended()) return true;
  return !of_outside_agent && (kind == phase || kind == turn) && !transcript.turns.empty() &&
         !transcript.turns.back().outputs.empty();
}

void add_check(record::Trial& trial, size_t question, record::Check check) {
  if (question > 0) check.detail = fmt::format("follow-up {}: {}", question, check.detail);
  check.question = question;
  trial.checks.push_back(std::move(check));
}

/// A value that the workspace itself spells out, such as a table's name, is no secret whatever else it is used for.
util::Secrets secrets_of_trial(util::Secrets secrets, const CaseVariant& case_variant, const sql::Catalog& catalog) {
  secrets.remove_if([&](const std::string& value) {
    const auto is_asked = [&](const workspace::Ask* ask) {
      return util::contains(ask->question, value) || util::contains(ask->expected_answer, value);
    };
    return util::contains(case_variant.variant->system_prompt, value) || catalog.find({value}) ||
           std::ranges::any_of(case_variant.source->asks(), is_asked);
  });
  return secrets;
}

std::filesystem::path capture_file(const std::string& run_id, const record::Trial& trial) {
  const std::string name = util::slug(util::excerpt(fmt::format("{} {}", trial.case_id, trial.variant), 80));
  const std::string unique = util::hash({trial.suite, trial.case_id, trial.variant}).substr(0, 8);
  return workspace::state_folder("") / "captures" / run_id / fmt::format("{}-{}-{}.duckdb", name, trial.sample, unique);
}

}  // namespace

model::ConversationKey key_of(const CaseVariant& case_variant, int sample) {
  const record::Variant& variant = *case_variant.variant;
  model::ConversationKey key{case_variant.source->question,
                             util::hash(util::map(variant.guides, &record::Variant::Guide::text)), sample,
                             case_variant.suite->name + "/" + case_variant.source->id};
  if (variant.other_model) key.context = util::hash({key.context, variant.model});
  key.docs = record::hash_of(variant.docs.value_or(record::Docs()));
  if (variant.docs_off) key.context = util::hash({key.context, "no docs"});
  if (const std::string script = case_variant.source->script(); !script.empty())
    key.context = util::hash({key.context, script});
  return key;
}

std::optional<record::Trial> TrialRunner::recall(const std::string& inputs, const record::Trial* earlier,
                                                 bool outside) const {
  // An outside agent cannot go on from the middle of a question.
  if (earlier && (earlier->redacted || (outside && !earlier->transcript.has_ended()))) return std::nullopt;
  if (earlier) return *earlier;
  auto stored = reuse && reusable ? history.find_reusable(inputs, run_id) : std::nullopt;
  if (stored) stored->reused = true;
  return stored;
}

grade::Evidence TrialRunner::evidence_for(const record::Trial& trial, const workspace::Case& eval_case, size_t question,
                                          engine::Engine& database, engine::PrivateCopy* copy) const {
  return {eval_case.asks()[question]->question,
          trial.transcript.answer_to(question),
          trial.transcript.queries_for(question),
          eval_case,
          references,
          database,
          copy};
}

bool TrialRunner::ask_questions(record::Trial& trial, const CaseVariant& case_variant, const agent::Tools& own_tools,
                                engine::PrivateCopy* copy, model::TrialContext& trial_context) const {
  const workspace::Case& eval_case = *case_variant.source;
  record::Transcript& transcript = trial.transcript;
  const std::string& prompt = case_variant.variant->system_prompt;
  const std::string for_writes = copy ? prompt + agent::write_prompt(data.catalog()) : "";
  const agent::Task task{*case_variant.variant, copy ? for_writes : prompt, key_of(case_variant, trial.sample),
                         settings.max_turns};
  const auto asks = eval_case.asks();
  for (size_t question = 0; question < asks.size(); ++question) {
    if (question > transcript.follow_ups.size()) agent::follow_up(asks[question]->question, transcript);
    if ((copy || grade::needs_results(*asks[question])) && !restore(transcript, question, own_tools, copy))
      return false;
    if (question == transcript.follow_ups.size() && !transcript.has_ended()) {
      trial_context.emit({.text = "agent"});
      case_variant.agent->answer(task, own_tools, trial_context, transcript);
    }
    if (!transcript.is_answered(question)) {
      const bool own_doing = transcript.has_ended();
      add_check(trial, question,
                {own_doing ? "final_answer" : (case_variant.is_outside() ? "agent" : "endpoint"),
                 own_doing ? Verdict::fail : Verdict::error, transcript.problem});
      break;
    }
    trial_context.emit({.text = "grading"});
    if (copy) copy->drop_uncommitted();
    const grade::Evidence evidence = evidence_for(trial, eval_case, question, own_tools.database(), copy);
    for (auto& check : grade::check_all(*asks[question], evidence)) add_check(trial, question, std::move(check));
  }
  return true;
}

bool TrialRunner::run_attempt(record::Trial& trial, const CaseVariant& case_variant,
                              model::TrialContext& trial_context) const {
  const workspace::Case& eval_case = *case_variant.source;
  record::Transcript& transcript = trial.transcript;
  trial.checks.clear();
  const agent::Tools own_tools = tools.with_docs(case_variant.variant->docs.value());
  if (!eval_case.writes) return ask_questions(trial, case_variant, own_tools, nullptr, trial_context);

  trial_context.report("copying the data");
  trial_context.emit({.text = "setup"});
  const auto copy = data.private_copy();
  std::erase_if(transcript.log, [](const record::LogEntry& entry) { return entry.stage != "agent"; });
  transcript.captures.clear();
  if (const std::string error = copy->run_logged("setup", eval_case.setup, transcript.log); !error.empty()) {
    transcript.ending = Ending::error;
    transcript.problem = eval_case.where.say("the setup failed: " + error);
    trial.checks = {{"setup", Verdict::error, transcript.problem}};
    return true;
  }
  if (!ask_questions(trial, case_variant, own_tools.on_copy(copy), copy.get(), trial_context)) return false;
  trial_context.emit({.text = "capture"});
  copy->capture(eval_case, capture_file(run_id, trial), transcript);
  trial_context.emit({.text = "teardown"});
  copy->run_logged("teardown", eval_case.teardown, transcript.log);
  return true;
}

void TrialRunner::judge(record::Trial& trial, const CaseVariant& case_variant,
                        model::TrialContext& trial_context) const {
  if (!judge_model || !trial.transcript.has_ended()) return;
  const model::ConversationKey key = key_of(case_variant, trial.sample);
  const auto asks = case_variant.source->asks();
  for (size_t question = 0; trial.transcript.is_answered(question); ++question) {
    const workspace::Ask& ask = *asks[question];
    if (ask.expected_answer.empty()) continue;
    trial_context.emit({.text = "grading"});
    trial_context.seconds_left = settings.timeout;
    const grade::JudgeInput input{key, question, ask.expected_answer, references.describe(*case_variant.source, ask)};
    add_check(trial, question, grade::judge(*judge_model, input, trial.transcript, trial_context));
  }
}

record::Trial TrialRunner::run(const CaseVariant& case_variant, int sample, const record::Trial* earlier,
                               const std::function<void(std::string)>& report) const {
  const workspace::Case& eval_case = *case_variant.source;
  util::Strings parts = {case_variant.variant->inputs, eval_case.question, std::to_string(sample)};
  if (const std::string script = eval_case.script(); !script.empty()) parts.push_back(script);
  if (eval_case.writes) parts.push_back(agent::write_prompt(data.catalog()));
  const std::string inputs = util::hash(parts);
  model::TrialContext trial_context{settings.timeout, report};

  record::Trial trial{case_variant.suite->name, eval_case.id, case_variant.variant->name, sample};
  record::Transcript& transcript = trial.transcript;
  trial.under_way = true;
  const util::Secrets hidden = secrets_of_trial(secrets, case_variant, data.catalog());
  trial.personal_unknown = may_quote_raw_data;
  auto stored_at = util::Clock::now();
  const auto store = [&] {
    trial.seconds = 0;
    for (const auto& turn : transcript.turns) trial.seconds += turn.reply.seconds;
    trial.usage = earlier ? earlier->usage : record::Usage();
    trial.usage += trial_context.spent;
    record::Trial stored = trial;
    record::redact(stored, hidden);
    history.add(run_id, stored);
    stored_at = util::Clock::now();
  };
  trial_context.emit = [&](record::Event event) {
    if (is_worth_storing(transcript, event.kind, case_variant.is_outside()) &&
        util::seconds_since(stored_at) > k_unstored_seconds)
      store();
    if (!on_event) return;
    record::Turn shown = event.turn ? *event.turn : record::Turn();
    if (record::redact(shown, hidden)) event.turn = &shown;
    event.trial = &trial;
    on_event(event);
  };
  const record::Transcript unasked{.ending = Ending::unfinished};
  transcript = unasked;
  if (auto stored = recall(inputs, earlier, case_variant.is_outside())) {
    transcript = std::move(stored->transcript);
    trial.reused = stored->reused;
  }
  std::exception_ptr stop;
  try {
    while (!run_attempt(trial, case_variant, trial_context)) {
      transcript = unasked;
      trial.reused = false;
    }
    // An outside agent's keys are not for the judge's server.
    if (case_variant.is_outside()) record::redact(trial, hidden);
    judge(trial, case_variant, trial_context);
  } catch (const sql::Outage& outage) {
    // Other trials may not meet it, so the run goes on.
    trial.checks.push_back({"engine", Verdict::error, outage.what()});
    if (!transcript.has_ended()) {
      transcript.ending = Ending::error;
      transcript.problem = outage.what();
    }
  } catch (const std::runtime_error& error) {
    // What is paid for is stored before the run stops.
    if (transcript.turns.empty()) throw;
    trial.checks.push_back({transcript.has_ended() ? "judge" : "endpoint", Verdict::error, error.what()});
    stop = std::current_exception();
  }
  // A conversation that was broken off is to be resumed, even if an earlier answer missed.
  const bool broken_off = !transcript.has_ended() || (transcript.ending == Ending::answered &&
                                                      transcript.follow_ups.size() < eval_case.then.size());
  trial.verdict = broken_off ? Verdict::error : grade::verdict_of(trial.checks);
  // These run SQL, which may take long, so what is paid for is stored first.
  trial_context.emit({.text = "grading"});
  if (trial.verdict == Verdict::fail && settings.causes) look_for_causes(trial, eval_case);
  if (trial.verdict == Verdict::pass && settings.lucky != workspace::LuckyRule::off && !eval_case.writes)
    look_for_luck(trial, eval_case);
  if (reusable && is_repeatable(transcript, eval_case)) trial.inputs = inputs;
  trial.under_way = false;
  if (trial.personal_unknown && !data.masked_values().is_read()) store();
  if (trial.personal_unknown) data.masked_values().note_quotes(trial);
  store();
  trial_context.emit({record::Event::Kind::end});
  if (stop) std::rethrow_exception(stop);
  trial.usage = trial_context.spent;
  record::redact(trial, hidden);
  return trial;
}

}  // namespace datacharter::run
