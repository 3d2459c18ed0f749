#include "mentions.hpp"

#include <fnmatch.h>

#include "datacharter/sql/sql_text.hpp"

namespace datacharter::diagnose {

using sql::Tokens;
using Test = Mention::Test;

namespace {

bool ends_side(std::string_view word) {
  return util::is_one_of(word, {"(",     ")",     ",",      "and",       "or",   "not",   "case",  "when",   "then",
                                "else",  "end",   "select", "distinct",  "from", "where", "group", "having", "qualify",
                                "order", "by",    "limit",  "on",        "join", "left",  "right", "inner",  "full",
                                "cross", "union", "except", "intersect", "as",   "asc",   "desc",  "escape", "window"});
}

Tokens side_before(const sql::Outline& outline, size_t end) {
  size_t begin = end;
  while (begin > 0) {
    const bool is_call = outline.word(begin) == "(" && util::is_one_of(outline.word(begin - 1), {"left", "right"});
    if (outline.opener_of(begin - 1) == begin - 1 && ends_side(outline.word(begin - 1)) && !is_call) break;
    begin = outline.opener_of(begin - 1);
  }
  return {begin, end};
}

Tokens side_after(const sql::Outline& outline, size_t begin) {
  size_t end = begin;
  while (end < outline.size() && (outline.after(end) > end + 1 || !ends_side(outline.word(end))))
    end = outline.after(end);
  return {begin, end};
}

std::optional<Test> test_of(std::string_view sign) {
  static const std::map<std::string_view, Test> tests = {
      {"=", Test::one_of},       {"==", Test::one_of}, {"<>", Test::one_of},   {"!=", Test::one_of},
      {"in", Test::one_of},      {"like", Test::like}, {"ilike", Test::like},  {"<", Test::below},
      {"<=", Test::at_most},     {">", Test::above},   {">=", Test::at_least}, {"is", Test::is_null},
      {"between", Test::between}};
  return tests.contains(sign) ? std::optional(tests.at(sign)) : std::nullopt;
}

/// Whether an expression of one column gives each of its values another spelling at most.
bool keeps_value(Terms terms) {
  return std::ranges::all_of(terms, [](const Term& term) {
    return term.is_column() ? keeps_value(term.meaning)
                            : util::is_one_of(term.key, {"(", ")", "::", "lower", "upper", "trim", "cast", "AS", "TEXT",
                                                         "VARCHAR", "INT", "INTEGER", "BIGINT"});
  });
}

class MentionReader {
public:
  MentionReader(const QueryParts& parts, const Evaluate& evaluate) : m_parts(parts), m_evaluate(evaluate) {}

  Mentions read() {
    for (size_t at = 1; at + 1 < m_outline.size(); ++at) {
      if (test_of(m_outline.word(at))) read_comparison(at);
    }
    for (const Part& condition : m_parts.conditions) {
      const std::vector<Term>& terms = condition.fragment.terms;
      if (condition.tokens.empty()) add_equality(Fragment({terms.front()}), Fragment({terms.back()}));
      // A flag is tested by its name alone.
      if (terms.back().origin.column && terms.size() == (terms[0].key == "NOT" ? 2 : 1))
        m_found.tests.push_back(
            {terms.back().origin, Test::one_of, terms.size() == 2, {"true"}, condition.tokens.begin});
    }
    for (const Part& limit : m_parts.limits) {
      for (const Term& term : limit.fragment.terms) note_count(term.key, m_found.largest_limit);
    }
    return std::move(m_found);
  }

private:
  static void note_count(const std::string& text, size_t& largest) {
    largest = std::max(largest, static_cast<size_t>(std::max(util::parse_integer(text).value_or(0), 0LL)));
  }

  void read_comparison(size_t at) {
    std::string sign(m_outline.word(at));
    const bool has_not = m_outline.word(at - 1) == "not";
    const bool is_not = sign == "is" && m_outline.word(at + 1) == "not";
    Tokens left = side_before(m_outline, has_not ? at - 1 : at);
    Tokens right = side_after(m_outline, at + (is_not ? 2 : 1));
    if (left.empty() || right.empty()) return;
    const bool is_denied = m_outline.word(left.begin - 1) == "not";
    Fragment tested = read_fragment(m_outline, left);
    if (sign == "=") add_equality(tested, read_fragment(m_outline, right));
    if (sign == "in" && m_outline.word(right.begin + 1) == "select") {
      if (const sql::Select* inner = m_outline.select_at(right.begin + 1);
          inner && inner->whole.begin == right.begin + 1)
        add_equality(tested, read_fragment(m_outline, (*inner)[ClauseKind::items].parts[0]));
      return;
    }
    if (tested.columns().empty() && !util::contains(tested.key, "count(") && !mirrored(sign).empty()) {
      std::swap(left, right);
      sign = mirrored(sign);
      tested = read_fragment(m_outline, left);
    }
    Mention mention{{}, *test_of(sign), (has_not || is_not || sign == "<>" || sign == "!=") != is_denied, {}, at};
    std::vector<Tokens> values = {right};
    if (sign == "in") values = m_outline.list_in({right.begin + 1, right.end - 1});
    if (sign == "between") values.push_back(side_after(m_outline, right.end + 1));
    if (sign == "is" && m_outline.word(right.begin) != "null") mention.test = Test::one_of;
    for (const Tokens value : mention.test == Test::is_null ? std::vector<Tokens>() : values) {
      const record::Cell constant = constant_in(value);
      if (!constant) return;
      mention.values.push_back(*constant);
      mention.moves = mention.moves || sql::may_vary(m_outline.text_of(value));
    }
    add(tested, std::move(mention));
  }

  void add(const Fragment& tested, Mention mention) {
    const bool is_rank = util::contains(tested.key, " OVER ");
    if (is_rank || util::contains(tested.key, "count(")) {
      for (const auto& value : mention.values)
        note_count(value, is_rank ? m_found.largest_limit : m_found.largest_count);
      return;
    }
    if (tested.column_keys().size() != 1 || (mention.values.empty() && mention.test != Test::is_null)) return;
    mention.column = tested.columns()[0]->origin;
    const auto month = mention.test == Test::one_of && util::contains_any(util::lower(tested.key), {"month", "'%m'"}) &&
                               !util::contains(util::lower(mention.column.column->name), "month")
                           ? util::parse_integer(mention.values[0])
                           : std::nullopt;
    if (month && mention.values.size() == 1)
      mention = {mention.column, Test::like, mention.negated, {fmt::format("____-{:02}-%", *month)}, mention.token};
    // Each end of a range needs values on both of its sides.
    if (mention.test == Test::between && !mention.negated) {
      m_found.tests.push_back(
          {mention.column, Test::at_least, false, {mention.values[0]}, mention.token, mention.moves});
      mention = {mention.column, Test::at_most, false, {mention.values[1]}, mention.token, mention.moves};
    }
    m_found.tests.push_back(std::move(mention));
  }

  void add_equality(const Fragment& left, const Fragment& right) {
    const auto ours = left.columns();
    const auto theirs = right.columns();
    const auto is_of_a_row = [](const Fragment& side) {
      return !side.has("SELECT") && !util::contains_any(side.key, {"max(", "min(", "sum(", "count(", "avg("});
    };
    if (ours.size() != 1 || theirs.size() != 1 || ours[0]->table == theirs[0]->table || !is_of_a_row(left) ||
        !is_of_a_row(right))
      return;
    if (keeps_value(left.terms) && !keeps_value(right.terms)) return add_equality(right, left);
    m_found.equalities.push_back(
        {ours[0]->table, ours[0]->origin, theirs[0]->table, theirs[0]->origin, !keeps_value(left.terms)});
  }

  record::Cell constant_in(Tokens tokens) const {
    const Fragment side = read_fragment(m_outline, tokens);
    if (side.terms.empty() || side.has("SELECT") || std::ranges::any_of(side.terms, &Term::is_column))
      return std::nullopt;
    const Term& last = side.terms.back();
    if (side.terms.size() == 1 && util::is_one_of(last.key, {"TRUE", "FALSE"})) return util::lower(last.key);
    if (last.is_number() && side.terms.size() == (side.terms[0].key == "-" ? 2 : 1))
      return util::replace_all(side.key, " ", "");
    if (last.is_text() && (side.terms.size() == 1 || side.key == "DATE " + last.key)) return sql::unquoted(last.key);
    return m_evaluate(std::string(m_outline.text_of(tokens)));
  }

  const QueryParts& m_parts;
  const sql::Outline& m_outline = m_parts.outline;
  const Evaluate& m_evaluate;
  Mentions m_found;
};

/// A date is compared with as much of itself as the constant has, so that it can be held against a year or a month.
std::partial_ordering order_of(const std::string& cell, const std::string& constant) {
  if (starts_with_date(cell)) return cell.substr(0, constant.size()) <=> constant.substr(0, cell.size());
  const auto number = [](const std::string& text) {
    return util::is_one_of(text, {"true", "false"}) ? std::optional<double>(text == "true") : util::parse_double(text);
  };
  if (number(cell) && number(constant)) return *number(cell) <=> *number(constant);
  return util::lower(cell) <=> util::lower(constant);
}

bool is_like(const std::string& cell, const std::string& pattern) {
  std::string glob;
  for (const char c : pattern) glob += c == '%' ? "*" : (c == '_' ? "?" : std::string{'\\', c});
  return fnmatch(glob.c_str(), cell.c_str(), FNM_CASEFOLD) == 0;
}

}  // namespace

bool starts_with_date(std::string_view text) {
  constexpr std::string_view k_form = "0000-00-00";
  return text.size() >= k_form.size() &&
         std::ranges::equal(text.substr(0, k_form.size()), k_form,
                            [](char c, char form) { return form == '-' ? c == '-' : util::is_digit(c); });
}

// This only steers the choice of values, so it may be wrong about case or about a function around the column.
bool Mention::accepts(const record::Cell& cell) const {
  if (test == Test::is_null || !cell) return test == Test::is_null && cell.has_value() == negated;
  const auto is_equal = [&](const std::string& value) { return order_of(*cell, value) == 0; };
  const std::partial_ordering order = order_of(*cell, values[0]);
  switch (test) {
    case Test::one_of: return std::ranges::any_of(values, is_equal) != negated;
    case Test::like: return is_like(*cell, values[0]) != negated;
    case Test::below: return (order < 0) != negated;
    case Test::at_most: return (order <= 0) != negated;
    case Test::above: return (order > 0) != negated;
    case Test::at_least: return (order >= 0) != negated;
    default: return (order >= 0 && order_of(*cell, values.back()) <= 0) != negated;
  }
}

Mentions find_mentions(const QueryParts& parts, const Evaluate& evaluate) {
  return MentionReader(parts, evaluate).read();
}

}  // namespace datacharter::diagnose
