#include <fmt/core.h>

#include "datacharter/analysis/causes.hpp"
#include "datacharter/govern/sharing.hpp"
#include "datacharter/terminal/terminal.hpp"

namespace datacharter::terminal {

std::string guide_remark(const analysis::CauseGroup& group) {
  if (!group.guide.empty()) return fmt::format("The guide {} says this already.", group.guide);
  return group.cause.confirmed && !group.cause.wanted.empty() ? "No guide says this." : "";
}

std::string cause_lines(const analysis::Scorecard& card, const Style& style) {
  constexpr size_t k_most_diagnoses = 8;
  const std::vector<analysis::CauseGroup> groups = analysis::group_causes(card, govern::for_terminal);
  std::string text;
  if (!groups.empty() && groups[0].cause.kind != record::Cause::Kind::unknown) {
    text = "  Why cases failed:\n";
    for (const analysis::CauseGroup& group : std::span(groups).first(std::min(groups.size(), k_most_diagnoses))) {
      const std::string remark = guide_remark(group);
      text += fmt::format("  {:>4} × {}{}\n         {}\n", group.cases.size(), plain(group.cause.summary),
                          remark.empty() ? "" : ". " + plain(remark), style.dim(name_some(group.cases)));
    }
    if (groups.size() > k_most_diagnoses)
      text += fmt::format("         And {}.\n", util::count_of(groups.size() - k_most_diagnoses, "more cause"));
  }
  const auto lucky = analysis::lucky_cases(card, govern::for_terminal);
  if (!lucky.empty()) text += "  Right only by luck:\n";
  for (const auto& [name, witness] : std::span(lucky).first(std::min(lucky.size(), k_most_diagnoses)))
    text += fmt::format("     · {}: {}\n", plain(name), plain(witness));
  if (lucky.size() > k_most_diagnoses)
    text += fmt::format("       And {}.\n", util::count_of(lucky.size() - k_most_diagnoses, "more case"));
  return text;
}

std::string diagnosis_lines(const record::Trial& trial, const Style& style, std::string_view indent) {
  std::string text;
  if (trial.verdict == record::Verdict::pass && !trial.witness.empty())
    text = style.quoted(indent, "lucky", trial.witness);
  util::Strings summaries;
  for (const record::Cause& cause : trial.causes) {
    if (cause.confirmed) summaries.push_back(cause.summary);
  }
  if (summaries.empty()) return text;
  return style.quoted(indent, "cause", util::join(summaries, ", and ") + "; with that mended, the result is right");
}

}  // namespace datacharter::terminal
