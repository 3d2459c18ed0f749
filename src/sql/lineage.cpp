#include "datacharter/sql/lineage.hpp"

#include "datacharter/sql/resolver.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/regex.hpp"

namespace datacharter::sql {

namespace {

/// A count of a masked column, or a filter or a join on it, shows no value of it.
bool shows_values(const Node& node) {
  using enum Role;
  static constexpr std::array k_unseen = {where, group, having,    qualify,  distinct_on,
                                          sort,  limit, condition, partition};
  return !util::has(k_unseen, node.role) && node.kind != Kind::exists && node.kind != Kind::null_test &&
         !(node.is_call() && util::is_one_of(node.name, {"count", "count_star", "approx_count_distinct"}));
}

bool reads_a_column(const Node& expression) {
  bool found = false;
  walk(expression, [&](const Node& node) { return !(found = found || node.kind == Kind::column); });
  return found;
}

/// A CASE that turns its conditions into labels is made from those conditions.
bool gives_labels(const Node& choice) {
  const auto is_label = [](const Node* result) {
    const bool is_null = result->kind == Kind::constant && util::is_one_of(util::lower(result->name), {"", "null"});
    return !is_null && !reads_a_column(*result);
  };
  const auto passes_values = [](const Node& part) { return part.role != Role::when && reads_a_column(part); };
  return std::ranges::any_of(choice.all(Role::then), is_label) || std::ranges::none_of(choice.children, passes_values);
}

/// The parts of an expression that only choose which of its other parts' values it gives.
std::vector<const Node*> choosers_in(const Node& node) {
  if (node.first(Role::when)) return gives_labels(node) ? std::vector<const Node*>() : node.all(Role::when);
  std::vector<const Node*> parts = node.all(Role::order);
  std::ranges::copy(node.all(Role::filter), std::back_inserter(parts));
  const std::vector<const Node*> arguments = node.all(Role::argument);
  if (node.is_call() && arguments.size() > 1 && util::is_one_of(node.name, {"arg_max", "arg_min", "max_by", "min_by"}))
    parts.push_back(arguments[1]);
  return parts;
}

/// Whether we know for certain which columns the node stands for.
bool can_follow(const Node& node, const Query& query, const Resolution& names) {
  switch (node.kind) {
    case Kind::table: return node.definition || query.relation_at(node);
    case Kind::join: return !node.by_name;
    case Kind::set_operation:
      return !node.by_name && !node.recursive && std::ranges::all_of(node.all(Role::operand), [&](const Node* one) {
        return names.columns_of(*one).size() == names.columns_of(node).size();
      });
    case Kind::star:
      return node.role == Role::item && !names.meant_by(node).empty() &&
             std::ranges::all_of(node.children,
                                 [](const Node& part) { return part.role == Role::excluded && part.path.size() == 1; });
    case Kind::call: return node.name != "unnest";
    default:
      using enum Kind;
      return util::has(std::array{select, cte, derived_table, values, sample, column, constant, window, cast, type,
                                  scalar_subquery, in_subquery, coalesce, operation},
                       node.kind);
  }
}

/// By each field's index.
std::vector<bool> masked_fields(const Resolution& names, Flow flow) {
  std::set<const Node*> choosers;
  std::vector<bool> masked;
  const auto any_masked = [&](const Fields& fields) {
    return std::ranges::any_of(fields, [&](const Field* field) -> bool { return masked.at(field->index); });
  };
  const auto is_schema = [](const std::string& part) { return part == "main" || part == "system"; };
  for (const Field& field : names.fields()) {
    bool found = any_masked(field.inputs) ||
                 std::ranges::any_of(field.origins, [](const Origin& origin) { return origin.column->masked; });
    for (const Node* expression : field.expressions) {
      walk(*expression, [&](const Node& node) {
        if (!shows_values(node) || choosers.contains(&node)) return false;
        if (flow == Flow::values) std::ranges::copy(choosers_in(node), std::inserter(choosers, choosers.end()));
        if (node.kind == Kind::column || !std::ranges::all_of(node.path, is_schema))
          found = found || any_masked(names.candidates_for(node));
        found = found || any_masked(names.columns_of(node));
        return !node.is_query();
      });
    }
    masked.push_back(found);
  }
  return masked;
}

std::optional<std::vector<bool>> trace_query(const Query& query, Flow flow) {
  const Resolution names(query);
  bool followed = true;
  const std::function<bool(const Node&)> follow = [&](const Node& node) {
    if (!shows_values(node)) return false;
    if (node.left_only) walk(*node.first(Role::operand), follow);
    followed = followed && can_follow(node, query, names);
    return followed && !node.left_only;
  };
  walk(query.tree.root(), follow);
  if (!followed) return std::nullopt;
  const std::vector<bool> masked = masked_fields(names, flow);
  std::vector<bool> columns;
  for (const Field* field : names.columns_of(query.tree.root())) columns.push_back(masked[field->index]);
  return columns;
}

}  // namespace

ViewTrace::ViewTrace(const Dialect& dialect, const std::string& definition, const FindRelation& find) {
  static const util::Regex statement(R"re((?is)^\s*CREATE\s(?:"[^"]*"|[^"])*?\bAS\b(.*))re");
  const std::string sql =
      dialect.quote_name("a")[0] == '`' ? definition : util::replace_all(without_comments(definition), "`", "\"");
  try {
    const auto created = statement.search(sql);
    Query& query = m_query.emplace(Query{dialect.parse(created ? (*created)[1] : sql)});
    walk(query.tree.root(), [&](const Node& node) {
      if (const Relation* relation = node.is_stored_table() ? find(node.path) : nullptr)
        query.reads[&node] = {relation};
      return true;
    });
  } catch (const Refusal&) {
    m_query.reset();
  }
}

std::optional<std::vector<bool>> ViewTrace::masked(Flow flow) const {
  try {
    return m_query ? trace_query(*m_query, flow) : std::nullopt;
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

}  // namespace datacharter::sql
