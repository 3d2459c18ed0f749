#include "datacharter/data/rules.hpp"

#include <fmt/core.h>

#include "datacharter/data/sql_text.hpp"

namespace datacharter::data {

using workspace::Diagnostics;
using workspace::Location;

namespace {

/// A name that matches nothing is a gap in the protection.
std::vector<Relation*> named(std::span<Relation> relations, const std::string& name, const Location& where,
                             Diagnostics& diagnostics) {
  std::vector<Relation*> matches;
  for (Relation& relation : relations) {
    if (relation.answers_to(name)) matches.push_back(&relation);
  }
  if (matches.empty()) {
    diagnostics.error(where, fmt::format("there is no table '{}'. {}", name,
                                         util::suggest(name, util::map(relations, &Relation::table))));
  }
  return matches;
}

void mask_column(const std::vector<Relation*>& relations, const std::string& name, bool masked, const Location& where,
                 Diagnostics& diagnostics) {
  bool found = relations.empty();
  for (Relation* relation : relations) {
    for (ColumnInfo& column : relation->columns) {
      if (!util::same_name(column.name, name)) continue;
      column.masked = masked;
      found = true;
    }
  }
  if (found) return;
  diagnostics.error(where, fmt::format("'{}' has no column '{}'. {}", relations[0]->name(), name,
                                       util::suggest(name, util::map(relations[0]->columns, &ColumnInfo::name))));
}

void mask_all(Relation& relation, bool masked) {
  for (ColumnInfo& column : relation.columns) column.masked = masked;
}

// From the least specific rule to the most, so that the last to speak wins.
void apply_masks(const workspace::Source& source, std::span<Relation> relations, Diagnostics& diagnostics) {
  const auto tables_of = [&](const auto& rule) { return named(relations, rule.table, rule.where, diagnostics); };
  for (const auto& rule : source.pii) mask_column(tables_of(rule), rule.value, true, rule.where, diagnostics);
  if (source.shown) {
    for (Relation& relation : relations) mask_all(relation, !*source.shown);
  }
  for (const auto& rule : source.access) {
    if (!rule.value.column.empty()) continue;
    for (Relation* relation : tables_of(rule)) mask_all(*relation, !rule.value.shown);
  }
  for (const auto& rule : source.access) {
    if (!rule.value.column.empty())
      mask_column(tables_of(rule), rule.value.column, !rule.value.shown, rule.where, diagnostics);
  }
}

/// A table, view or macro, and the kinds of rule on it or on anything that it reads.
struct Guarded {
  const std::string& name;
  const std::string& definition;
  bool masks = false;
  bool filters = false;
  bool policies = false;
  bool spread = false;

  int kinds() const { return (masks ? 1 : 0) + (filters ? 1 : 0) + (policies ? 1 : 0); }
};

// Going by words rather than by the parse tree errs towards hiding, and sees through query_table('t').
void spread_to_readers(std::vector<Guarded>& all) {
  const auto pending = [](const Guarded& one) { return one.kinds() > 0 && !one.spread; };
  for (auto next = std::ranges::find_if(all, pending); next != all.end(); next = std::ranges::find_if(all, pending)) {
    next->spread = true;
    for (Guarded& reader : all) {
      if (!mentions(reader.definition, next->name)) continue;
      const int before = reader.kinds();
      reader.masks = reader.masks || next->masks;
      reader.filters = reader.filters || next->filters;
      reader.policies = reader.policies || next->policies;
      if (reader.kinds() > before) reader.spread = false;
    }
  }
}

}  // namespace

void apply_source_rules(const workspace::Source& source, std::span<Relation> relations, Diagnostics& diagnostics) {
  const auto tables_of = [&](const auto& rule) { return named(relations, rule.table, rule.where, diagnostics); };
  for (Relation& relation : relations) relation.exposed = source.tables.empty();
  for (const auto& rule : source.tables) {
    for (Relation* relation : tables_of(rule)) relation->exposed = true;
  }
  apply_masks(source, relations, diagnostics);
  for (const auto& rule : source.row_filters) {
    for (Relation* relation : tables_of(rule)) {
      relation->row_filter += fmt::format("{}({}\n)", relation->row_filter.empty() ? "" : " AND ", rule.value);
    }
  }
  for (const auto& rule : source.context) {
    bool used = false;
    for (Relation& relation : relations) {
      if (!relation.answers_to(rule.table)) continue;
      relation.context = rule.value;
      used = true;
    }
    if (!used)
      diagnostics.notice(rule.where, fmt::format("there is no table '{}', so its context is not shown.", rule.table));
  }
}

void apply_policies(const workspace::Charter& charter, std::span<Relation> relations, Diagnostics& diagnostics) {
  for (const auto& rule : charter.policies) {
    util::Strings forbidden;
    for (const auto& name : rule.value.no_joins_to) {
      for (const Relation* other : named(relations, name, rule.where, diagnostics)) forbidden.push_back(other->name());
    }
    for (Relation* relation : named(relations, rule.table, rule.where, diagnostics)) {
      workspace::Policy& policy = relation->policy;
      policy.aggregate_only = policy.aggregate_only || rule.value.aggregate_only;
      policy.min_group_size = std::max(policy.min_group_size, rule.value.min_group_size);
      policy.no_joins = policy.no_joins || rule.value.no_joins;
      policy.no_joins_to.insert(policy.no_joins_to.end(), forbidden.begin(), forbidden.end());
    }
  }
}

void withhold_revealing_views(const workspace::Source& source, std::span<Relation> relations,
                              const std::vector<Macro>& macros, Diagnostics& diagnostics) {
  std::vector<Guarded> all;
  for (const Relation& one : relations)
    all.push_back({one.table, one.definition, one.has_masks(), !one.row_filter.empty(), one.policy.any()});
  for (const Macro& macro : macros) all.push_back({macro.name, macro.definition});
  spread_to_readers(all);

  for (size_t i = 0; i < relations.size(); ++i) {
    Relation& view = relations[i];
    const bool declared_safe = std::ranges::any_of(
        source.access, [&](const auto& rule) { return rule.value.column.empty() && view.answers_to(rule.table); });
    util::Strings lacking;
    if (all[i].masks && !view.has_masks() && !declared_safe)
      lacking.emplace_back("pii (or agent_access.tables, if it shows none)");
    if (all[i].filters && view.row_filter.empty()) lacking.emplace_back("row_filters");
    if (all[i].policies && !view.policy.any()) lacking.emplace_back("policies");
    if (lacking.empty() || !view.exposed) continue;
    view.exposed = false;
    diagnostics.notice(
        source.where,
        fmt::format("the view '{}' is hidden, because it reads a protected table. To show it, name it under {}.",
                    view.name(), util::join(lacking, " and ")));
  }
}

}  // namespace datacharter::data
