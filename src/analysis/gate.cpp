#include "datacharter/analysis/gate.hpp"

namespace datacharter::analysis {

bool reaches(double rate, double mark) {
  // "70.1%" and 701 of 1,000 can differ in their last bit.
  constexpr double k_rounding = 1e-12;
  return rate + k_rounding >= mark;
}

bool meets_threshold(const SuiteScore& suite, double threshold) {
  return reaches(suite.tally.rate().value_or(-1), threshold);
}

Conclusion conclude(const record::Run& run, const Scorecard& card) {
  if (run.header.status == record::Status::interrupted) return Conclusion::interrupted;
  if (run.header.status != record::Status::complete || card.tally.graded() == 0) return Conclusion::not_judged;
  if (!run.plan.threshold) return Conclusion::held;
  if (card.tally.skipped > 0) return Conclusion::not_judged;
  const bool held = std::ranges::all_of(
      card.suites, [&](const SuiteScore& suite) { return meets_threshold(suite, *run.plan.threshold); });
  return held ? Conclusion::held : Conclusion::gate_failed;
}

}  // namespace datacharter::analysis
