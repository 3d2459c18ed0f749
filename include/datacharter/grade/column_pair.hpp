#pragma once

#include "datacharter/grade/column_values.hpp"

namespace datacharter::grade {

/// Bounds a search that is exponential at worst, so that it ends as an error and never as a guess.
class Effort {
public:
  explicit Effort(size_t steps) : m_steps_left(steps) {}
  /// Throws an Error when none are left.
  void spend(size_t steps);

private:
  size_t m_steps_left;
};

/// A column of the reference, and one of the result that may stand for it.
class ColumnPair {
public:
  ColumnPair(ColumnValues& expected, ColumnValues& actual, const workspace::Tolerance& tolerance);

  /// Whether the two hold the same values, in whichever rows.
  bool holds_same_values() const;

  /// Folds the cells into their rows' keys, so that rows which match keep equal keys. Returns whether the reverse holds
  /// too. It does not when values lie so close together that each matches its neighbours but not theirs.
  bool refine(Keys& expected_keys, Keys& actual_keys) const;

  // For near numbers only.
  bool cells_match(size_t expected_row, size_t actual_row) const;
  const std::vector<double>& expected_numbers() const { return m_expected->numbers().values; }
  const std::vector<double>& actual_numbers() const { return m_actual->numbers().values; }
  /// No number that matches this one is further from it.
  double reach(double expected) const;

private:
  /// Nothing when they are so near the bound that only their digits can tell.
  std::optional<bool> doubles_match(double expected, double actual) const;

  ColumnValues* m_expected;
  ColumnValues* m_actual;
  const workspace::Tolerance* m_tolerance;
  Reading m_reading;
  double m_amount;
  bool m_floating;
};

/// Whether rows with equal keys can be paired off so that they match in the `loose` columns too.
bool can_pair_rows(const Keys& expected_keys, const Keys& actual_keys, const std::vector<ColumnPair>& loose,
                   Effort& effort);

}  // namespace datacharter::grade
