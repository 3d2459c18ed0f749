#include "datacharter/grade/column_pair.hpp"

#include <cmath>

#include "datacharter/util/error.hpp"

namespace datacharter::grade {

using record::ValueKind;

void Effort::spend(size_t steps) {
  if (steps > m_steps_left) {
    throw Error(
        "the tables have too many columns or rows that look alike to be compared. Add a column that tells the rows "
        "apart, or narrow the tolerance.");
  }
  m_steps_left -= steps;
}

ColumnPair::ColumnPair(ColumnValues& expected, ColumnValues& actual, const workspace::Tolerance& tolerance)
    : m_expected(&expected),
      m_actual(&actual),
      m_tolerance(&tolerance),
      m_reading(reading_for(expected.kind(), actual.kind(), tolerance)),
      m_amount(util::parse_double(tolerance.amount).value_or(0)),
      m_floating(expected.kind() == ValueKind::float_number || actual.kind() == ValueKind::float_number) {}

double ColumnPair::reach(double expected) const {
  const double allowed = m_tolerance->percent ? m_amount * std::abs(expected) / 100 : m_amount;
  return allowed + (2e-9 * (std::abs(expected) + allowed)) + 2e-12;
}

std::optional<bool> ColumnPair::doubles_match(double expected, double actual) const {
  const double gap = std::abs(expected - actual);
  const double size = std::max(std::abs(expected), std::abs(actual));
  double allowed = m_tolerance->percent ? m_amount * std::abs(expected) / 100 : m_amount;
  if (m_floating) allowed += std::max(1e-12, 1e-9 * size);
  return std::abs(gap - allowed) > 1e-15 * (size + allowed) ? std::optional(gap < allowed) : std::nullopt;
}

bool ColumnPair::cells_match(size_t expected_row, size_t actual_row) const {
  const double expected = expected_numbers()[expected_row];
  if (std::isnan(expected)) return true;  // The keys have matched these.
  if (const auto settled = doubles_match(expected, actual_numbers()[actual_row])) return *settled;
  const record::Cell& expected_cell = m_expected->cell(expected_row);
  const record::Cell& actual_cell = m_actual->cell(actual_row);
  return expected_cell == actual_cell ||
         same_scalar({m_expected->kind(), expected_cell}, {m_actual->kind(), actual_cell}, *m_tolerance);
}

bool ColumnPair::holds_same_values() const {
  if (!m_expected->fits(m_reading) || !m_actual->fits(m_reading)) return false;
  if (m_expected->keyed(m_reading).signature != m_actual->keyed(m_reading).signature) return false;
  if (m_reading != Reading::near_number || !m_expected->numbers().lowest_row) return true;
  // The ends rule out most pairs without a sort.
  const auto match = [this](uint32_t a, uint32_t b) { return cells_match(a, b); };
  return match(*m_expected->numbers().lowest_row, *m_actual->numbers().lowest_row) &&
         match(*m_expected->numbers().highest_row, *m_actual->numbers().highest_row) &&
         std::ranges::equal(m_expected->ascending(), m_actual->ascending(), match);
}

bool ColumnPair::refine(Keys& expected_keys, Keys& actual_keys) const {
  const auto fold = [](Keys& keys, const Keys& more) {
    for (size_t row = 0; row < keys.size(); ++row) keys[row] = combine(keys[row], more[row]);
  };
  fold(expected_keys, m_expected->keyed(m_reading).keys);
  fold(actual_keys, m_actual->keyed(m_reading).keys);
  if (m_reading != Reading::near_number) return true;

  // A run of sorted values ends where nothing in it matches anything after it, and its start is its key.
  const auto& expected = m_expected->ascending();
  const auto& actual = m_actual->ascending();
  const auto match = [&, &ours = expected_numbers(), &theirs = actual_numbers()](size_t a, size_t b) {
    return doubles_match(ours[expected[a]], theirs[actual[b]]);
  };
  bool tight = true;
  for (size_t start = 0, i = 0; i < expected.size(); ++i) {
    if (i > 0 && match(i - 1, i) == false && match(i, i - 1) == false) start = i;
    if (start < i) tight = tight && match(start, i) == true && match(i, start) == true;
    expected_keys[expected[i]] = combine(expected_keys[expected[i]], start);
    actual_keys[actual[i]] = combine(actual_keys[actual[i]], start);
  }
  return tight;
}

}  // namespace datacharter::grade
