// The mends of DISTINCT, GROUP BY, ORDER BY and LIMIT.
#include "mends.hpp"

namespace datacharter::diagnose {

namespace {

/// The tokens of each UNION that keeps repeated rows, or of each that does not.
std::vector<sql::Tokens> unions_in(const sql::Outline& outline, bool keeping_all) {
  std::vector<sql::Tokens> found;
  for (size_t at = 0; at < outline.size(); ++at) {
    if (outline.word(at) == "union" && (outline.word(at + 1) == "all") == keeping_all)
      found.push_back({at, at + (util::is_one_of(outline.word(at + 1), {"all", "distinct"}) ? 2 : 1)});
  }
  return found;
}

ptrdiff_t count_distinct(const QueryParts& parts) {
  return std::ranges::count_if(parts.outline.selects(), [](const sql::Select& one) { return !one.distinct.empty(); });
}

/// The item of that select which has the key, or null.
const Part* item_like(const Parts& items, const Part& key, const sql::Select* select) {
  const auto found =
      std::ranges::find_if(items, [&](const Part* item) { return item->key() == key.key() && item->select == select; });
  return found == items.end() ? nullptr : *found;
}

struct Wording {
  const char* changed;
  const char* missing;
  const char* extra;
};

void mend_clause(MendList& list, std::vector<Part> QueryParts::* parts, ClauseKind clause, const Wording& wording) {
  constexpr auto k_kind = record::Cause::Kind::order;
  const auto missing = by_key(surplus(list.reference.*parts, list.agent.*parts));
  const Parts extra = surplus(list.agent.*parts, list.reference.*parts);
  for (const Parts& same : missing) {
    const Part& wanted = *same[0];
    for (const Part* found : extra)
      list.add(Reach::clause, cause_of(k_kind, wording.changed, wanted.fragment, found->fragment),
               list.replacing({found}, wanted.fragment.terms), &wanted, found);
    for (const sql::Select& select : list.agent.outline.selects()) {
      const bool is_alike = list.agent.is_output(select) || !list.reference.is_output(*wanted.select);
      const auto text =
          is_alike && select[clause].body.empty() ? list.scope_of(select).write(wanted.fragment.terms) : std::nullopt;
      if (!text) continue;
      sql::Splices splices;
      splices.add(select, clause, *text);
      list.add(Reach::clause, cause_of(k_kind, wording.missing, wanted.fragment, {}), {splices}, &wanted);
    }
  }
  for (const Part* found : wording.extra ? extra : Parts())
    list.add(Reach::clause, cause_of(k_kind, wording.extra, {}, found->fragment), {replacement(found->tokens, "")},
             nullptr, found);
}

}  // namespace

void mend_distinct(MendList& list) {
  const auto add = [&](const char* summary, const char* wanted, const char* found,
                       const std::vector<sql::Splices>& places) {
    const record::Cause cause{
        .kind = record::Cause::Kind::distinct, .summary = summary, .wanted = wanted, .found = found};
    for (const sql::Splices& place : places) list.add(Reach::factor, cause, {place});
  };
  const ptrdiff_t lacking = count_distinct(list.reference) - count_distinct(list.agent);
  std::vector<sql::Splices> places;
  for (const sql::Select& select : list.agent.outline.selects()) {
    if (lacking != 0 && select.distinct.empty() == (lacking > 0))
      places.push_back(replacement(select.distinct, lacking > 0 ? "DISTINCT" : ""));
  }
  if (lacking > 0) add("keeps repeated rows, for want of `DISTINCT`", "DISTINCT", "", places);
  if (lacking < 0) add("drops repeated rows with `DISTINCT`", "", "DISTINCT", places);
  for (const bool keeps_all : {true, false}) {
    if (unions_in(list.reference.outline, !keeps_all).size() <= unions_in(list.agent.outline, !keeps_all).size())
      continue;
    places.clear();
    const char* wanted = keeps_all ? "UNION" : "UNION ALL";
    for (const sql::Tokens tokens : unions_in(list.agent.outline, keeps_all))
      places.push_back(replacement(tokens, wanted));
    add(keeps_all ? "uses `UNION ALL` in place of `UNION`" : "uses `UNION` in place of `UNION ALL`", wanted,
        keeps_all ? "UNION ALL" : "UNION", places);
  }
}

void mend_groups(MendList& list) {
  constexpr auto k_kind = record::Cause::Kind::grouping;
  const Parts missing_items = surplus(list.reference.items, list.agent.items);
  const Parts extra_items = surplus(list.agent.items, list.reference.items);
  const Parts extra = surplus(list.agent.groups, list.reference.groups);
  for (const Parts& missing : by_key(surplus(list.reference.groups, list.agent.groups))) {
    const Part& wanted = *missing[0];
    for (const Part* found : extra) {
      std::vector<sql::Splices> places = list.replacing({found}, wanted.fragment.terms);
      if (const Part* item = item_like(extra_items, *found, found->select); item && !places.empty())
        places[0].join(list.replacing({item}, wanted.fragment.terms).at(0));
      list.add(Reach::clause, cause_of(k_kind, "groups by {1} in place of {0}", wanted.fragment, found->fragment),
               places, &wanted, found);
    }
    for (const sql::Select& select : list.agent.outline.selects()) {
      const bool aggregates =
          !select[ClauseKind::group].body.empty() || std::ranges::count(list.agent.calls, &select, &Part::select) > 0;
      const auto text = aggregates ? list.scope_of(select).write(wanted.fragment.terms) : std::nullopt;
      if (!text) continue;
      sql::Splices splices;
      if (!select.node->groups_by_all) splices.add(select, ClauseKind::group, *text);
      if (item_like(missing_items, wanted, wanted.select)) splices.add(select, ClauseKind::items, *text);
      list.add(Reach::clause, cause_of(k_kind, "does not group by {0}", wanted.fragment, {}), {splices}, &wanted);
    }
  }
  for (const Part* found : extra) {
    sql::Splices splices;
    splices.remove(list.agent.outline, (*found->select)[ClauseKind::group], found->index);
    const sql::Clause& items = (*found->select)[ClauseKind::items];
    if (const Part* item = item_like(extra_items, *found, found->select); item && items.parts.size() > 1)
      splices.remove(list.agent.outline, items, item->index);
    list.add(Reach::clause, cause_of(k_kind, "also groups by {1}", {}, found->fragment), {splices}, nullptr, found);
  }
}

void mend_order(MendList& list) {
  mend_clause(list, &QueryParts::sorts, ClauseKind::sort,
              {"sorts by {1} in place of {0}", "does not sort by {0}", nullptr});
  mend_clause(list, &QueryParts::limits, ClauseKind::limit,
              {"has {1} in place of {0}", "leaves out {0}", "stops at {1}"});
}

}  // namespace datacharter::diagnose
