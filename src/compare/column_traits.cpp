
#include <unordered_set>

#include "datacharter/compare/column_values.hpp"

namespace datacharter::compare {

namespace {

bool has_numbers(ColumnValues& column) {
  return !record::is_nested(column.kind()) && column.numbers().lowest_row.has_value();
}

bool has_whole_numbers(ColumnValues& column) {
  return has_numbers(column) && column.digits().whole && column.digits().shown == 0;
}

bool has_years(ColumnValues& column) {
  constexpr double k_first_year = 1900;
  constexpr double k_last_year = 2100;
  if (!has_whole_numbers(column)) return false;
  const ColumnValues::Numbers& numbers = column.numbers();
  return numbers.values[*numbers.lowest_row] >= k_first_year && numbers.values[*numbers.highest_row] <= k_last_year;
}

/// How many columns from the left it takes to tell the rows apart.
size_t leading_columns(std::vector<ColumnValues>& columns, size_t rows) {
  Keys keys(rows);
  size_t count = 0;
  for (; count < columns.size() && std::unordered_set(keys.begin(), keys.end()).size() < rows; ++count) {
    const Keys& cells = columns[count].keyed(Reading::text).keys;
    for (size_t row = 0; row < rows; ++row) keys[row] = combine(keys[row], cells[row]);
  }
  return count;
}

/// Years and leading whole numbers are only likely to be keys, so they are taken for keys only if that leaves the
/// tolerance something to apply to.
void mark_keys(const record::Table& table, const std::vector<sql::OutputColumn>& outputs, TableTraits& traits) {
  std::vector<ColumnValues> columns;
  for (size_t i = 0; i < outputs.size(); ++i) columns.emplace_back(table, i);
  std::optional<size_t> leading;
  std::vector<size_t> likely_keys;
  bool has_measure = false;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const sql::OutputColumn& output = outputs[i];
    const bool is_nested = record::is_nested(columns[i].kind());
    if (!is_nested && !has_numbers(columns[i])) continue;
    const bool is_open = output.role == sql::ColumnRole::unknown;
    const bool is_named = names_a_key(output.name) || names_a_key(output.source_name);
    traits[i].is_key =
        output.role == sql::ColumnRole::key || (is_open && is_named && (is_nested || columns[i].digits().whole));
    if (traits[i].is_key) continue;
    const bool may_be_key = is_open && has_whole_numbers(columns[i]);
    if (may_be_key && !leading) leading = leading_columns(columns, table.row_count());
    if (may_be_key && (has_years(columns[i]) || (i < *leading && *leading < columns.size()))) {
      likely_keys.push_back(i);
    } else {
      has_measure = true;
    }
  }
  if (!has_measure && !likely_keys.empty()) likely_keys.pop_back();
  for (const size_t i : likely_keys) traits[i].is_key = true;
}

}  // namespace

util::Strings words_of(std::string_view name) {
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  std::string spaced;
  for (const char c : name) {
    if (is_upper(c) && !spaced.empty() && is_lower(spaced.back())) spaced += ' ';
    spaced += c == '_' ? ' ' : c;
  }
  return util::split(util::lower(spaced), ' ');
}

bool names_a_key(std::string_view name) {
  const util::Strings words = words_of(name);
  if (words.empty()) return false;
  // In `orders_per_year` and `sales_last_month` the last word is only the period.
  const bool is_period = util::is_one_of(words.back(), {"year", "yr", "quarter", "month", "week", "day", "hour"});
  return words[0] == "id" || (is_period && words.size() == 1) ||
         util::is_one_of(words.back(),
                         {"id", "ids", "key", "pk", "sk", "code", "zip", "zipcode", "postcode", "rank"}) ||
         (words.size() > 1 && util::is_one_of(words.back(), {"no", "number"}));
}

TableTraits traits_of(const record::Table& table, const std::vector<sql::OutputColumn>& outputs) {
  TableTraits traits;
  for (const sql::OutputColumn& output : outputs) traits.push_back({false, output.through_real, output.rounded_to});
  // The tolerance of a single cell can be meant for nothing else.
  if (table.cells.size() > 1) mark_keys(table, outputs, traits);
  return traits;
}

TableTraits traits_of_written(const record::Table& table) {
  std::vector<sql::OutputColumn> outputs(table.columns.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (table.columns[i].kind != record::ValueKind::exact_number) continue;
    ColumnValues column(table, i);
    if (const auto least = column.fair_rounding(); least && column.digits().shown >= *least)
      outputs[i].rounded_to = column.digits().shown;
  }
  return traits_of(table, outputs);
}

}  // namespace datacharter::compare
