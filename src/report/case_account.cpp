#include <fmt/core.h>

#include "datacharter/govern/sharing.hpp"
#include "datacharter/report/reports.hpp"
#include "datacharter/terminal/terminal.hpp"

namespace datacharter::report {

const record::Trial* telling_trial(const analysis::CaseScore& one) {
  const auto& trials = one.main().trials;
  if (!analysis::witness_of(one.main()).empty())
    return *std::ranges::find_if(trials, [](const record::Trial* trial) { return !trial->witness.empty(); });
  const auto found = std::ranges::find(trials, one.main().verdict, &record::Trial::verdict);
  return found == trials.end() ? nullptr : *found;
}

std::string reason_for(const analysis::CaseScore& one) {
  if (one.main().verdict == record::Verdict::skipped) return "only --judge can grade it";
  const record::Trial* trial = telling_trial(one);
  if (!trial) return "the run stopped before it was finished";
  const auto check = std::ranges::find(trial->checks, trial->verdict, &record::Check::verdict);
  if (check == trial->checks.end()) return name_of(trial->verdict);
  const record::Trial shared = govern::for_sharing(*trial);
  std::string reason = fmt::format("{}: {}", check->type, shared.checks[check - trial->checks.begin()].detail);
  for (const record::Cause& cause : shared.causes) reason += cause.confirmed ? "; the query " + cause.summary : "";
  return terminal::plain(reason);
}

std::string account_of(const analysis::CaseScore& one) {
  const terminal::Style style(nullptr);
  const record::Trial* trial = telling_trial(one);
  const record::Tally& samples = one.main().samples;
  return style.quoted("", "question", terminal::clip(one.planned->question, false)) +
         (trial ? terminal::trial_lines(govern::for_sharing(*trial), style, "", false) : "") +
         (one.main().trials.size() > 1
              ? fmt::format("{} of {} samples passed\n", samples.passed, one.main().trials.size())
              : "") +
         terminal::plain(one.planned->location.text()) + "\n";
}

}  // namespace datacharter::report
