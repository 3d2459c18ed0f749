#include "mends.hpp"

#include "datacharter/util/unicode.hpp"

namespace datacharter::diagnose {

namespace {

constexpr size_t k_longest_quote = 160;
constexpr size_t k_places_alone = 3;
constexpr size_t k_singles_first = 6;
// More than this is another query, and not a mistake in one.
constexpr size_t k_most_causes = 3;

/// Values say most of a rule. A short one, such as 'Q', says it only beside its column.
util::Strings terms_of(const Fragment& fragment) {
  util::Strings terms;
  for (const Term& term : fragment.terms) {
    if (term.is_text()) terms.push_back(util::replace_all(sql::unquoted(term.key), "%", ""));
  }
  std::erase(terms, "");
  if (std::ranges::any_of(terms, [](const std::string& term) { return term.size() > 2; })) return terms;
  for (const Term* column : fragment.columns()) {
    if (!util::has(terms, column->origin.column->name)) terms.push_back(column->origin.column->name);
  }
  return terms;
}

bool fits(const Mend& mend, const std::vector<const Mend*>& others) {
  return std::ranges::none_of(others, [&](const Mend* other) {
    return other->splices.overlaps(mend.splices) || other->cause.summary == mend.cause.summary ||
           (mend.wanted && other->wanted == mend.wanted);
  });
}

}  // namespace

record::Cause cause_of(record::Cause::Kind kind, std::string_view summary, const Fragment& wanted,
                       const Fragment& found) {
  const auto quoted = [](const Fragment& fragment) {
    return "`" + util::one_line(fragment.key, k_longest_quote) + "`";
  };
  record::Cause cause{.kind = kind,
                      .summary = fmt::format(fmt::runtime(summary), quoted(wanted), quoted(found)),
                      .wanted = wanted.key,
                      .found = found.key,
                      .terms = terms_of(wanted)};
  for (const Fragment* fragment : {&wanted, &found}) {
    for (const Term* column : fragment->columns()) {
      if (std::string name = column->origin.relation->name(); !util::has(cause.tables, name))
        cause.tables.push_back(std::move(name));
    }
  }
  return cause;
}

std::vector<Parts> by_key(const Parts& parts) {
  std::vector<Parts> groups;
  for (const Part* part : parts) {
    const auto same = std::ranges::find(groups, part->key(), [](const Parts& group) { return group[0]->key(); });
    (same == groups.end() ? groups.emplace_back() : *same).push_back(part);
  }
  return groups;
}

sql::Splices replacement(sql::Tokens tokens, std::string text) {
  sql::Splices splices;
  splices.replace(tokens, std::move(text));
  return splices;
}

void MendList::add(Reach reach, const record::Cause& cause, const std::vector<sql::Splices>& places, const Part* wanted,
                   const Part* found) {
  sql::Splices all;
  for (const sql::Splices& place : places) {
    if (!place.overlaps(all)) all.join(place);
  }
  if (!all.empty()) mends.push_back({reach, cause, all, wanted, found});
  for (size_t i = 0; places.size() > 1 && i < std::min(places.size(), k_places_alone); ++i)
    mends.push_back({reach, cause, places[i], wanted, found});
}

const Scope& MendList::scope_of(const sql::Select& select) {
  return m_scopes.try_emplace(&select, agent.outline, select, agent.dialect).first->second;
}

std::vector<sql::Splices> MendList::replacing(const Parts& parts, Terms wanted, bool in_brackets) {
  std::vector<sql::Splices> places;
  for (const Part* part : parts) {
    if (const auto text = part->tokens.empty() ? std::nullopt : scope_of(*part->select).write(wanted))
      places.push_back(replacement(part->tokens, in_brackets ? "(" + *text + ")" : *text));
  }
  return places;
}

std::vector<Mend> find_mends(const QueryParts& agent, const QueryParts& reference) {
  MendList list(agent, reference);
  for (const auto find : {mend_tables, mend_calls, mend_columns, mend_distinct, mend_factors, mend_conditions,
                          mend_joins, mend_groups, mend_order, mend_items})
    find(list);
  std::ranges::stable_sort(list.mends, {}, &Mend::reach);
  return std::move(list.mends);
}

std::string mended_sql(const QueryParts& agent, const std::vector<const Mend*>& mends) {
  sql::Splices splices;
  for (const Mend* mend : mends) splices.join(mend->splices);
  return splices.apply(agent.outline);
}

std::vector<const Mend*> search_mends(const QueryParts& agent, const std::vector<Mend>& mends, const Accepts& accepts,
                                      size_t most_tries) {
  using Choice = std::vector<const Mend*>;
  std::map<std::string, bool> tried;
  const auto works = [&](const Choice& choice) {
    const std::string sql = mended_sql(agent, choice);
    if (!tried.contains(sql) && tried.size() < most_tries) tried[sql] = accepts(sql);
    return tried.contains(sql) && tried[sql];
  };
  // A mend of a single place waits until each cause has had a try.
  Choice order;
  Choice later;
  for (const Mend& mend : mends) {
    const bool repeats = !order.empty() && order.back()->cause.summary == mend.cause.summary;
    (repeats ? later : order).push_back(&mend);
  }
  const auto is_narrow = [](const Mend* mend) { return mend->reach < Reach::subquery; };
  const size_t narrow = std::ranges::count_if(order, is_narrow);
  order.insert(order.begin() + narrow, later.begin(), std::ranges::partition_point(later, is_narrow));

  const size_t first = std::min<size_t>(k_singles_first, std::ranges::count_if(order, is_narrow));
  for (size_t i = 0; i < first; ++i) {
    if (works({order[i]})) return {order[i]};
  }
  // All at once, and then without each that is not needed.
  for (const bool only_narrow : {true, false}) {
    Choice all;
    for (const Mend* mend : order) {
      if (fits(*mend, all) && (is_narrow(mend) || !only_narrow)) all.push_back(mend);
    }
    if (all.empty() || tried.size() + all.size() > most_tries || !works(all)) continue;
    for (size_t i = all.size(); i-- > 0 && all.size() > 1;) {
      Choice fewer = all;
      fewer.erase(fewer.begin() + i);
      if (works(fewer)) all = std::move(fewer);
    }
    if (all.size() <= k_most_causes) return all;
  }
  for (size_t i = first; i < std::min(order.size(), 2 * k_singles_first); ++i) {
    if (works({order[i]})) return {order[i]};
  }
  for (size_t second = 1; second < order.size() && tried.size() < most_tries; ++second) {
    for (size_t i = 0; i < second; ++i) {
      if (fits(*order[second], {order[i]}) && works({order[i], order[second]})) return {order[i], order[second]};
    }
  }
  return {};
}

}  // namespace datacharter::diagnose
