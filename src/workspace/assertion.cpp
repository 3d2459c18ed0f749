#include <limits>

#include "datacharter/workspace/values.hpp"
#include "readers.hpp"

namespace datacharter::workspace {

namespace {

using Detail = std::optional<Assertion::Detail>;

// A block scalar's last line end is YAML's doing, not something to look for.
std::string required_text(const Field& item, std::string_view key) {
  std::string text = item.required(key).text();
  while (text.ends_with('\n')) text.pop_back();
  return text;
}

template <typename Check>
Detail read_value(const Field& item) {
  return Check{required_text(item, "value")};
}

Detail read_pattern(const Field& item) {
  const std::string pattern = required_text(item, "pattern");
  try {
    return AnswerMatches{pattern, util::Regex(pattern)};
  } catch (const Error& error) {
    item["pattern"].fail(
        fmt::format("bad pattern: {}. Put '\\' before a symbol that stands for itself.", error.what()));
    return std::nullopt;
  }
}

Tolerance parse_tolerance(std::string_view text) {
  const bool percent = text.ends_with('%');
  const std::string_view amount = util::trim(text.substr(0, text.size() - (percent ? 1 : 0)));
  if (!is_number(amount) || amount.starts_with('-'))
    throw Error("'{}' must be a number such as 0.01, or a share such as \"1%\".", text);
  return {std::string(amount), percent};
}

// Compared as text, `equals: 1,250` would fail every right answer.
void check_equals(const Field& equals, bool has_tolerance) {
  static const util::Regex decorated_number(R"(^[-+−]?[$€£]?\d[\d,._ ]*%?$)");
  const std::string text = equals.text();
  if (is_number(text)) return;
  const bool is_code = text.find_first_not_of("0123456789") == std::string::npos;
  if (has_tolerance || (!equals.is_quoted() && !is_code && decorated_number.search(text))) {
    equals.fail(fmt::format(
        "'{}' is not a plain number such as 1250.5. If it is text, put it in quotes, with no tolerance.", text));
  }
}

std::optional<Tolerance> read_tolerance(const Field& item) {
  return item["tolerance"] ? item["tolerance"].parsed(parse_tolerance) : std::nullopt;
}

bool read_any_query(const Field& item) {
  return item["query"].choice({"last", "any"}) == "any";
}

/// Reads `sql` or `equals`, and returns the field of the latter.
template <typename Check>
Field read_expected_value(const Field& item, Check& check) {
  if (item["sql"]) {
    if (item["equals"]) item["sql"].fail("give 'equals' or 'sql', not both.");
    check.sql = item.required("sql").text();
    return item["equals"];
  }
  if (!item["equals"].is_written()) {
    item.fail("this check has no expected value. Give a query for it as 'sql', or the value itself as 'equals'.");
    return item["equals"];
  }
  Field equals = item["equals"].is_quoted() ? item["equals"] : item.required("equals");
  check.equals = {equals.text(), equals.is_quoted()};
  return equals;
}

Detail read_scalar(const Field& item) {
  ResultScalar check;
  if (const Field equals = read_expected_value(item, check)) check_equals(equals, static_cast<bool>(item["tolerance"]));
  check.tolerance = read_tolerance(item);
  check.any_query = read_any_query(item);
  if (item["column"]) item["column"].notice("'column' has no effect: result_scalar needs a result of one cell.");
  return check;
}

Detail read_number(const Field& item) {
  AnswerNumber check;
  if (const Field equals = read_expected_value(item, check); equals && !is_number(equals.text()))
    equals.fail(fmt::format("'{}' is not a plain number such as 1250.5.", equals.text()));
  check.equals.quoted = false;
  check.tolerance = read_tolerance(item);
  return check;
}

void read_rows(const Field& rows, ResultMatches& check) {
  if (!rows) rows.fail("'rows' is empty. Give a list of rows, or [] for none.");
  for (const Field& row : rows.items()) {
    auto& cells = check.rows.emplace_back();
    for (const Field& cell : row.items()) {
      if (cell) check_equals(cell, false);
      cells.push_back(cell ? std::optional(Literal{cell.text(), cell.is_quoted()}) : std::nullopt);
    }
    if (cells.empty() || cells.size() != check.rows[0].size()) {
      row.fail("each row must be a list such as [north, 12], with as many values as the first.");
      return;
    }
  }
}

Detail read_matches(const Field& item) {
  ResultMatches check;
  if (item["rows"].is_written() == item["sql"].is_written()) {
    item.fail("result_matches needs 'sql' or 'rows', and not both.");
  } else if (item["rows"].is_written()) {
    read_rows(item["rows"], check);
  } else {
    check.sql = item.required("sql").texts();
  }
  check.ordered = item["ordered"].parsed(parse_boolean).value_or(false);
  check.extra_columns = item["extra_columns"].parsed(parse_boolean).value_or(true);
  check.tolerance = read_tolerance(item);
  check.any_query = read_any_query(item);
  return check;
}

template <bool wanted>
Detail read_reads(const Field& item) {
  ReadsData check{wanted, item["table"].text(), item["column"].text()};
  if (const size_t dot = check.column.rfind('.'); check.table.empty() && dot != std::string::npos)
    check = {wanted, check.column.substr(0, dot), check.column.substr(dot + 1)};
  if (check.table.empty() && check.column.empty()) item.fail("this check needs 'table' or 'column'.");
  return check;
}

Detail read_built(const Field& item) {
  const auto count = [](const std::string& text) -> size_t {
    return parse_count(text, 0, std::numeric_limits<int>::max());
  };
  return TableBuilt{required_text(item, "table"), item["row_count"].parsed(count), item["grain"].texts(),
                    item["columns"].texts(), item["sql"].is_written() ? required_text(item, "sql") : ""};
}

struct AssertionType {
  std::string name;
  util::Strings keys;
  Detail (*read)(const Field&);
};

const std::vector<AssertionType> k_types = {
    {"answer_contains", {"type", "value"}, read_value<AnswerContains>},
    {"answer_excludes", {"type", "value"}, read_value<AnswerExcludes>},
    {"answer_matches", {"type", "pattern"}, read_pattern},
    {"answer_number", {"type", "equals", "sql", "tolerance"}, read_number},
    {"sql_contains", {"type", "value"}, read_value<SqlContains>},
    {"sql_excludes", {"type", "value"}, read_value<SqlExcludes>},
    {"result_scalar", {"type", "equals", "sql", "tolerance", "query", "column"}, read_scalar},
    {"result_matches", {"type", "sql", "rows", "ordered", "extra_columns", "tolerance", "query"}, read_matches},
    {"reads", {"type", "table", "column"}, read_reads<true>},
    {"never_reads", {"type", "table", "column"}, read_reads<false>},
    {"table_built", {"type", "table", "row_count", "grain", "columns", "sql"}, read_built},
};

}  // namespace

util::Strings Assertion::reference_sql() const {
  util::Strings all;
  std::visit(
      [&](const auto& check) {
        if constexpr (requires { check.sql; }) all = util::Strings{check.sql};
      },
      detail);
  std::erase(all, "");
  return all;
}

std::optional<Assertion> read_assertion(const Field& item) {
  if (!item.is_map()) {
    item.fail("this is not a check. Write one as { type: answer_contains, value: ... }.");
    return std::nullopt;
  }
  static const util::Strings names = util::map(k_types, &AssertionType::name);
  const auto type = std::ranges::find(k_types, item.required("type").choice(names), &AssertionType::name);
  if (type == k_types.end() || !item.only_keys(type->keys)) return std::nullopt;
  Detail detail = type->read(item);
  if (!detail) return std::nullopt;
  return Assertion{type->name, std::move(*detail), item.where()};
}

}  // namespace datacharter::workspace
