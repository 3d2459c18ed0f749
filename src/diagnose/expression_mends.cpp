// The mends of what a query computes.
#include "mends.hpp"

namespace datacharter::diagnose {

namespace {

using Kind = record::Cause::Kind;

constexpr size_t k_most_item_mends = 6;

/// What is left of two fragments without the start and the end that they share.
std::pair<Terms, Terms> cores_of(Terms a, Terms b) {
  while (!a.empty() && !b.empty() && a.front().key == b.front().key) a = a.subspan(1), b = b.subspan(1);
  while (!a.empty() && !b.empty() && a.back().key == b.back().key) a = a.first(a.size() - 1), b = b.first(b.size() - 1);
  return {a, b};
}

/// The terms that one has more often than the other, each with those after it.
std::vector<Terms> unshared_terms(const Fragment& a, const Fragment& b) {
  std::vector<Terms> found;
  for (const auto& [own, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    const Terms terms = own->terms;
    for (size_t i = 0; i < terms.size(); ++i) {
      if (std::ranges::count(terms, terms[i].key, &Term::key) >
          std::ranges::count(other->terms, terms[i].key, &Term::key))
        found.push_back(terms.subspan(i));
    }
  }
  return found;
}

/// For two expressions that differ by more than a word.
Kind kind_of_difference(const Fragment& wanted, const Fragment& found) {
  const std::vector<Terms> unshared = unshared_terms(wanted, found);
  const auto has = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(unshared, [&](Terms rest) { return util::is_one_of(rest[0].key, words); });
  };
  const auto is_factor = [](Terms rest) { return rest[0].is_number() && rest.size() > 1 && rest[1].key == "*"; };
  if (!unshared.empty() && std::ranges::all_of(unshared, is_factor)) return Kind::scale;
  if (has({"PARTITION"})) return Kind::grouping;
  if (has({"ASC", "DESC", "ORDER", "rank", "dense_rank", "row_number"}) && !has({"WITHIN"})) return Kind::order;
  if (has({"WHEN", "WHERE", "AND", "OR", "NOT", "IN", "LIKE", "=", "<>", "<", "<=", ">", ">="})) return Kind::filter;
  if (has({"count", "sum", "avg", "min", "max", "median"})) return Kind::aggregate;
  const bool is_in_condition = wanted.has("WHEN") || wanted.has("WHERE");
  const bool has_column = std::ranges::any_of(unshared, [](Terms rest) { return rest[0].is_column(); });
  return is_in_condition && !has_column ? Kind::filter : Kind::column;
}

std::vector<Term> argument_of(const Fragment& call) {
  std::vector<Term> terms(call.terms.begin() + 1, call.terms.end());
  std::erase_if(terms, [](const Term& term) { return term.key == "DISTINCT"; });
  return terms;
}

/// A constant that an item is multiplied or divided by.
struct Factor {
  const Part* item;
  std::string sign;
  const Term* number;
  sql::Tokens tokens;  ///< Both.

  std::string key() const { return sign + " " + number->key; }
};

std::vector<Factor> factors_in(const QueryParts& parts) {
  std::vector<Factor> factors;
  for (const Part& item : parts.items) {
    const std::vector<Term>& terms = item.fragment.terms;
    for (size_t i = 0; i < terms.size(); ++i) {
      if (!terms[i].is_number() || terms[i].key == "1" || parts.outline.select_at(terms[i].tokens.begin) != item.select)
        continue;
      if (i > 0 && util::is_one_of(terms[i - 1].key, {"*", "/"})) {
        factors.push_back({&item, terms[i - 1].key, &terms[i], {terms[i - 1].tokens.begin, terms[i].tokens.end}});
      } else if (i + 1 < terms.size() && terms[i + 1].key == "*") {
        factors.push_back({&item, "*", &terms[i], {terms[i].tokens.begin, terms[i + 1].tokens.end}});
      }
    }
  }
  return factors;
}

std::vector<Factor> surplus_factors(const std::vector<Factor>& factors, const std::vector<Factor>& others) {
  std::vector<Factor> found;
  std::ranges::copy_if(factors, std::back_inserter(found), [&](const Factor& one) {
    return std::ranges::count(factors, one.key(), &Factor::key) > std::ranges::count(others, one.key(), &Factor::key);
  });
  return found;
}

/// What is scaled: its column if it has just one, so that a sum and an average of it have one cause.
Fragment scaled_by(const Part& item) {
  const auto columns = item.fragment.columns();
  const bool is_plain = item.fragment.column_keys().size() == 1 && !item.fragment.has("count");
  return is_plain ? Fragment({*columns[0]}) : item.fragment;
}

std::string verb_for(const std::string& sign) {
  return sign == "*" ? "multiply" : "divide";
}

bool share_columns(const Part& a, const Part& b) {
  const auto keys = a.fragment.column_keys();
  const auto others = b.fragment.column_keys();
  return keys.empty() || others.empty() || std::ranges::find_first_of(keys, others) != keys.end();
}

/// Each list of parts in which one column may stand for another.
constexpr std::array k_lists = {&QueryParts::conditions, &QueryParts::calls, &QueryParts::items, &QueryParts::groups,
                                &QueryParts::sorts};

}  // namespace

void mend_calls(MendList& list) {
  const auto missing = by_key(surplus(list.reference.calls, list.agent.calls));
  for (const Parts& found : by_key(surplus(list.agent.calls, list.reference.calls))) {
    for (const Parts& wanted : missing) {
      const Fragment& theirs = wanted[0]->fragment;
      const Fragment& own = found[0]->fragment;
      const bool same_name = own.terms[0].key == theirs.terms[0].key;
      const bool same_argument = key_of(argument_of(own)) == key_of(argument_of(theirs));
      const bool by_distinct = same_name && own.has("DISTINCT") != theirs.has("DISTINCT") &&
                               (same_argument || kind_of_difference(theirs, own) != Kind::filter);
      Kind kind = same_name ? kind_of_difference(theirs, own) : Kind::aggregate;
      if (by_distinct) kind = Kind::distinct;
      list.add(by_distinct || same_argument ? Reach::word : Reach::clause,
               cause_of(kind, "uses {1} in place of {0}", theirs, own), list.replacing(found, theirs.terms), wanted[0],
               found[0]);
    }
  }
}

void mend_columns(MendList& list) {
  struct Swap {
    const Term* wanted;
    const Term* found;
    std::map<size_t, sql::Splices> places;
    Kind kind = Kind::order;
  };
  std::map<std::pair<std::string, std::string>, Swap> swaps;
  for (const auto parts : k_lists) {
    const Parts missing = surplus(list.reference.*parts, list.agent.*parts);
    for (const Part* found : surplus(list.agent.*parts, list.reference.*parts)) {
      for (const Part* wanted : missing) {
        const auto [a, b] = cores_of(wanted->fragment.terms, found->fragment.terms);
        if (a.size() != 1 || b.size() != 1 || !a[0].origin.column || !b[0].origin.column || found->is_link()) continue;
        // A position, or a column that a CTE passes on, is mended where it is selected.
        const auto text = list.scope_of(*found->select).write(a);
        if (!text || !found->tokens.contains(b[0].tokens.begin)) continue;
        Swap& swap = swaps.try_emplace({a[0].key, b[0].key}, Swap{a.data(), b.data()}).first->second;
        swap.places[b[0].tokens.begin] = replacement(b[0].tokens, *text);
        if (found->clause != ClauseKind::sort && swap.kind == Kind::order) swap.kind = Kind::column;
        if (found->clause == ClauseKind::group) swap.kind = Kind::grouping;
      }
    }
  }
  for (const auto& [keys, swap] : swaps) {
    std::vector<sql::Splices> places;
    for (const auto& [token, place] : swap.places) places.push_back(place);
    const char* verb = swap.kind == Kind::grouping ? "groups by" : (swap.kind == Kind::order ? "sorts by" : "uses");
    list.add(Reach::word,
             cause_of(swap.kind, verb + std::string(" {1} in place of {0}"), Fragment({*swap.wanted}),
                      Fragment({*swap.found})),
             places);
  }
}

Mend rescaling(const Part& item, const std::string& sign, const Term& factor) {
  const Fragment scaled = scaled_by(item);
  Mend mend{Reach::factor,
            cause_of(Kind::scale, fmt::format("does not {} {{0}} by {}", verb_for(sign), factor.key), scaled, {})};
  mend.cause.found = mend.cause.wanted;
  mend.cause.wanted =
      fmt::format(fmt::runtime(scaled.terms.size() == 1 ? "{} {} {}" : "({}) {} {}"), scaled.key, sign, factor.key);
  mend.splices.surround(item.tokens, "(", fmt::format(") {} {}", sign, factor.text));
  return mend;
}

void mend_factors(MendList& list) {
  const std::vector<Factor> own = factors_in(list.agent);
  const std::vector<Factor> theirs = factors_in(list.reference);
  const std::vector<Factor> missing = surplus_factors(theirs, own);
  const std::vector<Factor> extra = surplus_factors(own, theirs);
  for (const Factor& found : extra) {
    const Fragment scaled = found.item->fragment.column_keys().size() == 1 ? scaled_by(*found.item) : Fragment();
    const auto add = [&](const std::string& rest, const std::string& wanted, const std::string& text) {
      const char* verb = found.sign == "*" ? "multiplies" : "divides";
      const std::string summary =
          fmt::format("{} {}by {}{}", verb, scaled.terms.size() == 1 ? "{0} " : "", found.number->key, rest);
      record::Cause cause = cause_of(Kind::scale, summary, scaled.terms.size() == 1 ? scaled : Fragment(), {});
      cause.found = util::trim(cause.wanted + " " + found.key());
      cause.wanted = util::trim(cause.wanted + " " + wanted);
      list.add(Reach::factor, cause, {replacement(found.tokens, text)});
    };
    const bool leads = found.number->tokens.begin == found.tokens.begin;
    for (const Factor& wanted : missing) {
      if (leads && wanted.sign != "*") continue;
      add(fmt::format(", where it should {} by {}", verb_for(wanted.sign), wanted.number->key), wanted.key(),
          leads ? wanted.number->text + " *" : wanted.sign + " " + wanted.number->text);
    }
    const bool is_repeated = std::ranges::count(theirs, found.key(), &Factor::key) > 0;
    add(is_repeated ? " once too often" : ", where it should not", is_repeated ? found.key() : "", "");
  }
  for (const Factor& wanted : missing) {
    std::vector<Term> unscaled = wanted.item->fragment.terms;
    std::erase_if(unscaled, [&](const Term& term) { return wanted.tokens.contains(term.tokens.begin); });
    const auto plain = [](std::string key) {
      std::erase_if(key, [](char c) { return c == '(' || c == ')' || c == ' '; });
      return key;
    };
    std::vector<Mend> others;
    for (const Part* item : surplus(list.agent.items, list.reference.items)) {
      Mend mend = rescaling(*item, wanted.sign, *wanted.number);
      mend.wanted = wanted.item;
      // The reference's own form keeps the factor inside any rounding.
      const auto same = plain(item->key()) == plain(key_of(unscaled))
                            ? list.replacing({item}, wanted.item->fragment.terms)
                            : std::vector<sql::Splices>();
      if (!same.empty()) mend.splices = same[0];
      if (share_columns(*item, *wanted.item)) (same.empty() ? others : list.mends).push_back(std::move(mend));
    }
    std::ranges::move(others, std::back_inserter(list.mends));
  }
}

void mend_items(MendList& list) {
  const Parts extra = surplus(list.agent.items, list.reference.items);
  const size_t before = list.mends.size();
  for (const Parts& missing : by_key(surplus(list.reference.items, list.agent.items))) {
    const Part& wanted = *missing[0];
    for (const bool is_related : {true, false}) {
      for (const Part* found : extra) {
        if (share_columns(*found, wanted) != is_related || list.mends.size() - before >= k_most_item_mends) continue;
        list.add(Reach::item,
                 cause_of(kind_of_difference(wanted.fragment, found->fragment), "selects {1} in place of {0}",
                          wanted.fragment, found->fragment),
                 list.replacing({found}, wanted.fragment.terms), &wanted, found);
      }
    }
    for (const sql::Select& select : list.agent.outline.selects()) {
      // With as many items as the reference, one of them is wrong, and to add the right one would explain nothing.
      const bool is_output = list.agent.is_output(select) && list.reference.is_output(*wanted.select) &&
                             select[ClauseKind::items].parts.size() < (*wanted.select)[ClauseKind::items].parts.size();
      const auto text = is_output ? list.scope_of(select).write(wanted.fragment.terms) : std::nullopt;
      if (!text) continue;
      sql::Splices splices;
      splices.add(select, ClauseKind::items, *text);
      list.add(Reach::item, cause_of(Kind::column, "does not select {0}", wanted.fragment, {}), {splices}, &wanted);
    }
  }
  for (const Part* found : extra) {
    const sql::Clause& items = (*found->select)[ClauseKind::items];
    if (!list.agent.is_output(*found->select) || items.parts.size() < 2) continue;
    sql::Splices splices;
    splices.remove(list.agent.outline, items, found->index);
    list.add(Reach::item, cause_of(Kind::column, "also selects {1}", {}, found->fragment), {splices}, nullptr, found);
  }
}

}  // namespace datacharter::diagnose
