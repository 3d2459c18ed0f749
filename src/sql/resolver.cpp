#include "datacharter/sql/resolver.hpp"

#include "datacharter/util/regex.hpp"

namespace datacharter::sql {

using util::same_name;

namespace {

const Fields k_no_fields;

template <typename Predicate>
Fields fields_where(const Fields& fields, Predicate keep) {
  Fields kept;
  std::ranges::copy_if(fields, std::back_inserter(kept), [&](const Field* field) { return keep(*field); });
  return kept;
}

Fields called(const Fields& fields, std::string_view name) {
  return fields_where(fields, [&](const Field& field) { return same_name(field.name, name); });
}

/// Those that the path names as `table.column`.
Fields qualified(const Fields& fields, const util::Strings& path) {
  return fields_where(fields, [&](const Field& field) {
    const auto names_it = [&](const std::string& table, const std::string& column) {
      return same_name(field.table, table) && same_name(field.name, column);
    };
    return std::ranges::adjacent_find(path, names_it) != path.end();
  });
}

Fields at_position(const Fields& fields, std::string_view number) {
  const auto position = static_cast<size_t>(util::parse_integer(number).value_or(0));
  return position >= 1 && position <= fields.size() ? Fields{fields[position - 1]} : Fields();
}

void extend(Fields& fields, const Fields& more) {
  fields.insert(fields.end(), more.begin(), more.end());
}

void add_origins(Field& field, const Fields& from) {
  for (const Field* input : from) {
    for (const Origin& origin : input->origins) {
      if (!util::has(field.origins, origin)) field.origins.push_back(origin);
    }
  }
}

/// Whether `COLUMNS(selector)` picks the column. If we cannot tell, we assume that it does.
bool is_picked(const Node& selector, const std::string& name) {
  if (!selector.constant_text().empty()) {
    try {
      return util::Regex(selector.name).search(name).has_value();
    } catch (const Error&) {
      return true;
    }
  }
  return selector.name != "list_value" || std::ranges::any_of(selector.children, [&](const Node& item) {
           return same_name(item.constant_text(), name);
         });
}

bool stands_for(const Node& star, const Field& field) {
  const auto rules_out = [&](const Node& part) {
    if (part.role == Role::selector) return !is_picked(part, field.name);
    return part.role == Role::excluded && same_name(part.path.back(), field.name) &&
           (part.path.size() == 1 || same_name(part.path[0], field.table));
  };
  return (star.path.empty() ? !field.is_second_key : same_name(star.path.back(), field.table)) &&
         std::ranges::none_of(star.children, rules_out);
}

}  // namespace

Resolution::Resolution(const Query& query) : m_query(query) {
  this->query(query.tree.root(), nullptr);
}

const Fields& Resolution::columns_of(const Node& node) const {
  return m_bindings.contains(&node) ? m_bindings.at(&node).columns : k_no_fields;
}

const Fields& Resolution::meant_by(const Node& node) const {
  return m_bindings.contains(&node) ? m_bindings.at(&node).meant : k_no_fields;
}

Fields Resolution::candidates_for(const Node& node) const {
  if (!m_bindings.contains(&node)) return {};
  const Binding& binding = m_bindings.at(&node);
  Fields found;
  Fields everything;
  for (const Scope* scope = binding.scope; scope; scope = scope->outer) {
    const Fields aliases =
        fields_where(scope->selected, [&](const Field& field) { return field.index < binding.fields_before; });
    extend(found, called(aliases, node.path[0]));
    const size_t among_aliases = found.size();
    extend(found, called(scope->columns, node.path[0]));
    extend(found, qualified(scope->columns, node.path));
    if (found.size() > among_aliases) return found;
    extend(everything, scope->columns);
    extend(everything, aliases);
  }
  return everything;
}

/// The path may be `column`, `table.column`, `column.field`, or a whole row named by its table.
Fields Resolution::look_up(const util::Strings& path, const Scope& scope) {
  Fields found = qualified(scope.columns, path);
  if (found.empty()) found = called(scope.columns, path[0]);
  if (found.empty()) found = called(scope.selected, path[0]);
  if (found.empty() && path.size() == 1)
    found = fields_where(scope.columns, [&](const Field& field) { return same_name(field.table, path[0]); });
  return found.empty() && scope.outer ? look_up(path, *scope.outer) : found;
}

Field& Resolution::add_field(std::string name, const Node& owner, Fields inputs) {
  Field& field = m_fields.emplace_back(
      Field{.name = std::move(name), .owner = &owner, .inputs = std::move(inputs), .index = m_fields.size()});
  add_origins(field, field.inputs);
  return field;
}

Fields Resolution::renamed(const Fields& fields, const Node& owner, const std::string& table) {
  Fields made;
  for (const Field* input : fields) {
    const bool has_name = made.size() < owner.column_names.size();
    Field& field = add_field(has_name ? owner.column_names[made.size()] : input->name, owner, {input});
    field.table = table;
    field.is_second_key = owner.kind == Kind::join && input->is_second_key;
    made.push_back(&field);
  }
  return made;
}

Fields Resolution::query(const Node& node, const Scope* outer) {
  for (const Node* cte : node.all(Role::cte))
    m_bindings[cte].columns = renamed(query(*cte->first(Role::body), outer), *cte, "");
  Scope& scope = m_scopes.emplace_back(Scope{.outer = outer});
  if (node.kind == Kind::set_operation) scope.selected = combine(node, outer);
  if (const Node* from = node.first(Role::from)) scope.columns = relation(*from, outer);
  for (const Node* one : node.all(Role::item))
    extend(scope.selected, one->kind == Kind::star ? expand(*one, scope) : Fields{item(*one, node, scope)});
  for (const Node& child : node.children) {
    const Role role = child.role;
    if (role == Role::group || role == Role::sort || role == Role::distinct_on) bind_key(child, scope);
    if (role == Role::where || role == Role::having || role == Role::qualify || role == Role::limit) bind(child, scope);
  }
  return m_bindings[&node].columns = scope.selected;
}

Fields Resolution::combine(const Node& node, const Scope* outer) {
  std::vector<Fields> places;
  Fields combined;
  for (const Node* operand : node.all(Role::operand)) {
    const Fields columns = query(*operand, outer);
    if (node.recursive && places.empty()) m_bindings[&node].columns = renamed(columns, node, "");
    for (size_t i = 0; i < columns.size(); ++i) {
      const auto is_namesake = [&](const Fields& place) { return same_name(place[0]->name, columns[i]->name); };
      const size_t at = node.by_name ? std::ranges::find_if(places, is_namesake) - places.begin() : i;
      (at == places.size() ? places.emplace_back() : places[at]).push_back(columns[i]);
    }
  }
  for (const Fields& place : places) combined.push_back(&add_field(place[0]->name, node, place));
  return combined;
}

Fields Resolution::relation(const Node& node, const Scope* outer) {
  const std::string& name = node.alias.empty() && node.kind == Kind::table ? node.path.back() : node.alias;
  Scope& scope = m_scopes.emplace_back(Scope{.outer = outer});
  Fields columns;
  if (const Relation* stored = m_query.relation_at(node)) {
    for (const ColumnInfo& column : stored->columns) {
      columns.push_back(&add_field(column.name, node));
      m_fields.back().origins = {{stored, &column}};
    }
  } else if (node.definition) {
    columns = columns_of(*node.definition);
  } else if (node.kind == Kind::join) {
    columns = join(node, outer);
    if (name.empty()) return m_bindings[&node].columns = columns;
  } else if (node.kind == Kind::derived_table || node.kind == Kind::summarize) {
    const Fields inner = query(*node.first(Role::body), outer);
    if (node.kind == Kind::derived_table) columns = inner;
  } else if (node.kind == Kind::values) {
    columns = rows(node, scope);
  } else if (node.kind == Kind::pivot) {
    scope.columns = relation(*node.first(Role::from), outer);
    for (const Node& child : node.children) {
      if (child.role != Role::from) bind(child, scope);
    }
    if (node.unpivots) columns = scope.columns;
  } else if (node.kind == Kind::table_function) {
    bind(*node.first(Role::body), scope);
    for (const std::string& column : node.column_names) columns.push_back(&add_field(column, node));
  }
  return m_bindings[&node].columns = renamed(columns, node, name);
}

Fields Resolution::join(const Node& node, const Scope* outer) {
  const auto sides = node.all(Role::operand);
  const auto keys = node.all(Role::key);
  const Scope& left = m_scopes.emplace_back(Scope{.columns = relation(*sides.at(0), outer), .outer = outer});
  Scope& both = m_scopes.emplace_back(left);
  for (const Field* column : relation(*sides.at(1), &left)) {
    const auto is_named = [&](const Node* key) { return same_name(key->path[0], column->name); };
    if (node.by_name ? called(left.columns, column->name).empty() : std::ranges::none_of(keys, is_named)) {
      both.columns.push_back(column);
      continue;
    }
    m_bindings[&node].meant.push_back(column);
    // In an outer join, the one key that is shown may be of either side.
    for (size_t i = 0; i < left.columns.size(); ++i) {
      const Field* first = both.columns[i];
      if (!same_name(first->name, column->name)) continue;
      m_bindings[&node].meant.push_back(first);
      both.columns[i] = &add_field(first->name, node, {first, column});
      m_fields.back().table = first->table;
      m_fields.back().is_second_key = first->is_second_key;
    }
    both.columns.push_back(&add_field(column->name, node, {column}));
    m_fields.back().table = column->table;
    m_fields.back().is_second_key = true;
  }
  if (const Node* condition = node.first(Role::condition)) bind(*condition, both);
  return node.left_only ? left.columns : both.columns;
}

Fields Resolution::rows(const Node& node, const Scope& scope) {
  std::vector<std::vector<const Node*>> cells;
  for (const Node* row : node.all(Role::item)) {
    bind(*row, scope);
    cells.resize(std::max(cells.size(), row->children.size()));
    for (size_t i = 0; i < row->children.size(); ++i) cells[i].push_back(&row->children[i]);
  }
  Fields columns;
  for (auto& column : cells) {
    columns.push_back(&add_field(fmt::format("col{}", columns.size()), node));
    m_fields.back().expressions = std::move(column);
  }
  return columns;
}

const Field* Resolution::item(const Node& node, const Node& owner, const Scope& scope) {
  bind(node, scope);
  Field& field = add_field(node.alias.empty() && node.kind == Kind::column ? node.path.back() : node.alias, owner);
  field.expressions = {&node};
  if (!node.is_call()) add_origins(field, meant_by(node));
  return &field;
}

Fields Resolution::expand(const Node& star, const Scope& scope) {
  Fields columns = fields_where(scope.columns, [&](const Field& field) { return stands_for(star, field); });
  for (const Field*& column : columns) {
    for (const Node* replacement : star.all(Role::replacement)) {
      if (same_name(replacement->alias, column->name)) column = item(*replacement, star, scope);
    }
    for (const Node* rename : star.all(Role::renamed)) {
      if (same_name(rename->path.back(), column->name)) column = &add_field(rename->alias, star, {column});
    }
  }
  return m_bindings[&star].meant = columns;
}

/// Binds a key of GROUP BY or ORDER BY. A number is the position of a result column. A sort key may also be the name of
/// a result column, or ALL.
void Resolution::bind_key(const Node& key, const Scope& scope) {
  Fields meant = at_position(scope.selected, key.constant_text());
  if (key.role != Role::group && key.kind == Kind::star) meant = scope.selected;
  if (key.role != Role::group && key.kind == Kind::column && key.path.size() == 1)
    meant = called(scope.selected, key.path[0]);
  if (meant.empty()) return bind(key, scope);
  m_bindings[&key].meant = meant;
}

void Resolution::bind(const Node& expression, const Scope& scope) {
  walk(expression, [&](const Node& node) {
    if (node.is_query()) return false;
    if (node.is_subquery()) {
      const Fields columns = query(*node.first(Role::body), &scope);
      if (node.kind == Kind::scalar_subquery) m_bindings[&node].meant = columns;
    } else if (node.kind == Kind::star) {
      expand(node, scope);
    } else if (node.kind == Kind::position) {
      const auto is_shown = [](const Field& field) { return !field.is_second_key; };
      m_bindings[&node].meant = at_position(fields_where(scope.columns, is_shown), node.name);
    } else if (!node.path.empty()) {
      // email.lower() is written like a function of the schema 'email'.
      m_bindings[&node] = {.meant = look_up(node.path, scope), .scope = &scope, .fields_before = m_fields.size()};
    }
    return node.kind != Kind::star;
  });
}

}  // namespace datacharter::sql
