#include "datacharter/govern/rules.hpp"

#include <fmt/core.h>

#include "datacharter/workspace/dbt.hpp"

namespace datacharter::govern {

using workspace::Diagnostics;
using workspace::Location;

namespace {

/// A name that matches nothing is a gap in the protection.
std::vector<sql::Relation*> named(std::span<sql::Relation> relations, const std::string& name, const Location& where,
                                  Diagnostics& diagnostics) {
  std::vector<sql::Relation*> matches;
  for (sql::Relation& relation : relations) {
    if (relation.answers_to(name)) matches.push_back(&relation);
  }
  if (matches.empty()) {
    diagnostics.error(where, fmt::format("there is no table '{}'. {}", name,
                                         util::suggest(name, util::map(relations, &sql::Relation::table))));
  }
  return matches;
}

void mask_column(const std::vector<sql::Relation*>& relations, const std::string& name, bool masked,
                 const Location& where, Diagnostics& diagnostics) {
  bool found = relations.empty();
  for (sql::Relation* relation : relations) {
    for (sql::ColumnInfo& column : relation->columns) {
      if (!util::same_name(column.name, name)) continue;
      column.masked = masked;
      column.set_by_charter = found = true;
      column.marked_in_dbt = false;
    }
  }
  if (found) return;
  diagnostics.error(where, fmt::format("'{}' has no column '{}'. {}", relations[0]->name(), name,
                                       util::suggest(name, util::map(relations[0]->columns, &sql::ColumnInfo::name))));
}

void mask_all(sql::Relation& relation, bool masked) {
  for (sql::ColumnInfo& column : relation.columns) {
    column.masked = masked;
    column.set_by_charter = true;
    column.marked_in_dbt = false;
  }
}

// From the least specific rule to the most, so that the last to speak wins.
void apply_masks(const workspace::Source& source, std::span<sql::Relation> relations, Diagnostics& diagnostics) {
  const auto tables_of = [&](const auto& rule) { return named(relations, rule.table, rule.where, diagnostics); };
  for (const auto& rule : source.pii) mask_column(tables_of(rule), rule.value, true, rule.where, diagnostics);
  if (source.shown) {
    for (sql::Relation& relation : relations) mask_all(relation, !*source.shown);
  }
  for (const auto& rule : source.access) {
    if (!rule.value.column.empty()) continue;
    for (sql::Relation* relation : tables_of(rule)) mask_all(*relation, !rule.value.shown);
  }
  for (const auto& rule : source.access) {
    if (!rule.value.column.empty())
      mask_column(tables_of(rule), rule.value.column, !rule.value.shown, rule.where, diagnostics);
  }
}

}  // namespace

void apply_source_rules(const workspace::Source& source, std::span<sql::Relation> relations, Diagnostics& diagnostics) {
  const auto tables_of = [&](const auto& rule) { return named(relations, rule.table, rule.where, diagnostics); };
  for (sql::Relation& relation : relations) {
    const auto is_listed = [&](const workspace::DbtNode* node) { return node && node->is_among(source.dbt_tables); };
    relation.exposed =
        relation.exposed && (!source.lists_tables() || is_listed(relation.dbt) || is_listed(relation.dbt_twin));
  }
  for (const auto& rule : source.tables) {
    for (sql::Relation* relation : tables_of(rule)) relation->exposed = true;
  }
  apply_masks(source, relations, diagnostics);
  for (const auto& rule : source.row_filters) {
    for (sql::Relation* relation : tables_of(rule)) {
      relation->row_filter += fmt::format("{}({}\n)", relation->row_filter.empty() ? "" : " AND ", rule.value);
    }
  }
  for (const auto& rule : source.context) {
    bool used = false;
    for (sql::Relation& relation : relations) {
      if (!relation.answers_to(rule.table)) continue;
      relation.context = rule.value;
      used = true;
    }
    if (!used)
      diagnostics.notice(rule.where, fmt::format("there is no table '{}', so its context is not shown.", rule.table));
  }
}

void apply_policies(const workspace::Charter& charter, std::span<sql::Relation> relations, Diagnostics& diagnostics) {
  for (const auto& rule : charter.policies) {
    workspace::Policy policy = rule.value;
    policy.no_joins_to.clear();
    for (const auto& name : rule.value.no_joins_to) {
      for (const sql::Relation* other : named(relations, name, rule.where, diagnostics))
        policy.no_joins_to.push_back(other->name());
    }
    for (sql::Relation* relation : named(relations, rule.table, rule.where, diagnostics)) relation->policy.add(policy);
  }
}

}  // namespace datacharter::govern
