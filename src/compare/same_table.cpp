#include "datacharter/compare/same_table.hpp"

#include <map>
#include <numeric>
#include <set>
#include <unordered_map>

#include "datacharter/compare/column_pair.hpp"
#include "shared_names.hpp"

namespace datacharter::compare {

namespace {

constexpr size_t k_steps = 400'000'000;

/// Columns that are identical cell for cell. Any one of them does for another, which keeps the search narrow.
struct IdenticalColumns {
  ColumnValues values;
  std::string shared_name;  ///< As in SharedNames.
  size_t count = 1;
};

std::vector<IdenticalColumns> twins_in(const record::Table& table, const TableTraits& traits,
                                       const util::Strings& shared) {
  constexpr size_t k_rows_hashed = 64;
  const size_t rows = table.row_count();
  std::vector<IdenticalColumns> all;
  std::unordered_map<uint64_t, std::vector<size_t>> alike;
  for (size_t column = 0; column < table.columns.size(); ++column) {
    const ColumnValues values(table, column, traits);
    const std::string& name = shared[column];
    uint64_t hash = 0;
    for (size_t row = 0; row < rows; row += 1 + (rows / k_rows_hashed))
      hash = combine(hash, key_of(values.cell(row), values.kind(), Reading::text));
    std::vector<size_t>& others = alike[hash];
    const auto twin = std::ranges::find_if(
        others, [&](size_t i) { return all[i].shared_name == name && all[i].values.is_identical_to(values); });
    if (twin != others.end()) {
      ++all[*twin].count;
    } else {
      others.push_back(all.size());
      all.push_back({values, name});
    }
  }
  return all;
}

using Columns = std::vector<IdenticalColumns*>;

size_t count_in(const Columns& columns) {
  size_t count = 0;
  for (const IdenticalColumns* identical : columns) count += identical->count;
  return count;
}

void fold_in_any_order(const Columns& columns, Reading reading, Keys& keys) {
  Keys sums(keys.size());
  for (IdenticalColumns* identical : columns) {
    const Keys& cells = identical->values.keyed(reading).keys;
    for (size_t row = 0; row < keys.size(); ++row) sums[row] += identical->count * combine(cells[row], 0);
  }
  for (size_t row = 0; row < keys.size(); ++row) keys[row] = combine(keys[row], sums[row]);
}

/// Maps one expected column at a time, and turns back as soon as the rows so far differ.
class MappingSearch {
public:
  MappingSearch(const record::Table& expected, const record::Table& actual, const TableRules& rules,
                const SharedNames& shared)
      : m_expected(twins_in(expected, rules.expected_traits, shared.expected)),
        m_actual(twins_in(actual, rules.actual_traits, shared.actual)),
        m_tolerance(rules.tolerance),
        m_names(rules.names) {}

  bool succeeds(const Keys& start) {
    std::vector<Wanted> wanted;
    for (IdenticalColumns& column : m_expected) {
      Wanted& one = wanted.emplace_back(Wanted{&column});
      for (IdenticalColumns& other : m_actual) {
        if (!names_allow(column.shared_name, other.shared_name)) continue;
        if (ColumnPair(column.values, other.values, m_tolerance).may_hold_same_values())
          one.candidates.push_back(&other);
      }
      if (one.candidates.empty()) return false;
    }
    std::ranges::sort(wanted, {}, [](const Wanted& one) { return std::pair(one.candidates.size(), one.identical); });
    for (const Wanted& one : wanted) m_order.insert(m_order.end(), one.identical->count, &one);
    Keys expected_keys = start;
    Keys actual_keys = start;
    return settle_rivals(wanted, expected_keys, actual_keys) && extend(0, 0, expected_keys, actual_keys);
  }

private:
  struct Wanted {
    IdenticalColumns* identical;
    Columns candidates;
  };

  bool names_allow(const std::string& ours, const std::string& theirs) const {
    return ours == theirs || (m_names != Names::binding && (ours.empty() || theirs.empty()));
  }

  /// Spares the search from trying, in every order, expected columns that have the same candidates. Returns false if
  /// there are fewer candidates than such columns. If there are exactly as many, each row's cells in those columns are
  /// added to its key, without regard to their order.
  bool settle_rivals(const std::vector<Wanted>& wanted, Keys& expected_keys, Keys& actual_keys) const {
    std::map<Columns, Columns> rivals_for;
    for (const Wanted& one : wanted) rivals_for[one.candidates].push_back(one.identical);
    for (const auto& [candidates, rivals] : rivals_for) {
      if (count_in(candidates) < count_in(rivals)) return false;
      if (rivals.size() == 1 || count_in(candidates) > count_in(rivals)) continue;
      std::set<Reading> readings;
      for (IdenticalColumns* rival : rivals) {
        for (IdenticalColumns* candidate : candidates)
          readings.insert(ColumnPair(rival->values, candidate->values, m_tolerance).reading());
      }
      if (readings.size() > 1) continue;
      fold_in_any_order(rivals, *readings.begin(), expected_keys);
      fold_in_any_order(candidates, *readings.begin(), actual_keys);
    }
    return true;
  }

  /// Twins take their candidates in order, from `least` on, since swapping them changes nothing.
  bool extend(size_t depth, size_t least, const Keys& expected_keys, const Keys& actual_keys) {
    if (depth == m_order.size()) return can_pair_rows(expected_keys, actual_keys, m_loose, m_steps);
    const Wanted& wanted = *m_order[depth];
    const bool twin_follows = depth + 1 < m_order.size() && m_order[depth + 1] == &wanted;
    for (size_t i = least; i < wanted.candidates.size(); ++i) {
      IdenticalColumns& candidate = *wanted.candidates[i];
      if (candidate.count == 0) continue;
      m_steps.spend(expected_keys.size() + 100);
      const ColumnPair pair(wanted.identical->values, candidate.values, m_tolerance);
      Keys next_expected = expected_keys;
      Keys next_actual = actual_keys;
      const bool tight = pair.refine(next_expected, next_actual);
      if (signature_of(next_expected) != signature_of(next_actual)) continue;
      if (!tight) m_loose.push_back(pair);
      --candidate.count;
      const bool worth_going_on =
          tight || wanted.candidates.size() == 1 || can_pair_rows(next_expected, next_actual, m_loose, m_steps);
      if (worth_going_on && extend(depth + 1, twin_follows ? i : 0, next_expected, next_actual)) return true;
      ++candidate.count;
      if (!tight) m_loose.pop_back();
    }
    return false;
  }

  std::vector<IdenticalColumns> m_expected;
  std::vector<IdenticalColumns> m_actual;
  const std::optional<workspace::Tolerance>& m_tolerance;
  Names m_names;
  std::vector<const Wanted*> m_order;
  std::vector<ColumnPair> m_loose;
  StepBudget m_steps{k_steps};
};

uint64_t row_key(const record::Table& table, size_t row) {
  uint64_t key = 0;
  for (size_t column = 0; column < table.columns.size(); ++column) {
    const record::ValueKind kind = table.columns[column].kind;
    key = combine(key, key_of(table.at(row, column), kind, reading_for(kind, kind)));
  }
  return key;
}

}  // namespace

bool same_table(const record::Table& expected, const record::Table& actual, const TableRules& rules) {
  // A service that returns no rows may name no columns.
  if (actual.columns.empty()) return expected.row_count() == 0;
  const size_t width = expected.columns.size();
  const bool too_wide = !rules.extra_columns && width > 0 && actual.columns.size() > width;
  if (expected.row_count() != actual.row_count() || actual.columns.size() < width || too_wide) return false;
  if (expected.row_count() == 0) return true;
  return MappingSearch(expected, actual, rules, shared_names(expected, actual, rules.names))
      .succeeds(rules.tie_groups.empty() ? Keys(expected.row_count()) : rules.tie_groups);
}

// The two tables are the same result with its ties broken in opposite directions. Part way through a tie they have
// shown different rows, unless the tied rows are identical. So a group of tied rows ends wherever both have shown the
// same rows so far. The same test is made from the end, for a result whose OFFSET cuts through a tie.
Keys tie_groups_of(const record::Table& ascending, const record::Table& descending) {
  const size_t rows = ascending.row_count();
  Keys lead(rows + 1);
  for (size_t row = 0; row < rows; ++row)
    lead[row + 1] = lead[row] + row_key(ascending, row) - row_key(descending, row);
  Keys groups(rows);
  for (size_t row = 1; row < rows; ++row)
    groups[row] = lead[row] == 0 || lead[row] == lead[rows] ? row : groups[row - 1];
  return groups;
}

Keys fixed_order(size_t rows) {
  Keys groups(rows);
  std::iota(groups.begin(), groups.end(), 0);
  return groups;
}

}  // namespace datacharter::compare
