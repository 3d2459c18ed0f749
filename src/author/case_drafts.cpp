#include "datacharter/author/case_drafts.hpp"

#include <map>

#include "datacharter/agent/docs.hpp"
#include "datacharter/run/coverage_plan.hpp"
#include "datacharter/sql/metric_sql.hpp"
#include "datacharter/util/unicode.hpp"
#include "table_questions.hpp"

namespace datacharter::author {

namespace {

// Each table costs a look at its values, so a short suite takes a few cases from a few tables.
constexpr size_t k_fewest_for_a_subject = 2;

std::vector<CaseDraft> questions_about_metric(const workspace::Metric& metric, const engine::Engine& data) {
  std::vector<CaseDraft> drafts;
  const auto add = [&](const std::string& id, const std::string& scope, const util::Strings& by, const char* grain) {
    drafts.push_back({util::slug(metric.name + " " + id),
                      fmt::format("What is the metric {} {}?", metric.name, scope),
                      {"metric"},
                      {sql::metric_sql(metric, data.catalog(), data.dialect(), by, grain)}});
  };
  add("overall", "over all the data, as one figure", {}, "");
  for (const std::string& dimension : metric.dimensions)
    add("by " + dimension, fmt::format("for each {}, over all the data", dimension), {dimension}, "");
  for (const char* grain : {"year", "quarter", "month"}) {
    if (!metric.time_column.empty())
      add(fmt::format("by {}", grain), fmt::format("for each calendar {}, named by the date of its first day", grain),
          {}, grain);
  }
  return drafts;
}

/// Those that a reference reads, that a case must read, or that it says it covers.
std::set<std::string> covered_tables(const engine::Dataset& data) {
  const run::CoveragePlan coverage(data.workspace(), data.catalog());
  workspace::Diagnostics for_check;
  std::set<std::string> covered;
  for (const workspace::Suite& suite : data.workspace().suites) {
    for (const workspace::Case& eval_case : suite.cases) {
      for (const std::string& name : coverage.declared_by(eval_case, for_check)) covered.insert(name);
      for (const std::string& sql : references_of(eval_case)) {
        for (const sql::RelationRead& read : data.would_read(sql)) covered.insert(read.relation.name());
      }
      for (const workspace::Assertion& assertion : eval_case.expect) {
        const auto* check = assertion.as<workspace::ReadsData>();
        if (const sql::Relation* read = check && check->wanted ? data.catalog().find_written(check->table) : nullptr)
          covered.insert(read->name());
      }
    }
  }
  for (const record::CountedModel& model : coverage.models()) {
    if (covered.contains(model.name)) covered.insert(model.tables.begin(), model.tables.end());
  }
  return covered;
}

/// Those that no case covers, the marts first.
std::vector<const sql::Relation*> tables_to_ask_about(const engine::Dataset& data) {
  const std::set<std::string> covered = covered_tables(data);
  std::vector<const sql::Relation*> tables;
  for (const sql::Relation& relation : data.catalog().relations()) {
    // Under a policy small groups are withheld, so "every row" would not be true.
    if (!covered.contains(relation.name()) && !relation.policy.any() && !holds_questions(relation))
      tables.push_back(&relation);
  }
  std::ranges::stable_sort(tables, {}, agent::rank_of);
  return tables;
}

/// Names that differ only in their punctuation give one id.
void number_repeated_ids(std::vector<CaseDraft>& drafts) {
  std::set<std::string> taken;
  for (CaseDraft& draft : drafts) {
    const std::string base = draft.id;
    for (int number = 2; !taken.insert(draft.id).second; ++number) draft.id = fmt::format("{}-{}", base, number);
  }
}

/// Gives each subject an even share of the cases that are still wanted.
template <typename Subject>
std::vector<CaseDraft> share_out(const std::vector<const Subject*>& subjects, const auto& questions_about,
                                 DraftScreen& screen, size_t most) {
  std::vector<CaseDraft> kept;
  for (size_t left = subjects.size(); const Subject* subject : subjects) {
    if (kept.size() == most) break;
    const size_t share = std::max(k_fewest_for_a_subject, (most - kept.size() + left - 1) / left);
    const size_t goal = std::min(most, kept.size() + share);
    --left;
    for (CaseDraft& draft : questions_about(*subject, screen.data())) {
      if (kept.size() < goal && screen.admits(draft)) kept.push_back(std::move(draft));
    }
  }
  number_repeated_ids(kept);
  return kept;
}

}  // namespace

std::vector<CaseDraft> draft_from_metrics(DraftScreen& screen, size_t most) {
  std::vector<const workspace::Metric*> metrics;
  for (const workspace::Metric& metric : screen.data().metrics()) metrics.push_back(&metric);
  return share_out(metrics, questions_about_metric, screen, most);
}

std::vector<CaseDraft> draft_from_tables(DraftScreen& screen, size_t most) {
  return share_out(tables_to_ask_about(screen.data()), questions_about_table, screen, most);
}

std::vector<CaseDraft> draft_cases(engine::Dataset& data, size_t most) {
  DraftScreen screen(data);
  std::vector<CaseDraft> drafts = draft_from_metrics(screen, most / 2);
  // A project's earlier layers repeat its marts, so they get only the room that is left.
  std::map<int, std::vector<const sql::Relation*>> layers;
  for (const sql::Relation* table : tables_to_ask_about(data)) layers[agent::rank_of(table)].push_back(table);
  for (const auto& layer : layers) {
    std::ranges::move(share_out(layer.second, questions_about_table, screen, most - drafts.size()),
                      std::back_inserter(drafts));
  }
  number_repeated_ids(drafts);
  return drafts;
}

}  // namespace datacharter::author
