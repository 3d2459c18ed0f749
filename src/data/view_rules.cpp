#include "datacharter/data/view_rules.hpp"

#include <fmt/core.h>

#include <set>

#include "datacharter/data/sql_text.hpp"

namespace datacharter::data {

namespace {

/// A table, view or macro, and the rules on it or on anything that it reads.
struct Guarded {
  const std::string& name;
  const std::string& definition;
  std::set<std::string> masked;   ///< Column names, in lower case.
  std::set<std::string> handled;  ///< Those that some SQL on the way names, and so may have renamed.
  std::set<const Relation*> under_policy;
  bool filtered = false;
  bool reads_files = false;
  bool spread = false;

  size_t weight() const {
    return masked.size() + handled.size() + under_policy.size() + (filtered ? 1 : 0) + (reads_files ? 1 : 0);
  }

  void inherit(const Guarded& read) {
    const size_t before = weight();
    for (const auto& column : read.masked) {
      masked.insert(column);
      if (read.handled.contains(column) || mentions(definition, column)) handled.insert(column);
    }
    under_policy.insert(read.under_policy.begin(), read.under_policy.end());
    filtered = filtered || read.filtered;
    reads_files = reads_files || read.reads_files;
    if (weight() > before) spread = false;
  }
};

Guarded own_rules(const Relation& relation) {
  Guarded guarded{relation.table, relation.definition};
  for (const ColumnInfo& column : relation.columns) {
    if (column.masked) guarded.masked.insert(util::lower(column.name));
  }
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
  if (rules.masked.empty()) return true;
  return view.has_masks() && std::ranges::all_of(rules.masked, [&](const std::string& name) {
           const auto column =
               std::ranges::find_if(view.columns, [&](const auto& one) { return util::same_name(one.name, name); });
           return column == view.columns.end() ? !rules.handled.contains(name) : column->masked;
         });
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
    if (lacking.empty() || !view.exposed) continue;
    view.exposed = false;
    diagnostics.notice(
        view.source->where,
        fmt::format("the view '{}' is hidden, because it may read protected data. To show it, give it rules under {}.",
                    view.name(), util::join(lacking, " and ")));
  }
}

}  // namespace datacharter::data
