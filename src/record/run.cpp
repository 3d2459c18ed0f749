#include "datacharter/record/run.hpp"

#include <set>

namespace datacharter::record {

const Variant::Guide* Variant::guide(std::string_view guide_name) const {
  const auto found = std::ranges::find(guides, guide_name, &Guide::name);
  return found == guides.end() ? nullptr : &*found;
}

Variant Variant::with_guide(const std::string& guide_name, const Guide* replacement) const {
  Variant changed = *this;
  std::erase_if(changed.guides, [&](const Guide& one) { return one.name == guide_name; });
  if (replacement)
    changed.guides.insert(std::ranges::lower_bound(changed.guides, guide_name, {}, &Guide::name), *replacement);
  return changed;
}

std::string Design::add(std::string name, Variant variant) {
  for (const Variant& known : variants) {
    if (known.model == variant.model && known.parameters == variant.parameters && known.guides == variant.guides &&
        known.docs == variant.docs)
      return known.name;
  }
  variant.name = std::move(name);
  variant.other_model = !variants.empty() && variant.model != variants[0].model;
  return variants.emplace_back(std::move(variant)).name;
}

util::Strings Run::tables_read() const {
  if (pruned_reads) return *pruned_reads;
  std::set<std::string> read;
  for (const Trial& trial : trials) {
    if (trial.variant != plan.variants[0].name || !trial.is_finished()) continue;
    for (const Query& query : trial.transcript.queries) read.insert(query.tables.begin(), query.tables.end());
  }
  return {read.begin(), read.end()};
}

void Run::keep_values(KeptValues kept) {
  if (header.baseline) header.baseline->values = {};
  if (kept == KeptValues::none) plan.protection.clear();
  for (PlannedSuite& suite : plan.suites) {
    for (PlannedCase& one : suite.cases) {
      if (kept == KeptValues::none) one.expected.clear();
      if (kept != KeptValues::numbers) continue;
      for (Expected& expected : one.expected) {
        expected.rows.clear();
        for (Expected::Column& column : expected.columns) {
          if (!column.is_figure) column.total.clear();
        }
      }
    }
  }
}

bool Plan::has_rules_of(const Plan& other) const {
  const auto rules = [](const Plan& plan) {
    return std::pair(plan.charter_hash(),
                     plan.conditions.contains(Condition::dbt) ? plan.conditions.at(Condition::dbt) : "");
  };
  return rules(*this) == rules(other);
}

std::optional<double> Tally::rate() const {
  if (graded() == 0) return std::nullopt;
  return static_cast<double>(passed) / static_cast<double>(graded());
}

void Tally::add(Verdict verdict) {
  switch (verdict) {
    case Verdict::pass: ++passed; break;
    case Verdict::fail: ++failed; break;
    case Verdict::error: ++errors; break;
    case Verdict::skipped: ++skipped; break;
  }
}

Tally ListedRun::tally() const {
  Tally all;
  for (const SuiteSummary& suite : suites) {
    for (const auto count : {&Tally::passed, &Tally::failed, &Tally::errors, &Tally::skipped})
      all.*count += suite.tally.*count;
  }
  return all;
}

}  // namespace datacharter::record
