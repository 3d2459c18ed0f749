#include "datacharter/analysis/run_diff.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <set>

#include "datacharter/util/hash.hpp"
#include "datacharter/util/json.hpp"
#include "datacharter/util/line_diff.hpp"
#include "moved_values.hpp"

namespace datacharter::analysis {

using Kind = Change::Kind;

namespace {

void add_guide_changes(std::vector<Change>& changes, const record::Variant& before, const record::Variant& after) {
  std::set<std::string> names;
  for (const auto* variant : {&before, &after}) {
    for (const auto& guide : variant->guides) names.insert(guide.name);
  }
  for (const auto& name : names) {
    const auto* was = before.guide(name);
    const auto* now = after.guide(name);
    if (was && now && *was == *now) continue;
    const char* when_present = was ? "edited" : "added";
    changes.push_back({Kind::guide, fmt::format("guide {} was {}", name, now ? when_present : "removed"), name});
  }
}

// Alerts quote parameters, and a long value could be anything.
constexpr size_t k_longest_shown = 12;

std::string spell(const record::Parameters& parameters) {
  const auto texts = util::map(parameters, [](const auto& entry) {
    return entry.first + "=" +
           (entry.second.size() <= k_longest_shown ? entry.second : "#" + util::hash({entry.second}).substr(0, 6));
  });
  return texts.empty() ? "none" : util::join(texts, " ");
}

/// A server can send a run to the Responses API after its plan is made, so only its trials tell. Nothing if none does.
std::optional<bool> used_responses(const record::Run& run) {
  std::set<std::string> forms;
  for (const record::Trial& trial : run.trials) {
    if (trial.variant == run.plan.variants[0].name && trial.verdict != record::Verdict::error)
      forms.insert(trial.transcript.sent);
  }
  if (forms.empty()) return std::nullopt;
  return std::ranges::any_of(forms, [](const std::string& sent) {
    const Json form = util::parse_json(sent);
    return util::text_of(form, "api") == "responses";
  });
}

/// Every case of one suite, or of all, by the name to show.
using Outcomes = std::vector<std::pair<std::string, const Outcome*>>;

Outcomes outcomes_of(const Scorecard& card, const std::string& only_suite, size_t suites) {
  Outcomes outcomes;
  for (const SuiteScore& suite : card.suites) {
    if (!only_suite.empty() && suite.planned->name != only_suite) continue;
    for (const CaseScore& one : suite.cases) outcomes.emplace_back(case_name(suites, suite, one), &one.main());
  }
  return outcomes;
}

RunDiff pair_cases(const Outcomes& before, const Outcomes& after) {
  RunDiff diff;
  std::map<std::string, const Outcome*> unmatched(before.begin(), before.end());
  for (const auto& [name, outcome] : after) {
    if (const auto earlier = unmatched.extract(name)) {
      diff.cases.add(name, *outcome, *earlier.mapped());
    } else {
      diff.added.push_back(name);
    }
  }
  for (const auto& [name, outcome] : unmatched) diff.removed.push_back(name);
  diff.cases.p_value = diff.cases.raw_p_value();
  return diff;
}

record::ValueChanges compare_values(const record::Plan& before, const record::Plan& after, size_t suites) {
  ValueComparison values(before, after);
  for (const record::PlannedSuite& suite : after.suites) {
    const auto earlier = std::ranges::find(before.suites, suite.name, &record::PlannedSuite::name);
    if (earlier == before.suites.end()) continue;
    std::map<std::string_view, const record::PlannedCase*> by_id;
    for (const record::PlannedCase& one : earlier->cases) by_id[one.id] = &one;
    for (const record::PlannedCase& one : suite.cases) {
      if (const auto was = by_id.find(one.id); was != by_id.end())
        values.add(suites > 1 ? suite.name + "/" + one.id : one.id, was->second->expected, one.expected,
                   earlier->ref != suite.ref);
    }
  }
  return values.changes();
}

const std::string k_all_changes = "all the changes";

record::Variant undo(const Change& change, const record::Variant& before, record::Variant variant) {
  if (change.kind == Change::Kind::guide) return variant.with_guide(change.guide, before.guide(change.guide));
  if (change.kind == Change::Kind::docs) variant.docs = record::undo(variant.docs.value(), change.docs);
  if (change.kind == Change::Kind::model) variant.model = before.model;
  if (change.kind == Change::Kind::parameters) variant.parameters = before.parameters;
  return variant;
}

std::string name_of_undone(const Change& change) {
  if (change.kind == Kind::guide) return change.guide;
  if (change.kind != Kind::docs) return change.kind == Kind::model ? "model" : "parameters";
  if (change.docs.size() == 1) return "docs-" + change.docs[0].name();
  return change.docs[0].subject == change.docs.back().subject ? "docs-" + change.docs[0].subject : "docs";
}

Change change_of(std::vector<record::DocChange> docs) {
  const record::DocChange& first = docs.at(0);
  const char* when_present = first.before.empty() ? "added" : "edited";
  std::string description =
      fmt::format("the description of {} was {}", first.name(), first.after.empty() ? "removed" : when_present);
  if (docs.size() > 1) {
    description = fmt::format("{} changed, {}", util::count_of(docs.size(), "description"),
                              first.subject == docs.back().subject
                                  ? "in " + first.subject
                                  : fmt::format("from {} to {}", first.name(), docs.back().name()));
  }
  return {Kind::docs, std::move(description), "", std::move(docs)};
}

Blame find_cause(const record::Plan& plan, const CaseScore& one) {
  Blame finding{.score = &one};
  const record::Tally& as_run = one.main().samples;
  if (std::ranges::any_of(one.by_variant, [](const Outcome& outcome) { return outcome.samples.graded() == 0; }))
    return finding;
  std::vector<double> p_values;
  size_t passes_undone = 0;
  size_t best_alone = 0;
  for (const record::Contrast& contrast : plan.contrasts) {
    const record::Tally& undone = one.by_variant.at(variant_index(plan, contrast.without)).samples;
    p_values.push_back(stats::fisher_p_value(undone.passed, undone.graded(), as_run.passed, as_run.graded()));
    passes_undone += undone.passed;
    if (contrast.subject != k_all_changes) best_alone = std::max(best_alone, undone.passed);
  }
  p_values = stats::holm(p_values);
  for (size_t i = 0; i < p_values.size(); ++i) {
    if (p_values[i] < stats::k_significance) finding.causes.push_back(plan.contrasts[i].subject);
  }
  const bool mended_by_all = std::erase(finding.causes, k_all_changes) > 0;
  if (!finding.causes.empty()) {
    finding.kind = Blame::Kind::blamed;
  } else if (best_alone > 2 * as_run.passed || (mended_by_all && best_alone > as_run.passed)) {
    // One change seems to matter, and that it is not yet significant does not clear it.
    finding.kind = Blame::Kind::unclear;
  } else if (mended_by_all) {
    finding.kind = Blame::Kind::combination;
  } else if (as_run.passed > 0) {
    finding.kind = Blame::Kind::flaky;
  } else if (passes_undone == 0) {
    finding.kind = Blame::Kind::unexplained;
  }
  return finding;
}

}  // namespace

util::Strings InputChanges::condition_names() const {
  return util::map(conditions, [](record::Condition condition) { return name_of(condition); });
}

InputChanges compare_inputs(const record::Run& before, const record::Run& after) {
  const record::Plan& was = before.plan;
  const record::Plan& now = after.plan;
  const auto differ = [&](auto list, auto key) { return !std::ranges::equal(was.*list, now.*list, {}, key, key); };
  const auto extent = [](const record::PlannedSuite& suite) { return std::pair(suite.ref, suite.cases.size()); };
  const auto agent = [](const record::Variant& variant) {
    return std::tuple(variant.name, variant.model, variant.parameters.value_or(record::Parameters()));
  };
  InputChanges changed{.data = before.header.fingerprint != after.header.fingerprint,
                       .suites = differ(&record::Plan::suites, extent),
                       .samples = was.samples != now.samples,
                       .variants = was.variants.size() != now.variants.size(),
                       .agents = differ(&record::Plan::variants, agent),
                       .prompts = differ(&record::Plan::variants, &record::Variant::system_prompt),
                       .judge = was.judge_model != now.judge_model,
                       .reuse_keys = differ(&record::Plan::variants, &record::Variant::inputs)};
  for (const auto& [condition, value] : now.conditions) {
    if (was.conditions.contains(condition) && was.conditions.at(condition) != value)
      changed.conditions.push_back(condition);
  }
  if (was.variants[0].docs && now.variants[0].docs)
    changed.docs = record::doc_changes(*was.variants[0].docs, *now.variants[0].docs);
  return changed;
}

std::vector<Change> group_doc_changes(const std::vector<record::DocChange>& changes) {
  constexpr size_t k_most_groups = 8;
  std::vector<std::vector<record::DocChange>> groups;
  for (const record::DocChange& one : changes) {
    if (changes.size() <= k_most_groups || groups.empty() || groups.back()[0].subject != one.subject)
      groups.emplace_back();
    groups.back().push_back(one);
  }
  if (groups.size() > k_most_groups) groups = {changes};
  std::vector<Change> grouped;
  std::ranges::transform(groups, std::back_inserter(grouped), change_of);
  return grouped;
}

std::vector<Change> changes_between(const record::Run& before, const record::Run& after) {
  InputChanges changed = compare_inputs(before, after);
  std::vector<Change> changes;
  const auto compare = [&](Kind kind, std::string_view what, const std::string& was, const std::string& now) {
    const auto or_none = [](const std::string& text) { return text.empty() ? "none" : text; };
    if (was != now) changes.push_back({kind, fmt::format("{} went from {} to {}", what, or_none(was), or_none(now))});
  };
  const record::Variant& was = before.plan.variants[0];
  const record::Variant& now = after.plan.variants[0];
  add_guide_changes(changes, was, now);
  std::ranges::move(group_doc_changes(changed.docs), std::back_inserter(changes));
  compare(Kind::model, "the model", was.model, now.model);
  if (was.parameters && now.parameters)
    compare(Kind::parameters, "the parameters", spell(*was.parameters), spell(*now.parameters));
  compare(Kind::other, "the engine", before.header.engine, after.header.engine);
  compare(Kind::other, "the judge", before.plan.judge_model, after.plan.judge_model);
  compare(Kind::other, "--samples", std::to_string(before.plan.samples), std::to_string(after.plan.samples));

  const auto add = [&](std::string description) { changes.push_back({Kind::other, std::move(description)}); };
  if (changed.data) {
    add("the data changed");
  } else if (before.plan.data_may_vary || after.plan.data_may_vary) {
    add("data that the fingerprint does not cover may have changed");
  }
  const auto has_docs = [](const record::Variant& variant) { return variant.docs && !variant.docs->empty(); };
  if ((!was.docs && has_docs(now)) || (!now.docs && has_docs(was))) add("docs that were not recorded may have changed");
  const bool recorded = !before.plan.conditions.empty() && !after.plan.conditions.empty();
  if (!recorded && was.inputs != now.inputs) add("settings that were not recorded may have changed");
  const auto api_was = used_responses(before);
  const auto api_now = used_responses(after);
  if (recorded && api_was && api_now && *api_was != *api_now &&
      !util::has(changed.conditions, record::Condition::endpoint))
    changed.conditions.push_back(record::Condition::endpoint);
  // A mark's trail through dbt's SQL can move a mask, with no rule changed.
  const bool has_same_rules = before.plan.has_rules_of(after.plan);
  const bool moved_masks = has_same_rules && before.plan.has_expected_values() && after.plan.has_expected_values() &&
                           before.plan.protection != after.plan.protection;
  if (moved_masks) add("what is masked or filtered changed");
  // The prompt describes the tables, so it follows these, and is then no news.
  if (changed.data || !has_same_rules || moved_masks)
    std::erase(changed.conditions, record::Condition::prompt_and_tools);
  for (const auto& name : changed.condition_names()) add(name + " changed");
  return changes;
}

std::string guide_diff(const record::Run& before, const record::Run& after, const std::string& name) {
  const auto text_of_guide = [&](const record::Run& run) {
    const auto* guide = run.plan.variants[0].guide(name);
    return guide ? guide->text : "";
  };
  return util::line_diff(text_of_guide(before), text_of_guide(after));
}

std::string text_diff(const record::Run& before, const record::Run& after, const Change& change) {
  if (change.kind == Kind::guide) return guide_diff(before, after, change.guide);
  const auto lines_of = [&](const record::DocChange& one) {
    return (change.docs.size() > 1 ? one.name() + ":\n" : "") +
           std::string(util::trim(util::line_diff(one.before, one.after)));
  };
  return util::join(util::map(change.docs, lines_of), "\n");
}

RunDiff diff_runs(const record::Run& before, const record::Run& after) {
  std::map<std::string, std::set<std::string>> refs;
  for (const auto* run : {&before, &after}) {
    for (const auto& suite : run->plan.suites) refs[suite.name].insert(suite.ref);
  }
  const Scorecard earlier = score(before);
  const Scorecard later = score(after);
  RunDiff diff = pair_cases(outcomes_of(earlier, "", refs.size()), outcomes_of(later, "", refs.size()));
  // A case that was only left out of one run is still in its suite.
  if (before.header.filtered) diff.added.clear();
  if (after.header.filtered) diff.removed.clear();
  diff.changes = changes_between(before, after);
  diff.values = compare_values(before.plan, after.plan, refs.size());
  for (const auto& [name, contents] : refs) {
    if (contents.size() > 1) diff.changes.push_back({Kind::other, fmt::format("suite {} was edited", name)});
  }
  return diff;
}

Comparison compare_suite(const Scorecard& before, const Scorecard& after, const std::string& suite) {
  return pair_cases(outcomes_of(before, suite, 1), outcomes_of(after, suite, 1)).cases;
}

record::Design undo_each(const record::Run& before, const record::Run& after) {
  const record::Variant& was = before.plan.variants[0];
  const record::Variant& now = after.plan.variants[0];
  record::Design design;
  const std::string as_run = design.add("as-run", now);
  const auto add = [&](const std::string& subject, const std::string& undone, record::Variant variant) {
    design.contrasts.push_back(
        {subject, as_run, design.add("undo-" + undone, std::move(variant)), record::Contrast::Kind::change});
  };
  record::Variant all_undone = now;
  for (const Change& change : changes_between(before, after)) {
    if (change.kind == Change::Kind::other) continue;
    add(change.description, name_of_undone(change), undo(change, was, now));
    design.contrasts.back().quotes_parameters = change.kind == Change::Kind::parameters;
    all_undone = undo(change, was, all_undone);
  }
  if (design.contrasts.size() > 1) add(k_all_changes, "all", all_undone);
  return design;
}

int samples_to_blame(const record::Design& design) {
  const auto tests = static_cast<double>(design.contrasts.size());
  int samples = 5;
  while (stats::fisher_p_value(samples - 1, samples, 0, samples) * tests >= stats::k_significance) ++samples;
  return samples;
}

std::vector<Blame> find_causes(const record::Run& experiment, const Scorecard& card) {
  std::vector<Blame> findings;
  for (const SuiteScore& suite : card.suites) {
    for (const CaseScore& one : suite.cases)
      findings.emplace_back(find_cause(experiment.plan, one)).name = case_name(card.suites.size(), suite, one);
  }
  return findings;
}

}  // namespace datacharter::analysis
