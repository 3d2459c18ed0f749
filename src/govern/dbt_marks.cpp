#include "dbt_origins.hpp"

#include <utility>

#include "datacharter/duck/dialect.hpp"
#include "datacharter/sql/lineage.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/workspace/dbt_lineage.hpp"

namespace datacharter::govern {

using workspace::DbtNode;
using workspace::DbtRecipe;

namespace {

using Nodes = std::set<const DbtNode*>;
using Edges = std::map<const DbtNode*, std::vector<const DbtNode*>>;
using NodeColumn = std::pair<const DbtNode*, std::string>;

/// Those that the edges lead to, in any number of steps, from any of the nodes.
Nodes reached_from(const Nodes& start, Edges& edges) {
  Nodes reached;
  for (std::vector<const DbtNode*> pending(start.begin(), start.end()); !pending.empty();) {
    const DbtNode* node = pending.back();
    pending.pop_back();
    std::ranges::copy_if(edges[node], std::back_inserter(pending),
                         [&](const DbtNode* next) { return reached.insert(next).second; });
  }
  return reached;
}

bool is_table_at(const DbtNode& node, const util::Strings& path) {
  const std::array parts = {&node.table, &node.schema, &node.database};
  const auto fits = [](const std::string& written, const std::string* part) { return util::same_name(written, *part); };
  return std::ranges::mismatch(path.rbegin(), path.rend(), parts.begin(), parts.end(), fits).in1 == path.rend();
}

class MarkOrigins {
public:
  MarkOrigins(const workspace::DbtProject& project, Namesakes& by_table)
      : m_project(project), m_by_table(by_table), m_recipes(workspace::read_dbt_recipes(project)) {
    for (const auto& [node, recipe] : m_recipes) {
      m_parents[node] = recipe.parents;
      for (const DbtNode* parent : recipe.parents) m_children[parent].push_back(node);
    }
  }

  void protect(workspace::Diagnostics& diagnostics) {
    bool has_asked_to_compile = false;
    for (const DbtNode& node : m_project.nodes) {
      for (const workspace::DbtColumn& column : node.columns) {
        const DbtNode* lost = column.personal ? follow_mark(node, column) : nullptr;
        if (!lost || (needs_compiling(*lost) && std::exchange(has_asked_to_compile, true))) continue;
        diagnostics.error(
            {m_project.manifest},
            fmt::format("dbt marks {}.{} as personal, and it cannot be traced through {}, so what it is made from may "
                        "not be masked. {}",
                        node.label, column.name, lost->label,
                        needs_compiling(*lost)
                            ? "Run `dbt compile`, which writes out the SQL of macros."
                            : "List its names upstream in its `meta`, as `made_from: [NAME]`, and run `dbt compile`."));
      }
    }
  }

private:
  using Candidate = std::pair<const DbtNode*, sql::ColumnInfo*>;
  using Origins = std::optional<std::vector<NodeColumn>>;

  sql::Relation* table_of(const DbtNode& node) {
    for (sql::Relation* relation : m_by_table[util::lower(node.table)]) {
      if (relation->dbt == &node || relation->dbt_twin == &node) return relation;
    }
    return nullptr;
  }

  bool needs_compiling(const DbtNode& node) const {
    const DbtRecipe& recipe = m_recipes.at(&node);
    if (!recipe.compiled.empty() || recipe.is_python || recipe.branches.size() > 1) return false;
    const std::string& sql = recipe.branches[0];
    return sql.empty() || node.is_ephemeral || util::contains(sql, DbtRecipe::k_macro);
  }

  Nodes ancestors_of(const DbtNode& node) {
    Nodes ancestors = reached_from({&node}, m_parents);
    if (m_recipes.contains(&node)) std::ranges::copy(inputs_of(node), std::inserter(ancestors, ancestors.end()));
    return ancestors;
  }

  /// Whether the data has a table that feeds the node, or that is fed beside it.
  bool may_show_origins(const DbtNode& node) {
    Nodes others = ancestors_of(node);
    others.merge(reached_from(others, m_children));
    const Nodes later = reached_from({&node}, m_children);
    return std::ranges::any_of(others, [&](const DbtNode* one) {
      return one != &node && !later.contains(one) && !m_by_table[util::lower(one->table)].empty();
    });
  }

  /// Gives the model at which the trail was lost, or null.
  const DbtNode* follow_mark(const DbtNode& node, const workspace::DbtColumn& column) {
    std::string name = column.name.substr(0, column.name.find('.'));
    if (const sql::Relation* table = table_of(node)) {
      const auto found = std::ranges::find_if(table->columns, [&](const auto& one) { return holds(one, column.name); });
      if (found == table->columns.end()) return nullptr;
      name = found->name;
    }
    const DbtNode* lost = follow(node, name);
    if (!column.made_from) return lost;
    for (const DbtNode* ancestor : ancestors_of(node)) {
      for (const std::string& origin : *column.made_from) {
        mask_from(*ancestor, origin);
        if (has_column(*ancestor, origin)) follow(*ancestor, origin);
      }
    }
    return nullptr;
  }

  bool has_column(const DbtNode& node, const std::string& name) {
    const sql::Relation* table = table_of(node);
    return table && std::ranges::any_of(table->columns, [&](const auto& one) { return holds(one, name); });
  }

  const DbtNode* follow(const DbtNode& node, const std::string& column) {
    if (!m_recipes.contains(&node)) return nullptr;
    const auto [known, is_new] = m_lost_at.try_emplace({&node, util::lower(column)});
    const DbtNode*& lost = known->second;
    if (!is_new) return lost;
    const Origins origins = origins_of(node, column);
    if (!origins) return lost = may_show_origins(node) ? &node : nullptr;
    for (const auto& [parent, name] : *origins) {
      mask_from(*parent, name);
      const DbtNode* further = follow(*parent, name);
      // That column's own mark answers for the rest of the way.
      const workspace::DbtColumn* listed = parent->column(name);
      if (further && !(listed && listed->personal)) lost = further;
    }
    return lost;
  }

  /// The compiled SQL shows only the branch of the last build, and the table may have rows from another.
  Origins origins_of(const DbtNode& node, const std::string& column) {
    const DbtRecipe& recipe = m_recipes.at(&node);
    if (Origins compiled = recipe.branches.size() == 1 ? traced(node, recipe.compiled, column) : std::nullopt)
      return compiled;
    std::vector<NodeColumn> all;
    for (const std::string& branch : recipe.branches) {
      const Origins some = traced(node, branch, column);
      if (!some) return std::nullopt;
      all.insert(all.end(), some->begin(), some->end());
    }
    return all;
  }

  /// A node for a table that dbt may not know.
  const DbtNode* node_for(const sql::Relation& relation) {
    if (relation.dbt) return relation.dbt;
    const util::Strings home = relation.server_path.size() == 3 ? relation.server_path : relation.home();
    const DbtNode unlisted{.database = home[0], .schema = relation.schema, .table = relation.table};
    return &m_unlisted.try_emplace(&relation, unlisted).first->second;
  }

  /// The node's parents, then those that dbt writes into its SQL with an ephemeral one, and then the tables that it may
  /// name without `ref` or `source`.
  std::vector<const DbtNode*> inputs_of(const DbtNode& node) {
    std::vector<const DbtNode*> inputs = m_parents[&node];
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!inputs[i]->is_ephemeral) continue;
      for (const DbtNode* parent : m_parents[inputs[i]]) {
        if (!util::has(inputs, parent)) inputs.push_back(parent);
      }
    }
    for (const std::string& word : sql::words_in(util::join(m_recipes.at(&node).branches))) {
      const auto namesakes = m_by_table.find(word);
      if (namesakes == m_by_table.end()) continue;
      for (const sql::Relation* relation : namesakes->second) {
        if (const DbtNode* named = node_for(*relation); named != &node && !util::has(inputs, named))
          inputs.push_back(named);
      }
    }
    return inputs;
  }

  /// The inputs' columns that it is made from. Nothing when the SQL cannot be followed.
  Origins traced(const DbtNode& node, const std::string& model_sql, const std::string& name) {
    const util::Strings statements = sql::split_statements(model_sql);
    if (statements.size() != 1) return std::nullopt;
    // A name that cannot be placed may mean any column in scope, and so the macro's.
    const std::string query =
        fmt::format("SELECT {} FROM ({}\n) AS model, {}", sql::quote_name(name), statements[0], DbtRecipe::k_macro);
    sql::Relation macro;
    sql::ColumnInfo& unknown = macro.columns.emplace_back();
    unknown.name = DbtRecipe::k_macro;
    const std::vector<const DbtNode*> inputs = inputs_of(node);
    std::vector<sql::Relation> tables(inputs.size());
    std::vector<Candidate> candidates;
    for (size_t i = 0; i < inputs.size(); ++i) {
      std::vector<sql::ColumnInfo>& columns = tables[i].columns;
      if (const sql::Relation* built = table_of(*inputs[i])) columns = built->columns;
      // With no table to look at, any word may be a column.
      for (const std::string& word : columns.empty() ? sql::words_in(query) : std::set<std::string>())
        columns.emplace_back().name = word;
      for (sql::ColumnInfo& one : columns) {
        one.masked = one.name == unknown.name;
        if (!one.masked) candidates.emplace_back(inputs[i], &one);
      }
    }
    unknown.masked = true;
    const auto find = [&](const util::Strings& path) -> const sql::Relation* {
      for (size_t i = 0; i < inputs.size(); ++i) {
        if (path == util::Strings{DbtRecipe::parent_name(i)} || is_table_at(*inputs[i], path)) return &tables[i];
      }
      return path == util::Strings{unknown.name} ? &macro : nullptr;
    };
    const auto reaches = [&](std::span<const Candidate> some) {
      for (const Candidate& one : some) one.second->masked = true;
      const auto carried = sql::trace_view(m_dialect, query, find);
      for (const Candidate& one : some) one.second->masked = false;
      return !carried || carried->size() != 1 || carried->front();
    };
    if (reaches({})) return std::nullopt;
    // Lineage runs forwards, so the origins are found by halving.
    std::vector<NodeColumn> origins;
    for (std::vector<std::span<const Candidate>> pending = {std::span<const Candidate>(candidates)};
         !pending.empty();) {
      const std::span<const Candidate> some = pending.back();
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

  const workspace::DbtProject& m_project;
  Namesakes& m_by_table;
  duck::Instance m_instance{""};
  duck::Connection m_parser{m_instance};
  duck::Dialect m_dialect{m_parser};
  std::map<const DbtNode*, DbtRecipe> m_recipes;
  std::map<const sql::Relation*, DbtNode> m_unlisted;
  Edges m_parents;
  Edges m_children;
  std::map<NodeColumn, const DbtNode*> m_lost_at;  ///< Null for a column that was followed to its end.
  std::set<NodeColumn> m_masked;
};

}  // namespace

void mask_origins(const workspace::DbtProject& project, Namesakes& by_table, workspace::Diagnostics& diagnostics) {
  MarkOrigins(project, by_table).protect(diagnostics);
}

}  // namespace datacharter::govern
