#include "datacharter/workspace/assertion.hpp"

#include "datacharter/workspace/values.hpp"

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

Detail read_scalar(const Field& item) {
  ResultScalar check;
  if (item["sql"]) {
    if (item["equals"]) item["sql"].fail("give 'equals' or 'sql', not both.");
    check.sql = item.required("sql").text();
  } else {
    const Field equals = item["equals"].is_quoted() ? item["equals"] : item.required("equals");
    check.equals = equals.text();
    check.quoted = equals.is_quoted();
    if (equals) check_equals(equals, static_cast<bool>(item["tolerance"]));
  }
  if (item["tolerance"]) check.tolerance = item["tolerance"].parsed(parse_tolerance).value_or(Tolerance{});
  check.any_query = item["query"].choice({"last", "any"}) == "any";
  if (item["column"]) item["column"].notice("'column' has no effect: result_scalar needs a result of one cell.");
  return check;
}

struct AssertionType {
  std::string name;
  util::Strings keys;
  Detail (*read)(const Field&);
};

const std::vector<AssertionType> k_types = {
    {"answer_contains", {"type", "value"}, read_value<AnswerContains>},
    {"answer_matches", {"type", "pattern"}, read_pattern},
    {"sql_contains", {"type", "value"}, read_value<SqlContains>},
    {"sql_excludes", {"type", "value"}, read_value<SqlExcludes>},
    {"result_scalar", {"type", "equals", "sql", "tolerance", "query", "column"}, read_scalar},
};

}  // namespace

std::optional<Assertion> read_assertion(const Field& item) {
  if (!item.is_map()) {
    item.fail("a check looks like { type: answer_contains, value: ... }.");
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
