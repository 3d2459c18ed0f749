#pragma once

#include <map>
#include <set>

#include "datacharter/sql/catalog.hpp"
#include "datacharter/workspace/dbt_lineage.hpp"

namespace datacharter::govern {

/// The relations of each table's name, in lower case.
using Namesakes = std::map<std::string, std::vector<sql::Relation*>>;

bool is_table_at(const workspace::DbtNode& node, const util::Strings& path);

/// Which of a project's nodes read which. dbt itself knows only of the reads that go through `ref` and `source`.
class DbtGraph {
public:
  using Node = const workspace::DbtNode*;
  using Nodes = std::vector<Node>;

  DbtGraph(const workspace::DbtProject& project, Namesakes& by_table);

  /// Null for a seed, a source, or a table that dbt does not know.
  const workspace::DbtRecipe* recipe_of(Node node) const;
  /// Null when the data lacks it.
  const sql::Relation* table_of(Node node);
  /// Those of its recipe, in that order, and then the tables that its SQL names itself.
  const Nodes& parents_of(Node node) { return m_parents[node]; }
  const Nodes& children_of(Node node) { return m_children[node]; }
  /// Other nodes for the same table, such as a source that names a seed's table.
  const Nodes& twins_of(Node node) { return m_twins[node]; }
  std::set<Node> ancestors_of(Node node) { return reached_from({node}, m_parents); }
  std::set<Node> descendants_of(const std::set<Node>& nodes) { return reached_from(nodes, m_children); }
  /// Every node, each after its parents.
  Nodes in_build_order();
  /// Whether a macro or Python may name a table for it that `parents_of` lacks.
  bool may_read_more(Node node);

private:
  using Edges = std::map<Node, Nodes>;

  std::set<Node> reached_from(const std::set<Node>& start, Edges& edges);
  void link(Node parent, Node child);
  void link_named_tables(Node node, const std::string& code);
  Node node_for(const sql::Relation& relation);

  const workspace::DbtProject& m_project;
  Namesakes& m_by_table;
  std::map<Node, workspace::DbtRecipe> m_recipes;
  std::map<const sql::Relation*, workspace::DbtNode> m_unlisted;
  Edges m_parents;
  Edges m_children;
  Edges m_twins;
};

}  // namespace datacharter::govern
