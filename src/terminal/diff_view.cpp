#include <fmt/core.h>

#include "datacharter/terminal/terminal.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::terminal {

using analysis::Blame;
using analysis::Change;
using record::Verdict;

namespace {

std::string guide_lines(const record::Run& before, const record::Run& after, const Change& change, const Style& style) {
  constexpr size_t k_most_bytes = 4000;
  const std::string lines = analysis::text_diff(before, after, change);
  return lines.empty() ? "" : style.quoted("", "", util::excerpt(lines, k_most_bytes));
}

std::string sample_table(const record::Run& experiment, const std::vector<Blame>& findings, const Style& style) {
  std::vector<util::Strings> rows = {util::map(experiment.plan.variants, &record::Variant::name)};
  rows[0].insert(rows[0].begin(), "samples passed");
  for (const Blame& finding : findings) {
    util::Strings& row = rows.emplace_back(util::Strings{finding.name});
    for (const analysis::Outcome& outcome : finding.score->by_variant)
      row.push_back(fmt::format("{} of {}", outcome.samples.passed, outcome.samples.graded()));
  }
  return style.table(rows);
}

}  // namespace

std::string diff_view(const record::Run& before, const record::Run& after, const Style& style) {
  const analysis::RunDiff diff = analysis::diff_runs(before, after);
  std::string text = style.bold(plain(fmt::format("From run {} to {}", before.header.id, after.header.id))) + "\n";
  if (diff.changes.empty() && diff.values.moved.empty()) text += "  Nothing that is recorded changed.\n";
  for (const Change& change : diff.changes)
    text += fmt::format("  Changed: {}\n{}", plain(change.description), guide_lines(before, after, change, style));
  text += moved_lines(diff.values, style, "  ");
  const auto list = [&](const std::string& label, const util::Strings& cases) {
    if (!cases.empty()) text += fmt::format("  {}: {}\n", label, name_some(cases));
  };
  list(style.mark(Verdict::pass) + " fixed", diff.cases.gained);
  list(style.mark(Verdict::fail) + " broken", diff.cases.lost);
  list("+ added", diff.added);
  list("- removed", diff.removed);
  if (diff.cases.pairs == 0) return text + "  No case was graded in both.\n";
  if (diff.cases.gained.size() + diff.cases.lost.size() + diff.cases.unpaired == 0)
    return text + "  No case changed its verdict.\n";
  return text + paired_test_lines(diff.cases, "second run");
}

std::string blame_view(const record::Run& before, const record::Run& after, const record::Run& experiment,
                       const Style& style) {
  const analysis::Scorecard card = analysis::score(experiment);
  const std::vector<Blame> findings = analysis::find_causes(experiment, card);
  std::string text = style.bold(plain(fmt::format("{} broke from run {} to {}", util::count_of(findings.size(), "case"),
                                                  before.header.id, after.header.id))) +
                     "\n" + sample_table(experiment, findings, style) + "\n";
  const auto say = [&](Verdict mark, const std::string& heading, const auto& applies) {
    util::Strings cases;
    for (const Blame& finding : findings) {
      if (applies(finding)) cases.push_back(finding.name);
    }
    if (!cases.empty()) text += fmt::format("{} {}: {}\n", style.mark(mark), heading, name_some(cases));
    return !cases.empty();
  };
  util::Strings not_undone;
  for (const Change& change : analysis::changes_between(before, after)) {
    if (change.kind == Change::Kind::other) not_undone.push_back(change.description);
    if (say(Verdict::fail, fmt::format("At fault: {}. Undoing that mends", style.bold(plain(change.description))),
            [&](const Blame& finding) { return util::has(finding.causes, change.description); }))
      text += guide_lines(before, after, change, style);
  }
  const auto is = [](Blame::Kind kind) { return [kind](const Blame& finding) { return finding.kind == kind; }; };
  say(Verdict::fail, "Mended only by undoing several changes together", is(Blame::Kind::combination));
  say(Verdict::error, "Flaky, since they pass at times with nothing undone", is(Blame::Kind::flaky));
  say(Verdict::error, "Too few graded samples to tell (see --samples)", is(Blame::Kind::unclear));
  if (say(Verdict::error, "Failing with the earlier guides and model too", is(Blame::Kind::unexplained))) {
    text += not_undone.empty() ? "  The earlier pass was luck, or the model behind the name has changed.\n"
                               : fmt::format("  What could not be undone: {}.\n", name_some(not_undone, "; "));
  }
  if (experiment.header.status != record::Status::complete)
    text += style.mark(Verdict::error) + " The experiment is incomplete.\n";
  return text +
         fmt::format("  {}\n",
                     style.dim(plain(fmt::format("run {} · {}", experiment.header.id, describe_usage(card.usage)))));
}

}  // namespace datacharter::terminal
