#pragma once

#include "datacharter/engine/engine.hpp"
#include "fragment.hpp"

namespace datacharter::diagnose {

using ClauseKind = sql::Clause::Kind;

/// A condition, an item, an aggregate's call, a grouping key, or a whole ORDER BY or LIMIT.
struct Part {
  const sql::Select* select = nullptr;
  ClauseKind clause = ClauseKind::items;
  sql::Tokens tokens;
  Fragment fragment;
  size_t index = 0;                 ///< In its list.
  const sql::Join* join = nullptr;  ///< Of a condition in ON or USING.

  const std::string& key() const { return fragment.key; }
  /// Whether it says that two tables' columns are equal.
  bool is_link() const;
};

using Parts = std::vector<const Part*>;

/// A stored table in a FROM clause.
struct TableUse {
  const sql::Relation* relation = nullptr;
  const sql::Outline::Name* name = nullptr;
  const sql::Select* select = nullptr;
  const sql::Join* join = nullptr;
};

/// A query taken apart, with no regard to which of its selects a part is in.
struct QueryParts {
  /// Null for SQL that the guard refuses, or that is too intricate.
  static std::shared_ptr<const QueryParts> of(const std::string& sql, const engine::Engine& engine);
  QueryParts(std::string text, sql::Query query, const sql::Dialect& own_dialect);

  /// Whether its items are those of the result.
  bool is_output(const sql::Select& select) const;
  /// The conditions of its outer joins, each with the side that the join keeps.
  std::multiset<std::string> outer_conditions() const;
  /// Whether the select is of a recursive CTE, whose conditions may be all that ends it.
  bool is_recursive(const sql::Select& select) const;
  /// Whether the column is of the relation that the join adds.
  bool is_from(const Term& column, const sql::Join& join) const;
  bool has_word(std::initializer_list<std::string_view> words) const;

  const sql::Dialect& dialect;
  sql::Outline outline;
  std::vector<Part> conditions;
  std::vector<Part> items;  ///< Those of the result, and any other that is computed.
  std::vector<Part> calls;
  std::vector<Part> groups;
  std::vector<Part> sorts;
  std::vector<Part> limits;
  std::vector<TableUse> tables;
};

/// Those of `parts` whose key stands there more often than in `others`.
Parts surplus(const std::vector<Part>& parts, const std::vector<Part>& others);
std::vector<const TableUse*> surplus(const std::vector<TableUse>& tables, const std::vector<TableUse>& others);

}  // namespace datacharter::diagnose
