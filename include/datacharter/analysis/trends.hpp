#pragma once

#include <functional>
#include <string>
#include <vector>

#include "datacharter/analysis/scorecard.hpp"

namespace datacharter::analysis {

/// One suite's runs. Replays and runs of only some of its cases are no part of it.
struct Trend {
  struct Point {
    const record::RunHeader* run = nullptr;
    const record::SuiteSummary* summary = nullptr;

    /// A proposal is listed, but is never complete in this sense.
    bool complete() const {
      return run->status == record::Status::complete && run->measures_workspace() && summary->tally.graded() > 0;
    }
    /// Null when the suite did not regress in this run.
    const record::Regression* regression() const;
  };

  std::string suite;
  std::vector<Point> points;  ///< Oldest first.
  // Between its last two complete runs, if it has two.
  std::string earlier_run;
  std::string later_run;
  util::Strings regressed;
  util::Strings fixed;
};

using RunLoader = std::function<record::Run(const std::string& id)>;

/// `runs` is newest first, and the trends point into it.
std::vector<Trend> trends(const std::vector<record::ListedRun>& runs, const RunLoader& load);

/// The suite and id of each case whose latest verdict is a fail or an error.
std::vector<std::pair<std::string, std::string>> latest_failures(const std::vector<record::ListedRun>& runs,
                                                                 const RunLoader& load);

}  // namespace datacharter::analysis
