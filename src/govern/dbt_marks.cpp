#include "dbt_marks.hpp"

#include <utility>

#include "datacharter/sql/sql_text.hpp"
#include "model_tracer.hpp"
#include "model_words.hpp"

namespace datacharter::govern {

using workspace::DbtNode;
using workspace::DbtRecipe;

namespace {

constexpr const char* k_compile = "Run `dbt compile`, which writes out the SQL of macros.";

class Marks {
public:
  Marks(const workspace::DbtProject& project, Namesakes& by_table, workspace::Diagnostics& diagnostics)
      : m_project(project), m_by_table(by_table), m_diagnostics(diagnostics), m_graph(project, by_table) {}

  void follow_upstream() {
    for (const DbtNode& node : m_project.nodes) {
      for (const workspace::DbtColumn& column : node.columns) {
        const Node lost = column.personal ? follow_mark(&node, column) : nullptr;
        if (!lost || (needs_compiling(lost) && std::exchange(m_has_asked_to_compile, true))) continue;
        m_diagnostics.error(
            {m_project.manifest},
            fmt::format("dbt marks {}.{} as personal, and it cannot be traced through {}, so what it is made from may "
                        "not be masked. {}",
                        node.label, column.name, lost->label,
                        needs_compiling(lost)
                            ? k_compile
                            : "List its names upstream in its `meta`, as `made_from: [NAME]`, and run `dbt compile`."));
      }
    }
  }

  // One round is enough unless a model reads its own table, or one that dbt does not know to be its parent.
  void follow_downstream() {
    const DbtGraph::Nodes order = m_graph.in_build_order();
    std::map<Node, size_t> weight_seen;
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (const Node node : order) {
        if (!m_graph.recipe_of(node)) continue;
        const Names read = masked_in_inputs(node);
        size_t weight = read.size();
        for (const Node parent : m_graph.parents_of(node)) weight += m_masked[parent].size();
        if (std::exchange(weight_seen[node], weight) == weight) continue;
        for (const std::string& name : carried_by(node, read)) has_grown = mask_from(node, name) || has_grown;
      }
    }
  }

private:
  using Node = DbtGraph::Node;
  using Names = std::set<std::string>;

  bool needs_compiling(Node node) const {
    const DbtRecipe& recipe = *m_graph.recipe_of(node);
    return recipe.compiled.empty() && !recipe.is_python && recipe.has_macro();
  }

  /// Whether the data may have a table that feeds the node, or that is fed beside it.
  bool may_show_origins(Node node) {
    std::set<Node> others = m_graph.ancestors_of(node);
    const auto may_read_more = [&](Node one) { return m_graph.may_read_more(one); };
    if (may_read_more(node) || std::ranges::any_of(others, may_read_more)) return true;
    others.merge(m_graph.descendants_of(others));
    const std::set<Node> later = m_graph.descendants_of({node});
    return std::ranges::any_of(others, [&](Node one) {
      return one != node && !later.contains(one) && !m_by_table[util::lower(one->table)].empty();
    });
  }

  const sql::ColumnInfo* column_of(Node node, const std::string& name) {
    const sql::Relation* table = m_graph.table_of(node);
    if (!table) return nullptr;
    const auto found = std::ranges::find_if(table->columns, [&](const auto& one) { return holds(one, name); });
    return found == table->columns.end() ? nullptr : &*found;
  }

  /// Gives the model at which the trail was lost, or null.
  Node follow_mark(Node node, const workspace::DbtColumn& column) {
    const sql::ColumnInfo* built = column_of(node, column.name);
    if (!built && m_graph.table_of(node)) return nullptr;
    const Node lost = follow(node, built ? built->name : column.name.substr(0, column.name.find('.')));
    if (!column.made_from) return lost;
    for (const Node ancestor : m_graph.ancestors_of(node)) {
      for (const std::string& origin : *column.made_from) {
        mask_from(ancestor, origin);
        if (column_of(ancestor, origin)) follow(ancestor, origin);
      }
    }
    return nullptr;
  }

  Node follow(Node node, const std::string& column) {
    const auto [known, is_new] = m_lost_at.try_emplace({node, util::lower(column)});
    Node& lost = known->second;
    if (!is_new) return lost;
    mask_from(node, column);
    ModelTracer::Origins origins(std::in_place);
    if (m_graph.recipe_of(node)) {
      origins = m_tracer.origins_of(node, column);
    } else {
      for (const Node twin : m_graph.twins_of(node)) origins->emplace_back(twin, column);
    }
    if (!origins) return lost = may_show_origins(node) ? node : nullptr;
    for (const auto& [parent, name] : *origins) {
      const Node further = follow(parent, name);
      // That column's own mark answers for the rest of the way.
      const workspace::DbtColumn* listed = parent->column(name);
      if (further && !(listed && listed->personal)) lost = further;
    }
    return lost;
  }

  Names masked_in_inputs(Node node) {
    if (m_graph.may_read_more(node)) return m_all_masked;
    Names names;
    for (const Node parent : m_graph.parents_of(node)) names.insert(m_masked[parent].begin(), m_masked[parent].end());
    return names;
  }

  /// The model's columns that are made from masked ones. `read` has the names of those.
  util::Strings carried_by(Node model, const Names& read) {
    const DbtRecipe& recipe = *m_graph.recipe_of(model);
    const Names words = sql::words_in(recipe.code + "\n" + recipe.compiled);
    const sql::Relation* table = m_graph.table_of(model);
    util::Strings columns(words.begin(), words.end());
    if (table) columns = util::map(table->columns, [](const auto& one) { return util::lower(one.name); });
    // Only tables can tell which columns a star stands for.
    const bool is_exact = table && std::ranges::all_of(m_graph.parents_of(model), [&](Node parent) {
                            return m_graph.table_of(parent) != nullptr;
                          });
    util::Strings carried = is_exact ? util::Strings() : util::Strings(read.begin(), read.end());
    std::erase_if(columns, [&](const std::string& name) {
      const workspace::DbtColumn* listed = model->column(name);
      if (!listed || !listed->made_from) return m_masked[model].contains(name);
      const auto is_read = [&](const std::string& origin) { return read.contains(util::lower(origin)); };
      if (std::ranges::any_of(*listed->made_from, is_read)) carried.push_back(name);
      return true;
    });
    if (columns.empty()) return carried;

    const std::vector<std::optional<bool>> traced = m_tracer.made_from(model, columns, m_masked);
    std::optional<Names> aliases;
    if (util::has(traced, std::nullopt)) {
      if (needs_compiling(model) && !recipe.code.empty()) ask_to_compile(model);
      aliases = aliases_in(recipe, words, read);
    }
    Names hooked = sql::words_in(recipe.hooks);
    if (std::ranges::none_of(hooked, [&](const std::string& word) { return read.contains(word); })) hooked.clear();
    for (size_t i = 0; i < columns.size(); ++i) {
      const std::string& name = columns[i];
      const auto is_likely = [&] {
        return aliases ? aliases->contains(name) : read.contains(name) || is_new_in(model, name);
      };
      if (traced[i].value_or(false) || (!traced[i] && is_likely()) || (hooked.contains(name) && is_new_in(model, name)))
        carried.push_back(name);
    }
    return carried;
  }

  void ask_to_compile(Node model) {
    std::set<Node> fed = m_has_asked_to_compile ? std::set<Node>() : m_graph.descendants_of({model});
    fed.insert(model);
    const auto is_in_data = [&](Node one) { return !m_by_table[util::lower(one->table)].empty(); };
    if (std::ranges::none_of(fed, is_in_data) || std::exchange(m_has_asked_to_compile, true)) return;
    m_diagnostics.error({m_project.manifest},
                        fmt::format("{} may read a column that dbt marks as personal, and its macros may give that "
                                    "column a name that is not masked. {}",
                                    model->label, k_compile));
  }

  /// For SQL that cannot be followed. Nothing when any new column may hold one of the names' values.
  static std::optional<Names> aliases_in(const DbtRecipe& recipe, const Names& words, const Names& names) {
    if (recipe.is_python) {
      const auto is_used = [&](const std::string& name) { return words.contains(name); };
      return std::ranges::any_of(names, is_used) ? std::nullopt : std::optional(names);
    }
    const std::optional<Names> found = with_aliases(recipe.code, names);
    return found ? with_aliases(recipe.compiled, *found) : found;
  }

  bool is_new_in(Node model, const std::string& column) {
    return std::ranges::none_of(m_graph.parents_of(model), [&](Node parent) { return column_of(parent, column); });
  }

  /// Notes that the node's column holds marked values, and masks its name there and in all that is made from the node.
  /// Says whether that is news.
  bool mask_from(Node first, const std::string& column) {
    const std::string name = util::lower(column);
    if (!m_masked[first].insert(name).second) return false;
    for (const Node twin : m_graph.twins_of(first)) m_masked[twin].insert(name);
    m_all_masked.insert(name);
    for (DbtGraph::Nodes pending = {first}; !pending.empty();) {
      const Node node = pending.back();
      pending.pop_back();
      if (!m_masked_by_name[node].insert(name).second) continue;
      for (sql::Relation* relation : m_by_table[util::lower(node->table)]) {
        for (sql::ColumnInfo& one : relation->columns) {
          if (util::same_name(one.name, name)) one.masked = one.set_by_charter = one.marked_in_dbt = true;
        }
      }
      for (const DbtGraph::Nodes* next : {&m_graph.children_of(node), &m_graph.twins_of(node)})
        pending.insert(pending.end(), next->begin(), next->end());
    }
    return true;
  }

  const workspace::DbtProject& m_project;
  Namesakes& m_by_table;
  workspace::Diagnostics& m_diagnostics;
  bool m_has_asked_to_compile = false;
  DbtGraph m_graph;
  ModelTracer m_tracer{m_graph};
  std::map<std::pair<Node, std::string>, Node> m_lost_at;  ///< Null for a column that was followed to its end.
  ModelTracer::Columns m_masked;  ///< Those that hold marked values. Only these are followed further.
  ModelTracer::Columns m_masked_by_name;
  Names m_all_masked;
};

}  // namespace

void follow_marks(const workspace::DbtProject& project, Namesakes& by_table, workspace::Diagnostics& diagnostics) {
  Marks marks(project, by_table, diagnostics);
  marks.follow_upstream();
  marks.follow_downstream();
}

}  // namespace datacharter::govern
