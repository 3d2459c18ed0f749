#include "datacharter/report/improvement_report.hpp"

#include <nlohmann/json.hpp>

#include "datacharter/terminal/improvement_view.hpp"
#include "datacharter/util/unicode.hpp"
#include "markup.hpp"

namespace datacharter::report {

namespace {

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json effect_json(size_t cases, const analysis::Comparison& comparison) {
  return {{"cases", cases},
          {"pairs", comparison.pairs},
          {"passed_before", comparison.passed_without},
          {"fixed", comparison.gained},
          {"broken", comparison.lost}};
}

Json finding_json(const analysis::RuleFinding& finding) {
  constexpr std::array k_fates = {"proven",       "in_doubt",      "already_said", "contradicted",   "breaks_cases",
                                  "did_not_help", "one_case_only", "gives_away",   "protected_data", "no_rule"};
  return {{"fate", k_fates.at(static_cast<size_t>(finding.fate))},
          {"causes", finding.causes},
          {"cases", finding.cases},
          {"rule", text_or_null(finding.rule)},
          {"model_written", finding.model_written},
          {"guide", text_or_null(finding.guide)},
          {"passage", text_or_null(finding.passage)},
          {"mended", finding.mended},
          {"broken", finding.broken}};
}

}  // namespace

Json improvement_json(const analysis::Improvement& improvement) {
  const analysis::Comparison& measured = improvement.held_out;
  Json held_out = effect_json(improvement.held_out_cases, measured);
  held_out["effect"] = measured.pairs > 0 ? Json(measured.effect()) : Json();
  held_out["interval"] = measured.pairs > 0 ? Json{measured.interval().low, measured.interval().high} : Json();
  held_out["p_value"] = measured.p_value;
  held_out["gain_shown"] = improvement.shows_gain();
  Json findings = Json::array();
  for (const auto& finding : improvement.findings) findings.push_back(finding_json(finding));
  Json guides = Json::array();
  for (const analysis::GuideEdit& edit : improvement.edits)
    guides.push_back({{"name", edit.name}, {"file", edit.written_to}, {"diff", terminal::edit_lines(edit)}});
  const record::Usage& usage = improvement.usage;
  return {
      {"schema", 1},
      {"run",
       {{"id", improvement.run.id},
        {"status", name_of(improvement.run.status)},
        {"model", improvement.run.model},
        {"stop_reason", text_or_null(improvement.run.stop_reason)}}},
      {"findings", findings},
      {"guides", guides},
      {"drafting", effect_json(improvement.drafting_cases, improvement.drafting)},
      {"held_out", held_out},
      {"errors", improvement.errors},
      {"skipped", improvement.skipped},
      {"trials", improvement.trials},
      {"usage", {{"input", usage.input}, {"output", usage.output}, {"cost", usage.cost ? Json(*usage.cost) : Json()}}}};
}

std::string improvement_markdown(const analysis::Improvement& improvement) {
  // GitHub takes 65,536 characters, and escaping may make a text several times as long.
  constexpr size_t k_part_bytes = 8000;
  std::string text = fmt::format("### Guides: {}\n\n", terminal::improvement_headline(improvement));
  if (!improvement.run.stop_reason.empty()) text += markdown_block(terminal::plain(improvement.run.stop_reason)) + "\n";
  text += markdown_block(terminal::improvement_summary(improvement)) + "\n";
  for (const analysis::GuideEdit& edit : improvement.edits) {
    if (text.size() > 3 * k_part_bytes) return text + "\nThe JSON report has the rest.\n";
    text += fmt::format("{}\n\n{}\n", markdown_code("guides/" + edit.name),
                        markdown_block(util::excerpt(terminal::edit_lines(edit), k_part_bytes)));
  }
  const std::string findings = terminal::finding_lines(improvement, terminal::Style(nullptr));
  if (findings.empty()) return text;
  return text + fmt::format("<details><summary>Each mistake, and what became of its rule</summary>\n\n{}\n</details>\n",
                            markdown_block(util::excerpt(findings, 2 * k_part_bytes)));
}

}  // namespace datacharter::report
