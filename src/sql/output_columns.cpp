#include "datacharter/sql/output_columns.hpp"

#include "datacharter/sql/resolver.hpp"

namespace datacharter::sql {

using util::is_one_of;

namespace {

/// These aggregates give values of their first argument.
bool picks_values(std::string_view function) {
  return is_one_of(function, {"min", "max", "first", "last", "any_value", "arbitrary", "mode", "arg_min", "arg_max",
                              "argmin", "argmax", "min_by", "max_by", "list", "array_agg"});
}

bool counts(std::string_view function) {
  return is_one_of(function, {"count", "count_star", "count_if", "countif", "approx_count_distinct"});
}

bool summarises(std::string_view function) {
  const auto begins = [&](std::string_view prefix) { return function.starts_with(prefix); };
  return counts(function) ||
         is_one_of(function, {"avg", "favg", "mean", "median", "mad", "fsum", "kahan_sum", "product", "corr", "sem",
                              "wavg", "weighted_avg", "geomean", "geometric_mean", "entropy", "skewness"}) ||
         std::ranges::any_of(std::array{"sum", "stddev", "var_", "variance", "covar_", "regr_", "quantile",
                                        "percentile", "approx_quantile", "reservoir_", "kurtosis", "histogram"},
                             begins);
}

/// These summaries may be the value of one row.
bool picks_by_rank(std::string_view function) {
  return util::contains_any(function, {"median", "quantile", "percentile", "histogram"});
}

bool gives_keys(std::string_view function) {
  return is_one_of(function, {"year", "isoyear", "quarter", "month", "week", "yearweek", "day", "dayofweek", "isodow",
                              "hour", "strftime", "row_number", "rank", "dense_rank", "ntile"});
}

bool is_calendar_part(const Node& call) {
  const Node* part = call.first(Role::argument);
  return is_one_of(call.name, {"date_part", "datepart"}) && part && gives_keys(util::lower(part->constant_text()));
}

int whole_number(const Node& constant) {
  return static_cast<int>(std::clamp(util::parse_integer(constant.constant_text()).value_or(0), 0LL, 38LL));
}

struct Value {
  OutputColumn column;
  bool aggregated = false;  ///< In the query that it stands in.
  bool constant = true;
  bool has_cells = false;  ///< It may be a stored value, or tell one.
};

/// Makes `value` stand for `other` as well.
void absorb(Value& value, const Value& other) {
  value.column.role = std::max(value.column.role, other.column.role);
  value.column.through_real |= other.column.through_real;
  value.aggregated |= other.aggregated;
  value.constant &= other.constant;
}

class Describer {
public:
  explicit Describer(const Resolution& names) : m_names(names) {
    for (const Field& field : names.fields()) m_values.push_back(of_field(field));
  }

  const Value& operator[](const Field* field) const { return m_values.at(field->index); }

private:
  Value of_field(const Field& field) const {
    const Node& owner = *field.owner;
    Value value{.column = {.source_name = field.name}, .has_cells = true};
    if (!field.expressions.empty()) {
      value = owner.kind == Kind::values ? Value() : of_expression(*field.expressions[0]);
      for (size_t i = 0; owner.kind == Kind::values && i < field.expressions.size(); ++i)
        absorb(value, of_expression(*field.expressions[i]));
      value.has_cells = std::ranges::any_of(field.expressions, [&](const Node* one) { return has_cells(*one); });
      const bool grouped = owner.groups_by_all || owner.first(Role::group);
      if (grouped && !value.aggregated && !value.constant) value.column.role = ColumnRole::key;
      return value;
    }
    if (!field.inputs.empty()) {
      value = (*this)[field.inputs[0]];
      for (size_t i = 1; owner.name == "union" && !owner.recursive && i < field.inputs.size(); ++i)
        absorb(value, (*this)[field.inputs[i]]);
      value.has_cells = owner.recursive || any_has_cells(field.inputs);
    } else if (!field.origins.empty()) {
      value.column.role = field.origins[0].column->in_key ? ColumnRole::key : ColumnRole::unknown;
      value.column.through_real = field.origins[0].column->type.starts_with("FLOAT");
    }
    return {value.column, false, false, value.has_cells};
  }

  bool any_has_cells(const Fields& fields) const {
    return fields.empty() || std::ranges::any_of(fields, [&](const Field* one) { return (*this)[one].has_cells; });
  }

  /// What cannot be told counts as a cell.
  bool has_cells(const Node& expression) const {
    bool found = false;
    walk(expression, [&](const Node& node) {
      // A window may hold one row.
      const bool is_of_many_rows = node.kind != Kind::window || counts(node.name);
      if (node.is_call() && summarises(node.name) && !picks_by_rank(node.name) && is_of_many_rows) return false;
      if (node.is_query()) {
        found = found || any_has_cells(m_names.columns_of(node));
        return false;
      }
      if (node.kind == Kind::column || !m_names.meant_by(node).empty())
        found = found || any_has_cells(m_names.meant_by(node));
      found = found || node.kind == Kind::star || node.kind == Kind::position || node.kind == Kind::unknown_expression;
      return true;
    });
    return found;
  }

  Value of_expression(const Node& node) const {
    if (node.kind == Kind::column) {
      const Fields& meant = m_names.meant_by(node);
      const bool is_whole = !meant.empty() && util::same_name(meant[0]->name, node.path.back());
      return is_whole ? (*this)[meant[0]] : Value{.column = {.source_name = node.path.back()}, .constant = false};
    }
    if (node.kind == Kind::cast) return of_cast(node);
    if (node.is_call()) return of_call(node);
    if (node.is_subquery()) {
      const Fields& columns = m_names.columns_of(*node.first(Role::body));
      return {columns.empty() ? OutputColumn() : (*this)[columns[0]].column};
    }
    Value value;
    for (const Node& child : node.children) {
      if (node.kind == Kind::coalesce && &child == node.children.data()) {
        value = of_expression(child);
      } else if (node.kind != Kind::star) {
        absorb(value, of_expression(child));
      }
    }
    // A CASE that tests a key may well give an amount.
    if (node.kind != Kind::coalesce && value.column.role == ColumnRole::key) value.column.role = ColumnRole::unknown;
    return value;
  }

  Value of_cast(const Node& cast) const {
    Value value = of_expression(*cast.first(Role::argument));
    const Node* type = cast.first(Role::type);
    if (!type) return value;
    const auto sizes = type->all(Role::argument);
    constexpr int k_bits_of_a_real = 24;
    if (is_one_of(type->name, {"float", "float4", "real"}) &&
        (sizes.empty() || whole_number(*sizes[0]) <= k_bits_of_a_real))
      value.column.through_real = true;
    if (is_one_of(type->name, {"decimal", "numeric"}) && !value.constant) {
      const int decimals = sizes.size() == 2 ? whole_number(*sizes[1]) : 0;
      if (value.column.rounded_to == 0 || decimals < value.column.rounded_to) value.column.rounded_to = decimals;
    }
    return value;
  }

  Value of_call(const Node& call) const {
    const std::string& function = call.name;
    const auto arguments = call.all(Role::argument);
    const bool keeps_values =
        picks_values(function) || is_one_of(function, {"lag", "lead", "first_value", "last_value", "ifnull", "nullif"});
    Value value;
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (i == 0 && keeps_values) {
        value = of_expression(*arguments[0]);
      } else if (!keeps_values) {
        absorb(value, of_expression(*arguments[i]));
      }
    }
    if (!keeps_values && value.column.role == ColumnRole::key) value.column.role = ColumnRole::unknown;
    if (summarises(function) || is_one_of(function, {"*", "/"})) value.column.role = ColumnRole::measure;
    if (gives_keys(function) || is_calendar_part(call)) value.column.role = ColumnRole::key;
    if (counts(function)) value.column.through_real = false;
    if (is_one_of(function, {"round", "round_even"}) && arguments.size() == 2)
      value.column.rounded_to = whole_number(*arguments[1]);
    if (summarises(function) || picks_values(function) || call.kind == Kind::window) {
      value.aggregated = true;
      value.constant = false;
    }
    return value;
  }

  const Resolution& m_names;
  std::vector<Value> m_values;
};

}  // namespace

std::vector<OutputColumn> output_columns(const std::optional<Query>& query, const std::vector<record::Column>& result) {
  std::vector<OutputColumn> columns(result.size());
  if (query) {
    const Resolution names(*query);
    const Describer values(names);
    const Fields& fields = names.columns_of(query->tree.root());
    // A pivot or a table function changes what a star stands for, and then only the names can tell.
    const bool in_step = fields.size() == result.size() &&
                         std::ranges::none_of(names.fields(), [](const Field& one) { return one.owner->unpivots; });
    for (size_t i = 0; i < result.size(); ++i) {
      const auto is_namesake = [&](const Field* one) { return util::same_name(one->name, result[i].name); };
      const auto found = in_step ? fields.begin() + static_cast<long>(i) : std::ranges::find_if(fields, is_namesake);
      if (found == fields.end()) continue;
      columns[i] = values[*found].column;
      columns[i].is_summary = !values[*found].has_cells;
    }
  }
  for (size_t i = 0; i < result.size(); ++i) columns[i].name = result[i].name;
  return columns;
}

util::Strings summed_columns(const Query& query) {
  util::Strings names;
  walk(query.tree.root(), [&](const Node& node) {
    const Node* summed = node.is_call() && summarises(node.name) && !counts(node.name) ? &node : nullptr;
    while (summed && (summed == &node || util::has(std::array{Kind::cast, Kind::coalesce}, summed->kind)))
      summed = summed->first(Role::argument);
    if (summed && summed->kind == Kind::column) names.push_back(summed->path.back());
    return true;
  });
  return names;
}

}  // namespace datacharter::sql
