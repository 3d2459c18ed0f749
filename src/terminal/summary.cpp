#include <fmt/core.h>

#include <utility>

#include "datacharter/analysis/gate.hpp"
#include "datacharter/terminal/terminal.hpp"

namespace datacharter::terminal {

using analysis::Comparison;
using analysis::Scorecard;
using record::Verdict;
using util::count_of;

namespace {

double share(size_t part, size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

std::string sample_lines(const record::Run& run, const Scorecard& card) {
  std::string text;
  const auto rates = analysis::pass_rates(card.suites, run.plan.samples);
  if (rates.size() > 1) {
    text = fmt::format("  pass@1 {1} · pass@{0} {2} (any of {0} samples) · pass^{0} {3} (all of them)\n", rates.size(),
                       percent(rates.front().any), percent(rates.back().any), percent(rates.back().all));
  }
  const util::Strings flaky = analysis::flaky_cases(card);
  return flaky.empty() ? text : text + fmt::format("  Flaky: {}\n", name_some(flaky));
}

std::string coverage_lines(const analysis::Coverage& coverage) {
  const analysis::Coverage::Share& all = coverage.all;
  if (coverage.layers.empty() && all.total() < 2) return "";
  std::string text =
      fmt::format("  Coverage: {} of {} ({})", all.covered.size(),
                  count_of(all.total(), coverage.layers.empty() ? "table" : "dbt model"), percent(all.fraction()));
  for (const auto& [layer, part] : coverage.layers)
    text += fmt::format(" · {} {}/{}", layer, part.covered.size(), part.total());
  if (!all.uncovered.empty()) text += "\n  Not covered: " + name_some(all.uncovered);
  return text + "\n";
}

std::string regression_lines(const record::RunHeader& run, const Style& style, const std::string& workspace) {
  std::string text;
  for (const auto& regression : run.regressions) {
    text += fmt::format("{} {}\n", style.by_verdict(Verdict::fail, "▼"),
                        util::join(describe_regression(run, regression, workspace), "\n  "));
  }
  if (run.data_changed.empty()) return text;
  return text + fmt::format("  The data changed, so there is no earlier run to compare with for: {}\n",
                            name_some(run.data_changed));
}

std::vector<Ruling> threshold_rulings(const record::Run& run, const Scorecard& card, double threshold) {
  std::vector<Ruling> all;
  for (const auto& suite : card.suites) {
    const bool held = analysis::meets_threshold(suite, threshold);
    // A rate on some of the cases says nothing of the suite's.
    const char* whole = held ? "Gate held" : "Gate failed";
    const char* partial = held ? "Threshold met on a partial run" : "Gate failed on a partial run";
    all.push_back({held ? Verdict::pass : Verdict::fail,
                   fmt::format("{}: {} passed {} of {} ({:.4g}%), and the threshold is {:g}%",
                               run.header.filtered ? partial : whole, plain(suite.planned->name), suite.tally.passed,
                               suite.tally.graded(), suite.tally.rate().value_or(0) * 100, threshold * 100)});
  }
  return all;
}

}  // namespace

std::string describe_counts(const Scorecard& card) {
  const record::Tally& tally = card.tally;
  util::Strings parts;
  if (tally.graded() > 0) {
    parts.push_back(fmt::format("{} of {} (95% interval {})", tally.passed, count_of(tally.graded(), "graded case"),
                                describe_wilson(tally)));
  }
  if (card.unanswered > 0) parts.push_back(fmt::format("{} gave no answer", card.unanswered));
  if (tally.errors > card.unfinished) parts.push_back(count_of(tally.errors - card.unfinished, "error"));
  if (card.unfinished > 0) parts.push_back(fmt::format("{} not run", card.unfinished));
  if (tally.skipped > 0) parts.push_back(fmt::format("{} skipped", tally.skipped));
  return util::join(parts, " · ");
}

std::string describe_spending(const record::Run& run, const Scorecard& card) {
  util::Strings parts;
  if (card.usage.input + card.usage.output > 0) parts.push_back(describe_usage(card.usage));
  if (const auto& change = run.header.baseline; change && change->usage.input > 0)
    parts.push_back(fmt::format("{} of them for the gate's fresh samples",
                                util::with_commas(change->usage.input + change->usage.output)));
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

std::vector<Ruling> rulings(const record::Run& run, const Scorecard& card) {
  const auto warn = [](const std::string& text) { return std::vector<Ruling>{{Verdict::error, text}}; };
  const std::string resume =
      run.header.is_resumable() ? " What is finished is stored, and --resume asks only for the rest." : "";
  if (run.header.status == record::Status::running) return warn("Still running.");
  if (run.header.status == record::Status::interrupted) return warn("Interrupted." + resume);
  if (!run.header.stop_reason.empty()) return warn("Stopped early, so the run is incomplete.");
  if (run.header.status == record::Status::incomplete)
    return warn("Incomplete: an error is not a wrong answer, so the run cannot be judged." + resume);
  if (card.tally.skipped > 0 && (run.is_gated() || card.tally.graded() == 0)) {
    return warn(fmt::format("The run cannot be judged with {} skipped. Add --judge, or give them checks.",
                            count_of(card.tally.skipped, "case")));
  }
  std::vector<Ruling> all;
  if (run.plan.threshold) all = threshold_rulings(run, card, *run.plan.threshold);
  if (const auto ruling = regression_ruling(run)) all.push_back(*ruling);
  return all;
}

std::string headline(const Scorecard& card, const Style& style) {
  if (card.tally.graded() == 0) return style.by_verdict(Verdict::error, "Nothing was graded");
  std::string text = style.bold(percent(card.tally.rate()) + " passed");
  bool has_proposal = false;
  for (const Comparison& comparison : card.comparisons) {
    const record::Contrast::Kind kind = comparison.contrast.kind;
    // The first of a proposal's contrasts is of the whole of it.
    const bool is_proposal = kind == record::Contrast::Kind::proposal && !std::exchange(has_proposal, true);
    const bool is_context = kind == record::Contrast::Kind::guides || kind == record::Contrast::Kind::docs;
    if (comparison.unpaired > 0 || (!is_context && !is_proposal)) continue;
    text += fmt::format("  ({}: {}  →  lift: {})", is_proposal ? "without the proposal" : name_of(kind) + " off",
                        percent(share(comparison.passed_without, comparison.pairs)),
                        style.bold(signed_percent(comparison.effect())));
  }
  return text;
}

std::string run_summary(const record::Run& run, const Scorecard& card, const Style& style, Detail detail,
                        const std::string& workspace) {
  std::string text;
  if (detail != Detail::quiet || card.tally.graded() == 0 || card.tally.errors + card.tally.skipped > 0)
    text += "  " + describe_counts(card) + "\n";
  if (card.unjudged > 0) {
    text +=
        fmt::format("  {} went unjudged, and only the checks were graded. Add --judge to grade expected_answer too.\n",
                    util::count_of(card.unjudged, "answer"));
  }
  if (detail != Detail::quiet) {
    text += cause_lines(card, style) + sample_lines(run, card) + comparison_view(run, card, style);
    if (card.tally.graded() > 0) text += coverage_lines(card.coverage);
    text += fmt::format(
        "  {}\n  {}\n", style.dim(describe_spending(run, card)),
        style.dim(plain(fmt::format("run {} · {} · on {}", run.header.id, run.header.model, run.header.engine))));
  }
  if (run.header.baseline) text += baseline_lines(*run.header.baseline, style);
  if (run.plan.shard)
    text += fmt::format("  Shard {}/{}. `datacharter runs merge` joins the shards' --json reports.\n",
                        run.plan.shard->index, run.plan.shard->count);
  if (!run.header.replay_of.empty())
    text += fmt::format("  Replayed: no model was asked. The recording is of {}.\n", plain(run.header.replay_of));
  for (const auto& note : run.header.notes) text += fmt::format("  Note: {}\n", plain(note));
  if (run.pruned_reads) text += "  Retention has removed its transcripts.\n";
  text += regression_lines(run.header, style, workspace);
  for (const Ruling& ruling : rulings(run, card))
    text += fmt::format("{} {}\n", style.mark(ruling.verdict), ruling.text);
  return text;
}

}  // namespace datacharter::terminal
