#include "datacharter/analysis/trends.hpp"

#include <set>
#include <utility>

namespace datacharter::analysis {

using record::Verdict;

namespace {

/// By suite, then by case. A case that never got its trials is left out.
using Verdicts = std::map<std::string, std::map<std::string, Verdict>>;

Verdicts verdicts_of(const record::Run& run) {
  Verdicts verdicts;
  const Scorecard card = score(run);
  for (const SuiteScore& suite : card.suites) {
    for (const CaseScore& one : suite.cases) {
      if (!one.main().unfinished) verdicts[suite.planned->name][one.planned->id] = one.main().verdict;
    }
  }
  return verdicts;
}

void compare_last_two(Trend& trend, const std::function<Verdicts&(const std::string&)>& verdicts) {
  for (const Trend::Point& point : trend.points) {
    if (point.complete()) trend.earlier_run = std::exchange(trend.later_run, point.run->id);
  }
  if (trend.earlier_run.empty()) return;
  const auto& before = verdicts(trend.earlier_run)[trend.suite];
  for (const auto& [id, now] : verdicts(trend.later_run)[trend.suite]) {
    const auto then = before.find(id);
    if (then == before.end()) continue;
    if (then->second == Verdict::pass && now == Verdict::fail) trend.regressed.push_back(id);
    if (then->second == Verdict::fail && now == Verdict::pass) trend.fixed.push_back(id);
  }
}

}  // namespace

const record::Regression* Trend::Point::regression() const {
  const auto found = std::ranges::find(run->regressions, summary->suite, &record::Regression::suite);
  return found == run->regressions.end() ? nullptr : &*found;
}

std::vector<Trend> trends(const std::vector<record::ListedRun>& runs, const RunLoader& load) {
  std::map<std::string, Trend> by_suite;
  for (const record::ListedRun& run : runs) {
    if (run.header.filtered || !run.header.replay_of.empty() || run.header.purpose() == record::Purpose::improve)
      continue;
    for (const auto& summary : run.suites) by_suite[summary.suite].points.push_back({&run.header, &summary});
  }
  std::map<std::string, Verdicts> loaded;
  std::vector<Trend> all;
  for (auto& [name, trend] : by_suite) {
    trend.suite = name;
    std::ranges::reverse(trend.points);
    compare_last_two(trend, [&](const std::string& id) -> Verdicts& {
      if (!loaded.contains(id)) loaded[id] = verdicts_of(load(id));
      return loaded[id];
    });
    all.push_back(std::move(trend));
  }
  return all;
}

std::vector<std::pair<std::string, std::string>> latest_failures(const std::vector<record::ListedRun>& runs,
                                                                 const RunLoader& load) {
  Verdicts latest;
  std::set<std::string> seen_whole;
  for (const record::ListedRun& run : runs) {
    const auto known = [&](const record::SuiteSummary& summary) { return seen_whole.contains(summary.suite); };
    if (std::ranges::all_of(run.suites, known) || !run.header.measures_workspace()) continue;
    for (auto& [suite, cases] : verdicts_of(load(run.header.id))) {
      if (!seen_whole.contains(suite)) latest[suite].merge(cases);
    }
    if (run.header.filtered || run.header.status != record::Status::complete) continue;
    for (const auto& summary : run.suites) seen_whole.insert(summary.suite);
  }
  std::vector<std::pair<std::string, std::string>> failures;
  for (const auto& [suite, cases] : latest) {
    for (const auto& [id, verdict] : cases) {
      if (verdict == Verdict::fail || verdict == Verdict::error) failures.emplace_back(suite, id);
    }
  }
  return failures;
}

}  // namespace datacharter::analysis
