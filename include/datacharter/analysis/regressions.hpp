#pragma once

#include "datacharter/analysis/trends.hpp"
#include "datacharter/workspace/settings.hpp"

namespace datacharter::analysis {

/// Compares each suite of a finished run with its recent comparable runs, and notes the outcome in the run's header.
/// `runs` is newest first, and includes this one.
void note_regressions(record::Run& run, const Scorecard& card, const std::vector<record::ListedRun>& runs,
                      const RunLoader& load, const workspace::RegressionRule& rule);

/// The run to hold a suite of this one against: its regression's reference, or else the latest comparable run before
/// it. Empty when there is none.
std::string reference_run(const record::RunHeader& run, const record::SuiteSummary& suite,
                          const std::vector<record::ListedRun>& runs);

}  // namespace datacharter::analysis
