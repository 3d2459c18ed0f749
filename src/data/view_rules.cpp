#include "datacharter/data/view_rules.hpp"

#include <fmt/core.h>

#include <set>

#include "datacharter/data/lineage.hpp"
#include "datacharter/data/sql_text.hpp"

namespace datacharter::data {

namespace {

/// A table, view or macro, and the rules on it or on anything that it reads.
struct Guarded {
  const std::string& name;
  const std::string& definition;
  const Relation* relation = nullptr;  ///< Null for a macro.
  std::set<std::string> masked;        ///< Column names, in lower case.
  std::set<std::string> handled;       ///< Those that some SQL on the way names, and so may have renamed.
  std::set<std::string> carried;       ///< Its own columns that are masked, or are made from one that is.
  std::set<const Relation*> under_policy;
  bool opaque = false;    ///< Masked values may be in other columns too.
  bool declared = false;  ///< The charter asks for one of the masks, where detection only suspects.
  bool filtered = false;
  bool reads_files = false;
  bool spread = false;

  size_t weight() const {
    return masked.size() + handled.size() + carried.size() + (opaque ? 1 : 0) + under_policy.size() +
           (declared ? 1 : 0) + (filtered ? 1 : 0) + (reads_files ? 1 : 0);
  }

  void trace(const Guarded& read) {
    opaque = opaque || read.opaque;
    if (read.carried.empty()) return;
    const auto names = relation ? names_derived(definition, read.carried) : std::nullopt;
    if (!names) {
      opaque = true;
      return;
    }
    for (const ColumnInfo& column : relation->columns) {
      // An expression with no alias is named by its own text.
      const auto is_named = [&](const std::string& name) {
        return util::same_name(column.name, name) || mentions(column.name, name);
      };
      if (!column.ruled && std::ranges::any_of(*names, is_named)) carried.insert(util::lower(column.name));
    }
  }

  void inherit(const Guarded& read) {
    const size_t before = weight();
    trace(read);
    for (const auto& column : read.masked) {
      masked.insert(column);
      if (read.handled.contains(column) || mentions(definition, column)) handled.insert(column);
    }
    under_policy.insert(read.under_policy.begin(), read.under_policy.end());
    declared = declared || read.declared;
    filtered = filtered || read.filtered;
    reads_files = reads_files || read.reads_files;
    if (weight() > before) spread = false;
  }
};

Guarded own_rules(const Relation& relation) {
  Guarded guarded{relation.table, relation.definition, &relation};
  for (const ColumnInfo& column : relation.columns) {
    if (!column.masked) continue;
    guarded.masked.insert(util::lower(column.name));
    guarded.declared = guarded.declared || column.ruled;
  }
  guarded.carried = guarded.masked;
  if (relation.policy.any()) guarded.under_policy.insert(&relation);
  guarded.filtered = !relation.row_filter.empty();
  return guarded;
}

// Going by words rather than by the parse tree errs towards hiding, and sees through query_table('t').
void spread_to_readers(std::vector<Guarded>& all) {
  const auto pending = [](const Guarded& one) { return one.weight() > 0 && !one.spread; };
  for (auto next = std::ranges::find_if(all, pending); next != all.end(); next = std::ranges::find_if(all, pending)) {
    next->spread = true;
    for (Guarded& reader : all) {
      if (&reader != &*next && mentions(reader.definition, next->name)) reader.inherit(*next);
    }
  }
}

bool masks_cover(const Relation& view, const Guarded& rules) {
  const auto column_called = [&](const std::string& name) {
    return std::ranges::find_if(view.columns, [&](const auto& one) { return util::same_name(one.name, name); });
  };
  // What the charter masks, it must mask in the view too. Detection's masks follow the values by themselves.
  const auto is_masked = [&](const std::string& name) { return column_called(name)->masked; };
  if (!rules.opaque && (!rules.declared || std::ranges::all_of(rules.carried, is_masked))) return true;
  return std::ranges::any_of(view.columns, [](const ColumnInfo& column) { return column.masked && column.ruled; }) &&
         std::ranges::all_of(rules.masked, [&](const std::string& name) {
           return column_called(name) == view.columns.end() ? !rules.handled.contains(name) : is_masked(name);
         });
}

void mask_derived(Relation& view, const Guarded& rules) {
  for (ColumnInfo& column : view.columns) {
    if (column.masked || !rules.carried.contains(util::lower(column.name))) continue;
    column.masked = true;
    column.personal = "made from a masked column";
  }
}

util::Strings rules_lacking(const Relation& view, const Guarded& rules) {
  const bool declared = std::ranges::any_of(
      view.source->access, [&](const auto& rule) { return rule.value.column.empty() && view.answers_to(rule.table); });
  util::Strings lacking;
  if (!declared && (rules.reads_files || !masks_cover(view, rules)))
    lacking.emplace_back("agent_access (tables: true, and columns: false for those to mask)");
  if (rules.filtered && view.row_filter.empty()) lacking.emplace_back("row_filters");
  if (!rules.under_policy.empty() && !view.policy.any()) lacking.emplace_back("policies");
  return lacking;
}

}  // namespace

void withhold_revealing_views(std::span<Relation> relations, const std::vector<Macro>& macros,
                              workspace::Diagnostics& diagnostics) {
  std::vector<Guarded> all;
  for (const Relation& relation : relations) all.push_back(own_rules(relation));
  for (const Macro& macro : macros) all.push_back({macro.name, macro.definition});
  // A file that a view reads may be a protected source's.
  const bool files_protected =
      std::ranges::any_of(relations, [](const Relation& one) { return one.schema.empty() && one.is_protected(); });
  for (Guarded& one : all) one.reads_files = files_protected && reads_files(one.definition);
  spread_to_readers(all);

  for (size_t i = 0; i < relations.size(); ++i) {
    Relation& view = relations[i];
    const util::Strings lacking = rules_lacking(view, all[i]);
    for (const Relation* read : all[i].under_policy) {
      if (read != &view && lacking.empty()) view.policy.add(read->policy);
    }
    mask_derived(view, all[i]);
    if (lacking.empty() || !view.exposed) continue;
    view.exposed = false;
    diagnostics.notice(
        view.source->where,
        fmt::format("the view '{}' is hidden, because it may read protected data. To show it, give it rules under {}.",
                    view.name(), util::join(lacking, " and ")));
  }
}

}  // namespace datacharter::data
