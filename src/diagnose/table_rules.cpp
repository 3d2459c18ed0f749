// The rules that one table's rows keep.
#include <numeric>
#include <utility>

#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/words.hpp"
#include "sample_plan.hpp"

namespace datacharter::diagnose {

using Sort = PlannedColumn::Sort;

namespace {

/// Whether so many rows would, by chance alone, have repeated these columns' values several times.
bool is_unique_by_rule(const PlannedTable& table, const std::vector<size_t>& columns) {
  constexpr double k_least_expected_repeats = 3;
  const double pairs = static_cast<double>(table.real.size() * (table.real.size() - 1)) / 2;
  double expected = pairs;
  for (const size_t column : columns) {
    std::map<record::Cell, size_t> counts;
    size_t alike = 0;
    for (const Row& row : table.real) alike += counts[row[column]]++;
    expected *= static_cast<double>(alike) / pairs;
  }
  return expected >= k_least_expected_repeats && is_unique(table, columns);
}

/// Such as one row for each day and channel, or for each order and product.
void find_grain(PlannedTable& table) {
  constexpr size_t k_most_dimensions = 8;
  std::vector<size_t> dimensions;
  for (size_t i = 0; i < table.columns.size() && dimensions.size() < k_most_dimensions; ++i) {
    const PlannedColumn& column = table.columns[i];
    const bool is_measure = column.sort == Sort::number && !column.is_joined && !looks_like_id(*column.info) &&
                            !sql::mentions("year quarter month week day hour", column.info->name);
    if (column.is_read && !column.is_key && !is_measure) dimensions.push_back(i);
  }
  std::vector<std::vector<size_t>> candidates;
  for (size_t second = 1; second < dimensions.size(); ++second) {
    for (size_t first = 0; first < second; ++first) candidates.push_back({dimensions[first], dimensions[second]});
  }
  if (dimensions.size() > 2) candidates.push_back(dimensions);
  std::ranges::copy_if(candidates, std::back_inserter(table.keys),
                       std::bind_front(is_unique_by_rule, std::cref(table)));
}

// Amounts and times that all differ do so by chance. Ids and names do not.
void find_keys(PlannedTable& table) {
  std::vector<size_t> ids;
  std::vector<size_t> ids_and_times;
  std::vector<size_t> declared;
  bool has_id = false;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    PlannedColumn& column = table.columns[i];
    const bool is_first = column.info == table.relation->columns.data();
    const bool is_id = column.is_joined || looks_like_id(*column.info) || (is_first && !is_float(column.kind));
    column.is_key = (is_id || column.sort == Sort::text) && !column.seen.empty() && is_unique(table, {i});
    if (column.is_key) table.keys.push_back({i});
    has_id = has_id || (column.is_key && is_id);
    if (is_id) ids.push_back(i);
    if (is_id || column.sort == Sort::time) ids_and_times.push_back(i);
    if (column.info->in_key) declared.push_back(i);
  }
  std::vector<size_t> all(table.columns.size());
  std::iota(all.begin(), all.end(), 0);
  for (const auto& key : {declared, ids, ids_and_times, all}) {
    if (has_id || !is_unique(table, key)) continue;
    table.keys.push_back(key);
    has_id = true;
  }
}

void keep_declared_rules(PlannedTable& table, const engine::Dataset& data, const sql::Constraints& constraints) {
  const auto fix_those_in = [&](const std::string& rule) {
    for (PlannedColumn& column : table.columns)
      column.is_fixed = column.is_fixed || sql::mentions(rule, column.info->name);
  };
  fix_those_in(table.relation->row_filter);
  auto [unique, checks, collations] = constraints;
  std::ranges::for_each(checks, fix_those_in);
  for (const workspace::DataTest& test : data.charter().tests) {
    const sql::Relation* tested = data.catalog().find_written(test.relation);
    if (!tested || tested->name() != table.relation->name()) continue;
    fix_those_in(test.expression);
    if (test.type == "unique") unique.push_back(test.columns);
    for (PlannedColumn& column : table.columns)
      column.is_closed = column.is_closed ||
                         (test.type == "accepted_values" && util::same_name(test.columns.at(0), column.info->name));
  }
  for (const util::Strings& names : unique) {
    std::vector<size_t> key;
    for (size_t i = 0; i < table.columns.size(); ++i) {
      if (std::ranges::any_of(names, std::bind_front(util::same_name, table.columns[i].info->name))) key.push_back(i);
    }
    if (key.size() != names.size() || util::has(table.keys, key)) continue;
    table.keys.push_back(key);
    if (key.size() == 1) table.columns[key[0]].is_key = true;
  }
  for (PlannedColumn& column : table.columns) {
    // A generated column follows others, and a masked one has a single value.
    if (column.info->masked) column.is_fixed = true;
    column.collation = util::text_at(collations, util::lower(column.info->name));
    if (util::contains(column.info->formula, "(")) fix_those_in(column.info->formula + " " + column.info->name);
    column.is_closed = column.is_closed || (column.sort == Sort::text && column.info->type != "VARCHAR");
  }
}

}  // namespace

bool looks_like_id(const sql::ColumnInfo& column) {
  const util::Words words(column.name, util::Words::Syntax::identifier);
  if (words.size() == 0) return column.in_key;
  const std::string_view last = words.letters(words.size() - 1, words.size() - 1);
  return column.in_key || (last.ends_with("id") && !last.ends_with("paid")) || words.letters(0, 0) == "id" ||
         util::is_one_of(last, {"key", "pk", "sk", "code", "no", "nr", "number", "num", "sku", "index", "seq"});
}

std::set<Row> values_in(const PlannedTable& table, const std::vector<size_t>& columns) {
  std::set<Row> values;
  for (const Row& row : table.real) values.insert(cells_of(row, columns));
  std::erase_if(values, has_null);
  return values;
}

bool is_unique(const PlannedTable& table, const std::vector<size_t>& columns) {
  const auto is_whole = [&](const Row& row) { return !has_null(cells_of(row, columns)); };
  return !columns.empty() &&
         std::cmp_equal(values_in(table, columns).size(), std::ranges::count_if(table.real, is_whole));
}

void find_rules(PlannedTable& table, const engine::Dataset& data, const sql::Constraints& constraints) {
  find_keys(table);
  find_grain(table);
  keep_declared_rules(table, data, constraints);
}

}  // namespace datacharter::diagnose
