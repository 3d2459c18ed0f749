#include "datacharter/sql/guard.hpp"

namespace datacharter::sql {

namespace {

void require_only_reading(const Node& node, const Dialect& dialect) {
  if (node.kind == Kind::unknown)
    throw Refusal("Only a SELECT can run here, in CTEs and subqueries too. The data is read-only ({}).", node.name);
  if (node.kind == Kind::unknown_expression)
    throw Refusal("A {} expression cannot be used here. Write plain values into the query.", node.name);
  if (node.kind == Kind::show) {
    throw Refusal(
        "SHOW is not available. Use the list_tables and describe_table tools, or DESCRIBE with a table's name.");
  }
  if (node.is_call() && !dialect.allows_function(node)) throw Refusal("The function {} is not available.", node.name);
  if (node.kind != Kind::table_function) return;
  if (const Node& call = *node.first(Role::body); !call.is_call() || !dialect.allows_table_function(call)) {
    throw Refusal(
        "The table function {} is not available. Query the workspace's tables by name; list_tables shows them.",
        call.name);
  }
}

RelationUse use_of(const Relation& relation, const util::Strings& path) {
  const bool short_name = path.size() == 1 || (path.size() == 2 && util::same_name(path[0], "main"));
  const bool own_name = relation.schema.empty() && util::same_name(path.back(), relation.table);
  return {&relation, short_name && !own_name ? util::lower(path.back()) : ""};
}

}  // namespace

Query guard(Tree tree, const Dialect& dialect, const Catalog& catalog, const FindRelation& find) {
  const auto relation_at = [&](const util::Strings& path) { return find ? find(path) : catalog.find(path); };
  Query query{std::move(tree)};
  walk(query.tree.root(), [&](const Node& node) {
    require_only_reading(node, dialect);
    // A CTE may not have the name of a table under a policy. If we and the engine disagreed about the CTE's scope, the
    // table would be read unchecked.
    const Relation* shadowed = node.kind == Kind::cte ? relation_at({node.alias}) : nullptr;
    if (shadowed && shadowed->policy.any()) throw Refusal("Give the CTE another name than the table '{}'.", node.alias);
    if (!node.is_stored_table()) return true;
    const Relation* relation = relation_at(node.path);
    if (!relation) throw Refusal(catalog.explain_unknown(util::join(node.path, ".")));
    query.reads[&node] = use_of(*relation, node.path);
    return true;
  });
  return query;
}

}  // namespace datacharter::sql
