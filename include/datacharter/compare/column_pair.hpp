#pragma once

#include <optional>
#include <string>

#include "datacharter/compare/column_values.hpp"

namespace datacharter::compare {

/// How far a number of the result may lie from the reference's: by the tolerance or by rounding, and by the noise of
/// floats. The numbers that match one form a range, which rises with it. Comparing sorted columns relies on that.
class NumberRule {
public:
  /// Allows no difference.
  NumberRule() = default;
  NumberRule(ColumnValues& expected, ColumnValues& actual, const std::optional<workspace::Tolerance>& tolerance);
  /// Allows all that the rule for any two columns may.
  static NumberRule widest(const std::optional<workspace::Tolerance>& tolerance);

  bool is_exact() const { return m_amount == 0 && m_half_unit == 0 && m_precision == Precision::exact; }
  /// Nothing when they are so near the bound that only their digits can tell.
  std::optional<bool> match(double expected, double actual) const;
  bool match_digits(const std::string& expected, const std::string& actual) const;
  /// No number that matches this one is further from it.
  double reach(double expected) const;

private:
  void set_tolerance(const workspace::Tolerance& tolerance);
  void limit_noise(ColumnValues& expected, ColumnValues& actual);
  void allow_rounding(ColumnValues& expected, ColumnValues& actual);
  double tolerated(double expected) const;
  double noise(double size) const;
  /// What is allowed besides the tolerance.
  double slack(double expected, double actual) const;

  workspace::Tolerance m_tolerance;
  double m_amount = 0;
  Precision m_precision = Precision::exact;
  std::optional<double> m_most_noise;
  double m_half_unit = 0;  ///< Of the last decimal that one side is rounded to.
  bool m_result_is_rounded = false;
};

/// Bounds a search that is exponential at worst, so that it ends as an error and never as a guess.
class StepBudget {
public:
  explicit StepBudget(size_t steps) : m_steps_left(steps) {}
  /// Throws an Error when none are left.
  void spend(size_t steps);

private:
  size_t m_steps_left;
};

/// A column of the reference, and one of the result that may stand for it. This alone says whether two cells are equal,
/// for every check.
class ColumnPair {
public:
  /// Without a tolerance, a column also matches a rounded form of the other.
  ColumnPair(ColumnValues& expected, ColumnValues& actual, const std::optional<workspace::Tolerance>& tolerance);

  Reading reading() const { return m_reading; }
  bool cells_match(size_t expected_row, size_t actual_row) const;

  /// False when the two cannot hold the same values, in whichever rows. For nested values, true proves nothing.
  bool may_hold_same_values() const;

  /// Folds the cells into their rows' keys, so that rows which match keep equal keys. Returns whether the reverse holds
  /// too. It does not when values lie so close together that each matches its neighbours but not theirs.
  bool refine(Keys& expected_keys, Keys& actual_keys) const;

  // For near numbers and nested values only.
  const std::vector<double>& expected_numbers() const { return numbers_of(*m_expected); }
  const std::vector<double>& actual_numbers() const { return numbers_of(*m_actual); }
  /// No number that matches this one is further from it.
  double reach(double expected) const;
  /// What `cells_match` costs, in steps.
  size_t cost() const { return m_reading == Reading::nested ? 100 : 1; }

private:
  const std::vector<double>& numbers_of(ColumnValues& column) const {
    return m_reading == Reading::nested ? column.means().by_row : column.numbers().values;
  }
  bool numbers_match(size_t expected_row, size_t actual_row) const;
  bool nested_values_match(size_t expected_row, size_t actual_row) const;

  ColumnValues* m_expected;
  ColumnValues* m_actual;
  std::optional<workspace::Tolerance> m_tolerance;
  Reading m_reading;
  bool m_fits;  ///< Whether every cell can be read so.
  NumberRule m_rule;
};

/// Whether rows with equal keys can be paired off so that they match in the `loose` columns too.
bool can_pair_rows(const Keys& expected_keys, const Keys& actual_keys, const std::vector<ColumnPair>& loose,
                   StepBudget& steps);

}  // namespace datacharter::compare
