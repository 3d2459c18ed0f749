#include <cmath>
#include <numeric>
#include <span>

#include "datacharter/compare/column_pair.hpp"

namespace datacharter::compare {

namespace {

using Rows = std::vector<uint32_t>;
constexpr size_t k_nobody = std::string::npos;

/// By key, and then by each loose column.
Rows sorted_rows(const Keys& keys, const std::vector<ColumnPair>& loose,
                 const std::vector<double>& (ColumnPair::*numbers)() const) {
  Rows rows(keys.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, [&](uint32_t a, uint32_t b) {
    if (keys[a] != keys[b]) return keys[a] < keys[b];
    for (const ColumnPair& pair : loose) {
      const std::vector<double>& values = (pair.*numbers)();
      if (values[a] != values[b] && !std::isnan(values[a])) return values[a] < values[b];
    }
    return false;
  });
  return rows;
}

/// A bipartite matching of the rows that share one key. Sorted order pairs most, and augmenting paths do the rest.
class Pairing {
public:
  Pairing(std::span<const uint32_t> expected, std::span<const uint32_t> actual, const std::vector<ColumnPair>& loose,
          StepBudget& steps)
      : m_expected(expected),
        m_actual(actual),
        m_loose(loose),
        m_steps(steps),
        m_owner(actual.size(), k_nobody),
        m_partner(actual.size(), k_nobody),
        m_reached_from(actual.size()),
        m_seen_by(actual.size(), k_nobody) {}

  bool is_complete() {
    for (size_t i = 0; i < m_expected.size(); ++i) {
      if (rows_match(i, i)) m_owner[i] = m_partner[i] = i;
    }
    for (size_t i = 0; i < m_expected.size(); ++i) {
      if (m_partner[i] == k_nobody && !find_partner(i)) return false;
    }
    return true;
  }

private:
  bool rows_match(size_t expected, size_t actual) const {
    return std::ranges::all_of(
        m_loose, [&](const ColumnPair& pair) { return pair.cells_match(m_expected[expected], m_actual[actual]); });
  }

  /// The range of actual rows that could match this expected row, going by the first column that is not compared
  /// exactly.
  std::pair<size_t, size_t> candidates(size_t expected) const {
    const ColumnPair& first = m_loose[0];
    const double value = first.expected_numbers()[m_expected[expected]];
    if (std::isnan(value)) return {0, m_actual.size()};
    const auto number = [&](uint32_t row) { return first.actual_numbers()[row]; };
    return {std::ranges::lower_bound(m_actual, value - first.reach(value), {}, number) - m_actual.begin(),
            std::ranges::upper_bound(m_actual, value + first.reach(value), {}, number) - m_actual.begin()};
  }

  bool find_partner(size_t seeker) {
    std::vector<size_t> queue = {seeker};
    for (size_t next = 0; next < queue.size(); ++next) {
      const size_t expected = queue[next];
      const auto [first, end] = candidates(expected);
      m_steps.spend((end - first) * m_loose[0].cost());
      for (size_t actual = first; actual < end; ++actual) {
        if (m_seen_by[actual] == seeker || !rows_match(expected, actual)) continue;
        m_seen_by[actual] = seeker;
        m_reached_from[actual] = expected;
        if (m_owner[actual] == k_nobody) {
          shift_partners(actual);
          return true;
        }
        queue.push_back(m_owner[actual]);
      }
    }
    return false;
  }

  void shift_partners(size_t actual) {
    while (actual != k_nobody) {
      m_owner[actual] = m_reached_from[actual];
      std::swap(m_partner[m_owner[actual]], actual);
    }
  }

  std::span<const uint32_t> m_expected;
  std::span<const uint32_t> m_actual;
  const std::vector<ColumnPair>& m_loose;
  StepBudget& m_steps;
  std::vector<size_t> m_owner;    ///< Of each actual row.
  std::vector<size_t> m_partner;  ///< Of each expected row.
  std::vector<size_t> m_reached_from;
  std::vector<size_t> m_seen_by;
};

}  // namespace

bool can_pair_rows(const Keys& expected_keys, const Keys& actual_keys, const std::vector<ColumnPair>& loose,
                   StepBudget& steps) {
  if (loose.empty()) return true;
  steps.spend(expected_keys.size() * 20);
  const Rows expected = sorted_rows(expected_keys, loose, &ColumnPair::expected_numbers);
  const Rows actual = sorted_rows(actual_keys, loose, &ColumnPair::actual_numbers);
  for (size_t first = 0, end = 0; first < expected.size(); first = end) {
    while (end < expected.size() && expected_keys[expected[end]] == expected_keys[expected[first]]) ++end;
    const auto group = [&](const Rows& rows) { return std::span(rows).subspan(first, end - first); };
    if (!Pairing(group(expected), group(actual), loose, steps).is_complete()) return false;
  }
  return true;
}

}  // namespace datacharter::compare
