// The mends of FROM and of conditions.
#include "mends.hpp"

namespace datacharter::diagnose {

namespace {

using CauseKind = record::Cause::Kind;
using JoinKind = sql::Join::Kind;

constexpr size_t k_most_pairings = 3;

Fragment table_fragment(const sql::Relation& relation) {
  return Fragment({Term{relation.table}});
}

record::Cause table_cause(CauseKind kind, std::string_view summary, const sql::Relation* wanted,
                          const sql::Relation* found) {
  record::Cause cause = cause_of(kind, summary, wanted ? table_fragment(*wanted) : Fragment(),
                                 found ? table_fragment(*found) : Fragment());
  if (wanted) cause.terms = {wanted->table};
  for (const sql::Relation* relation : {wanted, found}) {
    if (relation) cause.tables.push_back(relation->name());
  }
  return cause;
}

bool reads_table(const Part& part, const sql::Node* table) {
  return std::ranges::count(part.fragment.columns(), table, &Term::table) > 0;
}

Fragment all_of(const Parts& conditions) {
  std::vector<Term> terms;
  for (const Part* condition : conditions) {
    const bool needs_brackets = conditions.size() > 1 && condition->fragment.has("OR");
    if (!terms.empty()) terms.push_back({"AND", "AND"});
    if (needs_brackets) terms.push_back({"(", "("});
    terms.insert(terms.end(), condition->fragment.terms.begin(), condition->fragment.terms.end());
    if (needs_brackets) terms.push_back({")", ")"});
  }
  return Fragment(std::move(terms));
}

CauseKind kind_of(const Part& condition) {
  return condition.is_link() ? CauseKind::join : CauseKind::filter;
}

Reach reach_of(const Part& condition) {
  return condition.fragment.has("SELECT") ? Reach::subquery : Reach::condition;
}

/// How alike two conditions are: 2 for the same columns, 1 for some of them, and 0 for none.
int likeness(const Part& a, const Part& b) {
  const auto keys = a.fragment.column_keys();
  const auto others = b.fragment.column_keys();
  if (a.is_link() != b.is_link()) return 0;
  if (keys == others) return 2;
  return a.is_link() || std::ranges::find_first_of(keys, others) != keys.end() ? 1 : 0;
}

void change_conditions(MendList& list, const std::vector<Parts>& missing, const std::vector<Parts>& extra) {
  for (const int wanted_likeness : {2, 1}) {
    for (const Parts& found : extra) {
      size_t pairings = 0;
      for (const Parts& wanted : missing) {
        if (likeness(*found[0], *wanted[0]) != wanted_likeness || ++pairings > k_most_pairings) continue;
        const char* summary = found[0]->is_link() ? "joins on {1} in place of {0}" : "filters on {1} in place of {0}";
        list.add(std::max(reach_of(*found[0]), reach_of(*wanted[0])),
                 cause_of(kind_of(*wanted[0]), summary, wanted[0]->fragment, found[0]->fragment),
                 list.replacing(found, wanted[0]->fragment.terms, true), wanted[0], found[0]);
      }
    }
  }
}

/// A range may be one condition on one side, and two on the other.
void change_ranges(MendList& list, const Parts& missing, const Parts& extra) {
  for (const Part* first : extra) {
    const auto alike = [&](const Parts& parts, bool of_agent) {
      Parts found;
      for (const Part* part : parts) {
        const bool is_beside = !of_agent || (part->select == first->select && !part->tokens.empty());
        if (is_beside && likeness(*part, *first) == 2 && !util::has(util::map(found, &Part::key), part->key()))
          found.push_back(part);
      }
      return found;
    };
    const Parts found = alike(extra, true);
    const Parts wanted = alike(missing, false);
    if (found.empty() || found[0] != first || wanted.empty() || found.size() + wanted.size() < 3) continue;
    const Fragment whole = all_of(wanted);
    std::vector<sql::Splices> places = list.replacing({first}, whole.terms, true);
    for (size_t i = 1; i < found.size() && !places.empty(); ++i) places[0].replace(found[i]->tokens, "1 = 1");
    list.add(Reach::condition, cause_of(CauseKind::filter, "filters on {1} in place of {0}", whole, all_of(found)),
             places);
  }
}

void add_condition(MendList& list, const Part& wanted) {
  const auto links_to = [&](const sql::Join& join, const Part& link) {
    return std::ranges::any_of(list.agent.conditions,
                               [&](const Part& own) { return own.join == &join && own.key() == link.key(); });
  };
  std::vector<sql::Splices> places;
  for (const sql::Select& select : list.agent.outline.selects()) {
    const auto has_it = [&](const Part& own) { return own.select == &select && own.key() == wanted.key(); };
    const auto text = list.scope_of(select).write(wanted.fragment.terms);
    if (!text || select.joins.empty() || std::ranges::any_of(list.agent.conditions, has_it)) continue;
    // In an outer join, a condition means one thing in ON and another in WHERE.
    const auto outer = std::ranges::find_if(select.joins, [&](const sql::Join& join) {
      return wanted.join && join.kind != JoinKind::inner && !join.conditions.empty() &&
             std::ranges::any_of(list.reference.conditions,
                                 [&](const Part& link) { return link.join == wanted.join && links_to(join, link); });
    });
    // An aggregate that a CTE has made a column of is tested in WHERE.
    const bool is_of_rows = wanted.clause == ClauseKind::having
                                ? select[ClauseKind::group].parts.empty() && !select.node->groups_by_all
                                : wanted.clause != ClauseKind::qualify;
    const bool is_of_groups = std::ranges::any_of(list.agent.calls, [&](const Part& call) {
      return call.select == &select && !wanted.fragment.has("SELECT") && util::contains(wanted.key(), call.key());
    });
    sql::Splices& place = places.emplace_back();
    if (outer != select.joins.end()) {
      place.surround(outer->conditions.back(), "(", ") AND (" + *text + ")");
    } else if (is_of_groups && wanted.clause != ClauseKind::qualify) {
      place.add(select, ClauseKind::having, *text);
    } else {
      place.add(select, is_of_rows ? ClauseKind::where : wanted.clause, *text);
    }
  }
  list.add(reach_of(wanted), cause_of(kind_of(wanted), "leaves out {0}", wanted.fragment, {}), places, &wanted);
}

const char* words_for(JoinKind kind) {
  constexpr std::array k_words = {"INNER JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", ""};
  return k_words.at(static_cast<size_t>(kind));
}

/// Whether the first column of a link is that of the relation which its join adds.
bool adds_first(const QueryParts& parts, const Part& link) {
  return parts.is_from(link.fragment.terms[0], *link.join);
}

void change_join_kinds(MendList& list) {
  std::set<const sql::Join*> done;
  for (const Part& found : list.agent.conditions) {
    const auto& others = list.reference.conditions;
    if (!found.join || !found.is_link() || found.join->kind == JoinKind::other) continue;
    // Of several selects that have this link, the two queries may agree on all but one.
    const auto kind_in = [&](const Part& link) {
      JoinKind kind = link.join ? link.join->kind : JoinKind::inner;
      const bool is_turned = link.join && adds_first(list.reference, link) != adds_first(list.agent, found);
      if (is_turned && (kind == JoinKind::left || kind == JoinKind::right))
        kind = kind == JoinKind::left ? JoinKind::right : JoinKind::left;
      return kind;
    };
    const auto count_alike = [&](const std::vector<Part>& links, bool of_agent) {
      return std::ranges::count_if(links, [&](const Part& link) {
        return link.key() == found.key() &&
               (of_agent ? link.join && link.join->kind == found.join->kind : kind_in(link) == found.join->kind);
      });
    };
    const auto wanted = std::ranges::find_if(others, [&](const Part& link) {
      return link.key() == found.key() && kind_in(link) != found.join->kind && kind_in(link) != JoinKind::other;
    });
    if (wanted == others.end() || count_alike(others, false) >= count_alike(list.agent.conditions, true) ||
        !done.insert(found.join).second)
      continue;
    const std::string summary =
        fmt::format("uses {} in place of {} on {{0}}", words_for(found.join->kind), words_for(kind_in(*wanted)));
    record::Cause cause = cause_of(CauseKind::join, summary, found.fragment, {});
    cause.found = fmt::format("{} ON {}", words_for(found.join->kind), cause.wanted);
    cause.wanted = fmt::format("{} ON {}", words_for(kind_in(*wanted)), cause.wanted);
    list.add(Reach::word, cause, {replacement(found.join->words, words_for(kind_in(*wanted)))}, &*wanted, &found);
  }
}

/// In WHERE, a condition on the side of an outer join that may be missing drops the rows that the join keeps.
void move_conditions(MendList& list) {
  const auto is_outer = [](const Part& part) { return part.join && part.join->kind != JoinKind::inner; };
  for (const Part& found : list.agent.conditions) {
    const auto wanted = std::ranges::find(list.reference.conditions, found.key(), &Part::key);
    if (wanted == list.reference.conditions.end() || found.is_link() || is_outer(*wanted) == is_outer(found)) continue;
    sql::Splices splices = replacement(found.tokens, "1 = 1");
    const std::string text(list.agent.outline.text_of(found.tokens));
    const auto join = std::ranges::find_if(found.select->joins, [&](const sql::Join& one) {
      const auto is_its = [&](const Term& term) { return list.agent.is_from(term, one); };
      return one.kind != JoinKind::inner && !one.conditions.empty() &&
             std::ranges::any_of(found.fragment.terms, is_its);
    });
    if (is_outer(found)) {
      splices.add(*found.select, ClauseKind::where, text);
    } else if (join != found.select->joins.end()) {
      splices.surround(join->conditions.back(), "(", ") AND (" + text + ")");
    } else {
      continue;
    }
    const char* summary = is_outer(found) ? "tests {0} in an outer join's ON, and not in WHERE"
                                          : "tests {0} in WHERE, and not in the outer join's ON";
    record::Cause cause = cause_of(CauseKind::join, summary, found.fragment, {});
    cause.found = (is_outer(found) ? "ON " : "WHERE ") + found.key();
    cause.wanted = (is_outer(found) ? "WHERE " : "ON ") + found.key();
    list.add(Reach::condition, cause, {splices});
  }
}

void remove_join(MendList& list, const TableUse& use, const sql::Select& select, const sql::Join& join) {
  sql::Splices splices;
  bool is_linked = false;
  for (const Part& condition : list.agent.conditions) {
    const auto is_its = [&](const Term& term) {
      return term.table == use.name->node && list.agent.is_from(term, join);
    };
    if (condition.select != &select || std::ranges::none_of(condition.fragment.terms, is_its)) continue;
    is_linked = true;
    if (condition.clause != ClauseKind::from) splices.replace(condition.tokens, "1 = 1");
  }
  if (select.joins.size() < 2 || (!is_linked && use.join != &join)) return;
  if (join.words.empty()) {
    splices.replace({join.relation.begin, select.joins[1].words.end}, "");
    splices.replace(select.joins[1].constraint, "");
  } else {
    splices.replace({join.words.begin, join.constraint.end}, "");
  }
  list.add(Reach::relation, table_cause(CauseKind::join, "also joins {1}", nullptr, use.relation), {splices});
}

/// Whether the query names such a column, which none of its tables has.
bool names_unknown(const QueryParts& parts, const std::string& column) {
  return std::ranges::any_of(parts.outline.all_names(), [&](const auto& entry) {
    const sql::Node& node = *entry.second.node;
    return node.kind == sql::Kind::column && util::same_name(node.path[0], column) &&
           parts.outline.names().meant_by(node).empty();
  });
}

/// Joins the tables that one select of the reference has and the agent lacks, with their conditions. Each goes in as a
/// subquery with names of its own, so that no name of the agent's becomes ambiguous. False when none can be joined.
bool add_joins(MendList& list, std::vector<const TableUse*> tables, const sql::Select& select) {
  Scope scope = list.scope_of(select);
  const Parts missing = surplus(list.reference.conditions, list.agent.conditions);
  sql::Splices splices;
  Parts filters;
  const sql::Relation* first = nullptr;
  for (size_t i = 0; i < tables.size();) {
    const TableUse& use = *tables[i++];
    const std::string alias = fmt::format("mended_{}", use.name->tokens.begin);
    Scope wider = scope;
    util::Strings columns;
    for (const sql::ColumnInfo& column : use.relation->columns) {
      if (column.masked) continue;
      const std::string name = names_unknown(list.agent, column.name) ? list.agent.dialect.quote_name(column.name)
                                                                      : fmt::format("{}_{}", alias, columns.size());
      columns.push_back(list.agent.dialect.quote_name(column.name) + " AS " + name);
      wider.add(use.relation->table + "." + column.name, name);
    }
    Parts own;
    util::Strings conditions;
    for (const Part* condition : missing) {
      const bool is_of_rows = condition->clause == ClauseKind::from || condition->clause == ClauseKind::where;
      const auto text =
          is_of_rows && reads_table(*condition, use.name->node) ? wider.write(condition->fragment.terms) : std::nullopt;
      if (!text) continue;
      conditions.push_back(*text);
      own.push_back(condition);
    }
    if (std::ranges::none_of(own, &Part::is_link)) continue;
    splices.add(
        select, ClauseKind::from,
        fmt::format("JOIN (SELECT {} FROM {}) AS {} ON ({})", util::join(columns),
                    list.reference.outline.text_of(use.name->tokens), alias, util::join(conditions, ") AND (")));
    std::ranges::copy_if(own, std::back_inserter(filters), std::not_fn(&Part::is_link));
    if (!first) first = use.relation;
    scope = std::move(wider);
    std::erase(tables, &use);
    i = 0;
  }
  if (!first) return false;
  list.add(Reach::relation,
           filters.empty() ? table_cause(CauseKind::join, "does not join {0}", first, nullptr)
                           : cause_of(CauseKind::filter, "leaves out {0}", all_of(filters), {}),
           {splices}, filters.size() == 1 ? filters[0] : nullptr);
  return true;
}

}  // namespace

void mend_tables(MendList& list) {
  std::set<std::pair<const sql::Relation*, const sql::Relation*>> done;
  const auto extra = surplus(list.agent.tables, list.reference.tables);
  for (const TableUse* wanted : surplus(list.reference.tables, list.agent.tables)) {
    for (const TableUse* found : extra) {
      if (!done.emplace(wanted->relation, found->relation).second) continue;
      std::vector<sql::Splices> places;
      for (const TableUse* use : extra) {
        if (use->relation != found->relation) continue;
        std::string text(list.reference.outline.text_of(wanted->name->tokens));
        if (use->name->node->alias.empty())
          text.append(" AS ").append(list.agent.outline.token(use->name->tokens.end - 1));
        places.push_back(replacement(use->name->tokens, text));
      }
      list.add(Reach::table,
               table_cause(CauseKind::table, "reads {1} in place of {0}", wanted->relation, found->relation), places);
    }
  }
}

void mend_joins(MendList& list) {
  change_join_kinds(list);
  move_conditions(list);
  for (const TableUse* use : surplus(list.agent.tables, list.reference.tables)) {
    // The table may be read by way of a CTE.
    for (const sql::Select& select : list.agent.outline.selects()) {
      for (const sql::Join& join : select.joins) remove_join(list, *use, select, join);
    }
  }
  const auto missing = surplus(list.reference.tables, list.agent.tables);
  for (const sql::Select& theirs : list.reference.outline.selects()) {
    std::vector<const TableUse*> tables;
    std::ranges::copy_if(missing, std::back_inserter(tables),
                         [&](const TableUse* use) { return use->select == &theirs; });
    if (tables.empty()) continue;
    for (const sql::Select& select : list.agent.outline.selects()) {
      // Each is a cause of its own, unless it can be reached only through another.
      size_t joined = 0;
      for (const TableUse* table : tables) joined += add_joins(list, {table}, select) ? 1 : 0;
      if (joined > 0 && joined < tables.size()) add_joins(list, tables, select);
    }
  }
}

void mend_conditions(MendList& list) {
  const Parts missing = surplus(list.reference.conditions, list.agent.conditions);
  const Parts extra = surplus(list.agent.conditions, list.reference.conditions);
  const size_t before = list.mends.size();
  for (const Parts& wanted : by_key(missing)) add_condition(list, *wanted[0]);
  for (const Parts& found : by_key(extra)) {
    std::vector<sql::Splices> places;
    for (const Part* part : found) {
      if (!part->tokens.empty() && !list.agent.is_recursive(*part->select) &&
          (!part->join || part->join->conditions.size() > 1))
        places.push_back(replacement(part->tokens, "1 = 1"));
    }
    const char* summary = found[0]->is_link() ? "also joins on {1}" : "also filters on {1}";
    list.add(reach_of(*found[0]), cause_of(kind_of(*found[0]), summary, {}, found[0]->fragment), places, nullptr,
             found[0]);
  }
  const size_t plain = list.mends.size();
  change_ranges(list, missing, extra);
  change_conditions(list, by_key(missing), by_key(extra));
  // A wrong bound is often cured by adding the right one too, but it is the bound that is wrong.
  std::rotate(list.mends.begin() + before, list.mends.begin() + plain, list.mends.end());
}

}  // namespace datacharter::diagnose
