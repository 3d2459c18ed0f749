#include "lowering.hpp"

#include <nlohmann/json.hpp>

#include <unordered_map>

namespace datacharter::duck {

using sql::Kind;
using sql::Node;
using sql::Role;
using util::is_one_of;
using util::member;
using util::text_of;

namespace {

template <typename Value>
using Names = std::unordered_map<std::string_view, Value>;

template <typename Value>
Value look_up(const Names<Value>& table, std::string_view name, Value otherwise) {
  const auto found = table.find(name);
  return found == table.end() ? otherwise : found->second;
}

Kind expression_kind(const Json& json, const std::string& name) {
  static const Names<Kind> kinds = {{"COLUMN_REF", Kind::column}, {"POSITIONAL_REFERENCE", Kind::position},
                                    {"CONSTANT", Kind::constant}, {"STAR", Kind::star},
                                    {"FUNCTION", Kind::call},     {"WINDOW", Kind::window},
                                    {"CAST", Kind::cast},         {"TYPE", Kind::type}};
  if (name == "SUBQUERY") {
    const std::string& form = text_of(json, "subquery_type");
    if (form == "SCALAR") return Kind::scalar_subquery;
    return form == "EXISTS" ? Kind::exists : Kind::in_subquery;
  }
  if (!is_one_of(name, {"COMPARISON", "CONJUNCTION", "OPERATOR", "CASE", "BETWEEN", "COLLATE", "LAMBDA"}))
    return look_up(kinds, name, Kind::unknown_expression);
  const std::string& type = text_of(json, "type");
  if (type == "OPERATOR_COALESCE") return Kind::coalesce;
  return is_one_of(type, {"OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL"}) ? Kind::null_test : Kind::operation;
}

// What is not listed is unknown: on DuckDB 2.0 a DELETE or a COPY can sit in a CTE of a SELECT.
Kind clause_kind(const Json& json, const std::string& type) {
  static const Names<Kind> kinds = {{"SELECT_NODE", Kind::select},
                                    {"SET_OPERATION_NODE", Kind::set_operation},
                                    {"RECURSIVE_CTE_NODE", Kind::set_operation},
                                    {"BASE_TABLE", Kind::table},
                                    {"SUBQUERY", Kind::derived_table},
                                    {"JOIN", Kind::join},
                                    {"EXPRESSION_LIST", Kind::values},
                                    {"TABLE_FUNCTION", Kind::table_function},
                                    {"PIVOT", Kind::pivot}};
  if (type != "SHOW_REF") return look_up(kinds, type, Kind::unknown);
  if (!member(json, "query").is_object()) return Kind::show;
  return text_of(json, "show_type") == "SUMMARY" ? Kind::summarize : Kind::describe;
}

/// These are no nodes of ours: what they hold belongs to their parent.
bool only_holds(const std::string& type) {
  return type.empty() || type.ends_with("_TYPE_INFO") ||
         is_one_of(type, {"EMPTY", "ORDER_MODIFIER", "LIMIT_MODIFIER", "LIMIT_PERCENT_MODIFIER", "DISTINCT_MODIFIER",
                          "ORDER_DEFAULT", "ASCENDING", "DESCENDING"});
}

Role role_at(std::string_view key, const Node& parent, Role otherwise) {
  static const Names<Role> roles = {
      {"query", Role::body},       {"query_node", Role::body},     {"subquery", Role::body},
      {"function", Role::body},    {"from_table", Role::from},     {"source", Role::from},
      {"select_list", Role::item}, {"aggregates", Role::item},     {"where_clause", Role::where},
      {"having", Role::having},    {"qualify", Role::qualify},     {"group_expressions", Role::group},
      {"limit", Role::limit},      {"offset", Role::limit},        {"distinct_on_targets", Role::distinct_on},
      {"pivots", Role::condition}, {"condition", Role::condition}, {"arguments", Role::argument},
      {"filter", Role::filter},    {"filter_expr", Role::filter},  {"partitions", Role::partition},
      {"type_expr", Role::type},   {"cast_type", Role::type},      {"when_expr", Role::when},
      {"then_expr", Role::then}};
  if (is_one_of(key, {"left", "right", "child", "children"}))
    return parent.is_query() || parent.kind == Kind::join ? Role::operand : Role::argument;
  if (key == "orders") return parent.is_query() ? Role::sort : Role::order;
  return key == "expr" && parent.kind == Kind::star ? Role::selector : look_up(roles, key, otherwise);
}

util::Strings strings_in(const Json& list) {
  return list.is_array() ? list.get<util::Strings>() : util::Strings();
}

util::Strings path_at(const Json& json, std::initializer_list<const char*> keys) {
  util::Strings path;
  for (const char* key : keys) {
    if (const std::string& part = text_of(json, key); !part.empty()) path.push_back(part);
  }
  return path;
}

Node& add_child(Node& parent, Kind kind, Role role) {
  return parent.children.emplace_back(Node{kind, role});
}

void add_columns(Node& parent, Role role, const Json& names) {
  for (const std::string& name : strings_in(names)) add_child(parent, Kind::column, role).path = {name};
}

void lower_into(Node& parent, Role role, const Json& json);

void lower_members(Node& parent, Role role, const Json& json) {
  for (auto part = json.begin(); part != json.end(); ++part) {
    if (!part->is_structured() || part->empty()) continue;
    const std::string& key = part.key();
    if (key == "sample") {
      lower_into(add_child(parent, Kind::sample, role), role, *part);
    } else if (key == "values" && parent.kind == Kind::values) {
      for (const Json& row : *part) lower_into(add_child(parent, Kind::operation, Role::item), Role::argument, row);
    } else if (key == "replace_list" && parent.kind == Kind::star) {
      for (const Json& entry : *part) {
        lower_into(parent, Role::replacement, entry.at("value"));
        parent.children.back().alias = text_of(entry, "key");
      }
    } else if (key != "cte_map" || parent.parsed != &json) {
      lower_into(parent, role_at(key, parent, role), *part);
    }
  }
}

void describe_query(Node& node, const Json& json) {
  const std::string& operation = text_of(json, "setop_type");
  node.recursive = json.contains("cte_name");
  node.by_name = operation == "UNION_BY_NAME";
  node.groups_by_all = text_of(json, "aggregate_handling") == "FORCE_AGGREGATES";
  if (node.kind == Kind::set_operation) {
    node.name = node.recursive || node.by_name ? "union" : util::lower(operation);
    node.distinct = node.name != "union" || member(json, node.recursive ? "union_all" : "setop_all") != true;
    node.alias = text_of(json, "cte_name");
    node.column_names = strings_in(member(json, "aliases"));
  }
  for (const Json& modifier : member(json, "modifiers")) {
    const std::string& type = text_of(modifier, "type");
    node.limited |= type.starts_with("LIMIT");
    node.distinct |= type == "DISTINCT_MODIFIER" && member(modifier, "distinct_on_targets").empty();
  }
}

void describe_star(Node& node, const Json& json) {
  node.path = path_at(json, {"relation_name"});
  add_columns(node, Role::excluded, member(json, "exclude_list"));
  for (const Json& entry : member(json, "qualified_exclude_list"))
    add_child(node, Kind::column, Role::excluded).path = path_at(entry, {"table", "column"});
  for (const Json& entry : member(json, "rename_list")) {
    add_child(node, Kind::column, Role::renamed).path = {text_of(member(entry, "key"), "column")};
    node.children.back().alias = text_of(entry, "value");
  }
}

void describe_node(Node& node, const Json& json) {
  switch (node.kind) {
    case Kind::select:
    case Kind::set_operation: return describe_query(node, json);
    case Kind::star: return describe_star(node, json);
    case Kind::table:
      node.path = strings_in(member(member(json, "qualified_name"), "path"));
      std::erase(node.path, "");
      if (node.path.empty()) node.path = path_at(json, {"catalog_name", "schema_name", "table_name"});
      if (node.path.empty()) node.path = {""};
      return;
    case Kind::join:
      node.by_name = text_of(json, "ref_type") == "NATURAL";
      node.left_only = is_one_of(text_of(json, "join_type"), {"SEMI", "ANTI"});
      return add_columns(node, Role::key, member(json, "using_columns"));
    case Kind::pivot:
      node.unpivots = member(json, "aggregates").empty() && !member(json, "unpivot_names").empty();
      return add_columns(node, Role::group, member(json, "groups"));
    case Kind::column: node.path = strings_in(json.at("column_names")); return;
    case Kind::position: node.name = util::as_text(json.at("index")); return;
    case Kind::constant:
      node.name = json.contains("literal") ? text_of(json["literal"], "text")
                                           : util::as_text(member(member(json, "value"), "value"));
      return;
    case Kind::call:
    case Kind::window:
      node.name = util::lower(text_of(json, "function_name"));
      node.path = path_at(json, {"catalog", "schema"});
      node.exports_state = member(json, "export_state") == true;
      return;
    case Kind::type:
      // DuckDB 2.0 keeps a type as it was written, and 1.5 resolves it.
      node.name = util::lower(text_of(json, "type_name") + text_of(json, "id"));
      for (const char* key : {"width", "scale"}) {
        if (const Json& size = member(member(json, "type_info"), key); size.is_number())
          add_child(node, Kind::constant, Role::argument).name = util::as_text(size);
      }
      return;
    case Kind::unknown_expression: node.name = text_of(json, "class"); return;
    default: node.name = node.kind == Kind::unknown ? text_of(json, "type") : util::lower(text_of(json, "type"));
  }
}

void cover_children(Node& node) {
  for (Node& child : node.children) {
    if (!child.parsed) cover_children(child);
    if (child.span.end == 0) continue;
    node.span.begin = node.span.end == 0 ? child.span.begin : std::min(node.span.begin, child.span.begin);
    node.span.end = std::max(node.span.end, child.span.end);
  }
}

void fill_node(Node& node, const Json& json) {
  node.parsed = &json;
  node.alias = text_of(json, "alias");
  node.column_names = strings_in(member(json, "column_name_alias"));
  if (const Json& start = member(json, "query_location"); start.is_number() && start.get<size_t>() != SIZE_MAX)
    node.span = {start.get<size_t>(), start.get<size_t>() + json.value("query_location_length", size_t{0})};
  for (const Json& entry : member(member(json, "cte_map"), "map")) {
    Node& cte = add_child(node, Kind::cte, Role::cte);
    cte.alias = text_of(entry, "key");
    cte.column_names = strings_in(member(entry.at("value"), "aliases"));
    lower_members(cte, Role::other, entry.at("value"));
  }
  describe_node(node, json);
  lower_members(node, Role::other, json);
  cover_children(node);
}

// Every object is looked into, whatever its key, so that a clause of a later DuckDB cannot hide a table or a call.
void lower_into(Node& parent, Role role, const Json& json) {
  if (json.is_array()) {
    for (const Json& item : json) lower_into(parent, role, item);
  }
  if (!json.is_object()) return;
  if (const std::string& name = text_of(json, "class"); !name.empty())
    return fill_node(add_child(parent, expression_kind(json, name), role), json);
  if (const std::string& type = text_of(json, "type"); !only_holds(type))
    return fill_node(add_child(parent, clause_kind(json, type), role), json);
  if (member(json, "id").is_string()) return fill_node(add_child(parent, Kind::type, role), json);
  lower_members(parent, role, json);
}

}  // namespace

Node lower_query(const Json& query) {
  Node root{clause_kind(query, text_of(query, "type"))};
  fill_node(root, query);
  return root;
}

}  // namespace datacharter::duck
