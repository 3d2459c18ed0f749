#include "datacharter/govern/dbt_rules.hpp"

#include <map>
#include <utility>

#include "dbt_marks.hpp"

namespace datacharter::govern {

using workspace::DbtNode;

namespace {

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
    return std::ranges::any_of(node.columns, &workspace::DbtColumn::personal);
  };
  if (std::ranges::any_of(charter.dbt->nodes, has_marks)) follow_marks(*charter.dbt, by_table, diagnostics);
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
