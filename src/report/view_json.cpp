#include <nlohmann/json.hpp>

#include "datacharter/analysis/causes.hpp"
#include "datacharter/govern/sharing.hpp"
#include "datacharter/report/json_parts.hpp"
#include "datacharter/report/reports.hpp"
#include "datacharter/terminal/terminal.hpp"

namespace datacharter::report {

namespace {

std::string verdict_of(const analysis::Outcome& outcome) {
  return outcome.unfinished ? "pending" : name_of(outcome.verdict);
}

/// A summary quotes SQL, and so is evidence.
Json shown_cause(const record::Cause& cause, Disclosure disclosure) {
  Json json = {{"kind", name_of(cause.kind)}, {"confirmed", cause.confirmed}};
  if (disclosure == Disclosure::evidence) json["summary"] = cause.summary;
  return json;
}

Json shown_causes(const analysis::Scorecard& card, Disclosure disclosure) {
  return array_of(analysis::group_causes(card, govern::for_sharing), [&](const analysis::CauseGroup& group) {
    Json json = shown_cause(group.cause, disclosure);
    json.update({{"cases", group.cases}, {"guide", or_null(group.guide)}});
    return json;
  });
}

Json case_json(const analysis::CaseScore& one, Disclosure disclosure) {
  Json json = {{"id", one.planned->id},
               {"question", one.planned->question},
               {"class", one.planned->writes ? "write" : "read"},
               {"verdict", verdict_of(one.main())},
               {"by_variant", array_of(one.by_variant, verdict_of)},
               {"samples_passed", one.main().samples.passed},
               {"samples_graded", one.main().samples.graded()},
               {"checks", Json::array()}};
  const std::string witness = analysis::witness_of(one.main(), govern::for_sharing);
  json["lucky"] = !witness.empty();
  if (disclosure == Disclosure::evidence && !witness.empty()) json["witness"] = witness;
  json["causes"] = array_of(analysis::causes_of(one.main(), govern::for_sharing),
                            [&](const record::Cause& cause) { return shown_cause(cause, disclosure); });
  const auto has_erred = [](const analysis::Outcome& outcome) {
    return outcome.verdict == record::Verdict::error && !outcome.unfinished;
  };
  const auto erred = std::ranges::find_if(one.by_variant, has_erred);
  if (disclosure == Disclosure::evidence && erred != one.by_variant.end())
    json["error"] = reason_for({one.planned, {*erred}});
  const record::Trial* trial = telling_trial(one);
  if (!trial) return json;
  for (const record::Check& check : trial->checks)
    json["checks"].push_back({{"type", check.type},
                              {"name", check.part.empty() ? check.type : check.type + "." + check.part},
                              {"verdict", name_of(check.verdict)}});
  if (disclosure == Disclosure::evidence && one.main().verdict != record::Verdict::pass)
    json["reason"] = reason_for(one);
  return json;
}

Json header_json(const record::RunHeader& header, const Json& reported, Disclosure disclosure) {
  Json json =
      pick(reported, {"id", "status", "trigger", "model", "fingerprint", "commit", "started", "seconds", "samples",
                      "threshold", "usage", "replay_of", "judge_model", "data_changed", "pruned", "partial"});
  json["experiment"] = header.is_experiment();
  json["resumable"] = header.is_resumable() && reported["pruned"] == false;
  json["guides"] = array_of(reported["guides"], [](const Json& guide) { return pick(guide, {"name", "tokens"}); });
  if (disclosure == Disclosure::evidence) json.update(pick(reported, {"stop_reason", "notes"}));
  return json;
}

Json variant_json(const Json& reported, Disclosure disclosure) {
  Json json = pick(reported, {"name", "model", "guides", "pass_rate", "low", "high", "usage", "median_seconds"});
  if (disclosure == Disclosure::evidence) json.update(pick(reported, {"parameters"}));
  return json;
}

/// What each gate came to. A run that is not complete has notices of its own.
Json shown_gates(const record::Run& run, const analysis::Scorecard& card, Disclosure disclosure) {
  if (!run.is_gated() || run.header.status != record::Status::complete) return Json::array();
  const bool quotes_stop_reason = run.header.baseline && !run.header.baseline->undecided.empty();
  return array_of(terminal::rulings(run, card), [&](const terminal::Ruling& one) -> Json {
    const bool hidden = one.verdict == record::Verdict::error && quotes_stop_reason && disclosure == Disclosure::scores;
    return {{"verdict", name_of(one.verdict)}, {"text", hidden ? "The regression gate cannot be judged." : one.text}};
  });
}

Json shown_baseline(const record::BaselineChange& change, const Json& reported, Disclosure disclosure) {
  Json json = pick(reported, {"run", "pairs", "fixed", "broken", "dropped"});
  json["headline"] = terminal::baseline_headline(change);
  json["values"] = values_view(change.values, disclosure);
  // One of them may quote a parameter.
  if (disclosure == Disclosure::evidence) json.update(pick(reported, {"changes"}));
  return json;
}

}  // namespace

Json moved_json(const record::MovedValue& one) {
  const auto part_json = [](const record::MovedValue::Part& part) -> Json {
    return {{"row", or_null(part.row)},
            {"column", or_null(part.column)},
            {"total", part.is_total},
            {"before", or_null(part.before)},
            {"after", or_null(part.after)}};
  };
  return {{"case", one.name},
          {"check", one.check},
          {"follow_up", one.question},
          {"table", one.is_table},
          {"before", or_null(one.before)},
          {"after", one.after},
          {"parts", array_of(one.parts, part_json)},
          {"edited", one.edited},
          {"withheld", one.withheld}};
}

Json values_view(const record::ValueChanges& values, Disclosure disclosure) {
  const auto move_json = [&](const record::MovedValue& one) {
    if (disclosure == Disclosure::scores) return Json{{"case", one.name}};
    Json json = moved_json(one);
    json["change"] = terminal::relative_change(one.before, one.after);
    json["remarks"] = terminal::move_remarks(one);
    for (size_t i = 0; i < one.parts.size(); ++i)
      json["parts"][i]["change"] = terminal::relative_change(one.parts[i].before, one.parts[i].after);
    return json;
  };
  return {{"unrecorded", values.unrecorded}, {"moved", array_of(values.moved, move_json)}};
}

Json usage_json(const record::Usage& usage) {
  return {
      {"input_tokens", usage.input},   {"cached_tokens", usage.cached}, {"cache_write_tokens", usage.cache_writes},
      {"output_tokens", usage.output}, {"cost", or_null(usage.cost)},   {"cache_saving", or_null(usage.cache_saving)}};
}

static Json check_json(const record::Check& check) {
  Json json = {{"type", check.type},
               {"passed", check.verdict == record::Verdict::pass},
               {"verdict", name_of(check.verdict)},
               {"detail", check.difference.empty() ? check.detail : check.detail + "\n" + check.difference}};
  if (!check.reference.empty()) json["reference"] = check.reference;
  return json;
}

static Json follow_up_json(const record::FollowUp& follow_up) {
  return {{"question", follow_up.question}, {"answer", follow_up.answer}};
}

static Json log_json(const record::LogEntry& entry) {
  return {{"stage", entry.stage}, {"text", entry.text}, {"error", entry.error}};
}

static Json capture_json(const record::CapturedTable& table) {
  return {{"table", table.table},
          {"rows", table.rows},
          {"fingerprint", table.fingerprint},
          {"rows_kept", table.rows_kept},
          {"file", table.file}};
}

Json trial_json(const record::Trial& trial) {
  util::Strings queries;
  for (const record::Query& query : trial.transcript.queries) {
    if (!query.given) queries.push_back(query.sql);
  }
  Json json = {{"variant", trial.variant},
               {"sample", trial.sample},
               {"verdict", name_of(trial.verdict)},
               {"ending", name_of(trial.transcript.ending)},
               {"answer", trial.transcript.answer},
               {"queries", queries},
               {"checks", array_of(trial.checks, check_json)},
               {"reused", trial.reused},
               {"usage", usage_json(trial.usage)},
               {"seconds", trial.seconds}};
  const record::Transcript& transcript = trial.transcript;
  if (!transcript.follow_ups.empty()) json["follow_ups"] = array_of(transcript.follow_ups, follow_up_json);
  if (!transcript.log.empty()) json["log"] = array_of(transcript.log, log_json);
  if (!transcript.captures.empty()) json["captures"] = array_of(transcript.captures, capture_json);
  return json;
}

Json explained_json(const record::RunHeader& run, const record::Regression& regression, const std::string& workspace) {
  Json json = regression_json(run, regression);
  json["explanation"] = terminal::describe_regression(run, regression, workspace);
  return json;
}

Json run_view(const record::Run& run, const analysis::Scorecard& card, Disclosure disclosure,
              const std::string& workspace) {
  // The figures are the JSON report's, so the two cannot disagree.
  analysis::Scorecard totals = card;
  for (analysis::SuiteScore& suite : totals.suites) suite.cases.clear();
  const Json report = json_report(run, totals);

  Json view = {{"run", header_json(run.header, report["run"], disclosure)}};
  const record::Tally& tally = card.tally;
  view["tally"] = {{"passed", tally.passed},
                   {"failed", tally.failed},
                   {"errors", tally.errors - card.unfinished},
                   {"skipped", tally.skipped},
                   {"pending", card.unfinished}};
  view["variants"] = array_of(report["variants"], [&](const Json& one) { return variant_json(one, disclosure); });
  view.update(pick(report, {"comparisons", "coverage"}));
  for (size_t i = 0; i < card.comparisons.size(); ++i)
    view["comparisons"][i]["passed_without"] = card.comparisons[i].passed_without;
  view["causes"] = shown_causes(card, disclosure);
  view["regressions"] =
      array_of(run.header.regressions, [&](const auto& one) { return explained_json(run.header, one, workspace); });
  view["gates"] = shown_gates(run, card, disclosure);
  // A run is held to its baseline only as it ends, and until then has just that run's id.
  if (const auto& change = run.header.baseline;
      change && (change->pairs > 0 || run.header.status == record::Status::complete))
    view["baseline"] = shown_baseline(*change, report["baseline"], disclosure);
  view["suites"] = Json::array();
  for (size_t i = 0; i < card.suites.size(); ++i) {
    Json suite = pick(report["suites"][i], {"name", "ref", "pass_rate", "low", "high"});
    suite["cases"] = array_of(card.suites[i].cases, [&](const auto& one) { return case_json(one, disclosure); });
    view["suites"].push_back(std::move(suite));
  }
  return view;
}

Json turn_json(const record::Turn& turn) {
  const auto call_json = [](const record::ToolCall& call) -> Json {
    return {{"name", call.name}, {"arguments", call.arguments}};
  };
  return {{"question", turn.question},
          {"text", turn.reply.text},
          {"reasoning", turn.reply.reasoning},
          {"calls", array_of(turn.reply.calls, call_json)},
          {"outputs", util::map(turn.outputs, &record::ToolResult::text)}};
}

Json transcript_json(const record::Trial& trial) {
  const auto check_json = [](const record::Check& check) -> Json {
    return {{"type", check.type},
            {"verdict", name_of(check.verdict)},
            {"detail", check.detail},
            {"difference", check.difference},
            {"reference", check.reference}};
  };
  Json json = {{"suite", trial.suite}, {"case", trial.case_id}};
  json.update(trial_json(trial));
  json["checks"] = array_of(trial.checks, check_json);
  json["causes"] =
      array_of(trial.causes, [](const record::Cause& cause) { return shown_cause(cause, Disclosure::evidence); });
  json["witness"] = or_null(trial.witness);
  json["turns"] = array_of(trial.transcript.turns, turn_json);
  json["judge_turns"] = array_of(trial.transcript.judge_turns, turn_json);
  return json;
}

}  // namespace datacharter::report
