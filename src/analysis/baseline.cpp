#include "datacharter/analysis/baseline.hpp"

#include <nlohmann/json.hpp>

#include <set>
#include <utility>

#include "datacharter/analysis/gate.hpp"
#include "datacharter/analysis/run_diff.hpp"
#include "datacharter/record/json.hpp"
#include "datacharter/util/error.hpp"
#include "datacharter/util/unicode.hpp"
#include "moved_values.hpp"

namespace datacharter::analysis {

using record::Verdict;
using util::member;
using util::text_of;

namespace {

using CaseName = std::pair<std::string_view, std::string_view>;

std::optional<bool> passed(std::string_view verdict) {
  return util::is_one_of(verdict, {"pass", "fail"}) ? std::optional(verdict == "pass") : std::nullopt;
}

std::vector<record::Expected> read_expected(const Json& reported) {
  std::vector<record::Expected> all;
  for (const Json& stored : reported) {
    const record::Expected& one = all.emplace_back(stored.get<record::Expected>());
    const auto is_ragged = [&](const util::Strings& row) { return row.size() != one.columns.size(); };
    if ((one.is_single() && one.columns.empty()) || std::ranges::any_of(one.rows, is_ragged))
      throw Error("an expected value in it does not fit its columns.");
  }
  return all;
}

record::Plan read_settings(const Json& run) {
  Json stored = Json::object();
  for (const char* key : {"samples", "judge_model", "conditions", "protection"}) stored[key] = member(run, key);
  auto settings = stored.get<record::Plan>();
  // Until 0.4.0, a report had no other condition.
  if (!text_of(run, "charter").empty()) settings.conditions[record::Condition::charter] = text_of(run, "charter");
  return settings;
}

Baseline::Case read_case(const std::string& suite, const Json& reported) {
  Baseline::Case eval_case{suite, text_of(reported, "id"), text_of(reported, "question"),
                           passed(text_of(reported, "verdict"))};
  eval_case.expected = read_expected(member(reported, "expected"));
  const Json& trials = member(reported, "trials");
  for (const Json& trial : trials) {
    // The first variant's trials come first.
    const auto verdict = passed(text_of(trial, "verdict"));
    if (verdict && member(trial, "sample").is_number_integer() &&
        member(trial, "variant") == member(trials.front(), "variant"))
      eval_case.samples[trial["sample"].get<int>()] = *verdict;
  }
  return eval_case;
}

/// Finds each of the workspace's cases in a baseline, though its suite was renamed, or its question or its id changed.
class Pairing {
public:
  Pairing(const Baseline& baseline, std::span<const workspace::Suite> suites) {
    for (const Baseline::Case& eval_case : baseline.cases) m_removed.push_back(&eval_case);
    for (const workspace::Suite& suite : suites) {
      for (const workspace::Case& eval_case : suite.cases) m_added.push_back({&suite, &eval_case});
    }
    using Text = std::string_view;
    // An id that was made from a question can shift to another case, so an unchanged question comes first.
    pair_by([](Text suite, Text id, Text question) { return Key{suite, id, question}; });
    pair_by([](Text /*suite*/, Text id, Text question) { return Key{id, question}; });
    pair_by([](Text suite, Text id, Text /*question*/) { return Key{suite, id}; });
    pair_by([](Text suite, Text /*id*/, Text question) { return Key{suite, question}; });
    pair_by([](Text /*suite*/, Text /*id*/, Text question) { return Key{question}; });
    pair_by([](Text /*suite*/, Text id, Text /*question*/) { return Key{id}; });

    const bool may_be_reworded =
        std::ranges::any_of(m_removed, [](const auto* one) { return one->passed.value_or(false); });
    for (const auto& [suite, eval_case] : m_added) {
      const bool was_left_out = baseline.filtered || util::has(baseline.suites_left_out, suite->name) ||
                                util::has(baseline.suite_refs, suite->ref);
      if (was_left_out || may_be_reworded) m_may_be_old.emplace(suite->name, eval_case->id);
    }
  }

  size_t size() const { return m_pairs.size(); }
  const std::vector<const Baseline::Case*>& removed() const { return m_removed; }

  /// Null when the baseline lacks it.
  const Baseline::Case* find(const CaseName& name) const {
    const auto found = m_pairs.find(name);
    return found == m_pairs.end() ? nullptr : found->second;
  }

  /// Whether a case that the baseline lacks may have existed, and passed, all the same.
  bool may_be_old(const CaseName& name) const { return m_may_be_old.contains(name); }

private:
  using Key = std::array<std::string_view, 3>;
  using Present = std::pair<const workspace::Suite*, const workspace::Case*>;

  /// Pairs the cases that are still single, where a key has exactly one on each side.
  void pair_by(Key (*key_of)(std::string_view suite, std::string_view id, std::string_view question)) {
    std::map<Key, std::pair<std::vector<const Baseline::Case*>, std::vector<Present>>> alike;
    for (const Baseline::Case* one : m_removed) alike[key_of(one->suite, one->id, one->question)].first.push_back(one);
    for (const auto& [suite, one] : m_added)
      alike[key_of(suite->name, one->id, one->question)].second.emplace_back(suite, one);
    std::set<const Baseline::Case*> taken;
    for (const auto& [key, sides] : alike) {
      const auto& [before, now] = sides;
      if (before.size() != 1 || now.size() != 1) continue;
      m_pairs[{now[0].first->name, now[0].second->id}] = before[0];
      taken.insert(before[0]);
    }
    std::erase_if(m_removed, [&](const Baseline::Case* one) { return taken.contains(one); });
    std::erase_if(m_added, [&](const Present& one) { return m_pairs.contains({one.first->name, one.second->id}); });
  }

  std::map<CaseName, const Baseline::Case*> m_pairs;
  std::vector<const Baseline::Case*> m_removed;
  std::vector<Present> m_added;
  std::set<CaseName> m_may_be_old;
};

void add_pair(record::BaselineChange& change, const CaseName& name, const Baseline::Case& before, const Outcome& now) {
  const bool passes = now.verdict == Verdict::pass;
  ++change.pairs;
  if (*before.passed) ++change.passed_before;
  if (passes && !*before.passed) change.fixed.push_back(fmt::format("{}/{}", name.first, name.second));
  if (!passes && *before.passed) change.broken.push_back({std::string(name.first), std::string(name.second)});
  // Majorities of different numbers of samples would differ with nothing changed, and single samples do not.
  for (const record::Trial* trial : now.trials) {
    const auto then = before.samples.find(trial->sample);
    if (then == before.samples.end()) continue;
    if (then->second && trial->verdict == Verdict::fail) ++change.samples_lost;
    if (!then->second && trial->verdict == Verdict::pass) ++change.samples_gained;
  }
}

std::vector<record::InputChange> changed_inputs(const Baseline& baseline, const record::Run& run) {
  constexpr size_t k_diff_bytes = 4000;
  record::Run before{{.fingerprint = baseline.fingerprint, .engine = baseline.engine}, baseline.settings};
  record::Variant& variant = before.plan.variants.emplace_back(baseline.variant.value_or(run.plan.variants[0]));
  variant.model = baseline.model;
  std::vector<record::InputChange> changes;
  for (const Change& change : changes_between(before, run)) {
    if (change.kind != Change::Kind::docs)
      changes.push_back({change.description, util::excerpt(text_diff(before, run, change), k_diff_bytes)});
  }
  return changes;
}

void add_suite_changes(std::vector<record::InputChange>& changes, const Baseline& baseline,
                       std::span<const workspace::Suite> suites) {
  std::set<std::string> earlier;
  for (const Baseline::Case& one : baseline.cases) earlier.insert(one.suite);
  const auto add = [&](const std::string& name, const char* what) {
    changes.push_back({fmt::format("suite {} was {}", name, what)});
  };
  for (const workspace::Suite& suite : suites) {
    if (earlier.erase(suite.name) > 0) {
      if (!util::has(baseline.suite_refs, suite.ref)) add(suite.name, "edited");
    } else if (!baseline.filtered && !util::has(baseline.suites_left_out, suite.name)) {
      add(suite.name, "added");
    }
  }
  for (const std::string& name : earlier) add(name, "removed");
}

}  // namespace

Baseline baseline_of(const record::Run& run) {
  Baseline baseline{.run = run.header.id,
                    .fingerprint = run.header.fingerprint,
                    .suite_refs = util::map(run.plan.suites, &record::PlannedSuite::ref),
                    .suites_left_out = run.plan.suites_left_out,
                    .filtered = run.header.filtered,
                    .variant = run.plan.variants[0],
                    .model = run.plan.variants[0].model,
                    .engine = run.header.engine,
                    .settings = {.samples = run.plan.samples,
                                 .judge_model = run.plan.judge_model,
                                 .conditions = run.plan.conditions,
                                 .data_may_vary = run.plan.data_may_vary,
                                 .protection = run.plan.protection}};
  for (const SuiteScore& suite : score(run).suites) {
    for (const CaseScore& scored : suite.cases) {
      Baseline::Case& eval_case = baseline.cases.emplace_back(Baseline::Case{
          suite.planned->name, scored.planned->id, scored.planned->question, passed(name_of(scored.main().verdict))});
      eval_case.expected = scored.planned->expected;
      for (const record::Trial* trial : scored.main().trials) {
        if (const auto verdict = passed(name_of(trial->verdict))) eval_case.samples[trial->sample] = *verdict;
      }
    }
  }
  return baseline;
}

Baseline baseline_of(const Json& report) try {
  const Json& run = member(report, "run");
  if (member(report, "schema") != 1 || !member(report, "suites").is_array())
    throw Error("it is not a report that --json wrote.");
  Baseline baseline{.run = text_of(run, "id"),
                    .fingerprint = text_of(run, "fingerprint"),
                    .suites_left_out = util::map(member(run, "suites_left_out"), util::as_text),
                    .filtered = member(run, "partial") == true || report.contains("shard"),
                    .model = text_of(run, "model"),
                    .engine = run.contains("engine") ? text_of(run, "engine") : record::RunHeader().engine,
                    .settings = read_settings(run)};
  for (const Json& suite : report["suites"]) {
    baseline.suite_refs.push_back(text_of(suite, "ref"));
    for (const Json& one : member(suite, "cases")) baseline.cases.push_back(read_case(text_of(suite, "name"), one));
  }
  if (!run.contains("guides")) return baseline;
  record::Variant& variant =
      baseline.variant.emplace(record::Variant{.model = text_of(run, "model"), .parameters = record::Parameters()});
  for (const Json& guide : run["guides"]) variant.guides.push_back({text_of(guide, "name"), text_of(guide, "text")});
  if (member(run, "docs").is_array()) {
    record::Docs& docs = variant.docs.emplace();
    for (const Json& one : run["docs"])
      docs.push_back({text_of(one, "subject"), text_of(one, "column"), text_of(one, "text")});
    std::ranges::sort(docs);
  }
  if (const Json& variants = member(report, "variants"); variants.is_array() && !variants.empty()) {
    for (const auto& [key, value] : member(variants[0], "parameters").items())
      (*variant.parameters)[key] = util::as_text(value);
  }
  return baseline;
} catch (const Json::exception&) {
  throw Error("it is damaged, or was written by a newer datacharter.");
}

record::BaselineChange compare_with(const Baseline& baseline, const record::Run& run, const Scorecard& card,
                                    std::span<const workspace::Suite> suites) {
  const Pairing pairing(baseline, suites);
  record::BaselineChange change{
      .run = baseline.run, .other_data = baseline.fingerprint != run.header.fingerprint, .shared = pairing.size()};
  if (const auto& docs = run.plan.variants[0].docs; docs && baseline.variant && baseline.variant->docs)
    change.docs = record::doc_changes(*baseline.variant->docs, *docs);
  change.inputs = changed_inputs(baseline, run);
  add_suite_changes(change.inputs, baseline, suites);
  ValueComparison values(baseline.settings, run.plan);
  for (const Baseline::Case* one : pairing.removed()) change.removed.push_back(one->suite + "/" + one->id);
  for (const SuiteScore& suite : card.suites) {
    for (const CaseScore& one : suite.cases) {
      const CaseName name(suite.planned->name, one.planned->id);
      const Baseline::Case* before = pairing.find(name);
      if (before) {
        values.add(fmt::format("{}/{}", name.first, name.second), before->expected, one.planned->expected,
                   !util::has(baseline.suite_refs, suite.planned->ref));
      }
      if (before && before->passed && one.main().is_graded()) {
        add_pair(change, name, *before, one.main());
        continue;
      }
      const std::string& shown =
          (before ? change.unpaired : change.added).emplace_back(fmt::format("{}/{}", name.first, name.second));
      if (one.main().verdict == Verdict::fail && (before || pairing.may_be_old(name))) change.unjudged.push_back(shown);
    }
  }
  change.values = values.changes();
  change.dropped = is_broad_drop(change, run.plan.shard ? run.plan.shard->count : 1);
  return change;
}

const Baseline& last_unregressed(std::span<const Baseline> runs, std::span<const workspace::Suite> suites) {
  // For each case, whether it passed in each run.
  std::map<CaseName, std::vector<std::optional<bool>>> verdicts;
  for (const Baseline& run : runs) {
    const Pairing pairing(run, suites);
    for (const workspace::Suite& suite : suites) {
      for (const workspace::Case& eval_case : suite.cases) {
        const Baseline::Case* before = pairing.find({suite.name, eval_case.id});
        verdicts[{suite.name, eval_case.id}].push_back(before ? before->passed : std::nullopt);
      }
    }
  }
  auto first_break = std::ssize(runs);
  for (const auto& [name, passes] : verdicts) {
    const auto failed = std::ranges::find(passes, false);
    if (std::find(passes.begin(), failed, true) != failed && std::find(failed, passes.end(), true) == passes.end())
      first_break = std::min(first_break, failed - passes.begin());
  }
  size_t last = 0;
  for (size_t run = 1; std::cmp_less(run, first_break); ++run) {
    record::BaselineChange change;
    for (const auto& [name, passes] : verdicts) {
      if (passes[last] && passes[run] && passes[last] != passes[run])
        ++(*passes[run] ? change.samples_gained : change.samples_lost);
    }
    if (!is_broad_drop(change, 1)) last = run;
  }
  return runs[last];
}

record::BaselineChange merge_changes(std::span<const record::BaselineChange> shards) {
  using Part = record::BaselineChange;
  Part whole = shards.front();
  for (const Part& part : shards.subspan(1)) {
    for (const auto count : {&Part::pairs, &Part::passed_before, &Part::samples_lost, &Part::samples_gained})
      whole.*count += part.*count;
    for (const auto names : {&Part::fixed, &Part::unpaired, &Part::added, &Part::unjudged})
      std::ranges::copy(part.*names, std::back_inserter(whole.*names));
    std::ranges::copy(part.broken, std::back_inserter(whole.broken));
    whole.values.compared += part.values.compared;
    whole.values.unrecorded += part.values.unrecorded;
    std::ranges::copy(part.values.moved, std::back_inserter(whole.values.moved));
    whole.usage += part.usage;
    if (whole.undecided.empty()) whole.undecided = part.undecided;
  }
  whole.dropped = is_broad_drop(whole, 1) || std::ranges::any_of(shards, &Part::dropped);
  return whole;
}

}  // namespace datacharter::analysis
