#include "datacharter/analysis/scorecard.hpp"

#include <set>

namespace datacharter::analysis {

using record::Verdict;

namespace {

size_t passes_needed(size_t planned) {
  return (planned / 2) + 1;
}
size_t failures_needed(size_t planned) {
  return planned - (planned / 2);
}

bool is_graded(const Outcome& outcome) {
  return outcome.verdict == Verdict::pass || outcome.verdict == Verdict::fail;
}

size_t variant_index(const record::Plan& plan, const std::string& name) {
  return std::ranges::find(plan.variants, name, &record::Variant::name) - plan.variants.begin();
}

using TrialsByCase = std::map<std::pair<std::string_view, std::string_view>, std::vector<const record::Trial*>>;

CaseScore score_case(const record::Plan& plan, const record::PlannedCase& planned,
                     const std::vector<const record::Trial*>& trials) {
  CaseScore result{&planned, std::vector<Outcome>(plan.variants.size())};
  for (const record::Trial* trial : trials) {
    Outcome& outcome = result.by_variant.at(variant_index(plan, trial->variant));
    outcome.trials.push_back(trial);
    outcome.samples.add(trial->verdict);
  }
  for (Outcome& outcome : result.by_variant) {
    outcome.verdict = planned.skipped ? Verdict::skipped : majority(outcome.samples, plan.samples);
    outcome.unfinished = outcome.verdict == Verdict::error && outcome.samples.errors == 0;
  }
  return result;
}

void add_pair(Comparison& comparison, const std::string& name, const Outcome& with, const Outcome& without) {
  if (with.verdict == Verdict::skipped) return;
  if (!is_graded(with) || !is_graded(without)) {
    ++comparison.unpaired;
    return;
  }
  ++comparison.pairs;
  if (without.verdict == Verdict::pass) ++comparison.passed_without;
  if (with.verdict != without.verdict)
    (with.verdict == Verdict::pass ? comparison.gained : comparison.lost).push_back(name);
}

void add_case(Scorecard& card, SuiteScore& suite, const record::Plan& plan, CaseScore one) {
  suite.tally.add(one.main().verdict);
  card.tally.add(one.main().verdict);
  if (one.main().unfinished) ++card.unfinished;
  const auto has_answer = [](const record::Trial* trial) {
    return trial->transcript.ending == record::Ending::answered;
  };
  if (one.main().verdict == Verdict::fail && std::ranges::none_of(one.main().trials, has_answer)) ++card.unanswered;
  card.has_errors = card.has_errors || std::ranges::count(one.by_variant, Verdict::error, &Outcome::verdict) > 0;
  for (size_t i = 0; i < plan.contrasts.size(); ++i) {
    const Outcome& with = one.by_variant.at(variant_index(plan, plan.contrasts[i].with));
    const Outcome& without = one.by_variant.at(variant_index(plan, plan.contrasts[i].without));
    add_pair(suite.comparisons[i], one.planned->id, with, without);
    add_pair(card.comparisons[i],
             plan.suites.size() == 1 ? one.planned->id : suite.planned->name + "/" + one.planned->id, with, without);
  }
  suite.cases.push_back(std::move(one));
}

}  // namespace

Verdict majority(const record::Tally& samples, size_t planned) {
  if (samples.passed >= passes_needed(planned)) return Verdict::pass;
  return samples.failed >= failures_needed(planned) ? Verdict::fail : Verdict::error;
}

size_t samples_to_decide(const record::Tally& samples, size_t planned) {
  if (majority(samples, planned) != Verdict::error) return 0;
  return std::min(passes_needed(planned) - samples.passed, failures_needed(planned) - samples.failed);
}

double Comparison::effect() const {
  return (static_cast<double>(gained.size()) - static_cast<double>(lost.size())) / static_cast<double>(pairs);
}

Scorecard score(const record::Run& run) {
  Scorecard card;
  TrialsByCase trials;
  std::set<std::string> read;
  for (const record::Trial& trial : run.trials) {
    card.usage += trial.usage;
    if (trial.transcript.ending == record::Ending::unfinished) continue;
    trials[{trial.suite, trial.case_id}].push_back(&trial);
    if (trial.variant != run.plan.variants[0].name) continue;
    for (const auto& query : trial.transcript.queries) read.insert(query.tables.begin(), query.tables.end());
  }
  for (const auto& table : run.plan.tables) (read.contains(table) ? card.covered : card.uncovered).push_back(table);

  for (const auto& contrast : run.plan.contrasts) card.comparisons.push_back({contrast.subject});
  const std::vector<Comparison> blank = card.comparisons;
  for (const auto& planned : run.plan.suites) {
    SuiteScore suite{.planned = &planned, .comparisons = blank};
    for (const auto& one : planned.cases)
      add_case(card, suite, run.plan, score_case(run.plan, one, trials[{planned.name, one.id}]));
    card.suites.push_back(std::move(suite));
  }
  return card;
}

std::vector<record::SuiteSummary> summarise(const Scorecard& card) {
  std::vector<record::SuiteSummary> summaries;
  for (const SuiteScore& suite : card.suites) {
    record::SuiteSummary& summary =
        summaries.emplace_back(record::SuiteSummary{suite.planned->name, suite.planned->ref, suite.tally});
    if (!suite.comparisons.empty() && suite.comparisons[0].pairs > 0 && suite.comparisons[0].unpaired == 0)
      summary.lift = suite.comparisons[0].effect();
  }
  return summaries;
}

}  // namespace datacharter::analysis
