#include "model_tracer.hpp"

#include "datacharter/sql/lineage.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/regex.hpp"
#include "model_words.hpp"

namespace datacharter::govern {

using workspace::DbtRecipe;

namespace {

constexpr std::string_view k_ephemeral_prefix = "__dbt__cte__";

/// dbt writes an ephemeral model into each reader's SQL as a CTE. Under another name that goes unused, and the model is
/// read as a table is.
std::string with_ephemerals_apart(const std::string& compiled,
                                  const std::function<bool(const std::string&)>& is_apart) {
  static const util::Regex definition(fmt::format(R"((?i)\b{}(\w+)\s+as\s*\()", k_ephemeral_prefix));
  return definition.replace_all(
      compiled, [&](const util::Strings& found) { return is_apart(found[1]) ? "unused" + found[0] : found[0]; });
}

}  // namespace

/// A query for some columns of a model, over copies of its inputs whose masks can be set at will.
class ModelTracer::Trace {
public:
  using Candidate = std::pair<Node, sql::ColumnInfo*>;

  Trace(ModelTracer& tracer, Node model, const std::string& model_sql, const util::Strings& columns)
      : m_inputs(tracer.inputs_of(model)), m_tables(m_inputs.size()), m_width(columns.size()) {
    const util::Strings statements = sql::split_statements(model_sql);
    if (statements.size() != 1) return;
    // A name that cannot be placed may mean any column in scope, and so the macro's.
    const std::string query =
        fmt::format("SELECT {} FROM ({}\n) AS model, {}", util::join(util::map(columns, sql::quote_name)),
                    statements[0], DbtRecipe::k_macro);
    m_macro.columns.push_back({.name = DbtRecipe::k_macro, .masked = true});
    for (size_t i = 0; i < m_inputs.size(); ++i) {
      std::vector<sql::ColumnInfo>& copies = m_tables[i].columns;
      if (const sql::Relation* built = tracer.m_graph.table_of(m_inputs[i])) copies = built->columns;
      // With no table to look at, any word may be a column.
      if (copies.empty()) {
        std::set<std::string> words = sql::words_in(query);
        for (const std::string& column : columns) words.insert(util::lower(column));
        for (const std::string& word : words) copies.emplace_back().name = word;
      }
      for (sql::ColumnInfo& one : copies) {
        one.masked = one.name == DbtRecipe::k_macro;
        if (!one.masked) m_candidates.emplace_back(m_inputs[i], &one);
      }
    }
    m_view.emplace(tracer.m_dialect, query, std::bind_front(&Trace::find, this));
  }

  std::span<const Candidate> candidates() const { return m_candidates; }

  /// For each column, whether it is made from one of these, or in a way that cannot be followed.
  std::vector<bool> reaches(std::span<const Candidate> some) {
    for (const Candidate& one : some) one.second->masked = true;
    const auto carried = m_view ? m_view->masked(sql::Flow::values) : std::nullopt;
    for (const Candidate& one : some) one.second->masked = false;
    return carried && carried->size() == m_width ? *carried : std::vector<bool>(m_width, true);
  }

private:
  const sql::Relation* find(const util::Strings& path) const {
    const std::string_view name = path.size() == 1 ? std::string_view(path[0]) : "";
    if (name == DbtRecipe::k_macro) return &m_macro;
    if (name == DbtRecipe::k_this) return &m_tables.back();
    for (size_t i = 0; i < m_inputs.size(); ++i) {
      const bool is_its_cte = m_inputs[i]->is_ephemeral && name.starts_with(k_ephemeral_prefix) &&
                              util::same_name(name.substr(k_ephemeral_prefix.size()), m_inputs[i]->table);
      if (is_its_cte || name == DbtRecipe::parent_name(i) || is_table_at(*m_inputs[i], path)) return &m_tables[i];
    }
    return nullptr;
  }

  DbtGraph::Nodes m_inputs;
  std::vector<sql::Relation> m_tables;
  size_t m_width;
  sql::Relation m_macro;
  std::optional<sql::ViewTrace> m_view;  ///< Empty when the model is not one statement.
  std::vector<Candidate> m_candidates;
};

/// Its parents, then those that dbt writes into its SQL with an ephemeral one, and last itself.
DbtGraph::Nodes ModelTracer::inputs_of(Node model) {
  DbtGraph::Nodes inputs = m_graph.parents_of(model);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i]->is_ephemeral) continue;
    for (const Node parent : m_graph.parents_of(inputs[i])) {
      if (!util::has(inputs, parent)) inputs.push_back(parent);
    }
  }
  inputs.push_back(model);
  return inputs;
}

// The compiled SQL shows only the branch of the last build, and the table may have rows from another.
ModelTracer::Origins ModelTracer::origins_of(Node model, const std::string& column) {
  const DbtRecipe& recipe = *m_graph.recipe_of(model);
  const auto has_branches = [&](const std::string& ephemeral) {
    return std::ranges::any_of(inputs_of(model), [&](Node input) {
      const DbtRecipe* its = m_graph.recipe_of(input);
      return its && its->branches.size() > 1 && util::same_name(input->table, ephemeral);
    });
  };
  Origins compiled = origins_in(model, with_ephemerals_apart(recipe.compiled, has_branches), column);
  if (compiled && recipe.branches.size() == 1) return compiled;
  Origins::value_type all = compiled.value_or(Origins::value_type());
  bool is_whole = true;
  for (const std::string& branch : recipe.branches) {
    const Origins some = origins_in(model, branch, column);
    if (some) std::ranges::copy(*some, std::back_inserter(all));
    is_whole = is_whole && some;
  }
  if (is_whole) return all;
  if (!compiled) return std::nullopt;
  std::ranges::move(origins_by_words(model, column), std::back_inserter(all));
  return all;
}

/// Those that the column's expression names in any branch of the model's own text.
ModelTracer::Origins::value_type ModelTracer::origins_by_words(Node model, const std::string& column) {
  const std::string& code = m_graph.recipe_of(model)->code;
  Origins::value_type origins;
  for (const std::string& word : sql::words_in(code)) {
    const auto has_it = [&](Node parent) {
      const sql::Relation* table = m_graph.table_of(parent);
      return !table ||
             std::ranges::any_of(table->columns, [&](const auto& one) { return util::same_name(one.name, word); });
    };
    DbtGraph::Nodes holders;
    std::ranges::copy_if(m_graph.parents_of(model), std::back_inserter(holders), has_it);
    if (holders.empty()) continue;
    if (const auto aliases = with_aliases(code, {word}); aliases && !aliases->contains(util::lower(column))) continue;
    for (const Node holder : holders) origins.emplace_back(holder, word);
  }
  return origins;
}

ModelTracer::Origins ModelTracer::origins_in(Node model, const std::string& model_sql, const std::string& column) {
  Trace trace(*this, model, model_sql, {column});
  if (trace.reaches({})[0]) return std::nullopt;
  // Lineage runs forwards, so the origins are found by halving.
  Origins::value_type origins;
  for (std::vector pending = {trace.candidates()}; !pending.empty();) {
    const std::span<const Trace::Candidate> some = pending.back();
    pending.pop_back();
    if (!trace.reaches(some)[0]) continue;
    if (some.size() == 1)
      origins.emplace_back(some[0].first, some[0].second->name);
    else
      pending.insert(pending.end(), {some.first(some.size() / 2), some.subspan(some.size() / 2)});
  }
  return origins;
}

std::vector<std::optional<bool>> ModelTracer::made_from(Node model, const util::Strings& columns,
                                                        const Columns& given) {
  const DbtRecipe& recipe = *m_graph.recipe_of(model);
  const auto is_given = [&](const Trace::Candidate& one) {
    const auto found = given.find(one.first);
    return found != given.end() && found->second.contains(util::lower(one.second->name));
  };
  util::Strings forms = recipe.branches;
  if (!recipe.compiled.empty()) {
    if (forms.size() == 1) forms.clear();
    forms.push_back(with_ephemerals_apart(recipe.compiled, [](const std::string&) { return true; }));
  }
  std::vector<std::optional<bool>> made(columns.size(), false);
  for (const std::string& form : forms) {
    Trace trace(*this, model, form, columns);
    std::vector<Trace::Candidate> some;
    std::ranges::copy_if(trace.candidates(), std::back_inserter(some), is_given);
    const std::vector<bool> unknown = trace.reaches({});
    const std::vector<bool> reached = trace.reaches(some);
    for (size_t i = 0; i < made.size(); ++i) {
      if (reached[i] && made[i] != true) made[i] = unknown[i] ? std::nullopt : std::optional(true);
    }
  }
  return made;
}

}  // namespace datacharter::govern
