#include "query_parts.hpp"

namespace datacharter::diagnose {

using sql::Tokens;

namespace {

// Real queries have a few hundred, and comparing two takes time that grows with the product.
constexpr size_t k_most_tokens = 5000;

bool is_aggregate(std::string_view name) {
  return util::is_one_of(name,
                         {"count",      "sum",          "total",    "avg",      "mean",       "min",
                          "max",        "median",       "mode",     "stddev",   "stddev_pop", "stddev_samp",
                          "variance",   "var_pop",      "var_samp", "count_if", "any_value",  "approx_count_distinct",
                          "string_agg", "group_concat", "array_agg"});
}

/// A key of GROUP BY or ORDER BY, where a number stands for an item.
Fragment read_key(const sql::Outline& outline, const sql::Select& select, Tokens tokens) {
  std::vector<Term> terms = read_fragment(outline, tokens).terms;
  const auto& items = select[ClauseKind::items].parts;
  const auto position = static_cast<size_t>(util::parse_integer(terms[0].text).value_or(0));
  const bool is_alone = terms.size() == 1 || util::is_one_of(terms[1].key, {"ASC", "DESC", "NULLS"});
  if (is_alone && position >= 1 && position <= items.size()) {
    const std::vector<Term> item = read_fragment(outline, items[position - 1]).terms;
    terms.insert(terms.erase(terms.begin()), item.begin(), item.end());
  } else if (is_alone && !terms[0].meaning.empty()) {
    const std::vector<Term> item = terms[0].meaning;
    if (terms[0].field->owner == select.node) terms.insert(terms.erase(terms.begin()), item.begin(), item.end());
  }
  std::erase_if(terms, [](const Term& term) { return term.key == "ASC"; });
  return Fragment(std::move(terms));
}

void add_conditions(QueryParts& parts, const sql::Select& select) {
  const auto add = [&](ClauseKind clause, Tokens tokens, const sql::Join* join) {
    parts.conditions.push_back({&select, clause, tokens, as_condition(read_fragment(parts.outline, tokens)), 0, join});
  };
  for (const sql::Join& join : select.joins) {
    for (const Tokens condition : join.conditions) add(ClauseKind::from, condition, &join);
  }
  for (const ClauseKind clause : {ClauseKind::where, ClauseKind::having, ClauseKind::qualify}) {
    for (const Tokens condition : select[clause].parts) add(clause, condition, nullptr);
  }
}

const sql::Join* join_at(const sql::Select& select, size_t token) {
  const auto found = std::ranges::find_if(select.joins, [&](const auto& one) { return one.relation.contains(token); });
  return found == select.joins.end() ? nullptr : &*found;
}

/// USING and NATURAL give conditions that have no tokens.
void add_named_links(QueryParts& parts, const sql::Select& select, const sql::Node& from) {
  sql::walk(from, [&](const sql::Node& node) {
    if (node.kind != sql::Kind::join) return false;
    const sql::Fields& pairs = parts.outline.names().meant_by(node);
    const sql::Join* join = join_at(select, parts.outline.token_at(node.all(sql::Role::operand).back()->span.begin));
    for (size_t i = 0; i + 1 < pairs.size(); i += 2) {
      const Fragment equal(
          {column_term(parts.outline, *pairs[i]), {"=", "="}, column_term(parts.outline, *pairs[i + 1])});
      parts.conditions.push_back({&select, ClauseKind::from, {}, as_condition(equal), 0, join});
    }
    return true;
  });
}

void add_lists(QueryParts& parts, const sql::Select& select) {
  using enum sql::Clause::Kind;
  const sql::Outline& outline = parts.outline;
  for (size_t i = 0; const Tokens item : select[items].parts) {
    Part part{&select, items, item, read_fragment(outline, item), i++};
    const bool is_passed_on = part.fragment.terms.size() == 1 && !parts.is_output(select);
    if (outline.word(item.end - 1) != "*" && !is_passed_on) parts.items.push_back(std::move(part));
  }
  for (size_t i = 0; const Tokens key : select[group].parts) {
    if (outline.word(key.begin) != "all")
      parts.groups.push_back({&select, group, key, read_key(outline, select, key), i++});
  }
  std::vector<Term> keys;
  for (const Tokens key : select[sort].parts) {
    if (!keys.empty()) keys.push_back({",", ","});
    std::ranges::move(read_key(outline, select, key).terms, std::back_inserter(keys));
  }
  if (!keys.empty()) parts.sorts.push_back({&select, sort, select[sort].body, Fragment(std::move(keys))});
  if (const Tokens body = select[limit].body; !body.empty())
    parts.limits.push_back({&select, limit, body, read_fragment(outline, body)});
}

void add_calls(QueryParts& parts) {
  const sql::Outline& outline = parts.outline;
  for (size_t at = 0; at < outline.size(); ++at) {
    const sql::Select* select =
        is_aggregate(outline.word(at)) && outline.word(at + 1) == "(" ? outline.select_at(at) : nullptr;
    if (!select) continue;
    Tokens call{at, outline.after(at + 1)};
    if (outline.word(call.end) == "filter" && outline.word(call.end + 1) == "(") call.end = outline.after(call.end + 1);
    parts.calls.push_back({select, ClauseKind::items, call, read_fragment(outline, call)});
  }
}

template <typename Item, typename Key>
std::vector<const Item*> surplus_by(const std::vector<Item>& items, const std::vector<Item>& others, Key key) {
  std::vector<const Item*> found;
  for (const Item& item : items) {
    const auto& own = std::invoke(key, item);
    if (std::ranges::count(items, own, key) > std::ranges::count(others, own, key)) found.push_back(&item);
  }
  return found;
}

}  // namespace

bool Part::is_link() const {
  const std::vector<Term>& terms = fragment.terms;
  return terms.size() == 3 && terms[1].key == "=" && terms[0].field && terms[2].field &&
         !util::same_name(terms[0].field->table, terms[2].field->table);
}

std::shared_ptr<const QueryParts> QueryParts::of(const std::string& sql, const engine::Engine& engine) {
  const util::Strings statements = engine.dialect().split_statements(sql);
  auto query = statements.size() == 1 ? engine.inspect(statements[0]) : std::nullopt;
  try {
    return query ? std::make_shared<const QueryParts>(statements[0], std::move(*query), engine.dialect()) : nullptr;
  } catch (const Error&) {
    return nullptr;
  }
}

QueryParts::QueryParts(std::string text, sql::Query query, const sql::Dialect& own_dialect)
    : dialect(own_dialect), outline(std::move(text), std::move(query), own_dialect) {
  if (outline.size() > k_most_tokens) throw Error("the query is too long to take apart.");
  for (const sql::Select& select : outline.selects()) {
    add_conditions(*this, select);
    if (const sql::Node* from = select.node->first(sql::Role::from)) add_named_links(*this, select, *from);
    add_lists(*this, select);
  }
  add_calls(*this);
  for (const auto& [token, name] : outline.all_names()) {
    const sql::Select* select = outline.select_at(token);
    if (const sql::Relation* relation = outline.query().relation_at(*name.node))
      tables.push_back({relation, &name, select, select ? join_at(*select, token) : nullptr});
  }
}

bool QueryParts::is_output(const sql::Select& select) const {
  bool found = false;
  sql::walk(outline.query().tree.root(), [&](const sql::Node& node) {
    found = found || &node == select.node;
    return node.kind == sql::Kind::set_operation;
  });
  return found;
}

std::multiset<std::string> QueryParts::outer_conditions() const {
  using enum sql::Join::Kind;
  std::multiset<std::string> keys;
  for (const Part& condition : conditions) {
    const sql::Join* join = condition.join;
    if (!join || join->kind == inner) continue;
    const bool keeps_first = is_from(condition.fragment.terms[0], *join) == (join->kind == right);
    keys.insert((join->kind == left || join->kind == right ? (keeps_first ? "first " : "second ") : "both ") +
                condition.key());
  }
  return keys;
}

bool QueryParts::is_recursive(const sql::Select& select) const {
  bool found = false;
  sql::walk(outline.query().tree.root(), [&](const sql::Node& node) {
    found = found || (node.recursive && util::has(node.all(sql::Role::operand), select.node));
    return !found;
  });
  return found;
}

bool QueryParts::is_from(const Term& column, const sql::Join& join) const {
  return column.field && join.relation.contains(outline.token_at(column.field->owner->span.begin));
}

bool QueryParts::has_word(std::initializer_list<std::string_view> words) const {
  for (size_t at = 0; at < outline.size(); ++at) {
    if (util::is_one_of(outline.word(at), words)) return true;
  }
  return false;
}

Parts surplus(const std::vector<Part>& parts, const std::vector<Part>& others) {
  return surplus_by(parts, others, &Part::key);
}

std::vector<const TableUse*> surplus(const std::vector<TableUse>& tables, const std::vector<TableUse>& others) {
  return surplus_by(tables, others, &TableUse::relation);
}

}  // namespace datacharter::diagnose
