#include <fmt/core.h>

#include "datacharter/analysis/gate.hpp"
#include "datacharter/report/reports.hpp"
#include "datacharter/terminal/terminal.hpp"
#include "markdown_writer.hpp"

namespace datacharter::report {

namespace {

// GitHub takes 65,536 characters in a comment. The sections before the failures have room for 57,000 between them.
constexpr size_t k_comment_bytes = 63'000;

std::string title_of(const record::Run& run, const analysis::Scorecard& card) {
  const analysis::Conclusion conclusion = analysis::conclude(run, card);
  if (conclusion == analysis::Conclusion::gate_failed) return "❌ Gate failed:";
  if (conclusion != analysis::Conclusion::held) return "⚠️ Not judged:";
  if (!run.is_gated()) return "📊";
  return run.header.filtered ? "✅ No gate failed on a partial run:" : "✅ Gate held:";
}

std::string verdict_section(const record::Run& run, const analysis::Scorecard& card, const MarkdownWriter& write) {
  std::vector<terminal::Ruling> rulings = terminal::rulings(run, card);
  if (!run.header.stop_reason.empty())
    rulings.push_back({record::Verdict::error, "The cause: " + run.header.stop_reason});
  std::ranges::stable_partition(rulings, [](const auto& one) { return one.verdict != record::Verdict::pass; });
  const auto item = [&](const terminal::Ruling& one) {
    return fmt::format("- {} {}\n", emoji_of(one.verdict), write.text(one.text));
  };
  std::string text =
      fmt::format("## {} {}\n\n{}", title_of(run, card), terminal::headline(card, terminal::Style(nullptr)),
                  MarkdownWriter::fit("", util::map(rulings, item), 2500, "on the gates"));
  if (!run.header.baseline) return text;
  text += fmt::format("**{}**\n\n", terminal::baseline_headline(*run.header.baseline));
  const size_t moved = run.header.baseline->values.moved.size();
  if (moved == 0) return text;
  return text + fmt::format(
                    "> ⚠️ **{} moved.** Cases are graded against the new values, so a pass does not show "
                    "that those are right. Check that the change was meant to move them.\n\n",
                    util::count_of(moved, "expected value"));
}

util::Strings score_cells(const std::string& name, const record::Tally& tally) {
  return {name, fmt::format("{} of {}", tally.passed, tally.graded()), terminal::percent(tally.rate()),
          tally.graded() == 0 ? "–" : terminal::describe_wilson(tally), std::to_string(tally.errors)};
}

std::string suite_table(const analysis::Scorecard& card, const MarkdownWriter& write) {
  const auto row = [&](const analysis::SuiteScore& suite) {
    util::Strings cells = score_cells(write.code(suite.planned->name), suite.tally);
    cells.push_back(std::to_string(suite.tally.skipped));
    return MarkdownWriter::row(cells);
  };
  return MarkdownWriter::fit(
      "| Suite | Passed | Pass rate | 95% interval | Errors | Skipped |\n|---|--:|--:|--:|--:|--:|\n",
      util::map(card.suites, row), 3500, "suites");
}

std::string model_table(const analysis::Scorecard& card, const MarkdownWriter& write) {
  util::Strings rows;
  for (const analysis::VariantScore& one : card.variants) {
    if (!one.variant->other_model && !rows.empty()) continue;
    util::Strings cells = score_cells(write.code(one.variant->model), one.tally);
    cells.insert(cells.end(), {terminal::describe_usage(one.usage),
                               one.median_seconds ? terminal::duration(*one.median_seconds) : "–"});
    rows.push_back(MarkdownWriter::row(cells));
  }
  if (rows.size() < 2) return "";
  return MarkdownWriter::fit(
      "| Model | Passed | Pass rate | 95% interval | Errors | Usage | Median trial |\n|---|--:|--:|--:|--:|---|--:|\n",
      rows, 1500, "models");
}

std::string comparison_table(const analysis::Scorecard& card, const MarkdownWriter& write) {
  const auto row = [&](const analysis::Comparison& one) {
    const std::string subject = write.text(terminal::noun_of(one.contrast));
    if (one.pairs == 0) return MarkdownWriter::row({subject, "–", "–", "not measured", "", ""});
    return MarkdownWriter::row({subject, terminal::signed_percent(one.effect()), terminal::describe_interval(one),
                                fmt::format("{} ({}, on {})", terminal::finding_of(one),
                                            terminal::describe_p(one.p_value), util::count_of(one.pairs, "case")),
                                write.names(one.gained), write.names(one.lost)});
  };
  return MarkdownWriter::fit(
      "| Effect of | Effect | 95% interval | Finding | Fixes | Breaks |\n|---|--:|--:|---|---|---|\n",
      util::map(card.comparisons, row), 3500, "comparisons");
}

std::string remarks_list(const record::Run& run, const analysis::Scorecard& card, const MarkdownWriter& write) {
  const record::RunHeader& header = run.header;
  util::Strings items;
  const auto add = [&](const std::string& item) { items.push_back("- " + item + "\n"); };
  if (const std::string counts = terminal::describe_counts(card); !counts.empty()) add("**Cases:** " + counts);
  if (card.unjudged > 0)
    add(fmt::format("**Unjudged:** {}, which only `--judge` would read", util::count_of(card.unjudged, "answer")));
  if (const auto rates = analysis::pass_rates(card.suites, run.plan.samples); rates.size() > 1) {
    add(fmt::format("**Samples:** one passes {} of the time, any of {} does {}, and all do {}",
                    terminal::percent(rates.front().any), rates.size(), terminal::percent(rates.back().any),
                    terminal::percent(rates.back().all)));
  }
  if (const util::Strings flaky = analysis::flaky_cases(card); !flaky.empty()) add("**Flaky:** " + write.names(flaky));
  for (const record::Regression& regression : header.regressions) {
    const util::Strings lines = terminal::describe_regression(header, regression, ".");
    add("📉 " + util::join(util::map(lines, [&](const std::string& line) { return write.text(line); }), " "));
  }
  if (const analysis::Coverage::Share& all = card.coverage.all; card.tally.graded() > 0 && all.total() > 1) {
    add(fmt::format("**Coverage:** {} of {}{}", all.covered.size(),
                    util::count_of(all.total(), card.coverage.layers.empty() ? "table" : "dbt model"),
                    all.uncovered.empty() ? "" : ", without " + write.names(all.uncovered)));
  }
  if (run.plan.shard) add(fmt::format("**Shard:** {} of {}", run.plan.shard->index, run.plan.shard->count));
  if (!header.replay_of.empty())
    add("**Replayed:** no model was asked. The recording is of " + write.code(header.replay_of));
  for (const std::string& note : header.notes) add("**Note:** " + write.text(note));
  if (run.pruned_reads) add("Retention has removed its transcripts.");
  add("**Spent:** " + terminal::describe_spending(run, card));
  add(fmt::format("**Run:** {}, of {} on {}{}", write.code(header.id), write.code(header.model),
                  write.code(header.engine), header.baseline ? ", against " + write.code(header.baseline->run) : ""));
  return MarkdownWriter::fit("", items, 4000, "remarks");
}

}  // namespace

std::string markdown_report(const record::Run& run, const analysis::Scorecard& card, const Redactor& redactor) {
  const MarkdownWriter write(redactor);
  const auto& change = run.header.baseline;
  const std::string text = verdict_section(run, card, write) + (change ? changes_section(*change, write) : "") +
                           diagnosis_sections(card, write) + (change ? baseline_cases_section(*change, write) : "") +
                           "### Scores\n\n" + suite_table(card, write) + model_table(card, write) +
                           comparison_table(card, write) + remarks_list(run, card, write);
  return text + failures_section(run, card, write, k_comment_bytes - text.size());
}

}  // namespace datacharter::report
