#pragma once

#include <map>
#include <string>

#include "datacharter/record/run.hpp"

namespace datacharter::analysis {

/// Which of a dbt project's models, or else of the workspace's tables, a run touched.
struct Coverage {
  struct Share {
    util::Strings covered;
    util::Strings uncovered;

    size_t total() const { return covered.size() + uncovered.size(); }
    double fraction() const;
  };

  Share all;
  std::vector<std::pair<std::string, Share>> layers;  ///< From staging to marts. Empty without dbt.
  util::Strings only_declared;                        ///< Covered on a case's word, though the agent never read them.
};

/// Joins what the first variant read with what the cases that it ran declare.
Coverage measure_coverage(const record::Run& run);

}  // namespace datacharter::analysis
