#include <fmt/core.h>

#include "datacharter/analysis/gate.hpp"
#include "datacharter/report/terminal.hpp"

namespace datacharter::report {

using analysis::Comparison;
using analysis::Scorecard;
using record::Verdict;
using util::count_of;

namespace {

constexpr double k_significance = 0.05;

double share(size_t part, size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

std::string headline(const Scorecard& card, const Style& style) {
  if (card.tally.graded() == 0) return style.by_verdict(Verdict::error, "Nothing was graded");
  std::string text = style.bold(percent(card.tally.rate()) + " passed");
  for (const Comparison& comparison : card.comparisons) {
    if (comparison.unpaired > 0) continue;
    text += fmt::format("  ({} off: {}  →  lift: {})", comparison.subject,
                        percent(share(comparison.passed_without, comparison.pairs)),
                        style.bold(signed_percent(comparison.effect())));
  }
  return text;
}

std::string counts(const Scorecard& card) {
  const record::Tally& tally = card.tally;
  util::Strings parts;
  if (tally.graded() > 0) {
    const stats::Interval interval = stats::wilson(tally.passed, tally.graded());
    parts.push_back(fmt::format("{} of {} (95% interval {:.1f}–{:.1f}%)", tally.passed,
                                count_of(tally.graded(), "graded case"), interval.low * 100, interval.high * 100));
  }
  if (card.unanswered > 0) parts.push_back(fmt::format("{} gave no answer", card.unanswered));
  if (tally.errors > card.unfinished) parts.push_back(count_of(tally.errors - card.unfinished, "error"));
  if (card.unfinished > 0) parts.push_back(fmt::format("{} not run", card.unfinished));
  if (tally.skipped > 0) parts.push_back(fmt::format("{} skipped", tally.skipped));
  return util::join(parts, " · ");
}

std::string comparison_lines(const Comparison& comparison) {
  if (comparison.pairs == 0)
    return fmt::format("  No lift was measured: no case was graded both with and without the {}.\n",
                       comparison.subject);
  std::string text;
  if (comparison.unpaired > 0) {
    text = fmt::format("  Only {} of {} were graded on both sides. On those alone:\n", comparison.pairs,
                       count_of(comparison.pairs + comparison.unpaired, "case"));
  }
  const double p = comparison.p_value();
  const stats::Interval interval = comparison.interval();
  text += fmt::format("  The {} fixed {} and broke {} (95% interval {} to {}, {}){}\n", comparison.subject,
                      comparison.gained.size(), comparison.lost.size(), signed_percent(interval.low),
                      signed_percent(interval.high),
                      p < 0.001 ? "p < 0.001" : fmt::format("p = {:.{}g}", p, p < k_significance ? 2 : 3),
                      p < k_significance ? "" : ": too few to tell from chance");
  return comparison.lost.empty()
             ? text
             : text + fmt::format("  Broken by the {}: {}\n", comparison.subject, name_some(comparison.lost));
}

std::string spending(const record::Run& run, const Scorecard& card) {
  util::Strings parts;
  if (card.usage.input + card.usage.output > 0) parts.push_back(describe_usage(card.usage));
  const size_t reused = std::ranges::count_if(run.trials, &record::Trial::reused);
  if (reused > 0) parts.push_back(fmt::format("{} of {} reused", reused, count_of(run.trials.size(), "trial")));
  double waited = 0;
  for (const auto& trial : run.trials) waited += trial.reused ? 0 : trial.seconds;
  const bool asked = run.header.replay_of.empty() && run.trials.size() > reused;
  parts.push_back(
      duration(run.header.seconds) +
      (asked ? fmt::format(" ({} a trial)", duration(waited / static_cast<double>(run.trials.size() - reused))) : ""));
  return util::join(parts, " · ");
}

std::string gate_lines(const record::Run& run, const Scorecard& card, const Style& style) {
  std::string text;
  for (const auto& suite : card.suites) {
    const double threshold = run.plan.threshold.value_or(0);
    const bool held = analysis::meets_threshold(suite, threshold);
    text += fmt::format("{} Gate {}: {} passed {} of {} ({:.4g}%), and the threshold is {:g}%\n",
                        style.mark(held ? Verdict::pass : Verdict::fail), held ? "held" : "failed",
                        plain(suite.planned->name), suite.tally.passed, suite.tally.graded(),
                        suite.tally.rate().value_or(0) * 100, threshold * 100);
  }
  return text;
}

std::string conclusion_lines(const record::Run& run, const Scorecard& card, const Style& style) {
  const auto warn = [&](const std::string& text) { return fmt::format("{} {}\n", style.mark(Verdict::error), text); };
  const std::string resume =
      run.header.replay_of.empty() ? " What is finished is stored, and --resume asks only for the rest." : "";
  if (run.header.status == record::Status::running) return warn("Still running.");
  if (run.header.status == record::Status::interrupted) return warn("Interrupted." + resume);
  if (!run.header.stop_reason.empty()) return warn("Stopped early, so the run is incomplete.");
  if (run.header.status == record::Status::incomplete)
    return warn("Incomplete: an error is not a wrong answer, so the run cannot be judged." + resume);
  if (card.tally.skipped > 0 && (run.plan.threshold || card.tally.graded() == 0)) {
    return warn(fmt::format("The run cannot be judged with {} skipped. Add --judge, or give them checks.",
                            count_of(card.tally.skipped, "case")));
  }
  return run.plan.threshold ? gate_lines(run, card, style) : "";
}

}  // namespace

std::string run_summary(const record::Run& run, const Scorecard& card, const Style& style, Detail detail) {
  std::string text = headline(card, style) + "\n";
  if (detail != Detail::quiet || card.tally.graded() == 0 || card.tally.errors + card.tally.skipped > 0)
    text += "  " + counts(card) + "\n";
  if (detail != Detail::quiet) {
    for (const Comparison& comparison : card.comparisons) text += comparison_lines(comparison);
    text += fmt::format("  {}\n  {}\n", style.dim(spending(run, card)),
                        style.dim(plain(fmt::format("run {} · {}", run.header.id, run.header.model))));
  }
  if (!run.header.replay_of.empty())
    text += fmt::format("  Replayed: no model was asked. The recording is of {}.\n", plain(run.header.replay_of));
  for (const auto& note : run.header.notes) text += fmt::format("  Note: {}\n", plain(note));
  return text + conclusion_lines(run, card, style);
}

}  // namespace datacharter::report
