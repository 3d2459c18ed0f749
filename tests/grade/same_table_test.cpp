#include "datacharter/grade/same_table.hpp"

#include <numeric>
#include <random>

#include "datacharter/grade/table_difference.hpp"
#include "datacharter/grade/table_text.hpp"
#include "support/catch.hpp"

namespace datacharter::test {

namespace {

using record::Table;
using record::ValueKind;

/// Few values, close together, so that columns look alike and tolerances chain.
Table random_table(std::mt19937& random, size_t rows, size_t width) {
  const std::vector<std::pair<ValueKind, util::Strings>> kinds = {
      {ValueKind::exact_number, {"0", "1"}},
      {ValueKind::exact_number, {"1.0", "1.1", "1.2", "1.3"}},
      {ValueKind::float_number, {"1.0", "1.1000000000000003", "1.2", "1.3"}},
      {ValueKind::text, {"a", "b"}}};
  Table table;
  std::vector<const util::Strings*> pools;
  while (pools.size() < width) {
    const auto& [kind, pool] = kinds[random() % kinds.size()];
    table.columns.push_back({"c", kind});
    pools.push_back(&pool);
  }
  for (size_t i = 0; i < rows * width; ++i) {
    const util::Strings& pool = *pools[i % width];
    table.cells.push_back(random() % 10 == 0 ? record::Cell() : pool[random() % pool.size()]);
  }
  return table;
}

Table shuffled(const Table& table, std::mt19937& random) {
  auto rows = grade::first_places(table.row_count());
  auto columns = grade::first_places(table.columns.size());
  std::ranges::shuffle(rows, random);
  std::ranges::shuffle(columns, random);
  Table result;
  for (const size_t column : columns) result.columns.push_back(table.columns[column]);
  for (const size_t row : rows) {
    for (const size_t column : columns) result.cells.push_back(table.at(row, column));
  }
  return result;
}

/// The definition itself: tries every mapping of columns with every order of rows.
bool same_by_brute_force(const Table& expected, const Table& actual, const grade::TableRules& rules) {
  std::map<std::tuple<ValueKind, record::Cell, ValueKind, record::Cell>, bool> known;
  const auto cells_match = [&](size_t row, size_t column, size_t other_row, size_t other_column) {
    const grade::Scalar a{expected.columns[column].kind, expected.at(row, column)};
    const grade::Scalar b{actual.columns[other_column].kind, actual.at(other_row, other_column)};
    const auto [entry, is_new] = known.try_emplace({a.kind, a.value, b.kind, b.value});
    if (is_new) entry->second = grade::same_scalar(a, b, rules.tolerance);
    return entry->second;
  };
  auto columns = grade::first_places(actual.columns.size());
  auto rows = grade::first_places(actual.row_count());
  do {
    do {
      bool fits = true;
      for (size_t row = 0; row < rows.size() && fits; ++row) {
        fits = rules.tie_groups.empty() || rules.tie_groups[row] == rules.tie_groups[rows[row]];
        for (size_t i = 0; i < expected.columns.size() && fits; ++i) fits = cells_match(row, i, rows[row], columns[i]);
      }
      if (fits) return true;
    } while (std::ranges::next_permutation(rows).found);
  } while (std::ranges::next_permutation(columns).found);
  return false;
}

}  // namespace

TEST_CASE("the comparison of tables agrees with brute force") {
  std::mt19937 random(11);
  size_t matches = 0;
  constexpr size_t k_rounds = 3000;
  for (size_t round = 0; round < k_rounds; ++round) {
    const size_t rows = 1 + (random() % 4);
    const size_t width = 1 + (random() % 3);
    Table expected = random_table(random, rows, width);
    Table actual = shuffled(expected, random);
    for (size_t swaps = random() % 4; swaps > 0; --swaps) {
      const size_t column = random() % width;
      std::swap(actual.cells[(random() % rows * width) + column], actual.cells[(random() % rows * width) + column]);
    }
    if (round % 5 == 0) actual = random_table(random, rows, width + 1);
    grade::TableRules rules{{round % 2 == 0 ? "0" : "0.1"}};
    if (round % 6 == 1) rules.tolerance = {"10", true};
    for (size_t row = 0; row < rows && round % 7 == 0; ++row) rules.tie_groups.push_back(row / 2);
    CAPTURE(round);
    const bool same = grade::same_table(expected, actual, rules);
    REQUIRE(same == same_by_brute_force(expected, actual, rules));
    if (!same) REQUIRE_FALSE(grade::explain_difference(expected, actual, rules).difference.empty());
    matches += same ? 1 : 0;
  }
  CHECK(matches > k_rounds / 4);
  CHECK(matches < k_rounds * 3 / 4);
}

TEST_CASE("a wide table equals any shuffle of itself, and no longer once a cell is changed") {
  std::mt19937 random(5);
  for (int round = 0; round < 20; ++round) {
    const Table expected = random_table(random, 60, 30);
    Table actual = shuffled(expected, random);
    CAPTURE(round);
    REQUIRE(grade::same_table(expected, actual, {}));
    actual.cells[random() % actual.cells.size()] = "7";
    REQUIRE_FALSE(grade::same_table(expected, actual, {}));
  }
}

}  // namespace datacharter::test
