#include "datacharter/terminal/improvement_view.hpp"

#include "datacharter/terminal/terminal.hpp"
#include "datacharter/util/line_diff.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::terminal {

using analysis::RuleFinding;

namespace {

std::string describe_fate(const RuleFinding& finding) {
  using enum RuleFinding::Fate;
  const std::string guide = plain(finding.guide);
  switch (finding.fate) {
    case proven: return fmt::format("Proven, for {}. It mends {}.", guide, name_some(finding.mended));
    case in_doubt:
      return fmt::format("Not proven, and only drafted for {}. It mends {}.", guide, name_some(finding.mended));
    case already_said: return fmt::format("{} already says it, and the agent did not follow it.", guide);
    case contradicted: return fmt::format("{} says what the agent did, and so contradicts the references.", guide);
    case breaks_cases:
      return fmt::format("Left out: it mends {}, and breaks {}.", name_some(finding.mended), name_some(finding.broken));
    case did_not_help: return "Left out: no case was shown to need it.";
    case one_case_only: return "Refused: a rule would serve only the question's own condition.";
    case gives_away: return "Refused: the rule would give away an answer.";
    case protected_data: return "Refused: the rule may quote a masked value.";
    case no_rule: return "No rule could be worded.";
  }
  return "";
}

std::string passes_before_and_after(const analysis::Comparison& comparison) {
  return fmt::format("{} → {} of {} pass", comparison.passed_without,
                     comparison.passed_without + comparison.gained.size() - comparison.lost.size(), comparison.pairs);
}

}  // namespace

std::string improvement_headline(const analysis::Improvement& improvement) {
  if (!improvement.is_finished()) return "Stopped before any rule was proven";
  const auto fate = improvement.is_in_doubt() ? RuleFinding::Fate::in_doubt : RuleFinding::Fate::proven;
  const auto proposed = std::ranges::count(improvement.findings, fate, &RuleFinding::fate);
  if (proposed == 0) return "No rule to propose";
  const std::string rules =
      util::count_of(static_cast<size_t>(proposed), improvement.is_in_doubt() ? "unproven rule" : "rule");
  const analysis::Comparison& held_out = improvement.held_out;
  if (held_out.pairs == 0) return rules + ", not measured on held-out cases";
  const std::string effect =
      fmt::format("{} on {}", signed_percent(held_out.effect()), util::count_of(held_out.pairs, "held-out case"));
  if (!held_out.is_significant()) return fmt::format("{}: {}, too few to tell from chance", rules, effect);
  return fmt::format("{}: {} of {}", rules, improvement.shows_gain() ? "a gain" : "a loss", effect);
}

std::string edit_lines(const analysis::GuideEdit& edit) {
  const auto lines = [](const std::string& text) { return std::string(util::trim(util::replace_all(text, "\r", ""))); };
  std::string added;
  for (const std::string& line : util::split(util::line_diff(lines(edit.before), lines(edit.after)), '\n')) {
    if (util::trim(line).size() > 1) added += line + "\n";
  }
  return added;
}

std::string finding_lines(const analysis::Improvement& improvement, const Style& style) {
  std::string text;
  util::Strings unexplained;
  for (const RuleFinding& finding : improvement.findings) {
    if (finding.causes.empty() && finding.fate == RuleFinding::Fate::no_rule) {
      unexplained.push_back(finding.cases.at(0));
      continue;
    }
    const bool is_proven = finding.fate == RuleFinding::Fate::proven;
    const std::string cause =
        finding.causes.empty() ? "fails for no known cause" : plain(util::join(finding.causes, "; "));
    text += fmt::format("{} The agent {} ({})\n    {}\n",
                        style.mark(is_proven ? record::Verdict::pass : record::Verdict::skipped), cause,
                        name_some(finding.cases), describe_fate(finding));
    if (!finding.rule.empty()) text += style.quoted("    ", finding.model_written ? "model" : "rule", finding.rule);
    if (!finding.passage.empty()) text += style.quoted("    ", "guide", util::excerpt(finding.passage, 400));
  }
  if (unexplained.empty()) return text;
  return text +
         fmt::format("{} No cause and no rule for {}\n", style.mark(record::Verdict::skipped), name_some(unexplained));
}

std::string improvement_summary(const analysis::Improvement& improvement) {
  const analysis::Comparison& drafting = improvement.drafting;
  std::string text;
  if (!improvement.edits.empty()) {
    text += fmt::format("  Drafting cases: {}. The rules were made for these, so that shows no gain.\n",
                        passes_before_and_after(drafting));
    if (!drafting.lost.empty())
      text += fmt::format("  Failed with the rules, though not every time: {}\n", name_some(drafting.lost));
    if (improvement.held_out_cases == 0) {
      text += "  No case was held out, so nothing shows whether the rules help with other questions.\n";
    } else {
      text += fmt::format("  Held-out cases: {}.\n{}", passes_before_and_after(improvement.held_out),
                          paired_test_lines(improvement.held_out, "rules"));
    }
    if (!improvement.held_out.lost.empty())
      text += fmt::format("  Held-out cases that broke: {}\n", name_some(improvement.held_out.lost));
    if (improvement.shows_loss()) text += "  That loss is more than chance explains, so no rule is proven.\n";
    if (!improvement.skipped.empty())
      text += fmt::format("  Not checked for breaks, since they need --judge: {}\n", name_some(improvement.skipped));
  } else if (improvement.is_finished()) {
    text += fmt::format("  {} of {} pass as the guides stand.\n", drafting.passed_without,
                        util::count_of(drafting.pairs, "drafting case"));
  }
  if (!improvement.errors.empty())
    text += fmt::format("  Not judged, for errors: {}. --resume asks them again.\n", name_some(improvement.errors));
  const std::string usage = improvement.usage.input > 0 ? describe_usage(improvement.usage) + " · " : "";
  return text +
         fmt::format("  {} asked · {}run {}\n", util::count_of(improvement.trials, "trial"), usage, improvement.run.id);
}

std::string improvement_view(const analysis::Improvement& improvement, const Style& style) {
  std::string text = finding_lines(improvement, style);
  for (const analysis::GuideEdit& edit : improvement.edits)
    text += fmt::format("\n{}\n{}", style.bold("Wrote " + plain(edit.written_to)),
                        style.quoted("  ", "", util::trim(edit_lines(edit))));
  return fmt::format("{}{}{}\n{}", text, text.empty() ? "" : "\n", style.bold(improvement_headline(improvement)),
                     improvement_summary(improvement));
}

}  // namespace datacharter::terminal
