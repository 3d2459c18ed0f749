#include "datacharter/report/json_report.hpp"

#include <nlohmann/json.hpp>

#include "datacharter/report/json_parts.hpp"
#include "datacharter/util/json.hpp"

namespace datacharter::report {

namespace {

constexpr int k_schema = 1;

Json case_json(const analysis::CaseScore& one) {
  Json json = {{"id", one.planned->id},
               {"question", one.planned->question},
               {"verdict", name_of(one.main().verdict)},
               {"trials", Json::array()}};
  for (const auto& outcome : one.by_variant) {
    for (const record::Trial* trial : outcome.trials) json["trials"].push_back(trial_json(*trial));
  }
  return json;
}

Json comparison_json(const analysis::Comparison& comparison) {
  Json json = {{"subject", comparison.subject},
               {"effect", nullptr},
               {"low", nullptr},
               {"high", nullptr},
               {"p_value", nullptr},
               {"pairs", comparison.pairs},
               {"unpaired", comparison.unpaired},
               {"gained", comparison.gained},
               {"lost", comparison.lost}};
  if (comparison.pairs == 0) return json;
  const stats::Interval interval = comparison.interval();
  json.update({{"effect", comparison.effect()},
               {"low", interval.low},
               {"high", interval.high},
               {"p_value", comparison.p_value()}});
  return json;
}

Json suite_json(const analysis::SuiteScore& suite) {
  const record::Tally& tally = suite.tally;
  Json json = {{"name", suite.planned->name},
               {"ref", suite.planned->ref},
               {"pass_rate", or_null(tally.rate())},
               {"low", nullptr},
               {"high", nullptr}};
  if (tally.graded() > 0) {
    const stats::Interval interval = stats::wilson(tally.passed, tally.graded());
    json.update({{"low", interval.low}, {"high", interval.high}});
  }
  json["cases"] = array_of(suite.cases, case_json);
  json["comparisons"] = array_of(suite.comparisons, comparison_json);
  return json;
}

Json run_json(const record::Run& run, const analysis::Scorecard& card) {
  const record::RunHeader& header = run.header;
  return {{"id", header.id},
          {"status", name_of(header.status)},
          {"trigger", header.trigger},
          {"model", header.model},
          {"fingerprint", header.fingerprint},
          {"commit", or_null(header.commit)},
          {"started", header.started},
          {"seconds", header.seconds},
          {"samples", run.plan.samples},
          {"threshold", or_null(run.plan.threshold)},
          {"usage", usage_json(card.usage)},
          {"replay_of", or_null(header.replay_of)},
          {"stop_reason", or_null(header.stop_reason)},
          {"notes", header.notes}};
}

}  // namespace

std::string json_report(const record::Run& run, const analysis::Scorecard& card) {
  const size_t tables = run.plan.tables.size();
  Json json = {{"schema", k_schema}, {"run", run_json(run, card)}};
  json["suites"] = array_of(card.suites, suite_json);
  json["coverage"] = {
      {"fraction", tables == 0 ? 0 : static_cast<double>(card.covered.size()) / static_cast<double>(tables)},
      {"covered", card.covered},
      {"uncovered", card.uncovered},
      {"layers", Json::object()}};
  return util::dump(json, 2) + "\n";
}

std::string json_history(const std::vector<analysis::Trend>& trends) {
  Json json = {{"schema", k_schema}, {"history", Json::array()}, {"changes", Json::array()}};
  for (const auto& trend : trends) {
    for (const auto& [run, summary] : trend.points) {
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
  return util::dump(json, 2) + "\n";
}

}  // namespace datacharter::report
