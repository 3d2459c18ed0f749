#pragma once

#include <cstdint>

#include "datacharter/analysis/scorecard.hpp"

namespace datacharter::analysis {

/// What `improve` made of one mistake.
struct RuleFinding {
  enum class Fate : uint8_t {
    proven,
    in_doubt,      ///< It mends cases, but see `Improvement::is_in_doubt`.
    already_said,  ///< `guide` has the rule, so the agent ignored it.
    contradicted,  ///< `guide` has what the agent did, in `passage`.
    breaks_cases,
    did_not_help,
    one_case_only,
    gives_away,
    protected_data,
    no_rule  ///< None could be worded.
  };

  Fate fate = Fate::no_rule;
  util::Strings causes;  ///< Their summaries. Empty for a failure that has none.
  util::Strings cases;   ///< Those that failed by it.
  std::string rule;      ///< Empty unless it was tried.
  bool model_written = false;
  std::string guide;
  std::string passage;
  util::Strings mended;
  util::Strings broken;
};

/// A guide's file, with the proven rules added.
struct GuideEdit {
  std::string name;
  std::string before;
  std::string after;
  std::string written_to;  ///< Relative to the workspace.
};

struct Improvement {
  record::RunHeader run;
  std::vector<RuleFinding> findings;  ///< In the order of their fates.
  std::vector<GuideEdit> edits;
  size_t drafting_cases = 0;
  size_t held_out_cases = 0;
  Comparison drafting;
  Comparison held_out;
  util::Strings errors;                 ///< The cases on which some step could not be judged.
  util::Strings skipped;                ///< The cases that cannot be graded, so that a break of one would not show.
  bool has_unreviewed_wording = false;  ///< With --reuse, a rule may be in words that the model had not given before.
  size_t trials = 0;                    ///< Those that were asked, and not reused.
  record::Usage usage;                  ///< The drafting model's included.

  /// Whether every step was taken, though some cases may have ended in errors.
  bool is_finished() const { return run.status != record::Status::interrupted && run.stop_reason.empty(); }
  /// Whether the held-out cases gained more than chance explains.
  bool shows_gain() const { return held_out.is_significant() && held_out.gained.size() > held_out.lost.size(); }
  bool shows_loss() const { return held_out.is_significant() && !shows_gain(); }
  /// Whether the rules do harm, or cases without a verdict leave that open.
  bool is_in_doubt() const { return shows_loss() || !errors.empty() || !skipped.empty(); }
};

}  // namespace datacharter::analysis
