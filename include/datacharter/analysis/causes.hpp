#pragma once

#include "datacharter/analysis/scorecard.hpp"

namespace datacharter::analysis {

/// One mistake, and the cases that fail by it.
struct CauseGroup {
  record::Cause cause;
  util::Strings cases;  ///< As `case_name` gives them.
  std::string guide;    ///< One that the agent was given, and that states the rule. Empty when none does.
};

/// Gives a trial as it may be shown.
using ShowTrial = std::function<record::Trial(record::Trial)>;

/// Those of its failed samples, each once. `unknown` is there only if nothing else is.
std::vector<record::Cause> causes_of(const Outcome& outcome, const ShowTrial& show = std::identity());
/// Empty unless the case is lucky: it would not pass without its lucky samples, or fails because of them.
std::string witness_of(const Outcome& outcome, const ShowTrial& show = std::identity());

struct LuckyCase {
  std::string name;
  std::string witness;
};

/// Of the first variant.
std::vector<LuckyCase> lucky_cases(const Scorecard& card, const ShowTrial& show = std::identity());

/// The causes of the first variant's failed cases, with the largest group first and `unknown` last.
std::vector<CauseGroup> group_causes(const Scorecard& card, const ShowTrial& show = std::identity());

}  // namespace datacharter::analysis
