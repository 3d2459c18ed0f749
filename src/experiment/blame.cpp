#include "datacharter/analysis/run_diff.hpp"
#include "datacharter/analysis/trends.hpp"
#include "datacharter/experiment/experiment.hpp"
#include "datacharter/util/error.hpp"

namespace datacharter::experiment {

std::vector<BlamePlan> plan_blame(store::History& history, const record::Run& run, const std::string& against) {
  if (!run.header.replay_of.empty()) throw Error("run {} is a replay, in which no model was asked.", run.header.id);
  const analysis::Scorecard card = analysis::score(run);
  const std::vector<record::ListedRun> runs = history.list();
  std::map<std::string, util::Strings> suites_by_reference;
  for (const record::SuiteSummary& suite : analysis::summarise(card)) {
    const std::string id = against.empty() ? analysis::reference_run(run.header, suite, runs) : against;
    if (!id.empty()) suites_by_reference[id].push_back(suite.suite);
  }
  if (suites_by_reference.empty()) {
    throw Error(
        "no complete run before {} has the same suites and data. Name a run to compare it with, using --against.",
        run.header.id);
  }

  std::vector<BlamePlan> plans;
  for (const auto& [id, suites] : suites_by_reference) {
    record::Run reference = history.load(id);
    const analysis::Scorecard earlier = analysis::score(reference);
    run::RunSpec spec{record::Purpose::blame, run::CaseSet(), analysis::undo_each(reference, run)};
    spec.samples = analysis::samples_to_blame(spec.design);
    for (const auto& suite : suites) {
      for (const auto& one : analysis::compare_suite(earlier, card, suite).lost) spec.cases->emplace(suite, one);
    }
    if (!spec.cases->empty()) plans.push_back({std::move(reference), std::move(spec)});
  }
  return plans;
}

}  // namespace datacharter::experiment
