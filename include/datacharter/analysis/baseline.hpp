#pragma once

#include <map>

#include "datacharter/analysis/scorecard.hpp"
#include "datacharter/util/json.hpp"

namespace datacharter::analysis {

/// An earlier run, as far as a gate needs it.
struct Baseline {
  struct Case {
    std::string question;
    bool passed = false;
  };

  std::string run;
  std::string fingerprint;
  std::string charter;  ///< A hash; empty when it was not recorded.
  util::Strings suite_refs;
  std::map<std::pair<std::string, std::string>, Case> graded;  ///< By suite and id.
  std::optional<record::Variant> variant;                      ///< Unknown for a report that carries no guides.
};

Baseline baseline_of(const record::Run& run);
/// Throws unless it is a JSON report.
Baseline baseline_of(const Json& report);

/// Whether its guides and model are all that it takes to run the baseline's side of this suite again.
bool can_rerun(const Baseline& baseline, const record::Run& run, const record::PlannedSuite& suite);

/// Which cases broke and which were fixed, with none confirmed yet.
record::BaselineChange compare_with(const Baseline& baseline, const record::Run& run, const Scorecard& card);

/// How often to sample each of this many broken cases afresh, so that flaky ones seldom get confirmed by bad luck.
int samples_to_confirm(size_t broken);
/// Whether a case is truly broken. Alone, it must fail every fresh sample. Beside the baseline's own guides and model,
/// those must do significantly better, allowing for the number of cases that are tested. Where they are not all that
/// changed, either will do.
bool is_confirmed(const record::Break& one, size_t broken, bool more_changed = false);

}  // namespace datacharter::analysis
