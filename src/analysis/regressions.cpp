#include <set>
#include <utility>

#include "datacharter/analysis/gate.hpp"
#include "datacharter/analysis/run_diff.hpp"
#include "datacharter/analysis/trends.hpp"

namespace datacharter::analysis {

namespace {

/// An error of another variant, or in some of the cases, does not keep the rest from being compared.
bool is_whole_measurement(const record::RunHeader& run) {
  const bool ran_to_its_end =
      run.status == record::Status::complete || (run.status == record::Status::incomplete && run.stop_reason.empty());
  return ran_to_its_end && !run.filtered && run.measures_workspace();
}

struct Earlier {
  std::vector<std::pair<std::string, const record::SuiteSummary*>> comparable;  ///< By run, newest first.
  bool on_other_data = false;
};

Earlier earlier_runs(const record::RunHeader& run, const std::string& suite, const std::vector<record::ListedRun>& runs,
                     size_t most) {
  Earlier earlier;
  Earlier repeats;
  bool older = false;
  for (const auto& [header, summaries] : runs) {
    if (!std::exchange(older, older || header.id == run.id) || !is_whole_measurement(header)) continue;
    const auto same = std::ranges::find(summaries, suite, &record::SuiteSummary::suite);
    if (same == summaries.end() || !same->tally.rate() || same->tally.errors > 0) continue;
    if (header.fingerprint != run.fingerprint) {
      earlier.on_other_data = true;
      continue;
    }
    // A run that asked nothing anew is no further evidence, unless it is all there is of an edited suite.
    const bool is_superseded = !repeats.comparable.empty() && repeats.comparable[0].second->ref != same->ref;
    if (earlier.comparable.empty() && is_superseded) break;
    (header.all_reused ? repeats : earlier).comparable.emplace_back(header.id, &*same);
    if (earlier.comparable.size() == most) break;
  }
  if (earlier.comparable.empty() && !repeats.comparable.empty()) earlier.comparable = {repeats.comparable[0]};
  return earlier;
}

/// A suite's pass rate in this run and in earlier ones, all over the same cases.
struct Rates {
  double now = 0;
  util::Strings runs;  ///< Newest first.
  std::vector<double> earlier;
  std::optional<std::set<std::string>> cases;  ///< Nothing when they are all of the suite's.
};

/// Whether each case passed, of those that were graded and stand as they do in `now`.
std::map<std::string, bool> unchanged_verdicts(const SuiteScore& suite, const record::PlannedSuite& now) {
  std::map<std::string_view, std::string_view> contents;
  for (const auto& one : now.cases) contents[one.id] = one.content;
  std::map<std::string, bool> passed;
  for (const CaseScore& one : suite.cases) {
    const auto content = contents.find(one.planned->id);
    if (one.main().is_graded() && content != contents.end() &&
        (suite.planned->ref == now.ref || content->second == one.planned->content))
      passed[one.planned->id] = one.main().verdict == record::Verdict::pass;
  }
  return passed;
}

const SuiteScore& suite_named(const Scorecard& card, const std::string& name) {
  return *std::ranges::find(card.suites, name, [](const SuiteScore& suite) { return suite.planned->name; });
}

Rates rates_on_common_cases(const SuiteScore& suite, const Earlier& earlier, const RunLoader& load) {
  const auto now = unchanged_verdicts(suite, *suite.planned);
  Rates rates;
  std::set<std::string>& common = rates.cases.emplace();
  for (const auto& [id, passed] : now) common.insert(id);
  std::vector<std::map<std::string, bool>> verdicts;
  for (const auto& [id, summary] : earlier.comparable) {
    const record::Run run = load(id);
    const Scorecard card = score(run);
    auto then = unchanged_verdicts(suite_named(card, suite.planned->name), *suite.planned);
    std::set<std::string> left = common;
    std::erase_if(left, [&](const std::string& one) { return !then.contains(one); });
    // A handful of cases says little of the suite.
    if (left.empty() || left.size() * 2 < std::min(suite.tally.asked(), summary->tally.asked())) continue;
    common = std::move(left);
    rates.runs.push_back(id);
    verdicts.push_back(std::move(then));
  }
  const auto rate = [&](const std::map<std::string, bool>& passed) {
    const auto passes = std::ranges::count_if(common, [&](const std::string& one) { return passed.at(one); });
    return static_cast<double>(passes) / static_cast<double>(std::max<size_t>(common.size(), 1));
  };
  rates.now = rate(now);
  std::ranges::transform(verdicts, std::back_inserter(rates.earlier), rate);
  return rates;
}

Rates rates_of(const SuiteScore& suite, const Earlier& earlier, const RunLoader& load) {
  Rates rates{.now = suite.tally.rate().value_or(0)};
  for (const auto& [id, summary] : earlier.comparable) {
    // Stored summaries will do, unless the runs graded different cases.
    if (summary->ref != suite.planned->ref || summary->tally.skipped != suite.tally.skipped || suite.tally.errors > 0)
      return rates_on_common_cases(suite, earlier, load);
    rates.runs.push_back(id);
    rates.earlier.push_back(*summary->tally.rate());
  }
  return rates;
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
  // A resumed run may have been compared once already.
  run.header.regressions.clear();
  run.header.data_changed.clear();
  if (!is_whole_measurement(run.header)) return;
  record::Run reference;
  Scorecard reference_card;
  for (const SuiteScore& suite : card.suites) {
    const std::string& name = suite.planned->name;
    const Earlier earlier = earlier_runs(run.header, name, runs, rule.runs);
    if (earlier.comparable.empty() && earlier.on_other_data) run.header.data_changed.push_back(name);
    const Rates rates = rates_of(suite, earlier, load);
    if (rates.earlier.empty()) continue;
    const double median = stats::median(rates.earlier);
    const double drop = median - rates.now;
    if (!reaches(drop, rule.drop) || (run.header.all_reused && rates.earlier[0] == rates.now)) continue;

    // Not simply the run before, which may have had the fault already.
    const size_t good =
        std::ranges::find_if(rates.earlier, [&](double rate) { return reaches(rate, median); }) - rates.earlier.begin();
    const std::string& id = rates.runs.at(good);
    if (reference.header.id != id) {
      reference = load(id);
      reference_card = score(reference);
    }
    Comparison cases = compare_suite(reference_card, card, name);
    for (util::Strings* names : {&cases.gained, &cases.lost})
      std::erase_if(*names, [&](const std::string& one) { return rates.cases && !rates.cases->contains(one); });
    const std::vector<Change> changes = changes_between(reference, run);
    record::Regression regression{.suite = name,
                                  .median = median,
                                  .runs = rates.runs.size(),
                                  .drop = drop,
                                  .reference = id,
                                  .cases = cases.lost,
                                  .p_value = cases.raw_p_value(),
                                  .changes = util::map(changes, &Change::description),
                                  .common_cases = rates.cases ? rates.cases->size() : 0};
    if (const auto found = std::ranges::find(changes, Change::Kind::parameters, &Change::kind); found != changes.end())
      regression.parameters_change = found - changes.begin();
    regression.caused = changes.size() == 1 &&
                        (changes[0].kind == Change::Kind::guide || changes[0].kind == Change::Kind::docs) &&
                        !passed_since_the_change(std::span(rates.runs).first(good), run, card, regression, load);
    run.header.regressions.push_back(std::move(regression));
  }
}

std::string reference_run(const record::RunHeader& run, const record::SuiteSummary& suite,
                          const std::vector<record::ListedRun>& runs) {
  const auto regression = std::ranges::find(run.regressions, suite.suite, &record::Regression::suite);
  if (regression != run.regressions.end()) return regression->reference;
  const Earlier earlier = earlier_runs(run, suite.suite, runs, 1);
  return earlier.comparable.empty() || earlier.comparable[0].second->ref != suite.ref ? ""
                                                                                      : earlier.comparable[0].first;
}

}  // namespace datacharter::analysis
