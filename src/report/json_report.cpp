#include <nlohmann/json.hpp>

#include "datacharter/analysis/causes.hpp"
#include "datacharter/govern/sharing.hpp"
#include "datacharter/model/tokens.hpp"
#include "datacharter/record/json.hpp"
#include "datacharter/report/json_parts.hpp"
#include "datacharter/report/reports.hpp"
#include "datacharter/terminal/terminal.hpp"
#include "datacharter/util/json.hpp"

namespace datacharter::report {

namespace {

constexpr int k_schema = 1;

Json cause_json(const record::Cause& cause) {
  return {{"kind", name_of(cause.kind)}, {"summary", cause.summary}, {"confirmed", cause.confirmed}};
}

Json group_json(const analysis::CauseGroup& group) {
  Json json = cause_json(group.cause);
  json.update({{"cases", group.cases}, {"guide", or_null(group.guide)}});
  return json;
}

Json case_json(const analysis::CaseScore& one) {
  const std::string witness = analysis::witness_of(one.main(), govern::for_sharing);
  Json json = {{"id", one.planned->id},
               {"question", one.planned->question},
               {"verdict", name_of(one.main().verdict)},
               {"samples_passed", one.main().samples.passed},
               {"samples_graded", one.main().samples.graded()},
               {"flaky", one.main().is_flaky()},
               {"lucky", !witness.empty()}};
  if (!witness.empty()) json["witness"] = witness;
  if (const auto causes = analysis::causes_of(one.main(), govern::for_sharing); !causes.empty())
    json.update({{"cause", cause_json(causes[0])}, {"causes", array_of(causes, cause_json)}});
  json["expected"] = one.planned->expected;
  json["trials"] = Json::array();
  for (const auto& outcome : one.by_variant) {
    for (const record::Trial* trial : outcome.trials) json["trials"].push_back(trial_json(*trial));
  }
  return json;
}

Json rate_json(const record::Tally& tally) {
  if (tally.graded() == 0) return {{"pass_rate", nullptr}, {"low", nullptr}, {"high", nullptr}};
  const stats::Interval interval = stats::wilson(tally.passed, tally.graded());
  return {{"pass_rate", or_null(tally.rate())}, {"low", interval.low}, {"high", interval.high}};
}

Json suite_json(const analysis::SuiteScore& suite, int samples) {
  Json json = {{"name", suite.planned->name}, {"ref", suite.planned->ref}};
  json.update(rate_json(suite.tally));
  const auto rates = analysis::pass_rates({&suite, 1}, samples);
  json["pass_at_k"] = array_of(rates, &stats::PassRates::any);
  json["pass_hat_k"] = array_of(rates, &stats::PassRates::all);
  json["cases"] = array_of(suite.cases, case_json);
  json["comparisons"] = array_of(suite.comparisons, comparison_json);
  return json;
}

Json variant_json(const analysis::VariantScore& score) {
  const record::Variant& variant = *score.variant;
  Json json = {{"name", variant.name},
               {"model", variant.model},
               {"parameters", variant.parameters ? Json(*variant.parameters) : Json()},
               {"sent", array_of(score.sent, [](const std::string& text) { return util::parse_json(text); })},
               {"guides", array_of(variant.guides, &record::Variant::Guide::name)}};
  json.update(rate_json(score.tally));
  json.update({{"usage", usage_json(score.usage)}, {"median_seconds", or_null(score.median_seconds)}});
  return json;
}

Json guide_json(const record::Variant::Guide& guide) {
  return {{"name", guide.name}, {"tokens", model::estimate_tokens(guide.text)}, {"text", guide.text}};
}

Json description_json(const record::Description& one) {
  return {{"subject", one.subject}, {"column", or_null(one.column)}, {"text", one.text}};
}

Json share_json(const analysis::Coverage::Share& share) {
  return {{"fraction", share.fraction()}, {"covered", share.covered}, {"uncovered", share.uncovered}};
}

Json coverage_json(const analysis::Coverage& coverage) {
  Json json = share_json(coverage.all);
  json["only_declared"] = coverage.only_declared;
  json["layers"] = Json::object();
  for (const auto& [layer, share] : coverage.layers) json["layers"][layer] = share_json(share);
  return json;
}

Json baseline_json(const record::BaselineChange& change) {
  const auto break_json = [](const record::Break& one) -> Json {
    return {{"suite", one.suite},
            {"id", one.id},
            {"confirmed", one.confirmed},
            {"samples_passed", one.now.passed},
            {"samples_graded", one.now.graded()},
            {"baseline_samples_passed", one.before ? Json(one.before->passed) : Json()}};
  };
  return {{"run", change.run},
          {"pairs", change.pairs},
          {"passed_before", change.passed_before},
          {"fixed", change.fixed},
          {"broken", array_of(change.broken, break_json)},
          {"unpaired", change.unpaired},
          {"added", change.added},
          {"removed", change.removed},
          {"left_out", change.left_out()},
          {"unjudged", change.unjudged},
          {"samples_lost", change.samples_lost},
          {"samples_gained", change.samples_gained},
          {"dropped", change.dropped},
          {"changes", terminal::baseline_changes(change)},
          {"values_compared", change.values.compared},
          {"moved", array_of(change.values.moved, moved_json)},
          {"docs_changed", array_of(change.docs, &record::DocChange::name)},
          {"usage", usage_json(change.usage)},
          {"recheck_run", or_null(change.recheck_run)},
          {"undecided", or_null(change.undecided)}};
}

Json shard_json(const record::Run& run, std::span<const record::Trial> whole_trials) {
  return {{"index", run.plan.shard->index},
          {"count", run.plan.shard->count},
          {"header", run.header},
          {"plan", run.plan},
          {"trials", array_of(whole_trials, record::whole_json)}};
}

Json run_json(const record::Run& run, const analysis::Scorecard& card) {
  const record::RunHeader& header = run.header;
  const auto& docs = run.plan.variants[0].docs;
  return {{"id", header.id},
          {"status", name_of(header.status)},
          {"trigger", header.trigger},
          {"model", header.model},
          {"engine", header.engine},
          {"fingerprint", header.fingerprint},
          {"charter", run.plan.charter_hash()},
          {"conditions", util::member(Json(record::Plan{.conditions = run.plan.conditions}), "conditions")},
          {"protection", or_null(run.plan.protection)},
          {"commit", or_null(header.commit)},
          {"started", header.started},
          {"seconds", header.seconds},
          {"samples", run.plan.samples},
          {"threshold", or_null(run.plan.threshold)},
          {"usage", usage_json(card.usage)},
          {"replay_of", or_null(header.replay_of)},
          {"stop_reason", or_null(header.stop_reason)},
          {"notes", header.notes},
          {"judge_model", or_null(run.plan.judge_model)},
          {"guides", array_of(run.plan.variants[0].guides, guide_json)},
          {"docs", docs ? array_of(*docs, description_json) : Json()},
          {"data_changed", header.data_changed},
          {"partial", header.filtered},
          {"suites_left_out", run.plan.suites_left_out},
          {"unjudged", card.unjudged},
          {"pruned", run.pruned_reads.has_value()}};
}

}  // namespace

Json comparison_json(const analysis::Comparison& comparison) {
  Json json = {{"subject", comparison.contrast.subject},
               {"kind", name_of(comparison.contrast.kind)},
               {"with", comparison.contrast.with},
               {"without", comparison.contrast.without},
               {"effect", nullptr},
               {"low", nullptr},
               {"high", nullptr},
               {"p_value", nullptr},
               {"raw_p_value", nullptr},
               {"pairs", comparison.pairs},
               {"unpaired", comparison.unpaired},
               {"gained", comparison.gained},
               {"lost", comparison.lost}};
  if (comparison.pairs == 0) return json;
  const stats::Interval interval = comparison.interval();
  json.update({{"effect", comparison.effect()},
               {"low", interval.low},
               {"high", interval.high},
               {"p_value", comparison.p_value},
               {"raw_p_value", comparison.raw_p_value()}});
  return json;
}

Json regression_json(const record::RunHeader& run, const record::Regression& regression) {
  return {{"run", run.id},
          {"suite", regression.suite},
          {"drop", regression.drop},
          {"median", regression.median},
          {"reference", regression.reference},
          {"p_value", regression.p_value},
          {"attribution", regression.caused ? "caused" : "coincided"},
          {"changes", regression.changes},
          {"cases", regression.cases}};
}

Json json_report(const record::Run& run, const analysis::Scorecard& card, std::span<const record::Trial> whole_trials) {
  Json json = {{"schema", k_schema}, {"run", run_json(run, card)}};
  json["suites"] = array_of(card.suites, [&](const auto& suite) { return suite_json(suite, run.plan.samples); });
  json["causes"] = array_of(analysis::group_causes(card, govern::for_sharing), group_json);
  json["variants"] = array_of(card.variants, variant_json);
  json["comparisons"] = array_of(card.comparisons, comparison_json);
  json["coverage"] = coverage_json(card.coverage);
  json["regressions"] =
      array_of(run.header.regressions, [&](const auto& one) { return regression_json(run.header, one); });
  if (run.header.baseline) json["baseline"] = baseline_json(*run.header.baseline);
  if (run.plan.shard) json["shard"] = shard_json(run, whole_trials);
  return json;
}

std::string report_text(const Json& json) {
  // GitHub's runner obeys ##[command] anywhere in a line.
  return util::replace_all(util::dump(json, 2), "##[", R"(##\u005b)") + "\n";
}

Json json_history(const std::vector<analysis::Trend>& trends) {
  Json json = {
      {"schema", k_schema}, {"history", Json::array()}, {"changes", Json::array()}, {"regressions", Json::array()}};
  for (const auto& trend : trends) {
    for (const auto& point : trend.points) {
      const auto& [run, summary] = point;
      if (point.regression()) json["regressions"].push_back(regression_json(*run, *point.regression()));
      json["history"].push_back({{"run", run->id},
                                 {"suite", trend.suite},
                                 {"pass_rate", or_null(summary->tally.rate())},
                                 {"trigger", run->trigger},
                                 {"status", name_of(run->status)},
                                 {"started", run->started},
                                 {"model", run->model},
                                 {"lift", or_null(summary->lift)}});
    }
    if (trend.earlier_run.empty()) continue;
    json["changes"].push_back({{"suite", trend.suite},
                               {"from", trend.earlier_run},
                               {"to", trend.later_run},
                               {"regressed", trend.regressed},
                               {"fixed", trend.fixed}});
  }
  return json;
}

}  // namespace datacharter::report
