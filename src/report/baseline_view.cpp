#include "datacharter/report/baseline_view.hpp"

#include <fmt/core.h>

namespace datacharter::report {

using record::Verdict;

namespace {

constexpr size_t k_most_listed = 20;

std::string describe(const record::Break& one) {
  const std::string name = plain(one.suite + "/" + one.id);
  if (one.now.graded() == 0) return "broke: " + name;
  return fmt::format("{}: {} passed {} of {} fresh samples{}", one.confirmed ? "confirmed" : "not confirmed", name,
                     one.now.passed, one.now.graded(),
                     one.before ? fmt::format(", and {} of {} with the baseline's guides and model", one.before->passed,
                                              one.before->graded())
                                : "");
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

std::string baseline_lines(const record::BaselineChange& change, const Style& style) {
  std::string text =
      fmt::format("  {} {}\n", baseline_headline(change), style.dim(plain("(the baseline is run " + change.run + ")")));
  if (change.other_data) text += "    The baseline ran on other data.\n";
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
  if (!change.recheck_run.empty())
    text += style.dim(plain("The fresh samples are run " + change.recheck_run).insert(0, "    ")) + "\n";
  return text;
}

std::string regression_gate_line(const record::BaselineChange& change, const Style& style) {
  if (const size_t confirmed = change.confirmed(); confirmed > 0)
    return fmt::format("{} Gate failed: {} confirmed since the baseline\n", style.mark(Verdict::fail),
                       util::count_of(confirmed, "break"));
  if (change.is_open())
    return fmt::format("{} The regression gate cannot be judged: {}\n", style.mark(Verdict::error),
                       change.pairs == 0 ? "no case is in the baseline." : plain(change.undecided));
  return fmt::format("{} Gate held: no break since the baseline is confirmed\n", style.mark(Verdict::pass));
}

}  // namespace datacharter::report
