#pragma once

#include <array>
#include <optional>

#include "datacharter/sql/resolver.hpp"

namespace datacharter::sql {

/// A run of an outline's tokens.
struct Tokens {
  size_t begin = 0;
  size_t end = 0;

  bool empty() const { return begin >= end; }
  size_t size() const { return end - begin; }
  bool contains(size_t token) const { return begin <= token && token < end; }
  bool operator==(const Tokens&) const = default;
};

struct Clause {
  enum class Kind : uint8_t { items, from, where, group, having, window, qualify, sort, limit };

  Tokens whole;               ///< With its keywords. When the clause is absent, this is empty and where it would stand.
  Tokens body;                ///< Without them.
  std::vector<Tokens> parts;  ///< The conditions that AND joins, or the members of a list. An item lacks its alias.
};

/// One relation of a FROM clause.
struct Join {
  enum class Kind : uint8_t { inner, left, right, full, other };

  Kind kind = Kind::inner;
  Tokens words;  ///< LEFT JOIN or the like, or a comma. The first relation has none.
  Tokens relation;
  Tokens constraint;  ///< From ON or USING to its end.
  std::vector<Tokens> conditions;
};

struct Select {
  const Node* node = nullptr;
  Tokens whole;
  Tokens distinct;  ///< The word, or where it would stand.
  std::array<Clause, static_cast<size_t>(Clause::Kind::limit) + 1> clauses;
  std::vector<Join> joins;

  const Clause& operator[](Clause::Kind kind) const { return clauses.at(static_cast<size_t>(kind)); }
};

/// Where a query's clauses stand in its text. The tree says what names mean, but no front end gives the exact extent of
/// a clause or an expression, which is needed to quote one or to move it into another query.
class Outline {
public:
  /// A name of a column or a table.
  struct Name {
    const Node* node = nullptr;
    Tokens tokens;
  };

  /// The query must have been parsed from this very text, which has no comments.
  Outline(std::string text, Query query, const Dialect& dialect);

  const std::string& text() const { return m_text; }
  const Query& query() const { return m_query; }
  const Resolution& names() const { return m_names; }
  /// In the order of the text. One that starts with FROM is not among them.
  const std::vector<Select>& selects() const { return m_selects; }
  /// The innermost around the token, or null.
  const Select* select_at(size_t token) const;

  size_t size() const { return m_tokens.size(); }
  std::string_view token(size_t index) const { return text_of({index, index + 1}); }
  /// A keyword, a function's name or a sign, in lower case. Empty for a name that the tree knows, and past the end.
  std::string_view word(size_t index) const { return index < size() ? std::string_view(m_words[index]) : ""; }
  std::string_view text_of(Tokens tokens) const;
  Span span_of(Tokens tokens) const;
  size_t token_at(size_t byte) const;
  /// The token after this one, or after all that it opens if it is a bracket or CASE.
  size_t after(size_t index) const { return m_closers[index] + 1; }
  /// The token that this one closes, or itself.
  size_t opener_of(size_t index) const { return m_openers[index]; }
  Tokens without_brackets(Tokens tokens) const;
  /// Split at the commas that are outside any brackets.
  std::vector<Tokens> list_in(Tokens tokens) const;

  /// The one that starts at the token, or null.
  const Name* name_at(size_t index) const { return m_name_at.contains(index) ? &m_name_at.at(index) : nullptr; }
  const std::map<size_t, Name>& all_names() const { return m_name_at; }
  /// An item of a select list. Empty when its place is not known.
  Tokens item_of(const Node& item) const { return m_items.contains(&item) ? m_items.at(&item) : Tokens(); }

private:
  void read_tokens(const Dialect& dialect);
  void find_names();
  void pair_brackets();
  Select read_select(size_t keyword) const;
  std::optional<std::pair<Clause::Kind, size_t>> clause_at(size_t index) const;
  void add_conditions(Tokens tokens, std::vector<Tokens>& conditions) const;
  std::vector<Join> joins_in(Tokens from) const;
  void attach(const Node& node);

  std::string m_text;
  Query m_query;
  Resolution m_names{m_query};
  std::vector<Span> m_tokens;
  util::Strings m_words;
  std::vector<size_t> m_closers;
  std::vector<size_t> m_openers;
  std::map<size_t, Name> m_name_at;
  std::vector<Select> m_selects;
  std::map<const Node*, Tokens> m_items;
};

/// A name or a string without its quotes.
std::string unquoted(std::string_view token);

}  // namespace datacharter::sql
