#pragma once

#include <optional>
#include <string>
#include <vector>

#include "datacharter/record/run.hpp"
#include "datacharter/stats/proportions.hpp"

namespace datacharter::analysis {

/// One case under one variant.
struct Outcome {
  record::Verdict verdict = record::Verdict::error;
  record::Tally samples;
  bool unfinished = false;  ///< Undecided for want of trials, not because one went wrong.
  std::vector<const record::Trial*> trials;
};

struct CaseScore {
  const record::PlannedCase* planned = nullptr;
  std::vector<Outcome> by_variant;

  const Outcome& main() const { return by_variant.front(); }
};

/// A contrast, over the cases that were graded on both sides.
struct Comparison {
  std::string subject;
  size_t pairs = 0;
  size_t unpaired = 0;  ///< Cases left out because a side has an error.
  size_t passed_without = 0;
  util::Strings gained;
  util::Strings lost;

  // These need at least one pair.
  double effect() const;
  stats::Interval interval() const { return stats::paired_difference(gained.size(), lost.size(), pairs); }
  double p_value() const { return stats::mcnemar_p_value(gained.size(), lost.size()); }
};

struct SuiteScore {
  const record::PlannedSuite* planned = nullptr;
  record::Tally tally;
  std::vector<CaseScore> cases;
  std::vector<Comparison> comparisons;
};

/// Points into the run that it scores.
struct Scorecard {
  std::vector<SuiteScore> suites;
  record::Tally tally;
  std::vector<Comparison> comparisons;
  size_t unfinished = 0;    ///< Of the tally's errors.
  size_t unanswered = 0;    ///< Of its failures, those without a final answer in any sample.
  bool has_errors = false;  ///< Under any variant.
  record::Usage usage;
  util::Strings covered;  ///< The tables that the first variant read.
  util::Strings uncovered;
};

Scorecard score(const record::Run& run);
std::vector<record::SuiteSummary> summarise(const Scorecard& card);

/// Pass or fail once no further sample could change it, and error until then.
record::Verdict majority(const record::Tally& samples, size_t planned);
/// The fewest further samples that could settle the majority.
size_t samples_to_decide(const record::Tally& samples, size_t planned);

}  // namespace datacharter::analysis
