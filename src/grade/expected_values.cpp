#include "datacharter/grade/expected_values.hpp"

#include <fmt/core.h>

#include "datacharter/compare/table_text.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::grade {

namespace {

constexpr size_t k_rows_recorded = 20;
constexpr size_t k_columns_recorded = 8;
constexpr size_t k_cell_bytes_recorded = 80;

/// Without a float's noise or a decimal's padding, so that neither passes for a change.
std::string steady_text(const record::Table& table, size_t row, size_t column) {
  const record::ValueKind kind = table.columns[column].kind;
  std::string text = table.at(row, column).value_or("NULL");
  if (const auto number = is_float(kind) ? util::parse_double(text) : std::nullopt)
    return fmt::format("{:.{}g}", *number + 0.0, kind == record::ValueKind::single_float ? 6 : 12);
  if (kind != record::ValueKind::exact_number || !util::has(text, '.') || util::contains_any(text, {"e", "E"}))
    return text.empty() ? "\"\"" : text;
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string digest_of(const Reference& reference, const Scrub& scrub) {
  const record::Table& table = *reference.table;
  // The hash of a small table would confirm a guess at what was scrubbed from it.
  const bool is_small = table.row_count() <= k_rows_recorded;
  compare::Keys rows = reference.tie_groups.empty() ? compare::Keys(table.row_count()) : reference.tie_groups;
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t column = 0; column < table.columns.size(); ++column) {
      std::string text = steady_text(table, row, column);
      // Rounded in two steps, a sum that lies halfway between two roundings always goes the same way.
      if (const auto number = is_float(table.columns[column].kind) ? util::parse_double(text) : std::nullopt)
        text = fmt::format("{:.9g}", *number);
      rows[row] = compare::combine(rows[row], util::hash_number(is_small ? scrub(std::move(text)) : text));
    }
  }
  return fmt::format("{:016x}", compare::signature_of(rows));
}

/// Empty unless the column is a measure.
std::string total_of(const Reference& reference, size_t column) {
  const record::Table& table = *reference.table;
  const record::Column& about = table.columns[column];
  if (!is_numeric(about.kind) || (!reference.traits.empty() && reference.traits[column].is_key)) return "";
  if (table.row_count() == 1) return steady_text(table, 0, column);
  long double sum = 0;
  for (size_t row = 0; row < table.row_count(); ++row) sum += util::parse_double(table.text(row, column)).value_or(0);
  return fmt::format("{:.{}g}", static_cast<double>(sum), is_float(about.kind) ? 12 : 15);
}

/// The first by their keys, which stay the same rows when the measures move.
std::vector<size_t> rows_to_record(const record::Table& table, const std::vector<record::Expected::Column>& columns) {
  std::vector<size_t> order = compare::first_places(columns.size());
  std::ranges::stable_partition(order, [&](size_t column) { return columns[column].total.empty(); });
  const auto is_before = [&](size_t a, size_t b) {
    for (const size_t column : order) {
      const record::Cell& left = table.at(a, column);
      const record::Cell& right = table.at(b, column);
      if (left == right) continue;
      const bool by_length = left && right && is_numeric(table.columns[column].kind) && left->size() != right->size();
      return by_length ? left->size() < right->size() : left < right;
    }
    return false;
  };
  std::vector<size_t> rows(std::min(table.row_count(), k_rows_recorded));
  std::ranges::partial_sort_copy(compare::first_places(table.row_count()), rows, is_before);
  return rows;
}

record::Expected in_brief(const Reference& reference, bool is_spelt_out, const Scrub& scrub) {
  const record::Table& table = *reference.table;
  const auto fit = [&](std::string text) { return util::excerpt(scrub(std::move(text)), k_cell_bytes_recorded); };
  record::Expected expected{.digest = digest_of(reference, scrub),
                            .row_count = table.row_count(),
                            .column_count = table.columns.size(),
                            .is_filtered = reference.is_filtered};
  for (size_t column = 0; column < std::min(table.columns.size(), k_columns_recorded); ++column) {
    const bool is_summary = column < reference.summaries.size() && reference.summaries[column];
    expected.columns.push_back(
        {fit(table.columns[column].name), fit(total_of(reference, column)), is_spelt_out || is_summary});
  }
  for (const size_t row : rows_to_record(table, expected.columns)) {
    util::Strings& cells = expected.rows.emplace_back();
    while (cells.size() < expected.columns.size()) cells.push_back(fit(steady_text(table, row, cells.size())));
  }
  return expected;
}

/// Nothing for a check that expects no value.
std::optional<Reference> spelt_out(const workspace::Assertion& assertion) {
  if (const auto* matches = assertion.as<workspace::ResultMatches>()) return written_reference(*matches);
  if (const auto* check = assertion.as<workspace::ResultScalar>())
    return written_reference({.rows = {{check->equals}}});
  if (const auto* check = assertion.as<workspace::AnswerNumber>())
    return written_reference({.rows = {{check->equals}}});
  return std::nullopt;
}

}  // namespace

std::vector<record::Expected> expected_values(const workspace::Case& eval_case, const References& references,
                                              const Scrub& scrub) {
  std::vector<record::Expected> all;
  const std::vector<const workspace::Ask*> asks = eval_case.asks();
  for (size_t question = 0; question < asks.size(); ++question) {
    for (const workspace::Assertion& assertion : asks[question]->expect) {
      const util::Strings sql = assertion.reference_sql();
      if (!sql.empty() && !references.has(eval_case, sql[0])) continue;
      std::optional<Reference> reference = sql.empty() ? spelt_out(assertion) : references.of(eval_case, sql[0]);
      if (!reference) continue;
      // Another check of the same SQL may have asked for its order.
      const auto* matches = assertion.as<workspace::ResultMatches>();
      if (!matches || !matches->ordered) reference->tie_groups.clear();
      record::Expected expected = in_brief(*reference, sql.empty(), scrub);
      expected.check = assertion.type;
      expected.question = question;
      expected.source = sql.empty() ? expected.digest : util::hash({sql[0]}).substr(0, 16);
      if (std::ranges::count(all, expected.source, &record::Expected::source) == 0) all.push_back(std::move(expected));
    }
  }
  return all;
}

}  // namespace datacharter::grade
