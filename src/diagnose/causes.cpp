#include <cmath>

#include "experiment.hpp"
#include "state.hpp"
#include "target.hpp"

namespace datacharter::diagnose {

using record::Cause;

namespace {

constexpr size_t k_tries_on_small_data = 24;
constexpr size_t k_tries_on_large_data = 3;
constexpr size_t k_references_tried = 2;

Cause no_answer(std::string summary) {
  return {Cause::Kind::no_answer, std::move(summary)};
}

/// Runs mended queries on the real data, and holds them to every check of the question that a query can meet.
class Trier {
public:
  Trier(const workspace::Ask& ask, const grade::Evidence& evidence) : m_evidence(evidence) {
    for (const workspace::Assertion& assertion : ask.expect) {
      if (auto target = target_of(assertion); target && !meets_already(*target)) m_missed.push_back(std::move(*target));
    }
  }

  const std::vector<workspace::ResultMatches>& missed() const { return m_missed; }

  bool accepts(const std::string& sql) const {
    if (m_has_timed_out) return false;
    const engine::QueryOutcome outcome = m_evidence.database.query(sql);
    m_has_timed_out = outcome.failure == engine::Failure::too_slow;
    return is_met_by(outcome.query);
  }

  bool is_met_by(const record::Query& query) const {
    return std::ranges::all_of(m_missed, [&](const auto& target) { return meets(query, target, m_evidence); });
  }

private:
  bool meets_already(const workspace::ResultMatches& target) const {
    return target.any_query ? std::ranges::any_of(m_evidence.queries,
                                                  [&](const auto& query) { return meets(query, target, m_evidence); })
                            : meets(*grade::last_query(m_evidence), target, m_evidence);
  }

  const grade::Evidence& m_evidence;
  std::vector<workspace::ResultMatches> m_missed;
  mutable bool m_has_timed_out = false;  ///< Then nothing more is tried, since each try may take as long.
};

/// Without reference SQL, only a wrong unit can be told: the result is a power of ten from the right one.
std::vector<Mend> mends_of_unit(const QueryParts& agent, const record::Query& query,
                                const workspace::ResultMatches& target) {
  const auto table = query.table();
  const auto item = std::ranges::find_if(agent.items, [&](const Part& one) { return agent.is_output(*one.select); });
  if (table->cells.size() != 1 || item == agent.items.end() || target.rows.size() != 1 || !target.rows[0][0]) return {};
  const double ratio =
      util::parse_double(table->text(0, 0)).value_or(0) / util::parse_double(target.rows[0][0]->text).value_or(0);
  const double power = std::round(std::log10(ratio));
  if (!std::isfinite(power) || std::abs(power) < 2 || std::abs(power) > 9) return {};
  const std::string factor = fmt::format("{:.0f}", std::pow(10, std::abs(power)));
  return {rescaling(*item, power > 0 ? "/" : "*", Term{factor, factor + ".0"})};
}

/// On large data the search is made on a sample, and only what it finds is run for real.
std::vector<const Mend*> search(Diagnoser::State& state, const QueryParts& agent, const QueryParts& reference,
                                const std::vector<Mend>& mends, const grade::Reference& real, const Trier& trier) {
  const Accepts on_real_data = std::bind_front(&Trier::accepts, &trier);
  const auto is_small = [&](const TableUse& use) { return state.real_rows.is_small(*use.relation); };
  if (mends.size() <= 2 ||
      (std::ranges::all_of(agent.tables, is_small) && std::ranges::all_of(reference.tables, is_small)))
    return search_mends(agent, mends, on_real_data, k_tries_on_small_data);
  size_t tries = k_tries_on_large_data;
  const auto plan = plan_samples(agent, reference, false, state.data, state.real_rows);
  for (size_t number = 0; plan && number < 3 && tries == k_tries_on_large_data; ++number) {
    Experiment experiment(state.data, *plan, number, reference, real, trier.missed()[0]);
    if (experiment.accepts(agent.outline.text())) continue;
    auto found =
        search_mends(agent, mends, std::bind_front(&Experiment::accepts, &experiment), k_tries_on_small_data / 2);
    if (found.empty()) break;
    --tries;
    if (trier.accepts(mended_sql(agent, found))) return found;
  }
  return search_mends(agent, mends, on_real_data, tries);
}

std::vector<Cause> confirmed(const std::vector<const Mend*>& mends) {
  std::vector<Cause> causes;
  for (const Mend* mend : mends) {
    causes.push_back(mend->cause);
    causes.back().confirmed = true;
  }
  return causes;
}

std::vector<Cause> causes_in_query(Diagnoser::State& state, const record::Query& query, const Trier& trier,
                                   const grade::Evidence& evidence) {
  const workspace::ResultMatches& target = trier.missed()[0];
  const auto agent = QueryParts::of(query.sql, state.data);
  if (!agent) return {};
  if (target.sql.empty()) {
    const std::vector<Mend> mends = query.has_result() ? mends_of_unit(*agent, query, target) : std::vector<Mend>();
    return confirmed(search_mends(*agent, mends, std::bind_front(&Trier::accepts, &trier), 1));
  }
  struct Candidate {
    const std::string* sql;
    std::shared_ptr<const QueryParts> reference;
    std::vector<Mend> mends;
  };
  std::vector<Candidate> candidates;
  for (const std::string& sql : target.sql) {
    const auto reference = state.reference(sql);
    if (reference) candidates.push_back({&sql, reference, find_mends(*agent, *reference)});
  }
  std::erase_if(candidates, [](const Candidate& one) { return one.mends.empty(); });
  std::ranges::stable_sort(candidates, {}, [](const Candidate& one) { return one.mends.size(); });
  candidates.resize(std::min(candidates.size(), k_references_tried));
  for (const auto& [sql, reference, mends] : candidates) {
    const auto found =
        search(state, *agent, *reference, mends, evidence.references.of(evidence.eval_case, *sql), trier);
    if (!found.empty()) return confirmed(found);
  }
  return {};
}

}  // namespace

Cause unknown_cause() {
  return {Cause::Kind::unknown, "fails for a reason that was not found"};
}

Cause cause_of_ending(record::Ending ending) {
  using enum record::Ending;
  switch (ending) {
    case turn_limit: return no_answer("runs out of turns");
    case cut_off: return no_answer("is cut off by the limit on its reply");
    case context_overflow: return no_answer("overflows the model's context");
    case refused: return no_answer("refuses to answer");
    case malformed_call: return no_answer("writes tool calls that cannot be read");
    default: return no_answer("gives no answer");
  }
}

std::vector<Cause> Diagnoser::find_causes(const workspace::Ask& ask, const grade::Evidence& evidence,
                                          bool sees_all_queries) {
  const auto has_target = [](const workspace::Assertion& assertion) { return target_of(assertion).has_value(); };
  const record::Query* query = grade::last_query(evidence);
  if (std::ranges::none_of(ask.expect, has_target) || (!query && !sees_all_queries)) return {unknown_cause()};
  if (!query) return {no_answer("runs no query")};
  const Trier trier(ask, evidence);
  if (trier.missed().empty()) {
    const auto misses = [&](const workspace::Assertion& one) {
      return one.as<workspace::AnswerNumber>() && !grade::check(*one.as<workspace::AnswerNumber>(), evidence).held;
    };
    return {std::ranges::any_of(ask.expect, misses)
                ? no_answer("has the right result, and does not give it in the answer")
                : unknown_cause()};
  }
  if (std::ranges::any_of(evidence.queries, std::bind_front(&Trier::is_met_by, &trier)))
    return {no_answer("has the right result, and then runs another query")};
  std::vector<Cause> causes = m_state->causes.get(State::key_of(ask, query->sql),
                                                  [&] { return causes_in_query(*m_state, *query, trier, evidence); });
  if (!causes.empty()) return causes;
  return {query->succeeded() ? unknown_cause() : no_answer("ends on a query that fails")};
}

}  // namespace datacharter::diagnose
