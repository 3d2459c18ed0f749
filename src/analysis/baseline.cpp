#include "datacharter/analysis/baseline.hpp"

#include <nlohmann/json.hpp>

#include <cmath>

#include "datacharter/util/error.hpp"

namespace datacharter::analysis {

using util::member;
using util::text_of;

Baseline baseline_of(const record::Run& run) {
  Baseline baseline{run.header.id, run.header.fingerprint, run.plan.charter_hash(),
                    util::map(run.plan.suites, &record::PlannedSuite::ref)};
  if (!run.pruned_reads) baseline.variant = run.plan.variants[0];
  for (const SuiteScore& suite : score(run).suites) {
    for (const CaseScore& one : suite.cases) {
      if (one.main().is_graded())
        baseline.graded[{suite.planned->name, one.planned->id}] = {one.planned->question,
                                                                   one.main().verdict == record::Verdict::pass};
    }
  }
  return baseline;
}

Baseline baseline_of(const Json& report) {
  const Json& run = member(report, "run");
  if (member(report, "schema") != 1 || !member(report, "suites").is_array())
    throw Error("it is not a report that --json wrote.");
  Baseline baseline{text_of(run, "id"), text_of(run, "fingerprint"), text_of(run, "charter")};
  for (const Json& suite : report["suites"]) {
    baseline.suite_refs.push_back(text_of(suite, "ref"));
    for (const Json& one : member(suite, "cases")) {
      const std::string& verdict = text_of(one, "verdict");
      if (verdict == "pass" || verdict == "fail")
        baseline.graded[{text_of(suite, "name"), text_of(one, "id")}] = {text_of(one, "question"), verdict == "pass"};
    }
  }
  if (!run.contains("guides") || member(run, "pruned") == true) return baseline;
  record::Variant& variant =
      baseline.variant.emplace(record::Variant{.model = text_of(run, "model"), .parameters = record::Parameters()});
  for (const Json& guide : run["guides"]) variant.guides.push_back({text_of(guide, "name"), text_of(guide, "text")});
  if (const Json& variants = member(report, "variants"); variants.is_array() && !variants.empty()) {
    for (const auto& [key, value] : member(variants[0], "parameters").items())
      (*variant.parameters)[key] = util::as_text(value);
  }
  return baseline;
}

bool can_rerun(const Baseline& baseline, const record::Run& run, const record::PlannedSuite& suite) {
  // An outside agent's own code may have changed unseen.
  return !run.plan.flags.contains("outside_agent") && baseline.fingerprint == run.header.fingerprint &&
         baseline.charter == run.plan.charter_hash() && util::has(baseline.suite_refs, suite.ref);
}

record::BaselineChange compare_with(const Baseline& baseline, const record::Run& run, const Scorecard& card) {
  record::BaselineChange change{.run = baseline.run, .other_data = baseline.fingerprint != run.header.fingerprint};
  for (const SuiteScore& suite : card.suites) {
    for (const CaseScore& one : suite.cases) {
      const auto before = baseline.graded.find({suite.planned->name, one.planned->id});
      if (!one.main().is_graded() || before == baseline.graded.end() ||
          before->second.question != one.planned->question)
        continue;
      const bool passes = one.main().verdict == record::Verdict::pass;
      ++change.pairs;
      if (before->second.passed) ++change.passed_before;
      if (passes && !before->second.passed) change.fixed.push_back(suite.planned->name + "/" + one.planned->id);
      if (!passes && before->second.passed) change.broken.push_back({suite.planned->name, one.planned->id});
    }
  }
  return change;
}

int samples_to_confirm(size_t broken) {
  // The chance that any of them fails every sample, were each a coin flip.
  constexpr double k_bad_luck = 0.01;
  return static_cast<int>(std::ceil(std::log2(static_cast<double>(broken) / k_bad_luck)));
}

bool is_confirmed(const record::Break& one, size_t broken, bool more_changed) {
  if (!one.before) return one.now.passed == 0;
  if (more_changed && one.now.passed == 0) return true;
  return stats::fisher_p_value(one.before->passed, one.before->graded(), one.now.passed, one.now.graded()) *
             static_cast<double>(broken) <
         stats::k_significance;
}

}  // namespace datacharter::analysis
