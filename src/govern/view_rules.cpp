#include "datacharter/govern/view_rules.hpp"

#include <array>
#include <deque>
#include <set>
#include <unordered_map>

#include "datacharter/sql/lineage.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::govern {

namespace {

/// A table, view or macro, and the rules on it or on anything that it reads.
struct Guarded {
  const std::string& name;
  const std::string& definition;
  const sql::Relation* relation = nullptr;  ///< Null for a macro.
  std::set<std::string> masked;             ///< Column names, in lower case.
  std::set<std::string> handled;            ///< Those that some SQL on the way names, and so may have renamed.
  std::set<std::string> carried;            ///< Its own columns that are masked, or are made from one that is.
  std::set<const sql::Relation*> under_policy;
  bool opaque = false;    ///< Masked values may be in its other columns too.
  bool declared = false;  ///< The charter asks for one of the masks, where detection only suspects.
  bool filtered = false;
  bool reads_files = false;

  size_t weight() const {
    return masked.size() + handled.size() + carried.size() + under_policy.size() +
           std::ranges::count(std::array{opaque, declared, filtered, reads_files}, true);
  }

  void inherit(const Guarded& read) {
    for (const auto& column : read.masked) {
      masked.insert(column);
      if (read.handled.contains(column) || sql::mentions(definition, column)) handled.insert(column);
    }
    under_policy.insert(read.under_policy.begin(), read.under_policy.end());
    opaque = opaque || (!read.relation && !read.masked.empty());
    declared = declared || read.declared;
    filtered = filtered || read.filtered;
    reads_files = reads_files || read.reads_files;
  }
};

Guarded own_rules(const sql::Relation& relation) {
  Guarded guarded{relation.table, relation.definition, &relation};
  for (const sql::ColumnInfo& column : relation.columns) {
    if (!column.masked) continue;
    guarded.masked.insert(util::lower(column.name));
    // Most of a dbt project's models are views, so its marks follow the values as detection's do.
    guarded.declared = guarded.declared || (column.set_by_charter && !column.marked_in_dbt);
  }
  guarded.carried = guarded.masked;
  if (relation.policy.any()) guarded.under_policy.insert(&relation);
  guarded.filtered = !relation.row_filter.empty();
  return guarded;
}

bool is_spelt_out(const sql::Relation& view) {
  return std::ranges::any_of(
      view.source->access, [&](const auto& rule) { return rule.value.column.empty() && view.answers_to(rule.table); });
}

/// Passes each one's rules on to those that read it.
class Spreader {
public:
  Spreader(std::vector<Guarded>& all, const sql::Dialect& dialect) : m_all(all), m_dialect(dialect) {
    for (Guarded& one : all) {
      m_by_name.emplace(util::lower(one.name), &one);
      for (const auto& word : sql::words_in(one.definition)) m_by_word.emplace(word, &one);
    }
  }

  // Going by words rather than by the parse tree errs towards hiding, and sees through query_table('t').
  void spread() {
    std::deque<Guarded*> pending;
    for (Guarded& one : m_all) {
      if (one.weight() > 0) pending.push_back(&one);
    }
    for (; !pending.empty(); pending.pop_front()) {
      const Guarded& read = *pending.front();
      for (Guarded* reader : readers_of(read)) {
        const size_t before = reader->weight();
        reader->inherit(read);
        if (!read.masked.empty() && reader->relation && !reader->opaque) trace(*reader, read);
        if (reader->weight() > before) pending.push_back(reader);
      }
    }
  }

private:
  std::vector<Guarded*> readers_of(const Guarded& read) const {
    std::vector<Guarded*> candidates;
    if (const std::set<std::string> words = sql::words_in(read.name); words.empty()) {
      for (Guarded& one : m_all) candidates.push_back(&one);
    } else {
      for (auto [one, end] = m_by_word.equal_range(*words.rbegin()); one != end; ++one)
        candidates.push_back(one->second);
    }
    std::erase_if(candidates,
                  [&](const Guarded* one) { return one == &read || !sql::mentions(one->definition, read.name); });
    return candidates;
  }

  /// What the view means by the path, with the masks that have reached it so far. Null when that cannot be told.
  const sql::Relation* table_at(const util::Strings& path, const sql::Relation& view) {
    std::vector<const Guarded*> meant;
    for (auto [one, end] = m_by_name.equal_range(util::lower(path.back())); one != end; ++one) {
      const sql::Relation* table = one->second->relation;
      if (!table || table == &view) continue;
      // A DuckDB view may name another source's table.
      if (table->source != view.source) {
        if (path.size() > 1 && util::same_name(path[0], table->source->name)) return nullptr;
        continue;
      }
      // PostgreSQL prints a view's SQL for our own search path.
      if (path.size() == 1 && table->source->type == workspace::SourceType::postgres && !table->server_path.empty() &&
          !table->in_search_path)
        continue;
      const bool in_schema = path.size() > 1 && util::same_name(path[path.size() - 2], table->schema);
      if (in_schema || path.size() == 1 || (path.size() == 2 && table->in_default_schema)) meant.push_back(one->second);
    }
    // The first of two parts is a schema if one has the table, unless it could be the source too.
    const auto is_in_other_schema = [&](const Guarded* one) {
      return !util::same_name(one->relation->schema, path[0]);
    };
    if (path.size() == 2 && !util::same_name(path[0], view.source->name) &&
        !std::ranges::all_of(meant, is_in_other_schema))
      std::erase_if(meant, is_in_other_schema);
    if (meant.size() != 1 || (meant[0]->opaque && !is_spelt_out(*meant[0]->relation))) return nullptr;
    sql::Relation& table = m_traced_tables.emplace_back(sql::Relation{.columns = meant[0]->relation->columns});
    for (sql::ColumnInfo& column : table.columns) column.masked = meant[0]->carried.contains(util::lower(column.name));
    return &table;
  }

  void trace(Guarded& view, const Guarded& read) {
    const sql::Relation& relation = *view.relation;
    auto traced = sql::trace_view(m_dialect, view.definition,
                                  [&](const util::Strings& path) { return table_at(path, relation); });
    m_traced_tables.clear();
    if (!traced && !relation.is_view && !read.opaque) traced = by_name(relation, read);
    view.opaque = !traced || traced->size() != relation.columns.size();
    for (size_t i = 0; !view.opaque && i < traced->size(); ++i) {
      if ((*traced)[i] && !relation.columns[i].set_by_charter)
        view.carried.insert(util::lower(relation.columns[i].name));
    }
  }

  /// A table that inherits from another, or indexes it, has its values under the same names.
  static std::optional<std::vector<bool>> by_name(const sql::Relation& table, const Guarded& read) {
    std::vector<bool> columns;
    for (const sql::ColumnInfo& column : table.columns)
      columns.push_back(read.carried.contains(util::lower(column.name)));
    return std::cmp_equal(std::ranges::count(columns, true), read.carried.size()) ? std::optional(columns)
                                                                                  : std::nullopt;
  }

  std::vector<Guarded>& m_all;
  const sql::Dialect& m_dialect;
  std::deque<sql::Relation> m_traced_tables;
  std::unordered_multimap<std::string, Guarded*> m_by_name;
  std::unordered_multimap<std::string, Guarded*> m_by_word;
};

bool masks_cover(const sql::Relation& view, const Guarded& rules) {
  const auto column_called = [&](const std::string& name) {
    return std::ranges::find_if(view.columns, [&](const auto& one) { return util::same_name(one.name, name); });
  };
  // What the charter masks, it must mask in the view too. Detection's masks follow the values by themselves.
  const auto is_masked = [&](const std::string& name) { return column_called(name)->masked; };
  if (!rules.opaque && (!rules.declared || std::ranges::all_of(rules.carried, is_masked))) return true;
  if (std::ranges::none_of(view.columns, [](const sql::ColumnInfo& column) {
        return column.masked && column.set_by_charter && !column.marked_in_dbt;
      }))
    return false;
  // Where its SQL cannot be followed, masks of the same names are the charter's word for it.
  return !rules.opaque || std::ranges::all_of(rules.masked, [&](const std::string& name) {
    return column_called(name) == view.columns.end() ? !rules.handled.contains(name)
                                                     : column_called(name)->set_by_charter && is_masked(name);
  });
}

void mask_derived(sql::Relation& view, const Guarded& rules) {
  for (sql::ColumnInfo& column : view.columns) {
    if (column.masked || !rules.carried.contains(util::lower(column.name))) continue;
    column.masked = true;
    column.personal = sql::k_derived;
  }
}

util::Strings rules_lacking(const sql::Relation& view, const Guarded& rules) {
  util::Strings lacking;
  if (!is_spelt_out(view) && (rules.reads_files || !masks_cover(view, rules)))
    lacking.emplace_back("agent_access (tables: true, and columns: false for those to mask)");
  if (rules.filtered && view.row_filter.empty()) lacking.emplace_back("row_filters");
  if (!rules.under_policy.empty() && !view.policy.any()) lacking.emplace_back("policies");
  return lacking;
}

}  // namespace

void withhold_revealing_views(std::span<sql::Relation> relations, const std::vector<sql::Macro>& macros,
                              const sql::Dialect& dialect, workspace::Diagnostics& diagnostics) {
  std::vector<Guarded> all;
  for (const sql::Relation& relation : relations) all.push_back(own_rules(relation));
  for (const sql::Macro& macro : macros) all.push_back({macro.name, macro.definition});
  // A file that a view reads may be a protected source's.
  const bool files_protected =
      std::ranges::any_of(relations, [](const sql::Relation& one) { return one.schema.empty() && one.is_protected(); });
  for (Guarded& one : all) one.reads_files = files_protected && sql::reads_files(one.definition);
  Spreader(all, dialect).spread();

  for (size_t i = 0; i < relations.size(); ++i) {
    sql::Relation& view = relations[i];
    const util::Strings lacking = rules_lacking(view, all[i]);
    for (const sql::Relation* read : all[i].under_policy) {
      if (read != &view && lacking.empty()) view.policy.add(read->policy);
    }
    mask_derived(view, all[i]);
    if (lacking.empty() || !view.exposed) continue;
    view.exposed = false;
    const std::string why =
        all[i].opaque ? fmt::format("its SQL cannot be followed, and may pass on {}",
                                    util::excerpt(util::join({all[i].masked.begin(), all[i].masked.end()}), 200))
                      : "it may read protected data";
    diagnostics.notice(view.source->where,
                       fmt::format("the view '{}' is hidden, because {}. To show it, give it rules under {}.",
                                   view.name(), why, util::join(lacking, " and ")));
  }
}

}  // namespace datacharter::govern
