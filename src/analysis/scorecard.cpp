#include "datacharter/analysis/scorecard.hpp"

#include <utility>

namespace datacharter::analysis {

using record::Verdict;

namespace {

size_t passes_needed(size_t planned) {
  return (planned / 2) + 1;
}
size_t failures_needed(size_t planned) {
  return planned - (planned / 2);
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
    const size_t samples = plan.sequential ? outcome.samples.asked() : plan.samples;
    outcome.verdict = planned.skipped || samples == 0 ? Verdict::skipped : majority(outcome.samples, samples);
    outcome.unfinished = outcome.verdict == Verdict::error && outcome.samples.errors == 0;
  }
  return result;
}

void correct_p_values(std::vector<Comparison>& comparisons) {
  std::map<record::Contrast::Kind, std::vector<Comparison*>> families;
  bool has_proposal = false;
  for (Comparison& one : comparisons) {
    // The whole of a proposal is the question that was asked, and its files are a family of their own.
    const bool is_whole_proposal =
        one.contrast.kind == record::Contrast::Kind::proposal && !std::exchange(has_proposal, true);
    one.p_value = one.raw_p_value();
    if (one.pairs > 0 && !is_whole_proposal) families[one.contrast.kind].push_back(&one);
  }
  for (const auto& [kind, family] : families) {
    std::vector<double> raw;
    for (const Comparison* one : family) raw.push_back(one->raw_p_value());
    const std::vector<double> corrected = stats::holm(raw);
    for (size_t i = 0; i < family.size(); ++i) family[i]->p_value = corrected[i];
  }
}

void add_spending(Scorecard& card, const record::Run& run) {
  std::vector<std::vector<double>> seconds(card.variants.size());
  for (const record::Trial& trial : run.trials) {
    const size_t index = variant_index(run.plan, trial.variant);
    card.usage += trial.usage;
    card.variants.at(index).usage += trial.usage;
    if (trial.reused) ++card.variants[index].reused;
    if (const std::string& sent = trial.transcript.sent; !sent.empty() && !util::has(card.variants[index].sent, sent))
      card.variants[index].sent.push_back(sent);
    if (trial.verdict != Verdict::error) seconds[index].push_back(trial.seconds);
  }
  if (run.header.baseline) card.usage += run.header.baseline->usage;
  for (size_t i = 0; i < seconds.size(); ++i) {
    if (!seconds[i].empty()) card.variants[i].median_seconds = stats::median(std::move(seconds[i]));
  }
}

void add_case(Scorecard& card, SuiteScore& suite, const record::Plan& plan, CaseScore one) {
  suite.tally.add(one.main().verdict);
  card.tally.add(one.main().verdict);
  if (one.main().unfinished) ++card.unfinished;
  if (!one.planned->skipped) card.unjudged += one.planned->unjudged;
  const auto has_answer = [](const record::Trial* trial) {
    return trial->transcript.ending == record::Ending::answered;
  };
  if (one.main().verdict == Verdict::fail && std::ranges::none_of(one.main().trials, has_answer)) ++card.unanswered;
  card.has_errors = card.has_errors || std::ranges::count(one.by_variant, Verdict::error, &Outcome::verdict) > 0;
  for (size_t i = 0; i < plan.contrasts.size(); ++i) {
    const Outcome& with = one.by_variant.at(variant_index(plan, plan.contrasts[i].with));
    const Outcome& without = one.by_variant.at(variant_index(plan, plan.contrasts[i].without));
    suite.comparisons[i].add(one.planned->id, with, without);
    card.comparisons[i].add(case_name(plan.suites.size(), suite, one), with, without);
  }
  for (size_t i = 0; i < card.variants.size(); ++i) card.variants[i].tally.add(one.by_variant[i].verdict);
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

size_t variant_index(const record::Plan& plan, const std::string& name) {
  return std::ranges::find(plan.variants, name, &record::Variant::name) - plan.variants.begin();
}

util::Strings flaky_cases(const Scorecard& card) {
  util::Strings flaky;
  for (const SuiteScore& suite : card.suites) {
    for (const CaseScore& one : suite.cases) {
      if (one.main().is_flaky()) flaky.push_back(case_name(card.suites.size(), suite, one));
    }
  }
  return flaky;
}

std::string case_name(size_t suites, const SuiteScore& suite, const CaseScore& one) {
  return suites == 1 ? one.planned->id : suite.planned->name + "/" + one.planned->id;
}

std::vector<stats::PassRates> pass_rates(std::span<const SuiteScore> suites, size_t samples) {
  std::vector<stats::PassRates> sums(samples);
  double cases = 0;
  for (const SuiteScore& suite : suites) {
    for (const CaseScore& one : suite.cases) {
      if (!one.main().is_graded()) continue;
      if (one.main().trials.size() < samples) return {};
      const auto rates = stats::pass_rates(one.main().samples.passed, one.main().samples.graded());
      // An error costs its case a sample, and every k is over the same cases.
      sums.resize(std::min(sums.size(), rates.size()));
      for (size_t k = 0; k < sums.size(); ++k) sums[k] = {sums[k].any + rates[k].any, sums[k].all + rates[k].all};
      ++cases;
    }
  }
  if (cases == 0) return {};
  for (stats::PassRates& sum : sums) sum = {sum.any / cases, sum.all / cases};
  return sums;
}

void Comparison::add(const std::string& name, const Outcome& with, const Outcome& without) {
  if (with.verdict == Verdict::skipped || without.verdict == Verdict::skipped) return;
  if (!with.is_graded() || !without.is_graded()) {
    ++unpaired;
    return;
  }
  ++pairs;
  if (without.verdict == Verdict::pass) ++passed_without;
  if (with.verdict != without.verdict) (with.verdict == Verdict::pass ? gained : lost).push_back(name);
}

double Comparison::effect() const {
  return (static_cast<double>(gained.size()) - static_cast<double>(lost.size())) / static_cast<double>(pairs);
}

Scorecard score(const record::Run& run) {
  Scorecard card;
  TrialsByCase trials;
  for (const record::Trial& trial : run.trials) {
    if (trial.is_finished()) trials[{trial.suite, trial.case_id}].push_back(&trial);
  }
  for (const auto& variant : run.plan.variants) card.variants.push_back({&variant});
  add_spending(card, run);
  card.coverage = measure_coverage(run);

  for (const auto& contrast : run.plan.contrasts) card.comparisons.push_back({contrast});
  const std::vector<Comparison> blank = card.comparisons;
  for (const auto& planned : run.plan.suites) {
    SuiteScore suite{.planned = &planned, .comparisons = blank};
    for (const auto& one : planned.cases)
      add_case(card, suite, run.plan, score_case(run.plan, one, trials[{planned.name, one.id}]));
    correct_p_values(suite.comparisons);
    card.suites.push_back(std::move(suite));
  }
  correct_p_values(card.comparisons);
  return card;
}

std::vector<record::SuiteSummary> summarise(const Scorecard& card) {
  std::vector<record::SuiteSummary> summaries;
  for (const SuiteScore& suite : card.suites) {
    record::SuiteSummary& summary =
        summaries.emplace_back(record::SuiteSummary{suite.planned->name, suite.planned->ref, suite.tally});
    for (const Comparison& one : suite.comparisons) {
      if (one.contrast.kind == record::Contrast::Kind::guides && one.pairs > 0 && one.unpaired == 0)
        summary.lift = one.effect();
    }
  }
  return summaries;
}

}  // namespace datacharter::analysis
