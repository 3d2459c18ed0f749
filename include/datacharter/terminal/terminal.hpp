#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "datacharter/analysis/causes.hpp"
#include "datacharter/analysis/run_diff.hpp"
#include "datacharter/analysis/scorecard.hpp"
#include "datacharter/analysis/trends.hpp"
#include "datacharter/record/progress.hpp"
#include "datacharter/record/run.hpp"
#include "datacharter/record/trial.hpp"
#include "datacharter/terminal/style.hpp"
#include "datacharter/util/clock.hpp"

namespace datacharter::terminal {

enum class Detail : uint8_t { quiet, brief, normal, verbose };

/// A run's cases, each failure explained in place, then its summary. `workspace` is as the user would type it.
std::string run_report(const record::Run& run, const analysis::Scorecard& card, const Style& style, Detail detail,
                       const std::string& workspace);

/// The pass rate and any lift, in our own words and figures alone.
std::string headline(const analysis::Scorecard& card, const Style& style);
/// What follows it: counts, comparisons, coverage, regressions, what was spent, and what the run comes to.
std::string run_summary(const record::Run& run, const analysis::Scorecard& card, const Style& style, Detail detail,
                        const std::string& workspace);

/// One of the things that a run comes to, such as that a gate held.
struct Ruling {
  record::Verdict verdict = record::Verdict::error;
  std::string text;
};

/// Why the run cannot be judged, or else what each of its gates came to.
std::vector<Ruling> rulings(const record::Run& run, const analysis::Scorecard& card);
/// How many cases came to each verdict.
std::string describe_counts(const analysis::Scorecard& card);
/// Tokens, cost and time.
std::string describe_spending(const record::Run& run, const analysis::Scorecard& card);

/// The causes of the failures, the largest first, and the cases that are lucky.
std::string cause_lines(const analysis::Scorecard& card, const Style& style);
/// Whether a guide states the rule. Empty for a cause that has none.
std::string guide_remark(const analysis::CauseGroup& group);
/// A trial's confirmed causes, or its witness.
std::string diagnosis_lines(const record::Trial& trial, const Style& style, std::string_view indent);

/// The change in pass rate, in our own words and figures alone.
std::string baseline_headline(const record::BaselineChange& change);
/// The change in pass rate, the inputs that changed, the cases fixed and broken, and what their fresh samples showed.
std::string baseline_lines(const record::BaselineChange& change, const Style& style);
/// Each input that differs from the baseline's, in a few words.
util::Strings baseline_changes(const record::BaselineChange& change);
/// "passed 0 of 8 fresh samples", and the same for the baseline's side.
std::string describe_fresh_samples(const record::Break& one);
/// Whether --fail-on-regression held. Nothing when it does not apply.
std::optional<Ruling> regression_ruling(const record::Run& run);

/// The first few expected values that moved, from what to what.
std::string moved_lines(const record::ValueChanges& values, const Style& style, std::string_view indent);
/// "+100%". Empty unless both are numbers, and the first is not 0.
std::string relative_change(const std::string& before, const std::string& after);
/// Further remarks on a moved value. They quote nothing from the data.
util::Strings move_remarks(const record::MovedValue& moved);

/// "guides", "model NAME" and so on.
std::string noun_of(const record::Contrast& contrast);
/// The 95% interval of its effect, and what that comes to in a few words. It needs at least one pair.
std::string describe_interval(const analysis::Comparison& comparison);
std::string finding_of(const analysis::Comparison& comparison);
/// What a run's contrasts found: a ranking of ablated guides, a table of models, and a few lines for each other.
std::string comparison_view(const record::Run& run, const analysis::Scorecard& card, const Style& style);

/// "The SUBJECT fixed 3 and broke 1", with the paired test, and whether the cases are enough to tell.
std::string paired_test_lines(const analysis::Comparison& comparison, const std::string& subject);

/// A regression in plain lines: the drop, whether chance could explain it, what changed, and the cases that broke.
/// `workspace` is as the user would type it.
util::Strings describe_regression(const record::RunHeader& run, const record::Regression& regression,
                                  const std::string& workspace);

/// What changed from one run to another, and which cases did.
std::string diff_view(const record::Run& before, const record::Run& after, const Style& style);

/// What `experiment` found of the cases that broke between the two runs.
std::string blame_view(const record::Run& before, const record::Run& after, const record::Run& experiment,
                       const Style& style);

/// Each suite's sparkline, its latest runs with their regressions, and the cases that changed.
std::string history_view(const std::vector<analysis::Trend>& trends, const Style& style, const std::string& workspace);

std::string run_list(const std::vector<record::ListedRun>& runs, size_t limit, const Style& style);

/// One trial, turn by turn, with its checks. `with_prompt` adds the system prompt.
std::string transcript_view(const record::Run& run, const record::Trial& trial, const std::string& question,
                            const Style& style, bool with_prompt);

/// A trial's SQL, answer and checks: whole, or only the end of it and what went wrong.
std::string trial_lines(const record::Trial& trial, const Style& style, std::string_view indent, bool whole);

/// A trial's checks, one a line: all of them, or only those that did not pass.
std::string check_lines(const record::Trial& trial, const Style& style, std::string_view indent, bool all);

/// What a write case did `before` the agent's turn, or after it. Unless `whole`, steps that went well are left out.
std::string log_lines(const record::Transcript& transcript, bool before, const Style& style, std::string_view indent,
                      bool whole);

std::string clip(const std::string& text, bool whole);

/// Shows on standard error how a run is going: redrawn in place on a terminal, and a line now and then in a pipe.
class ProgressView {
public:
  ProgressView() = default;
  ProgressView(const ProgressView&) = delete;
  ProgressView& operator=(const ProgressView&) = delete;
  ~ProgressView() { clear(); }

  void show(const record::Progress& progress);
  /// A single line, such as that a model is loading. "" clears it.
  void show_status(const std::string& status);
  void clear() { draw({}); }

private:
  void draw(const util::Strings& lines);
  /// Prints a plain line, unless one was printed moments ago or says the same.
  void log(const std::string& line, const std::string& suffix);

  Style m_style{stderr};
  size_t m_lines_drawn = 0;
  std::string m_last_logged;
  util::Clock::time_point m_logged_at = util::Clock::now();
};

}  // namespace datacharter::terminal
