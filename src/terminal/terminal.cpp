#include "datacharter/terminal/terminal.hpp"

#include <fmt/core.h>

#include <utility>

#include "datacharter/govern/sharing.hpp"

namespace datacharter::terminal {

using analysis::CaseScore;
using analysis::Outcome;
using record::Verdict;

namespace {

constexpr size_t k_most_passes_listed = 100;
constexpr size_t k_most_variants_listed = 3;
constexpr std::string_view k_indent = "      ";

class CaseList {
public:
  CaseList(const record::Run& run, const Style& style, Detail detail, const std::string& workspace)
      : m_run(run),
        m_style(style),
        m_brief(detail == Detail::brief),
        m_verbose(detail == Detail::verbose),
        m_workspace(workspace) {}

  std::string suite(const analysis::SuiteScore& suite) const {
    const record::Tally& tally = suite.tally;
    std::string text = fmt::format("{}  {}\n", m_style.bold("Suite " + plain(suite.planned->name)),
                                   m_style.dim(fmt::format("{} of {} passed", tally.passed, tally.graded())));
    size_t id_width = 0;
    for (const CaseScore& one : suite.cases)
      id_width = std::max(id_width, std::min<size_t>(one.planned->id.size(), 48));
    for (const CaseScore& one : suite.cases) {
      const bool uneventful = one.main().verdict == Verdict::pass && !one.main().is_flaky() &&
                              analysis::witness_of(one.main()).empty() &&
                              std::ranges::none_of(one.by_variant, has_error);
      if (one.main().unfinished || (uneventful && !m_verbose && suite.cases.size() > k_most_passes_listed)) continue;
      text += heading(one, id_width) + (m_brief ? "" : explanation(one, suite.planned->name));
    }
    return text + "\n";
  }

private:
  static bool has_error(const Outcome& outcome) { return outcome.samples.errors > 0; }

  static std::string first_miss(const Outcome& outcome) {
    constexpr size_t k_folded_bytes = 70;
    for (const record::Trial* trial : outcome.trials) {
      if (trial->verdict != outcome.verdict || trial->verdict == Verdict::pass) continue;
      const record::Trial shown = govern::for_terminal(*trial);
      const auto missed = std::ranges::find(shown.checks, shown.verdict, &record::Check::verdict);
      if (missed != shown.checks.end()) return plain(util::one_line(missed->detail, k_folded_bytes));
    }
    return "";
  }

  std::string heading(const CaseScore& one, size_t id_width) const {
    const Outcome& main = one.main();
    util::Strings remarks;
    if (main.verdict == Verdict::skipped) {
      remarks.emplace_back(m_style.dim("skipped: only --judge can grade it"));
    } else if (m_run.plan.samples > 1) {
      remarks.push_back(m_style.dim(fmt::format("{} of {} samples", main.samples.passed, main.trials.size())));
      if (main.is_flaky()) remarks.push_back(m_style.by_verdict(Verdict::error, "flaky"));
    }
    if (!analysis::witness_of(main).empty()) remarks.push_back(m_style.by_verdict(Verdict::error, "lucky"));
    for (size_t i = 1; i < one.by_variant.size() && main.verdict != Verdict::skipped; ++i) {
      const bool stands_out =
          one.by_variant.size() <= k_most_variants_listed || one.by_variant[i].verdict != main.verdict;
      if (!one.by_variant[i].unfinished && stands_out)
        remarks.push_back(m_style.dim(plain(m_run.plan.variants[i].name) + " ") +
                          m_style.mark(one.by_variant[i].verdict));
    }
    if (const std::string miss = m_brief ? first_miss(main) : ""; !miss.empty()) remarks.push_back(m_style.dim(miss));
    return fmt::format("  {} {:<{}}{}\n", m_style.mark(main.verdict), plain(one.planned->id),
                       remarks.empty() ? 0 : id_width + 2, util::join(remarks, "  "));
  }

  std::string explanation(const CaseScore& one, const std::string& suite) const {
    std::string text;
    if (m_run.pruned_reads) return text;
    for (const Outcome& outcome : one.by_variant) {
      const bool is_main = &outcome == &one.main();
      bool is_lucky = is_main && !analysis::witness_of(outcome).empty();
      // One sample of each kind tells the story, and the transcripts hold the rest.
      std::vector<Verdict> told = {Verdict::pass};
      if (!is_main || outcome.verdict == Verdict::pass) told.push_back(Verdict::fail);
      for (const record::Trial* trial : outcome.trials) {
        const bool tells_luck = !trial->witness.empty() && std::exchange(is_lucky, false);
        if (!m_verbose && !tells_luck && util::has(told, trial->verdict)) continue;
        told.push_back(trial->verdict);
        text += sample_label(*trial) + trial_lines(govern::for_terminal(*trial), m_style, k_indent, m_verbose);
      }
    }
    if (text.empty()) return text;
    const std::string name = m_run.plan.suites.size() == 1 ? one.planned->id : suite + "/" + one.planned->id;
    const std::string command = fmt::format("{} {}{}", runs_command("show", m_workspace, m_run.header.id),
                                            name.starts_with('-') ? "-- " : "", util::shell_word(name));
    return fmt::format("{}{}{}{}\n", m_style.quoted(k_indent, "question", clip(one.planned->question, m_verbose)), text,
                       k_indent, m_style.dim(plain(fmt::format("{} · {}", one.planned->location.text(), command))));
  }

  std::string sample_label(const record::Trial& trial) const {
    if (m_run.plan.samples == 1 && trial.variant == m_run.plan.variants[0].name) return "";
    return fmt::format("{}{}\n", k_indent,
                       m_style.dim(fmt::format("{}, sample {}:", plain(trial.variant), trial.sample)));
  }

  const record::Run& m_run;
  const Style& m_style;
  bool m_brief;
  bool m_verbose;
  const std::string& m_workspace;
};

}  // namespace

std::string run_report(const record::Run& run, const analysis::Scorecard& card, const Style& style, Detail detail,
                       const std::string& workspace) {
  std::string text;
  if (detail != Detail::quiet && (!run.trials.empty() || card.tally.skipped > 0)) {
    const CaseList list(run, style, detail, workspace);
    for (const auto& suite : card.suites) text += list.suite(suite);
  }
  return text + headline(card, style) + "\n" + run_summary(run, card, style, detail, workspace);
}

}  // namespace datacharter::terminal
