#include "datacharter/author/case_drafts.hpp"
#include "datacharter/author/review.hpp"
#include "datacharter/compare/same_table.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::author {

namespace {

constexpr size_t k_most_drafted_rows = 1000;

bool says_nothing(const record::Table& table) {
  return std::ranges::all_of(table.cells,
                             [](const record::Cell& cell) { return !cell || util::parse_double(*cell) == 0.0; });
}

bool is_same_result(const record::Table& one, const record::Table& other) {
  try {
    return one.cells.size() == other.cells.size() &&
           compare::same_table(one, other, {.names = compare::Names::ignored});
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

util::Strings references_of(const workspace::Case& eval_case) {
  util::Strings all;
  for (const workspace::Ask* ask : eval_case.asks()) {
    for (const workspace::Assertion& assertion : ask->expect)
      std::ranges::move(assertion.reference_sql(), std::back_inserter(all));
  }
  return all;
}

DraftScreen::DraftScreen(engine::Dataset& data, const std::vector<workspace::Suite>& drafted) : m_data(data) {
  for (const auto& suite : data.workspace().suites) note(suite);
  for (const auto& suite : drafted) note(suite);
}

void DraftScreen::note(const workspace::Suite& suite) {
  for (const workspace::Case& eval_case : suite.cases) {
    m_questions.insert(util::slug(eval_case.question));
    for (const std::string& sql : references_of(eval_case)) known_like(sql).not_run.push_back(sql);
  }
}

DraftScreen::Known& DraftScreen::known_like(const std::string& sql) {
  std::set<std::string> tables;
  for (const sql::RelationRead& read : m_data.would_read(sql)) tables.insert(read.relation.name());
  return m_by_tables[tables];
}

bool DraftScreen::drop(DraftFlaw flaw) {
  ++m_dropped[flaw];
  return false;
}

bool DraftScreen::admits_sql(const std::string& sql) {
  const engine::QueryOutcome outcome = m_data.query(sql);
  if (!outcome.misused_mask.empty() || !outcome.masked_outputs.empty()) return drop(DraftFlaw::protected_data);
  if (!outcome.query.succeeded()) return drop(DraftFlaw::does_not_run);
  const auto result = outcome.query.table();
  if (util::has(result->cells, sql::k_mask)) return drop(DraftFlaw::protected_data);
  if (result->capped || result->row_count() > k_most_drafted_rows) return drop(DraftFlaw::too_large);
  if (outcome.query.tables.empty() || says_nothing(*result)) return drop(DraftFlaw::says_nothing);

  if (repeats_result(sql, *result)) return drop(DraftFlaw::repeat);
  m_awaiting_question[sql] = result;
  return true;
}

// The same result from the same tables tests nothing new, however the SQL is spelt.
bool DraftScreen::repeats_result(const std::string& sql, const record::Table& result) {
  Known& known = known_like(sql);
  for (const std::string& earlier : std::exchange(known.not_run, {})) {
    const auto table = m_data.query(earlier).query.table();
    if (table && table->row_count() <= k_most_drafted_rows) known.results.push_back(table);
  }
  return std::ranges::any_of(known.results, [&](const auto& other) { return is_same_result(*other, result); });
}

bool DraftScreen::admits_question(const CaseDraft& draft) {
  const std::string& sql = draft.sql.at(0);
  const auto result = m_awaiting_question.at(sql);
  if (m_questions.contains(util::slug(draft.question)) || repeats_result(sql, *result)) return drop(DraftFlaw::repeat);
  workspace::Case eval_case;
  eval_case.question = draft.question;
  eval_case.expect = {{"result_matches", workspace::ResultMatches{.sql = draft.sql, .ordered = draft.ordered}}};
  if (!passes_review(m_data, eval_case)) return drop(DraftFlaw::fails_check);
  m_questions.insert(util::slug(draft.question));
  known_like(sql).results.push_back(result);
  return true;
}

}  // namespace datacharter::author
