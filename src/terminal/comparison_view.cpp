#include <fmt/core.h>

#include "datacharter/model/tokens.hpp"
#include "datacharter/terminal/terminal.hpp"

namespace datacharter::terminal {

using analysis::Comparison;
using Kind = record::Contrast::Kind;

namespace {

std::string case_lines(const Comparison& comparison) {
  std::string text;
  const std::string noun = noun_of(comparison.contrast);
  if (!comparison.gained.empty()) text += fmt::format("  Fixed by the {}: {}\n", noun, name_some(comparison.gained));
  if (!comparison.lost.empty()) text += fmt::format("  Broken by the {}: {}\n", noun, name_some(comparison.lost));
  return text;
}

std::string ablation_lines(const record::Run& run, const analysis::Scorecard& card, const Style& style) {
  std::vector<const Comparison*> ranked;
  for (const Comparison& one : card.comparisons) {
    if (one.contrast.kind == Kind::ablation) ranked.push_back(&one);
  }
  if (ranked.empty()) return "";
  std::ranges::stable_sort(ranked, std::greater(), [](const auto* one) { return one->pairs > 0 ? one->effect() : -2; });
  std::vector<util::Strings> rows = {{"guide", "tokens", "effect", "95% interval", "Holm-corrected", "finding"}};
  std::string cases;
  for (const Comparison* one : ranked) {
    const std::string& name = one->contrast.subject;
    const record::Variant::Guide* guide = run.plan.variants[0].guide(name);
    util::Strings& row = rows.emplace_back(
        util::Strings{name, "~" + util::with_commas(model::estimate_tokens(guide ? guide->text : ""))});
    if (one->pairs == 0) {
      row.insert(row.end(), {"–", "–", "–", "not measured"});
      continue;
    }
    const std::string part = one->unpaired == 0 ? "" : fmt::format(" (on only {})", util::count_of(one->pairs, "case"));
    row.insert(row.end(), {signed_percent(one->effect()), describe_interval(*one), describe_p(one->p_value),
                           finding_of(*one) + part});
    if (!one->gained.empty()) cases += fmt::format("  Depend on {}: {}\n", plain(name), name_some(one->gained));
    if (!one->lost.empty()) cases += fmt::format("  Broken by {}: {}\n", plain(name), name_some(one->lost));
  }
  return style.table(rows) + cases;
}

std::string model_lines(const record::Run& run, const analysis::Scorecard& card, const Style& style) {
  const auto is_model = [](const record::Contrast& contrast) { return contrast.kind == Kind::model; };
  if (std::ranges::none_of(run.plan.contrasts, is_model)) return "";
  std::vector<util::Strings> rows = {{"model", "passed", "95% interval", "tokens", "cost", "median trial", ""}};
  for (const analysis::VariantScore& one : card.variants) {
    if (!one.variant->other_model && &one != card.variants.data()) continue;
    util::Strings remarks;
    if (one.tally.errors > 0) remarks.push_back(util::count_of(one.tally.errors, "case") + " not graded");
    if (one.reused > 0) remarks.push_back(util::count_of(one.reused, "trial") + " reused at no cost");
    rows.push_back(
        {one.variant->model, fmt::format("{} ({}/{})", percent(one.tally.rate()), one.tally.passed, one.tally.graded()),
         one.tally.graded() == 0 ? "–" : describe_wilson(one.tally),
         util::with_commas(one.usage.input + one.usage.output), one.usage.cost ? describe_cost(*one.usage.cost) : "–",
         one.median_seconds ? duration(*one.median_seconds) : "–", util::join(remarks)});
  }
  return style.table(rows);
}

}  // namespace

std::string noun_of(const record::Contrast& contrast) {
  const std::string subject = plain(contrast.subject);
  if (contrast.kind == Kind::proposal) return "proposed " + subject;
  if (contrast.kind == Kind::model) return "model " + subject;
  return contrast.kind == Kind::change ? fmt::format("change ({})", subject) : subject;
}

std::string describe_interval(const Comparison& comparison) {
  const stats::Interval interval = comparison.interval();
  return fmt::format("{} to {}", signed_percent(interval.low), signed_percent(interval.high));
}

std::string finding_of(const Comparison& comparison) {
  const size_t gained = comparison.gained.size();
  const size_t lost = comparison.lost.size();
  if (gained == lost) return gained == 0 ? "changes no verdict" : "fixes as many as it breaks";
  if (comparison.is_significant()) return gained > lost ? "helps" : "harms";
  return fmt::format("may {}: too few to tell", gained > lost ? "help" : "harm");
}

std::string paired_test_lines(const Comparison& comparison, const std::string& subject) {
  if (comparison.pairs == 0)
    return fmt::format("  No lift was measured: no case was graded both with and without the {}.\n", subject);
  std::string text;
  if (comparison.unpaired > 0) {
    text = fmt::format("  Only {} of {} were graded on both sides. On those alone:\n", comparison.pairs,
                       util::count_of(comparison.pairs + comparison.unpaired, "case"));
  }
  const size_t gained = comparison.gained.size();
  const size_t lost = comparison.lost.size();
  const bool corrected = comparison.p_value != comparison.raw_p_value();
  const char* doubt =
      gained == lost ? ": no net effect, though the interval allows one" : ": too few to tell from chance";
  text += fmt::format("  The {} fixed {} and broke {} ({}, 95% interval {}, {}{}){}\n", subject, gained, lost,
                      signed_percent(comparison.effect()), describe_interval(comparison),
                      corrected ? "Holm-corrected " : "", describe_p(comparison.p_value),
                      comparison.is_significant() ? "" : doubt);
  if (comparison.is_significant() || gained == lost) return text;
  const size_t needed = stats::pairs_needed(gained, lost, comparison.pairs);
  if (needed <= comparison.pairs) return text;
  return text + fmt::format("  An effect of that size takes about {} to show, and there are {}.\n",
                            util::count_of(needed, "case"), comparison.pairs);
}

std::string comparison_view(const record::Run& run, const analysis::Scorecard& card, const Style& style) {
  std::string text = model_lines(run, card, style);
  for (const Comparison& one : card.comparisons) {
    if (one.contrast.kind != Kind::ablation) text += paired_test_lines(one, noun_of(one.contrast)) + case_lines(one);
  }
  return text + ablation_lines(run, card, style);
}

}  // namespace datacharter::terminal
