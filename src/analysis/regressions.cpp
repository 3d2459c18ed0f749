#include "datacharter/analysis/regressions.hpp"

#include <utility>

#include "datacharter/analysis/gate.hpp"
#include "datacharter/analysis/run_diff.hpp"

namespace datacharter::analysis {

namespace {

bool is_whole_measurement(const record::RunHeader& run) {
  return run.status == record::Status::complete && !run.filtered && run.measures_workspace();
}

struct Earlier {
  util::Strings comparable;  ///< Newest first.
  std::vector<double> rates;
  bool on_other_data = false;
};

Earlier earlier_runs(const record::RunHeader& run, const record::SuiteSummary& suite,
                     const std::vector<record::ListedRun>& runs, size_t most) {
  Earlier earlier;
  Earlier repeats;
  bool older = false;
  for (const auto& [header, summaries] : runs) {
    if (!std::exchange(older, older || header.id == run.id) || !is_whole_measurement(header)) continue;
    const auto same = std::ranges::find(summaries, suite.ref, &record::SuiteSummary::ref);
    // With and without the judge, a suite's rate is over different cases.
    if (same == summaries.end() || same->tally.skipped != suite.tally.skipped || !same->tally.rate()) continue;
    if (header.fingerprint != run.fingerprint) {
      earlier.on_other_data = true;
      continue;
    }
    // A run that asked nothing anew is no further evidence, unless it is all there is of an edited suite.
    if (header.all_reused) {
      if (repeats.rates.empty()) repeats = {{header.id}, {*same->tally.rate()}};
      continue;
    }
    earlier.comparable.push_back(header.id);
    earlier.rates.push_back(*same->tally.rate());
    if (earlier.rates.size() == most) break;
  }
  return earlier.rates.empty() && !repeats.rates.empty() ? repeats : earlier;
}

/// Whether most of the cases that broke have passed, in one of these runs, with everything as it is now.
bool passed_since_the_change(std::span<const std::string> between, const record::Run& run, const Scorecard& card,
                             const record::Regression& regression, const RunLoader& load) {
  return std::ranges::any_of(between, [&](const std::string& id) {
    const record::Run other = load(id);
    return changes_between(other, run).empty() &&
           compare_suite(score(other), card, regression.suite).lost.size() * 2 > regression.cases.size();
  });
}

}  // namespace

void note_regressions(record::Run& run, const Scorecard& card, const std::vector<record::ListedRun>& runs,
                      const RunLoader& load, const workspace::RegressionRule& rule) {
  if (!is_whole_measurement(run.header)) return;
  record::Run reference;
  Scorecard reference_card;
  for (const record::SuiteSummary& suite : summarise(card)) {
    const Earlier earlier = earlier_runs(run.header, suite, runs, rule.runs);
    if (earlier.rates.empty()) {
      if (earlier.on_other_data) run.header.data_changed.push_back(suite.suite);
      continue;
    }
    const double median = stats::median(earlier.rates);
    const double drop = median - suite.tally.rate().value_or(median);
    if (!reaches(drop, rule.drop) || (run.header.all_reused && earlier.rates[0] == suite.tally.rate())) continue;

    // Not simply the run before, which may have had the fault already.
    const auto good = std::ranges::find_if(earlier.rates, [&](double rate) { return reaches(rate, median); });
    const std::string& id = earlier.comparable.at(good - earlier.rates.begin());
    if (reference.header.id != id) {
      reference = load(id);
      reference_card = score(reference);
    }
    const Comparison cases = compare_suite(reference_card, card, suite.suite);
    const std::vector<Change> changes = changes_between(reference, run);
    run.header.regressions.push_back({suite.suite, median, earlier.rates.size(), drop, id, cases.lost, cases.p_value,
                                      util::map(changes, &Change::description),
                                      changes.size() == 1 && changes[0].kind == Change::Kind::guide});
    record::Regression& regression = run.header.regressions.back();
    regression.caused =
        regression.caused && !passed_since_the_change(std::span(earlier.comparable).first(good - earlier.rates.begin()),
                                                      run, card, regression, load);
  }
}

std::string reference_run(const record::RunHeader& run, const record::SuiteSummary& suite,
                          const std::vector<record::ListedRun>& runs) {
  const auto regression = std::ranges::find(run.regressions, suite.suite, &record::Regression::suite);
  if (regression != run.regressions.end()) return regression->reference;
  const Earlier earlier = earlier_runs(run, suite, runs, 1);
  return earlier.comparable.empty() ? "" : earlier.comparable[0];
}

}  // namespace datacharter::analysis
