#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "datacharter/record/run.hpp"
#include "datacharter/stats/stats.hpp"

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

/// One case under one variant.
struct Outcome {
  record::Verdict verdict = record::Verdict::error;
  record::Tally samples;
  bool unfinished = false;  ///< Undecided for want of trials, not because one went wrong.
  std::vector<const record::Trial*> trials;

  bool is_graded() const { return verdict == record::Verdict::pass || verdict == record::Verdict::fail; }
  bool is_flaky() const { return samples.passed > 0 && samples.failed > 0; }
};

struct CaseScore {
  const record::PlannedCase* planned = nullptr;
  std::vector<Outcome> by_variant;

  const Outcome& main() const { return by_variant.front(); }
};

/// A contrast, over the cases that were graded on both sides.
struct Comparison {
  record::Contrast contrast;
  size_t pairs = 0;
  size_t unpaired = 0;  ///< Cases left out because a side has an error.
  size_t passed_without = 0;
  util::Strings gained;
  util::Strings lost;
  double p_value = 1;  ///< Holm-corrected across the run's contrasts of the same kind.

  void add(const std::string& name, const Outcome& with, const Outcome& without);

  // These need at least one pair.
  double effect() const;
  stats::Interval interval() const { return stats::paired_difference(gained.size(), lost.size(), pairs); }
  double raw_p_value() const { return stats::mcnemar_p_value(gained.size(), lost.size()); }
  bool is_significant() const { return p_value < stats::k_significance; }
};

struct SuiteScore {
  const record::PlannedSuite* planned = nullptr;
  record::Tally tally;
  std::vector<CaseScore> cases;
  std::vector<Comparison> comparisons;
};

/// One variant, over all suites.
struct VariantScore {
  const record::Variant* variant = nullptr;
  record::Tally tally;
  record::Usage usage;
  size_t reused = 0;                     ///< Trials, which add nothing to the usage.
  std::optional<double> median_seconds;  ///< Of its graded trials.
  util::Strings sent;                    ///< Each form of request that its trials were asked with.
};

/// Points into the run that it scores.
struct Scorecard {
  std::vector<SuiteScore> suites;
  record::Tally tally;
  std::vector<Comparison> comparisons;
  size_t unfinished = 0;    ///< Of the tally's errors.
  size_t unanswered = 0;    ///< Of its failures, those without a final answer in any sample.
  size_t unjudged = 0;      ///< Expected answers that no judge read, in cases that were graded by their checks alone.
  bool has_errors = false;  ///< Under any variant.
  record::Usage usage;      ///< A gate's fresh samples included.
  std::vector<VariantScore> variants;
  Coverage coverage;
};

Scorecard score(const record::Run& run);
std::vector<record::SuiteSummary> summarise(const Scorecard& card);

size_t variant_index(const record::Plan& plan, const std::string& name);
/// A case's id, behind its suite's name when there is more than one suite.
std::string case_name(size_t suites, const SuiteScore& suite, const CaseScore& one);

/// Of the first variant, as `case_name` gives them.
util::Strings flaky_cases(const Scorecard& card);

/// pass@k and pass^k, from k = 1, averaged over the graded cases. Empty when samples were left out, as by
/// --stop-early, since which ones depends on the verdicts.
std::vector<stats::PassRates> pass_rates(std::span<const SuiteScore> suites, size_t samples);

/// Pass or fail once no further sample could change it, and error until then.
record::Verdict majority(const record::Tally& samples, size_t planned);
/// The fewest further samples that could settle the majority.
size_t samples_to_decide(const record::Tally& samples, size_t planned);

}  // namespace datacharter::analysis
