#include "datacharter/diagnose/diagnoser.hpp"
#include "datacharter/util/unicode.hpp"
#include "mends.hpp"
#include "target.hpp"

namespace datacharter::diagnose {

namespace {

struct Mutant {
  std::string change;
  sql::Splices splices;
};

std::string in_backticks(const std::string& key) {
  return "`" + util::one_line(key, 160) + "`";
}

void mutate_conditions(const QueryParts& parts, std::vector<Mutant>& mutants) {
  for (const Part& condition : parts.conditions) {
    // Without its only link a join is a product, which no data hides and which may take very long.
    const auto is_twin = [&](const Part& other) {
      return &other != &condition && other.is_link() && condition.join && other.join == condition.join;
    };
    if (condition.tokens.empty() || parts.is_recursive(*condition.select) ||
        (condition.is_link() && std::ranges::none_of(parts.conditions, is_twin)))
      continue;
    mutants.push_back({"without " + in_backticks(condition.key()), replacement(condition.tokens, "1 = 1")});
  }
}

void mutate_joins(const QueryParts& parts, std::vector<Mutant>& mutants) {
  for (const sql::Select& select : parts.outline.selects()) {
    for (const sql::Join& join : select.joins) {
      if (join.constraint.empty() || join.kind == sql::Join::Kind::other) continue;
      const std::string name = in_backticks(read_fragment(parts.outline, join.relation).key);
      if (join.kind != sql::Join::Kind::inner)
        mutants.push_back({"with an inner join to " + name, replacement(join.words, "JOIN")});
      const auto is_named_outside = [&](const auto& entry) {
        const auto& [token, column] = entry;
        const sql::Fields& meant = parts.outline.names().meant_by(*column.node);
        return !meant.empty() && !join.constraint.contains(token) && !join.relation.contains(token) &&
               join.relation.contains(parts.outline.token_at(meant[0]->owner->span.begin));
      };
      if (std::ranges::none_of(parts.outline.all_names(), is_named_outside))
        mutants.push_back({"without the join to " + name, replacement({join.words.begin, join.constraint.end}, "")});
    }
  }
}

void mutate_aggregates(const QueryParts& parts, std::vector<Mutant>& mutants) {
  static const std::map<std::string_view, std::string> others = {
      {"sum", "max"}, {"avg", "max"}, {"min", "max"}, {"max", "min"}, {"median", "avg"}};
  for (const Parts& calls : by_key(surplus(parts.calls, {}))) {
    const Fragment& call = calls[0]->fragment;
    const bool is_distinct = call.terms.size() > 2 && call.terms[2].key == "DISTINCT";
    if (!is_distinct && !others.contains(call.terms[0].key)) continue;
    const std::string other = is_distinct ? "" : others.at(call.terms[0].key);
    Mutant& mutant = mutants.emplace_back(
        Mutant{(is_distinct ? "without DISTINCT in " : "with " + other + " in place of ") + in_backticks(call.key)});
    // MySQL takes no space between an aggregate and its bracket.
    for (const Part* one : calls)
      mutant.splices.replace({one->tokens.begin, one->tokens.begin + (is_distinct ? 3 : 2)},
                             (is_distinct ? call.terms[0].key : other) + "(");
  }
  for (const sql::Select& select : parts.outline.selects()) {
    const bool is_membership = util::is_one_of(parts.outline.word(select.whole.begin - 2), {"in", "exists"});
    if (!select.distinct.empty() && !is_membership)
      mutants.push_back({"without DISTINCT", replacement(select.distinct, "")});
  }
}

}  // namespace

util::Strings find_weak_spots(const workspace::Case& eval_case, const workspace::Assertion& assertion,
                              const grade::References& references, engine::Engine& database, size_t& queries_left) {
  auto target = target_of(assertion);
  const auto parts = target && !target->sql.empty() ? QueryParts::of(target->sql[0], database) : nullptr;
  if (!parts) return {};
  std::vector<Mutant> mutants;
  for (const auto mutate : {mutate_conditions, mutate_joins, mutate_aggregates}) mutate(*parts, mutants);
  util::Strings changes;
  for (const auto& [change, splices] : mutants) {
    if (queries_left == 0) break;
    --queries_left;
    const engine::QueryOutcome outcome = database.query(splices.apply(parts->outline));
    if (outcome.failure == engine::Failure::too_slow) break;
    if (meets(outcome.query, *target, {"", "", {}, eval_case, references, database}) && !util::has(changes, change))
      changes.push_back(change);
  }
  return changes;
}

}  // namespace datacharter::diagnose
