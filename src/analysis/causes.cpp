#include "datacharter/analysis/causes.hpp"

#include "datacharter/analysis/guide_rules.hpp"

namespace datacharter::analysis {

using record::Cause;
using record::Verdict;

std::vector<Cause> causes_of(const Outcome& outcome, const ShowTrial& show) {
  std::vector<Cause> causes;
  for (const record::Trial* trial : outcome.trials) {
    if (outcome.verdict != Verdict::fail || trial->causes.empty()) continue;
    for (Cause& cause : show(*trial).causes) {
      if (std::ranges::count(causes, cause.summary, &Cause::summary) == 0) causes.push_back(std::move(cause));
    }
  }
  const auto is_unknown = [](const Cause& cause) { return cause.kind == Cause::Kind::unknown; };
  if (!std::ranges::all_of(causes, is_unknown)) std::erase_if(causes, is_unknown);
  std::ranges::stable_partition(causes, &Cause::confirmed);
  return causes;
}

std::string witness_of(const Outcome& outcome, const ShowTrial& show) {
  const record::Trial* lucky = nullptr;
  size_t earned = 0;
  size_t lucky_samples = 0;
  for (const record::Trial* trial : outcome.trials) {
    if (!lucky && !trial->witness.empty()) lucky = trial;
    lucky_samples += trial->witness.empty() ? 0 : 1;
    earned += trial->witness.empty() && trial->verdict == Verdict::pass ? 1 : 0;
  }
  const size_t half = outcome.samples.graded() / 2;
  return outcome.is_graded() && earned <= half && earned + lucky_samples > half ? show(*lucky).witness : "";
}

std::vector<LuckyCase> lucky_cases(const Scorecard& card, const ShowTrial& show) {
  std::vector<LuckyCase> cases;
  for (const SuiteScore& suite : card.suites) {
    for (const CaseScore& one : suite.cases) {
      if (std::string witness = witness_of(one.main(), show); !witness.empty())
        cases.push_back({case_name(card.suites.size(), suite, one), std::move(witness)});
    }
  }
  return cases;
}

std::vector<CauseGroup> group_causes(const Scorecard& card, const ShowTrial& show) {
  std::vector<CauseGroup> groups;
  std::map<std::pair<Cause::Kind, std::string>, size_t> places;
  for (const SuiteScore& suite : card.suites) {
    for (const CaseScore& one : suite.cases) {
      for (Cause& cause : causes_of(one.main(), show)) {
        const auto [place, is_new] = places.try_emplace({cause.kind, cause.summary}, groups.size());
        if (is_new) groups.push_back({std::move(cause)});
        groups[place->second].cases.push_back(case_name(card.suites.size(), suite, one));
      }
    }
  }
  for (CauseGroup& group : groups) {
    const auto& guides = card.variants.front().variant->guides;
    const auto found =
        std::ranges::find_if(guides, [&](const auto& one) { return states_rule(one.text, group.cause); });
    if (found != guides.end()) group.guide = found->name;
  }
  std::ranges::stable_sort(groups, std::greater(), [](const CauseGroup& group) {
    return std::pair(group.cause.kind != Cause::Kind::unknown, group.cases.size());
  });
  return groups;
}

}  // namespace datacharter::analysis
