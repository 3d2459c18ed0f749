#pragma once

#include "datacharter/analysis/scorecard.hpp"
#include "datacharter/util/json.hpp"
#include "datacharter/workspace/suite.hpp"

namespace datacharter::analysis {

/// An earlier run, as far as a gate needs it.
struct Baseline {
  struct Case {
    std::string suite;
    std::string id;
    std::string question;
    std::optional<bool> passed;   ///< Nothing when it had no verdict.
    std::map<int, bool> samples;  ///< Whether each graded sample passed, by its number.
    std::vector<record::Expected> expected;
  };

  std::string run;
  std::string fingerprint;
  util::Strings suite_refs;
  util::Strings suites_left_out;
  bool filtered = false;  ///< It left out some cases of its suites.
  std::vector<Case> cases;
  std::optional<record::Variant> variant;  ///< Unknown for a report that carries no guides.
  std::string model;
  std::string engine;
  record::Plan settings;  ///< Without its suites and variants.
};

Baseline baseline_of(const record::Run& run);
/// Throws unless it is a JSON report.
Baseline baseline_of(const Json& report);

/// What became of each case, with no break confirmed yet. `suites` are all of the workspace's, so that a case which was
/// only left out of this run is not taken for one that was moved or removed.
record::BaselineChange compare_with(const Baseline& baseline, const record::Run& run, const Scorecard& card,
                                    std::span<const workspace::Suite> suites);

/// The latest of some runs, oldest first, that did not regress. With no fresh samples to go by, a run regressed when it
/// fell broadly, or when a case that had always passed has failed ever since.
const Baseline& last_unregressed(std::span<const Baseline> runs, std::span<const workspace::Suite> suites);

/// The change of a whole run, from those of all of its shards.
record::BaselineChange merge_changes(std::span<const record::BaselineChange> shards);

}  // namespace datacharter::analysis
