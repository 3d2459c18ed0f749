#include "dbt_graph.hpp"

#include "datacharter/util/regex.hpp"
#include "model_words.hpp"

namespace datacharter::govern {

using workspace::DbtNode;
using workspace::DbtRecipe;

bool is_table_at(const DbtNode& node, const util::Strings& path) {
  const std::array parts = {&node.table, &node.schema, &node.database};
  const auto fits = [](const std::string& written, const std::string* part) { return util::same_name(written, *part); };
  return std::ranges::mismatch(path.rbegin(), path.rend(), parts.begin(), parts.end(), fits).in1 == path.rend();
}

DbtGraph::DbtGraph(const workspace::DbtProject& project, Namesakes& by_table)
    : m_project(project), m_by_table(by_table), m_recipes(workspace::read_dbt_recipes(project)) {
  for (const auto& [node, recipe] : m_recipes) {
    for (const Node parent : recipe.parents) link(parent, node);
    for (const std::string* code : {&recipe.code, &recipe.compiled, &recipe.hooks}) link_named_tables(node, *code);
  }
  std::map<std::string, Nodes> by_place;
  for (const DbtNode& node : project.nodes) {
    if (node.is_ephemeral) continue;
    Nodes& earlier = by_place[util::lower(fmt::format("{}.{}.{}", node.database, node.schema, node.table))];
    for (const Node twin : earlier) m_twins[twin].push_back(&node);
    m_twins[&node] = earlier;
    earlier.push_back(&node);
  }
}

const DbtRecipe* DbtGraph::recipe_of(Node node) const {
  const auto found = m_recipes.find(node);
  return found == m_recipes.end() ? nullptr : &found->second;
}

const sql::Relation* DbtGraph::table_of(Node node) {
  for (const sql::Relation* relation : m_by_table[util::lower(node->table)]) {
    if (relation->dbt_twin == node || node_for(*relation) == node) return relation;
  }
  return nullptr;
}

DbtGraph::Nodes DbtGraph::in_build_order() {
  Nodes order;
  std::set<Node> seen;
  for (const DbtNode& last : m_project.nodes) {
    for (std::vector<std::pair<Node, bool>> pending = {{&last, false}}; !pending.empty();) {
      const auto [node, is_ready] = pending.back();
      pending.pop_back();
      if (is_ready) order.push_back(node);
      if (is_ready || !seen.insert(node).second) continue;
      pending.emplace_back(node, true);
      for (const Node parent : m_parents[node]) pending.emplace_back(parent, false);
    }
  }
  return order;
}

bool DbtGraph::may_read_more(Node node) {
  static const util::Regex from_macro(
      fmt::format(R"((?i)\b(?:from|join)\s+(?:\w+\.)*\(SELECT {} )", DbtRecipe::k_macro));
  const DbtRecipe* recipe = recipe_of(node);
  if (!recipe || (!recipe->is_python && !recipe->compiled.empty())) return false;
  if (m_parents[node].empty() && (recipe->is_python || recipe->has_macro())) return true;
  return std::ranges::any_of(recipe->branches, [](const auto& sql) { return from_macro.search(sql).has_value(); });
}

std::set<DbtGraph::Node> DbtGraph::reached_from(const std::set<Node>& start, Edges& edges) {
  std::set<Node> reached;
  for (Nodes pending(start.begin(), start.end()); !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    for (const Nodes* next : {&edges[node], &m_twins[node]})
      std::ranges::copy_if(*next, std::back_inserter(pending), [&](Node one) { return reached.insert(one).second; });
  }
  return reached;
}

void DbtGraph::link(Node parent, Node child) {
  m_parents[child].push_back(parent);
  m_children[parent].push_back(child);
}

void DbtGraph::link_named_tables(Node node, const std::string& code) {
  for (const TableMention& mention : tables_mentioned(code)) {
    const auto namesakes = m_by_table.find(mention.path.back());
    const auto is_meant = [&](Node one) { return is_table_at(*one, mention.path); };
    if (namesakes == m_by_table.end() || (mention.path.size() > 1 && is_meant(node)) ||
        std::ranges::any_of(m_parents[node], is_meant))
      continue;
    Nodes named;
    for (const sql::Relation* relation : namesakes->second) named.push_back(node_for(*relation));
    if (!mention.follows_from || std::ranges::any_of(named, is_meant)) std::erase_if(named, std::not_fn(is_meant));
    for (const Node parent : named) {
      if (parent != node && !util::has(m_parents[node], parent)) link(parent, node);
    }
  }
}

DbtGraph::Node DbtGraph::node_for(const sql::Relation& relation) {
  if (relation.dbt) return relation.dbt;
  const auto [known, is_new] = m_unlisted.try_emplace(&relation);
  if (is_new) {
    const util::Strings home = relation.server_path.size() == 3 ? relation.server_path : relation.home();
    known->second = {.database = home[0], .schema = relation.schema, .table = relation.table};
  }
  return &known->second;
}

}  // namespace datacharter::govern
