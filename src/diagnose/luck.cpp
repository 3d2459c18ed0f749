#include <cmath>

#include "datacharter/answer/number_reader.hpp"
#include "datacharter/util/unicode.hpp"
#include "experiment.hpp"
#include "state.hpp"
#include "target.hpp"

namespace datacharter::diagnose {

namespace {

constexpr size_t k_tries_for_a_witness = 3;

bool is_same_query(const QueryParts& agent, const QueryParts& reference) {
  const auto differ = [&](const auto parts) {
    return !surplus(agent.*parts, reference.*parts).empty() || !surplus(reference.*parts, agent.*parts).empty();
  };
  const auto distinct = [](const QueryParts& query) {
    std::multiset<std::string> words = query.outer_conditions();
    for (size_t at = 0; at < query.outline.size(); ++at) {
      if (util::is_one_of(query.outline.word(at), {"distinct", "union", "all", "except", "intersect"}))
        words.emplace(query.outline.word(at));
    }
    return words;
  };
  return !agent.outline.selects().empty() && !differ(&QueryParts::conditions) && !differ(&QueryParts::calls) &&
         !differ(&QueryParts::groups) && !differ(&QueryParts::sorts) && !differ(&QueryParts::limits) &&
         !differ(&QueryParts::tables) && surplus(reference.items, agent.items).empty() &&
         distinct(agent) == distinct(reference);
}

/// The numbers of the samples to try. A result that is cut, or is an extreme, tells less of each.
std::vector<size_t> samples_for(const QueryParts& reference, const SamplePlan& plan) {
  const bool tells_little =
      !reference.limits.empty() || reference.has_word({"min", "max", "having", "exists", "distinct"});
  const auto is_disputed = [](const PlannedTable& table) {
    return (table.is_disputed && !table.is_parent) ||
           std::ranges::any_of(table.columns,
                               [](const PlannedColumn& column) { return column.repeats || !column.telling.empty(); });
  };
  if (plan.needs_childless || std::ranges::any_of(plan.tables, is_disputed)) return {0, 1, 2, 3};
  return tells_little ? std::vector<size_t>{0, 1, 2} : std::vector<size_t>{0, 2};
}

/// "a row of orders has status 'void'": a value of the sample on which the two conditions disagree.
std::string telling_value(const Mend& mend, const SamplePlan& plan, const Sample& sample) {
  const auto tests_in = [](const Part* part, const Mentions& mentions) {
    std::vector<Mention> tests;
    std::ranges::copy_if(mentions.tests, std::back_inserter(tests),
                         [&](const Mention& test) { return part && part->tokens.contains(test.token); });
    return tests;
  };
  const auto is_plain = [](const Part* part, size_t tests) {
    return !part || (tests > 0 && !util::contains_any(
                                      part->key(), {"sum(", "avg(", "min(", "max(", "SELECT", " OR ", " / ", " * "}));
  };
  const std::vector<Mention> wanted = tests_in(mend.wanted, plan.of_reference);
  const std::vector<Mention> found = tests_in(mend.found, plan.of_agent);
  if (wanted.size() + found.size() == 0 || !is_plain(mend.wanted, wanted.size()) || !is_plain(mend.found, found.size()))
    return "";
  const sql::Origin origin = (wanted.empty() ? found : wanted)[0].column;
  const size_t table = std::ranges::find(plan.tables, origin.relation, &PlannedTable::relation) - plan.tables.begin();
  const size_t column = plan.tables[table].index_of(origin.column);
  std::optional<record::Cell> telling;
  for (const Row& row : sample[table]) {
    const auto passes = [&](const std::vector<Mention>& tests) {
      return std::ranges::all_of(
          tests, [&](const Mention& test) { return test.column != origin || test.accepts(row[column]); });
    };
    if (passes(wanted) != passes(found) && !(telling && *telling)) telling = row[column];
  }
  if (!telling) return "";
  const bool is_bare = plan.tables[table].columns[column].kind < record::ValueKind::temporal;
  const std::string value = util::one_line(telling->value_or("NULL"), 60);
  return fmt::format("a row of {} has {} {}", origin.relation->table, origin.column->name,
                     is_bare || !*telling ? value : "'" + value + "'");
}

std::string occasion_of(const Mend& mend, const SamplePlan& plan, const Sample& sample) {
  using enum record::Cause::Kind;
  if (mend.cause.kind == distinct) return "when a value is repeated";
  if (mend.cause.kind == join) return "when a row has no match, or several";
  const std::string value = mend.cause.kind == filter ? telling_value(mend, plan, sample) : "";
  return value.empty() ? "on other rows" : "when " + value;
}

std::string find_witness(Diagnoser::State& state, const QueryParts& agent, const QueryParts& reference,
                         const grade::Reference& real, const workspace::ResultMatches& target, size_t agent_width) {
  const auto plan =
      plan_samples(agent, reference, agent_width > real.table->columns.size(), state.data, state.real_rows);
  if (!plan) return "";
  for (const size_t number : samples_for(reference, *plan)) {
    Experiment experiment(state.data, *plan, number, reference, real, target);
    const std::string difference = experiment.difference_of(agent);
    if (difference.empty()) continue;
    const std::vector<Mend> mends = find_mends(agent, reference);
    const auto cure =
        search_mends(agent, mends, std::bind_front(&Experiment::accepts, &experiment), k_tries_for_a_witness);
    if (!cure.empty())
      return fmt::format("differs {}: it {}", occasion_of(*cure[0], *plan, experiment.sample()),
                         cure[0]->cause.summary);
    size_t rows = 0;
    for (const auto& table : experiment.sample()) rows += table.size();
    return fmt::format("differs on {} made from the data: {}", util::count_of(rows, "row"), difference);
  }
  return "";
}

/// Whether the query has a constant that an earlier one found, and that the question did not give.
bool builds_on_earlier_result(const record::Query& query, const QueryParts& parts, const grade::Evidence& evidence,
                              const record::Transcript& transcript, const util::Strings& references) {
  for (const record::Query& earlier : std::span(transcript.queries.data(), &query)) {
    const auto table = earlier.has_result() && !earlier.tables.empty() ? earlier.table() : nullptr;
    // A list of a column's values is another matter: it tells the agent how they are spelt.
    if (!table || (table->row_count() > 1 && !query.tables.empty())) continue;
    for (size_t at = 0; at < parts.outline.size(); ++at) {
      const std::string constant = sql::unquoted(parts.outline.word(at).empty() ? "" : parts.outline.token(at));
      const auto is_it = [&](const record::Cell& cell) { return Mention{.values = {constant}}.accepts(cell); };
      const bool is_given =
          util::contains(evidence.question, constant) || util::contains(util::join(references), constant);
      if (!is_given && std::ranges::any_of(table->cells, is_it)) return true;
    }
  }
  return false;
}

/// An answer may give its result in another unit, such as dollars for cents, a percentage, or hours for seconds.
std::string contradiction_in(const grade::Evidence& evidence, const record::Table& result) {
  if (result.cells.size() != 1 || !is_numeric(result.columns[0].kind)) return "";
  const double value = util::parse_double(result.text(0, 0)).value_or(0);
  static const util::Regex is_yes_or_no(R"((?i)^\W*(yes|no)\b)");
  if (value == 0 || is_yes_or_no.search(evidence.answer)) return "";
  const std::vector<answer::StatedNumber> asked = answer::numbers_in(evidence.question);
  std::map<size_t, std::string> others;
  for (const answer::StatedNumber& number : answer::numbers_in(evidence.answer)) {
    const double slack = std::pow(10, number.exponent);
    for (const double unit : {1.0, 100.0, 1e3, 1e6, 1e9, 7.0, 12.0, 24.0, 60.0, 365.0, 1024.0, 3600.0, 86400.0}) {
      for (const double stated : {std::abs(value) * unit, std::abs(value) / unit}) {
        const double error = std::abs(std::abs(number.value()) - stated);
        if (error < slack && error <= stated / 10) return "";
      }
    }
    if (std::ranges::count(asked, number.text(), [](const auto& one) { return one.text(); }) == 0)
      others[number.offset] = number.spelling;
  }
  // Several numbers may make up the result between them, as hours and minutes do.
  if (others.size() != 1) return "";
  return fmt::format("the answer says {}, and its own query gave {:.12g}", util::one_line(others.begin()->second, 40),
                     value);
}

/// The query by which the check held.
const record::Query* graded_query(const workspace::Assertion& assertion, const workspace::ResultMatches& target,
                                  const grade::Evidence& evidence) {
  if (evidence.queries.size() == 1 && !assertion.as<workspace::AnswerNumber>()) return evidence.queries.data();
  for (size_t i = evidence.queries.size(); i-- > 0;) {
    if (meets(evidence.queries[i], target, evidence)) return &evidence.queries[i];
  }
  return nullptr;
}

/// The query is lucky only if it can be told from each reference whose result it has.
std::string luck_of_query(Diagnoser::State& state, const record::Query& query, const QueryParts& agent,
                          const workspace::ResultMatches& target, const grade::Evidence& evidence) {
  for (const std::string& sql : target.sql) {
    const auto reference = state.reference(sql);
    if (reference && is_same_query(agent, *reference)) return "";
  }
  std::string witness;
  for (const std::string& sql : target.sql) {
    workspace::ResultMatches alone = target;
    alone.sql = {sql};
    if (target.sql.size() > 1 && !meets(query, alone, evidence)) continue;
    const auto reference = state.reference(sql);
    const std::string found =
        reference ? find_witness(state, agent, *reference, evidence.references.of(evidence.eval_case, sql), alone,
                                 query.table()->columns.size())
                  : "";
    if (found.empty()) return "";
    if (witness.empty()) witness = found;
  }
  return witness;
}

std::string luck_of_check(Diagnoser::State& state, const workspace::Ask& ask, const workspace::Assertion& assertion,
                          const grade::Evidence& evidence, const record::Transcript& transcript,
                          bool sees_all_queries) {
  const auto has_calls = [](const record::Turn& turn) { return !turn.reply.calls.empty(); };
  const bool used_no_tool = sees_all_queries && std::ranges::none_of(transcript.turns, has_calls);
  const auto target = target_of(assertion);
  if (!target) return "";
  const auto needs_data = [&] {
    return std::ranges::none_of(target->sql,
                                [&](const std::string& sql) { return state.data.would_read(sql).empty(); });
  };
  const record::Query* query = graded_query(assertion, *target, evidence);
  if (!query) return used_no_tool && needs_data() ? "the answer was given without a look at the data" : "";
  if (!query->has_result()) return "";
  if (!assertion.as<workspace::AnswerNumber>() &&
      std::ranges::none_of(ask.expect, &workspace::Assertion::as<workspace::AnswerNumber>)) {
    if (std::string contradiction = contradiction_in(evidence, *query->table()); !contradiction.empty())
      return contradiction;
  }
  const bool reads_nothing = query->tables.empty();
  if (query->given || util::has(target->sql, query->sql) || (target->sql.empty() && !reads_nothing)) return "";
  const auto agent = QueryParts::of(query->sql, state.data);
  if (!agent || builds_on_earlier_result(*query, *agent, evidence, transcript, target->sql)) return "";
  if (reads_nothing) return needs_data() ? "its query reads no table" : "";
  return state.witnesses.get(Diagnoser::State::key_of(ask, util::join(target->sql) + query->sql), [&]() -> std::string {
    try {
      return luck_of_query(state, *query, *agent, *target, evidence);
    } catch (const sql::Outage&) {
      throw;
    } catch (const Error&) {
      return "";  // Two results that cannot be compared accuse nobody.
    }
  });
}

}  // namespace

Diagnoser::Diagnoser(engine::Dataset& data) : m_state(std::make_unique<State>(data)) {}
Diagnoser::~Diagnoser() = default;

std::string Diagnoser::find_luck(const workspace::Ask& ask, const grade::Evidence& evidence,
                                 const record::Transcript& transcript, bool sees_all_queries) {
  for (const workspace::Assertion& assertion : ask.expect) {
    if (std::string witness = luck_of_check(*m_state, ask, assertion, evidence, transcript, sees_all_queries);
        !witness.empty())
      return witness;
  }
  return "";
}

}  // namespace datacharter::diagnose
