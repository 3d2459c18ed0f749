#include "datacharter/govern/dbt_rules.hpp"

#include <map>
#include <utility>

#include "datacharter/duck/dialect.hpp"
#include "datacharter/sql/lineage.hpp"
#include "datacharter/workspace/dbt.hpp"
#include "datacharter/workspace/dbt_lineage.hpp"

namespace datacharter::govern {

using workspace::DbtNode;

namespace {

using Namesakes = std::map<std::string, std::vector<sql::Relation*>>;

// Without a manifest, the best guess is dbt's habit of naming a schema TARGET_LAYER.
bool is_in_its_schema(const DbtNode& node, const sql::Relation& relation) {
  return node.schema.empty() ? !node.layer.empty() && util::lower(relation.schema).ends_with(node.layer)
                             : util::same_name(relation.schema, node.schema);
}

/// The schema tells a model from a raw table of the same name. A file has none, and dbt's targets differ in theirs, so
/// a table that alone has the name needs no such proof.
void link_nodes(const workspace::DbtProject& project, Namesakes& by_table) {
  std::set<const DbtNode*> linked;
  for (const bool by_schema : {true, false}) {
    for (const bool sources : {false, true}) {
      for (const DbtNode& node : project.nodes) {
        if ((node.kind == DbtNode::Kind::source) != sources || node.is_elsewhere || node.is_ephemeral) continue;
        const auto& namesakes = by_table[util::lower(node.table)];
        for (sql::Relation* relation : namesakes) {
          const bool may_be_it = sources ? relation->schema.empty() : !util::same_name(relation->schema, "raw");
          const bool fits = by_schema ? is_in_its_schema(node, *relation) : namesakes.size() == 1 && may_be_it;
          const DbtNode*& place = relation->dbt && sources && by_schema ? relation->dbt_twin : relation->dbt;
          if (fits && !place && linked.insert(&node).second) place = &node;
        }
      }
    }
  }
}

/// A marked field, such as address.zip, is masked with the whole of its column.
bool holds(const sql::ColumnInfo& column, std::string_view marked) {
  return util::same_name(column.name, marked) || util::same_name(column.name, marked.substr(0, marked.find('.')));
}

void mask_marked(const DbtNode& node, sql::Relation& relation) {
  for (sql::ColumnInfo& column : relation.columns) {
    const auto is_held = [&](const std::string& name) { return holds(column, name); };
    if (std::ranges::any_of(node.columns, [&](const auto& one) { return one.personal && is_held(one.name); }) ||
        std::ranges::any_of(node.personal_in_lineage, is_held))
      column.masked = column.set_by_charter = column.marked_in_dbt = true;
  }
}

/// A mark that masks nothing looks like protection, and gives none.
util::Strings idle_marks(const DbtNode& node, const sql::Relation& relation) {
  util::Strings idle;
  for (const workspace::DbtColumn& listed : node.columns) {
    if (listed.personal &&
        std::ranges::none_of(relation.columns, [&](const auto& one) { return holds(one, listed.name); }))
      idle.push_back(
          fmt::format("dbt marks {}.{} as personal, and its table has no such column.", node.label, listed.name));
  }
  const auto is_for_it = [&](const auto& rule) { return relation.answers_to(rule.table); };
  if (node.personal && std::ranges::none_of(relation.columns, &sql::ColumnInfo::marked_in_dbt) &&
      std::ranges::none_of(relation.source->pii, is_for_it) &&
      std::ranges::none_of(relation.source->access, is_for_it)) {
    idle.push_back(fmt::format(
        "dbt marks {} as personal, and none of its columns, so only those that look personal are masked. Mark them.",
        node.label));
  }
  return idle;
}

/// Follows each marked column upstream, where it may have another name.
class MarkOrigins {
public:
  MarkOrigins(const workspace::DbtProject& project, Namesakes& by_table)
      : m_project(project), m_by_table(by_table), m_recipes(workspace::read_dbt_recipes(project)) {
    for (const auto& [node, recipe] : m_recipes) {
      for (const DbtNode* parent : recipe.parents) m_children[parent].push_back(node);
    }
  }

  void protect(workspace::Diagnostics& diagnostics) {
    for (const DbtNode& node : m_project.nodes) {
      for (const workspace::DbtColumn& column : node.columns) {
        if (!column.personal || (table_of(node) && !column_of(node, column.name))) continue;
        follow(node, column.name);
        if (m_hidden.empty()) continue;
        diagnostics.notice({m_project.manifest},
                           fmt::format("dbt marks {}.{} as personal, and it cannot be traced upstream, so what may "
                                       "hold it under another name is "
                                       "hidden: {}. To show a table, mark that column if it has it, and list it under "
                                       "`tables` in the charter.",
                                       node.label, column.name, util::join(std::exchange(m_hidden, {}))));
      }
    }
  }

private:
  using Origin = std::pair<const DbtNode*, sql::ColumnInfo*>;

  sql::Relation* table_of(const DbtNode& node) {
    for (sql::Relation* relation : m_by_table[util::lower(node.table)]) {
      if (relation->dbt == &node || relation->dbt_twin == &node) return relation;
    }
    return nullptr;
  }

  const sql::ColumnInfo* column_of(const DbtNode& node, const std::string& name) {
    const sql::Relation* table = table_of(node);
    if (!table) return nullptr;
    const auto found = std::ranges::find_if(table->columns, [&](const auto& one) { return holds(one, name); });
    return found == table->columns.end() ? nullptr : &*found;
  }

  void follow(const DbtNode& node, const std::string& column) {
    if (!m_recipes.contains(&node) || !m_followed.emplace(&node, util::lower(column)).second) return;
    if (const auto origins = traced(node, column)) {
      for (const auto& [parent, name] : *origins) {
        mask_from(*parent, name);
        follow(*parent, name);
      }
      return;
    }
    // Without the SQL, a parent's column of the same name is taken for the origin.
    const auto& parents = m_recipes.at(&node).parents;
    const bool has_namesake =
        std::ranges::any_of(parents, [&](const auto* one) { return column_of(*one, column) != nullptr; });
    for (const DbtNode* parent : parents) {
      if (!has_namesake) hide(*parent);
      if (!has_namesake || column_of(*parent, column)) follow(*parent, column);
    }
  }

  /// The parents' columns that it is made from. Nothing when the SQL cannot be followed.
  std::optional<std::vector<std::pair<const DbtNode*, std::string>>> traced(const DbtNode& node,
                                                                            const std::string& name) {
    const workspace::DbtRecipe& recipe = m_recipes.at(&node);
    const sql::ColumnInfo* column = column_of(node, name);
    if (!column || recipe.sql.empty()) return std::nullopt;
    const std::vector<sql::ColumnInfo>& outputs = table_of(node)->columns;
    std::map<std::string, sql::Relation> tables;
    std::vector<Origin> candidates;
    for (const DbtNode* parent : recipe.parents) {
      if (!table_of(*parent)) return std::nullopt;
      sql::Relation& table = tables[workspace::DbtRecipe::parent_name(tables.size())];
      table.columns = table_of(*parent)->columns;
      for (sql::ColumnInfo& one : table.columns) {
        one.masked = false;
        candidates.emplace_back(parent, &one);
      }
    }
    const auto find = [&](const util::Strings& path) -> const sql::Relation* {
      return path.size() == 1 && tables.contains(path[0]) ? &tables.at(path[0]) : nullptr;
    };
    const auto reaches = [&](std::span<const Origin> some) {
      for (const Origin& one : some) one.second->masked = true;
      const auto carried = sql::trace_view(m_dialect, recipe.sql, find);
      for (const Origin& one : some) one.second->masked = false;
      return !carried || carried->size() != outputs.size() || (*carried)[static_cast<size_t>(column - outputs.data())];
    };
    if (reaches({})) return std::nullopt;
    // Lineage runs forwards, so the origins are found by halving.
    std::vector<std::pair<const DbtNode*, std::string>> origins;
    for (std::vector<std::span<const Origin>> pending = {std::span<const Origin>(candidates)}; !pending.empty();) {
      const std::span<const Origin> some = pending.back();
      pending.pop_back();
      if (!reaches(some)) continue;
      if (some.size() == 1)
        origins.emplace_back(some[0].first, some[0].second->name);
      else
        pending.insert(pending.end(), {some.first(some.size() / 2), some.subspan(some.size() / 2)});
    }
    return origins;
  }

  /// As a mark of its own would: in the node, and under that name in all that is made from it.
  void mask_from(const DbtNode& node, const std::string& name) {
    if (!m_masked.emplace(&node, util::lower(name)).second) return;
    for (sql::Relation* relation : m_by_table[util::lower(node.table)]) {
      for (sql::ColumnInfo& column : relation->columns) {
        if (util::same_name(column.name, name)) column.masked = column.set_by_charter = column.marked_in_dbt = true;
      }
    }
    for (const DbtNode* child : m_children[&node]) mask_from(*child, name);
  }

  /// Only what `dbt_tables` would show. A table that the charter lists is the user's choice.
  void hide(const DbtNode& node) {
    sql::Relation* table = table_of(node);
    if (!table || !table->exposed) return;
    const workspace::Source& source = *table->source;
    const auto is_shown = [&](const DbtNode* one) { return one && one->is_among(source.dbt_tables); };
    if ((!is_shown(table->dbt) && !is_shown(table->dbt_twin)) ||
        std::ranges::any_of(source.tables, [&](const auto& rule) { return table->answers_to(rule.table); }))
      return;
    table->exposed = false;
    m_hidden.push_back(node.label);
  }

  const workspace::DbtProject& m_project;
  Namesakes& m_by_table;
  duck::Instance m_instance{""};
  duck::Connection m_parser{m_instance};
  duck::Dialect m_dialect{m_parser};
  std::map<const DbtNode*, workspace::DbtRecipe> m_recipes;
  std::map<const DbtNode*, std::vector<const DbtNode*>> m_children;
  std::set<std::pair<const DbtNode*, std::string>> m_followed;
  std::set<std::pair<const DbtNode*, std::string>> m_masked;
  util::Strings m_hidden;  ///< For the mark at hand.
};

}  // namespace

void apply_dbt_project(const workspace::Charter& charter, std::span<sql::Relation> relations,
                       workspace::Diagnostics& diagnostics) {
  if (!charter.dbt) return;
  Namesakes by_table;
  std::set<std::string> names;
  for (sql::Relation& relation : relations) {
    by_table[util::lower(relation.table)].push_back(&relation);
    names.insert(relation.name());
  }
  link_nodes(*charter.dbt, by_table);
  // Another target's copy of a table holds the same kind of data.
  for (const DbtNode& node : charter.dbt->nodes) {
    for (sql::Relation* relation : by_table[util::lower(node.table)]) mask_marked(node, *relation);
  }
  const workspace::Location manifest{charter.dbt->manifest};
  const auto has_marks = [](const DbtNode& node) {
    return node.kind != DbtNode::Kind::source && node.kind != DbtNode::Kind::seed &&
           std::ranges::any_of(node.columns, &workspace::DbtColumn::personal);
  };
  if (std::ranges::any_of(charter.dbt->nodes, has_marks)) MarkOrigins(*charter.dbt, by_table).protect(diagnostics);
  bool is_of_other_target = false;
  for (sql::Relation& relation : relations) {
    if (!relation.dbt) continue;
    const DbtNode& node = *relation.dbt;
    if (names.insert(node.label).second) relation.dbt_label = node.label;
    for (const auto& text : idle_marks(node, relation)) diagnostics.notice(manifest, text);
    if (!charter.dbt->is_named_by_charter || relation.schema.empty() || is_in_its_schema(node, relation) ||
        std::exchange(is_of_other_target, true))
      continue;
    diagnostics.notice(manifest,
                       fmt::format("this has {} in the schema {}, and its table is in {}. Run `dbt parse` with "
                                   "the target that the charter connects to.",
                                   node.label, node.schema, relation.schema));
  }
}

}  // namespace datacharter::govern
