#include "datacharter/sql/outline.hpp"

#include <numeric>
#include <utility>

namespace datacharter::sql {

std::string unquoted(std::string_view token) {
  if (token.size() < 2 || !util::has(std::string_view("'\"`["), token[0])) return std::string(token);
  const std::string quote(1, token.back());
  return util::replace_all(token.substr(1, token.size() - 2), quote + quote, quote);
}

Outline::Outline(std::string text, Query query, const Dialect& dialect)
    : m_text(std::move(text)), m_query(std::move(query)) {
  read_tokens(dialect);
  find_names();
  pair_brackets();
  for (size_t i = 0; i < size(); ++i) {
    if (word(i) == "select") m_selects.push_back(read_select(i));
  }
  attach(m_query.tree.root());
  std::erase_if(m_selects, [](const Select& select) { return !select.node; });
}

// A dialect may give a sign or a number a byte at a time.
void Outline::read_tokens(const Dialect& dialect) {
  for (const std::string_view piece : dialect.tokens_of(m_text)) {
    if (util::trim(piece).empty()) continue;
    const auto begin = static_cast<size_t>(piece.data() - m_text.data());
    if (!m_tokens.empty() && m_tokens.back().end == begin) {
      const std::string_view last = token(size() - 1);
      const bool is_number =
          util::is_digit(last[0]) && (piece == "." || (last.ends_with('.') && util::is_digit(piece[0])));
      if (is_number || util::is_one_of(std::string(last).append(piece),
                                       {"<>", "<=", ">=", "!=", "==", "||", "::", "//", "->", "->>"})) {
        m_tokens.back().end += piece.size();
        continue;
      }
    }
    m_tokens.push_back({begin, begin + piece.size()});
  }
  for (size_t i = 0; i < size(); ++i) m_words.push_back(util::lower(token(i)));
}

void Outline::find_names() {
  walk(m_query.tree.root(), [&](const Node& node) {
    const bool is_name = node.kind == Kind::table || node.kind == Kind::column;
    if (!is_name || node.span.end == 0) return true;
    size_t begin = token_at(node.span.begin);
    while (word(begin) == "(") ++begin;
    size_t end = begin + 1;
    while (word(end) == "." && end - begin < (2 * node.path.size()) - 1) end += 2;
    if (end > size() || !util::lower(unquoted(token(end - 1))).ends_with(util::lower(node.path.back()))) return true;
    m_name_at[begin] = {&node, {begin, end}};
    return true;
  });
  for (const auto& [begin, name] : m_name_at) std::fill(m_words.begin() + begin, m_words.begin() + name.tokens.end, "");
}

void Outline::pair_brackets() {
  m_closers.resize(size());
  std::iota(m_closers.begin(), m_closers.end(), 0);
  m_openers = m_closers;
  std::vector<size_t> open;
  for (size_t i = 0; i < size(); ++i) {
    if (util::is_one_of(word(i), {"(", "[", "{"}) || (word(i) == "case" && word(i - 1) != "as")) open.push_back(i);
    if (open.empty() || !(word(open.back()) == "case" ? word(i) == "end" : util::is_one_of(word(i), {")", "]", "}"})))
      continue;
    m_closers[open.back()] = i;
    m_openers[i] = open.back();
    open.pop_back();
  }
}

/// With the number of its keywords.
std::optional<std::pair<Clause::Kind, size_t>> Outline::clause_at(size_t index) const {
  using enum Clause::Kind;
  const std::string_view own = word(index);
  if (word(index - 1) == "as") return std::nullopt;
  if (own == "from" && word(index - 1) != "distinct") return {{from, 1}};
  if (own == "where") return {{where, 1}};
  if (own == "having") return {{having, 1}};
  if (own == "window") return {{window, 1}};
  if (own == "qualify") return {{qualify, 1}};
  if (util::is_one_of(own, {"group", "order"}) && word(index + 1) == "by") return {{own == "group" ? group : sort, 2}};
  if (util::is_one_of(own, {"limit", "offset", "fetch"})) return {{limit, 0}};
  return std::nullopt;
}

Select Outline::read_select(size_t keyword) const {
  using enum Clause::Kind;
  Select select;
  size_t at = keyword + 1;
  select.distinct = {at, at + (word(at) == "distinct" && word(at + 1) != "on" ? 1 : 0)};
  if (word(at) == "distinct" && word(at + 1) == "on" && at + 2 < size()) at = after(at + 2);
  if (util::is_one_of(word(at), {"distinct", "all"})) ++at;
  size_t current = 0;
  select.clauses[0].whole.begin = keyword;
  select.clauses[0].body.begin = at;
  const auto close_up_to = [&](size_t next) {
    select.clauses.at(current).whole.end = select.clauses.at(current).body.end = at;
    while (++current < next) select.clauses.at(current) = {{at, at}, {at, at}};
  };
  for (; at < size() && word(at) != ")"; at = after(at)) {
    if (util::is_one_of(word(at), {"union", "intersect", "except", "minus"}) && word(at - 1) != "*") break;
    const auto clause = clause_at(at);
    if (!clause || static_cast<size_t>(clause->first) <= current) continue;
    close_up_to(static_cast<size_t>(clause->first));
    select.clauses.at(current) = {{at}, {at + clause->second}};
  }
  close_up_to(select.clauses.size());
  select.whole = {keyword, at};
  for (const Clause::Kind kind : {items, where, group, having, qualify, sort}) {
    Clause& clause = select.clauses.at(static_cast<size_t>(kind));
    if (kind == items || kind == group || kind == sort) {
      clause.parts = list_in(clause.body);
    } else {
      add_conditions(clause.body, clause.parts);
    }
  }
  select.joins = joins_in(select[from].body);
  return select;
}

std::vector<Tokens> Outline::list_in(Tokens tokens) const {
  std::vector<Tokens> parts;
  for (size_t at = tokens.begin; at < tokens.end; ++at) {
    const size_t begin = at;
    while (at < tokens.end && word(at) != ",") at = after(at);
    if (at > begin) parts.push_back({begin, at});
  }
  return parts;
}

void Outline::add_conditions(Tokens tokens, std::vector<Tokens>& conditions) const {
  if (tokens.empty()) return;
  const Tokens inside = without_brackets(tokens);
  std::vector<Tokens> parts = {inside};
  bool in_between = false;
  for (size_t at = inside.begin; at < inside.end; at = after(at)) {
    if (word(at) == "or") return conditions.push_back(tokens);
    in_between = in_between || word(at) == "between";
    if (word(at) != "and" || std::exchange(in_between, false)) continue;
    parts.back().end = at;
    parts.push_back({at + 1, inside.end});
  }
  if (parts.size() == 1) return conditions.push_back(tokens);
  for (const Tokens part : parts) add_conditions(part, conditions);
}

std::vector<Join> Outline::joins_in(Tokens from) const {
  if (from.empty()) return {};
  std::vector<Join> joins = {{.words = {from.begin, from.begin}, .relation = from}};
  for (size_t at = from.begin; at < from.end; at = after(at)) {
    if (!util::is_one_of(word(at), {"join", ","})) continue;
    Join next{.words = {at, at + 1}, .relation = {at + 1, from.end}};
    for (size_t& first = next.words.begin; word(at) == "join"; --first) {
      const std::string_view before = word(first - 1);
      if (util::is_one_of(before, {"natural", "semi", "anti", "asof", "positional"})) {
        next.kind = Join::Kind::other;
      } else if (util::is_one_of(before, {"left", "right", "full"}) && next.kind == Join::Kind::inner) {
        next.kind = before == "left" ? Join::Kind::left : (before == "right" ? Join::Kind::right : Join::Kind::full);
      } else if (!util::is_one_of(before, {"inner", "outer", "cross", "left", "right"})) {
        break;
      }
    }
    joins.back().relation.end = next.words.begin;
    joins.push_back(next);
  }
  for (Join& join : joins) {
    size_t at = join.relation.begin;
    while (at < join.relation.end && !util::is_one_of(word(at), {"on", "using"})) at = after(at);
    join.constraint = {at, std::exchange(join.relation.end, at)};
    if (!join.constraint.empty() && word(at) == "on") add_conditions({at + 1, join.constraint.end}, join.conditions);
  }
  return joins;
}

// Inner selects go first, so that each takes the innermost place that is still free.
void Outline::attach(const Node& node) {
  for (const Node& child : node.children) attach(child);
  const auto items = node.all(Role::item);
  if (node.kind != Kind::select || items.empty()) return;
  const size_t inside = token_at(std::max(items[0]->span.begin, node.first(Role::cte) ? 0 : node.span.begin));
  const auto select = std::find_if(m_selects.rbegin(), m_selects.rend(), [&](const Select& one) {
    return !one.node && one.whole.contains(inside) && one[Clause::Kind::items].parts.size() == items.size();
  });
  if (select == m_selects.rend()) return;
  select->node = &node;
  for (size_t i = 0; i < items.size(); ++i) {
    Tokens& item = select->clauses[0].parts[i];
    if (item.size() > 1 && !items[i]->alias.empty() && util::same_name(unquoted(token(item.end - 1)), items[i]->alias))
      item.end -= word(item.end - 2) == "as" ? 2 : 1;
    m_items[items[i]] = item;
  }
}

const Select* Outline::select_at(size_t token) const {
  const auto found =
      std::find_if(m_selects.rbegin(), m_selects.rend(), [&](const Select& one) { return one.whole.contains(token); });
  return found == m_selects.rend() ? nullptr : &*found;
}

size_t Outline::token_at(size_t byte) const {
  return std::ranges::lower_bound(m_tokens, byte, {}, &Span::begin) - m_tokens.begin();
}

Span Outline::span_of(Tokens tokens) const {
  if (!tokens.empty()) return {m_tokens.at(tokens.begin).begin, m_tokens.at(tokens.end - 1).end};
  const size_t place = tokens.begin < size() ? m_tokens[tokens.begin].begin : m_text.size();
  return {place, place};
}

std::string_view Outline::text_of(Tokens tokens) const {
  const auto [begin, end] = span_of(tokens);
  return std::string_view(m_text).substr(begin, end - begin);
}

Tokens Outline::without_brackets(Tokens tokens) const {
  while (tokens.size() > 2 && word(tokens.begin) == "(" && after(tokens.begin) == tokens.end &&
         !util::is_one_of(word(tokens.begin + 1), {"select", "with"}))
    tokens = {tokens.begin + 1, tokens.end - 1};
  return tokens;
}

}  // namespace datacharter::sql
