#include <fmt/core.h>

#include "datacharter/analysis/gate.hpp"
#include "datacharter/analysis/run_diff.hpp"
#include "datacharter/terminal/terminal.hpp"

namespace datacharter::terminal {

using record::Verdict;

namespace {

constexpr size_t k_most_listed = 20;

std::string describe(const record::Break& one) {
  const std::string name = plain(one.suite + "/" + one.id);
  if (one.now.graded() == 0) return "broke: " + name;
  return fmt::format("{}: {} {}", one.confirmed ? "confirmed" : "not confirmed", name, describe_fresh_samples(one));
}

std::string doubt(const record::BaselineChange& change) {
  if (!change.undecided.empty()) return plain(change.undecided);
  if (change.unjudged.empty()) return "no case is in the baseline.";
  return fmt::format(
      "the baseline has no verdict for {} that may have passed before: {}. Use a baseline that graded every case, and "
      "keep a case's id when you reword it.",
      util::count_of(change.unjudged.size(), "failing case"), name_some(change.unjudged));
}

}  // namespace

std::string baseline_headline(const record::BaselineChange& change) {
  if (change.pairs == 0) return "No case was graded both here and in the baseline.";
  const auto share = [&](size_t count) { return static_cast<double>(count) / static_cast<double>(change.pairs); };
  const size_t passed = change.passed_before + change.fixed.size() - change.broken.size();
  return fmt::format("Against the baseline: {} → {} ({}) on {}, with {} fixed and {} broken",
                     percent(share(change.passed_before)), percent(share(passed)),
                     signed_percent(share(passed) - share(change.passed_before)), util::count_of(change.pairs, "case"),
                     change.fixed.size(), change.broken.size());
}

std::string describe_fresh_samples(const record::Break& one) {
  const std::string text = fmt::format("passed {} of {} fresh samples", one.now.passed, one.now.graded());
  return one.before ? fmt::format("{}, and {} of {} with the baseline's guides and model", text, one.before->passed,
                                  one.before->graded())
                    : text;
}

util::Strings baseline_changes(const record::BaselineChange& change) {
  util::Strings all = util::map(change.inputs, &record::InputChange::description);
  for (const analysis::Change& one : analysis::group_doc_changes(change.docs)) all.push_back(one.description);
  // A run that 0.3.0 or earlier stored knows only this.
  if (change.inputs.empty() && change.other_data) all.emplace_back("the data changed");
  return all;
}

std::string baseline_lines(const record::BaselineChange& change, const Style& style) {
  std::string text =
      fmt::format("  {} {}\n", baseline_headline(change), style.dim(plain("(the baseline is run " + change.run + ")")));
  const util::Strings changes = baseline_changes(change);
  for (size_t i = 0; i < std::min(changes.size(), k_most_listed); ++i)
    text += fmt::format("    Changed: {}\n", plain(changes[i]));
  if (changes.size() > k_most_listed) text += fmt::format("    and {} more\n", changes.size() - k_most_listed);
  text += moved_lines(change.values, style, "    ");
  if (!change.fixed.empty())
    text += fmt::format("    {} fixed: {}\n", style.mark(Verdict::pass), name_some(change.fixed));
  std::vector<record::Break> broken = change.broken;
  std::ranges::stable_partition(broken, &record::Break::confirmed);
  broken.resize(std::min(broken.size(), k_most_listed));
  for (const record::Break& one : broken)
    text += fmt::format("    {} {}\n",
                        style.mark(one.confirmed || one.now.graded() == 0 ? Verdict::fail : Verdict::skipped),
                        describe(one));
  if (broken.size() < change.broken.size())
    text += fmt::format("    and {} more\n", change.broken.size() - broken.size());
  const auto list = [&](const util::Strings& names, std::string_view what) {
    if (!names.empty())
      text += fmt::format("    {} {}: {}\n", util::count_of(names.size(), "case"), what, name_some(names));
  };
  list(change.unpaired, "unpaired, for want of a verdict in one of the runs");
  list(change.added, "unpaired, which the baseline lacks");
  list(change.removed, "removed since the baseline");
  if (change.left_out() > 0)
    text += fmt::format("    This run left out {} of the baseline.\n", util::count_of(change.left_out(), "case"));
  if (!change.recheck_run.empty())
    text += style.dim(plain("The fresh samples are run " + change.recheck_run).insert(0, "    ")) + "\n";
  return text;
}

std::optional<Ruling> regression_ruling(const record::Run& run) {
  const auto conclusion = analysis::regression_gate(run);
  if (!conclusion) return std::nullopt;
  const record::BaselineChange& change = *run.header.baseline;
  if (conclusion == analysis::Conclusion::not_judged)
    return Ruling{Verdict::error, "The regression gate cannot be judged: " + doubt(change)};
  if (conclusion == analysis::Conclusion::held) {
    return Ruling{Verdict::pass, fmt::format("{}: no fall and no break since the baseline is confirmed",
                                             run.header.filtered ? "No regression on a partial run" : "Gate held")};
  }
  if (!change.dropped) {
    return Ruling{Verdict::fail, fmt::format("Gate failed: {} confirmed since the baseline",
                                             util::count_of(change.confirmed(), "break"))};
  }
  return Ruling{Verdict::fail,
                fmt::format("Gate failed: since the baseline, {} went from pass to fail and {} the other way ({})",
                            util::count_of(change.samples_lost, "sample"), change.samples_gained,
                            describe_p(stats::sign_test_p_value(change.samples_lost, change.samples_gained)))};
}

}  // namespace datacharter::terminal
