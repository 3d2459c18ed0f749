#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "datacharter/util/text.hpp"

namespace datacharter::sql {

/// What a node is. Each comment lists the members of Node, and the roles of children, that it has.
enum class Kind : uint8_t {
  unknown,        ///< A statement or clause that the front end does not know, and so is refused: name.
  select,         ///< cte, from, item, where, group, having, qualify, distinct_on, sort, limit
  set_operation,  ///< name ("union", "except" or "intersect"); cte, operand, sort, limit
  cte,            ///< alias, column_names; body
  // Relations. Each may have an alias and column_names.
  table,           ///< path, definition
  derived_table,   ///< body
  join,            ///< two operands; condition, key
  values,          ///< an item for each row
  table_function,  ///< body, which is a call
  pivot,           ///< from, item (its aggregates), condition (what it pivots on), group
  describe,        ///< body
  summarize,       ///< body
  show,
  sample,
  // Expressions.
  unknown_expression,  ///< name
  column,              ///< path
  position,            ///< name, which is the number of a column of the FROM clause
  constant,            ///< name, which is its text
  star,                ///< path (of its table); selector, excluded, replacement, renamed
  call,                ///< name, path (what qualifies it); argument, filter, order. Arithmetic is a call too.
  window,              ///< As a call; partition
  cast,                ///< argument, type
  type,                ///< name; argument
  scalar_subquery,     ///< body
  exists,              ///< body
  in_subquery,         ///< argument, body. Also ANY and ALL.
  coalesce,            ///< argument
  null_test,           ///< argument
  operation            ///< Any other, such as a comparison, AND, CASE or a row: name; argument
};

/// What a node is to its parent. A part that has no role of its own is `other`, and is never left out.
enum class Role : uint8_t {
  other,
  cte,
  body,
  operand,
  from,
  item,
  where,
  group,
  having,
  qualify,
  distinct_on,
  sort,
  limit,
  condition,
  key,  ///< A column in USING.
  argument,
  filter,
  partition,
  order,  ///< Inside a call.
  type,
  selector,     ///< Of COLUMNS().
  excluded,     ///< A column.
  replacement,  ///< An expression, with the column that it replaces as its alias.
  renamed,      ///< A column, with its new name as its alias.
  when,         ///< Of a CASE. Only DuckDB's front end tells this and the next from `other`.
  then
};

/// Bytes of the SQL. It is empty for what the SQL only implies, and it leaves out what the front end gives no place
/// for: with DuckDB's, the keywords and brackets at the edges of a query.
struct Span {
  size_t begin = 0;
  size_t end = 0;
};

struct Node {
  Kind kind = Kind::unknown;
  Role role = Role::other;
  Span span;
  std::string name;  ///< In lower case, if it is of a function, a type or an operation.
  util::Strings path;
  std::string alias;
  util::Strings column_names;
  std::vector<Node> children;  ///< CTEs come first.

  bool distinct = false;       ///< Of a query: it compares whole rows, as DISTINCT does and UNION ALL does not.
  bool limited = false;        ///< Of a query: it has a LIMIT or an OFFSET.
  bool groups_by_all = false;  ///< Of a select.
  bool recursive = false;      ///< Of a set operation: its later operands know it by its alias and column_names.
  bool by_name = false;        ///< UNION BY NAME, or a NATURAL join.
  bool left_only = false;      ///< A SEMI or an ANTI join.
  bool unpivots = false;       ///< Of a pivot.
  bool exports_state = false;  ///< Of a call: it gives an aggregate's state in place of its value.

  const Node* definition = nullptr;  ///< The CTE, or recursive set operation, that a table's name means.
  const void* parsed = nullptr;      ///< The front end's own node.

  bool is_query() const { return kind == Kind::select || kind == Kind::set_operation; }
  bool is_subquery() const { return kind >= Kind::scalar_subquery && kind <= Kind::in_subquery; }
  bool is_call() const { return kind == Kind::call || kind == Kind::window; }
  bool is_stored_table() const { return kind == Kind::table && !definition; }
  std::vector<const Node*> all(Role wanted) const;
  /// Null when there is none.
  const Node* first(Role wanted) const;
  /// Empty unless it is a constant.
  std::string_view constant_text() const { return kind == Kind::constant ? std::string_view(name) : ""; }
};

/// Visits each node at or under `node`, parents first. A false from `visit` skips that node's children.
void walk(const Node& node, const std::function<bool(const Node&)>& visit);

/// One SELECT, with each table's name tied to the CTE that it means. Copies share the nodes.
class Tree {
public:
  /// `parsed` keeps the front end's own nodes alive.
  Tree(Node root, std::shared_ptr<const void> parsed);

  const Node& root() const { return *m_root; }
  const void* parsed() const { return m_parsed.get(); }

private:
  std::shared_ptr<Node> m_root;
  std::shared_ptr<const void> m_parsed;
};

}  // namespace datacharter::sql
