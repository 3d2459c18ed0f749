#pragma once

#include <set>
#include <span>

#include "datacharter/sql/outline.hpp"

namespace datacharter::diagnose {

/// A token of a query, or a whole name.
struct Term {
  std::string key;   ///< The same whatever the query's aliases, CTEs and use of capitals: `orders.status`.
  std::string text;  ///< As it is written.
  sql::Tokens tokens;
  bool is_glued = false;  ///< No space parts it from the term before.

  // Of a column.
  const sql::Field* field = nullptr;
  bool is_local = false;  ///< Its table is inside the fragment.
  size_t instance = 0;    ///< How many columns like it come before it, as when a table is joined to itself.
  sql::Origin origin;     ///< When it is stored.
  const sql::Node* table = nullptr;
  std::vector<Term> meaning;  ///< When it is computed.

  bool is_column() const { return field != nullptr || !meaning.empty(); }
  bool is_text() const { return key.starts_with('\''); }
  bool is_number() const { return !is_column() && !key.empty() && util::is_digit(key[0]); }
};

using Terms = std::span<const Term>;

/// A piece of SQL in a form that can be compared with another query's, and written into it.
struct Fragment {
  Fragment() = default;
  explicit Fragment(std::vector<Term> own_terms);

  std::vector<Term> terms;
  std::string key;

  /// The stored columns that it reads, through any computed ones.
  std::vector<const Term*> columns() const;
  std::set<std::string> column_keys() const;
  /// Whether a word such as CASE or SELECT stands in it.
  bool has(std::string_view word) const { return std::ranges::count(terms, word, &Term::key) > 0; }
};

Fragment read_fragment(const sql::Outline& outline, sql::Tokens tokens);
Term column_term(const sql::Outline& outline, const sql::Field& field);
/// Puts a comparison's sides in one order, so that `5 < x` has the key of `x > 5`.
Fragment as_condition(Fragment fragment);
std::string key_of(Terms terms);
/// The sign that means the same with the sides swapped. Empty for what is no comparison.
std::string mirrored(std::string_view sign);

/// The columns that a select can name.
class Scope {
public:
  Scope(const sql::Outline& outline, const sql::Select& select, const sql::Dialect& dialect);

  void add(std::string key, std::string sql) { m_columns.push_back({std::move(key), std::move(sql)}); }
  /// Another query's terms as SQL of this select. Nothing when it lacks one of their columns.
  std::optional<std::string> write(Terms terms) const;

private:
  struct Column {
    std::string key;
    std::string sql;
  };
  const Column* find(const std::string& key, size_t instance) const;

  std::vector<Column> m_columns;
};

}  // namespace datacharter::diagnose
