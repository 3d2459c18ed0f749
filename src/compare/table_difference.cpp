#include "datacharter/compare/table_difference.hpp"

#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "datacharter/compare/column_pair.hpp"
#include "datacharter/compare/table_text.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::compare {

using record::Table;

namespace {

using Places = std::vector<size_t>;
constexpr TableLimits k_limits{.rows = 5, .columns = 8, .cell_width = 28};

uint64_t rough_key(const Table& table, size_t row, size_t column) {
  const record::ValueKind kind = table.columns[column].kind;
  return key_of(table.at(row, column), kind, is_numeric(kind) ? Reading::near_number : reading_for(kind, kind));
}

/// For each expected column, the actual one that shares most of its values, or else its name, its kind or its place.
Places likeliest_mapping(const Table& expected, const Table& actual) {
  constexpr size_t k_values_sampled = 64;
  constexpr size_t k_cells_searched = 200'000;
  const size_t width = expected.columns.size();
  std::unordered_map<uint64_t, Places> owners;
  for (size_t column = 0; column < width; ++column) {
    for (size_t row = 0; row < std::min(expected.row_count(), k_values_sampled); ++row) {
      Places& columns = owners[rough_key(expected, row, column)];
      if (columns.empty() || columns.back() != column) columns.push_back(column);
    }
  }
  struct Option {
    size_t shared = 0;
    bool same_name = false;
    bool same_kind = false;
    bool same_place = false;
    size_t expected = 0;
    size_t actual = 0;

    auto merit() const { return std::tuple(shared, same_name, same_kind, same_place, ~expected, ~actual); }
  };
  std::vector<Option> options;
  for (size_t column = 0; column < actual.columns.size(); ++column) {
    const record::Column& theirs = actual.columns[column];
    for (size_t i = 0; i < width; ++i) {
      const record::Column& ours = expected.columns[i];
      options.push_back({0, util::same_name(ours.name, theirs.name),
                         ours.kind == theirs.kind || (is_numeric(ours.kind) && is_numeric(theirs.kind)), i == column, i,
                         column});
    }
    std::unordered_set<uint64_t> seen;
    for (size_t row = 0; row < std::min(actual.row_count(), k_cells_searched / actual.columns.size()); ++row) {
      const auto found = owners.find(rough_key(actual, row, column));
      if (found == owners.end() || !seen.insert(found->first).second) continue;
      for (const size_t owner : found->second) ++options[(column * width) + owner].shared;
    }
  }
  std::ranges::sort(options, std::greater(), &Option::merit);
  Places mapping(width, std::string::npos);
  std::vector<bool> taken(actual.columns.size());
  for (const Option& option : options) {
    if (mapping[option.expected] != std::string::npos || taken[option.actual]) continue;
    mapping[option.expected] = option.actual;
    taken[option.actual] = true;
  }
  return mapping;
}

class RowDiff {
public:
  RowDiff(const Table& expected, const Table& actual, const TableRules& rules)
      : m_expected(expected), m_actual(actual), m_mapping(likeliest_mapping(expected, actual)) {
    Keys expected_keys(expected.row_count());
    Keys actual_keys(actual.row_count());
    for (size_t i = 0; i < m_mapping.size(); ++i) {
      const Reading reading = reading_for(expected.columns[i].kind, actual.columns[m_mapping[i]].kind);
      fold(expected_keys, expected, i, reading);
      fold(actual_keys, actual, m_mapping[i], reading);
    }
    for (const uint64_t key : expected_keys) ++m_counts[key].expected;
    for (size_t row = 0; row < actual_keys.size(); ++row) {
      Count& count = m_counts[actual_keys[row]];
      if (++count.actual > count.expected) m_unexpected.push_back(row);
    }
    for (size_t row = 0; row < expected_keys.size(); ++row) {
      Count& count = m_counts[expected_keys[row]];
      if (++count.listed > count.actual) m_missing.push_back(row);
    }
    forgive_near_rows(rules);
  }

  std::string rows() const {
    return lay_out({{"missing", &m_expected, first_places(m_mapping.size()), m_missing},
                    {"unexpected", &m_actual, m_mapping, m_unexpected}},
                   k_limits);
  }

  std::string diagnosis() const {
    if (std::string cause = repeats(); !cause.empty()) return cause;
    for (size_t column = 0; column < m_mapping.size(); ++column) {
      if (std::string cause = scale(column); !cause.empty()) return cause;
    }
    return fmt::format("{} missing and {} unexpected", util::count_of(m_missing.size(), "row"),
                       util::with_commas(m_unexpected.size()));
  }

private:
  struct Count {
    size_t expected = 0;
    size_t actual = 0;
    size_t listed = 0;
  };

  static void fold(Keys& keys, const Table& table, size_t column, Reading reading) {
    for (size_t row = 0; row < keys.size(); ++row)
      keys[row] = combine(keys[row], key_of(table.at(row, column), table.columns[column].kind, reading));
  }

  /// Rows were paired by exact keys. This pairs those that differ only within the tolerance or by rounding, so that
  /// they are not listed as differences.
  void forgive_near_rows(const TableRules& rules) {
    std::vector<ColumnValues> columns;
    columns.reserve(m_mapping.size() * 2);
    std::vector<ColumnPair> pairs;
    for (size_t i = 0; i < m_mapping.size(); ++i) {
      ColumnValues& ours = columns.emplace_back(m_expected, i, rules.expected_traits);
      pairs.emplace_back(ours, columns.emplace_back(m_actual, m_mapping[i], rules.actual_traits), rules.tolerance);
    }
    const auto exact_part = [&](size_t side, size_t row) {
      uint64_t key = 0;
      for (size_t i = 0; i < pairs.size(); ++i)
        key = combine(key, columns[(2 * i) + side].keyed(pairs[i].reading()).keys[row]);
      return key;
    };
    std::unordered_map<uint64_t, Places> alike;
    for (const size_t row : m_unexpected) alike[exact_part(1, row)].push_back(row);
    std::unordered_set<size_t> forgiven;
    size_t tries_left = 400'000;
    std::erase_if(m_missing, [&](size_t row) {
      Places& others = alike[exact_part(0, row)];
      if (others.size() > tries_left) return false;
      tries_left -= others.size();
      const auto near = std::ranges::find_if(others, [&](size_t other) {
        return std::ranges::all_of(pairs, [&](const ColumnPair& pair) { return pair.cells_match(row, other); });
      });
      if (near == others.end()) return false;
      forgiven.insert(*near);
      others.erase(near);
      return true;
    });
    std::erase_if(m_unexpected, [&](size_t row) { return forgiven.contains(row); });
  }

  std::string repeats() const {
    const auto all = [&](auto holds) {
      return std::ranges::all_of(m_counts, [&](const auto& entry) { return holds(entry.second); });
    };
    if (!all([](const Count& count) { return count.expected > 0 && count.actual > 0; })) return "";
    if (all([](const Count& count) { return count.actual > count.expected; }))
      return "every row is repeated, as when a join fans out";
    if (m_missing.empty()) return "some rows are repeated, as when a join fans out or DISTINCT is missing";
    return m_unexpected.empty() ? "repeated rows were merged, as by DISTINCT or UNION" : "";
  }

  static std::vector<double> sorted_numbers(const Table& table, size_t column) {
    std::vector<double> numbers;
    for (size_t row = 0; row < table.row_count() && is_numeric(table.columns[column].kind); ++row) {
      if (const auto value = util::parse_double(table.text(row, column)); value && *value != 0)
        numbers.push_back(*value);
    }
    std::ranges::sort(numbers);
    return numbers;
  }

  std::string scale(size_t column) const {
    const auto expected = sorted_numbers(m_expected, column);
    const auto actual = sorted_numbers(m_actual, m_mapping[column]);
    if (expected.empty() || expected.size() != actual.size()) return "";
    const auto is_near = [](double a, double b) { return std::abs(a - b) <= 1e-4 * std::abs(b); };
    const double ratio = actual[0] / expected[0];
    if (ratio <= 0 || !std::ranges::equal(actual, expected, [&](double a, double b) { return is_near(a / b, ratio); }))
      return "";
    const double factor = std::max(ratio, 1 / ratio);
    const double whole = std::round(factor);
    // Any two numbers have a ratio, so for one value only a power of ten means something.
    const bool telling = expected.front() != expected.back() || std::log10(whole) == std::round(std::log10(whole));
    if (whole < 2 || !is_near(factor, whole) || !telling) return "";
    return fmt::format("all values of {} are {} times too {}", util::one_line(m_expected.columns[column].name, 60),
                       whole, ratio > 1 ? "large" : "small");
  }

  const Table& m_expected;
  const Table& m_actual;
  Places m_mapping;
  std::unordered_map<uint64_t, Count> m_counts;
  Places m_missing;
  Places m_unexpected;
};

Listing whole(const std::string& label, const Table& table) {
  return {label, &table, first_places(table.columns.size()), first_places(table.row_count())};
}

}  // namespace

Mismatch explain_difference(const Table& expected, const Table& actual, const TableRules& rules) {
  constexpr size_t k_most_column_pairs = 250'000;
  const bool same_shape = describe_shape(expected) == describe_shape(actual);
  const std::string shapes = fmt::format("expected {}{}{}", describe_shape(expected), show(rules.tolerance),
                                         same_shape ? "" : ", got " + describe_shape(actual));
  const auto side_by_side = [&](const std::string& cause) {
    return Mismatch{shapes + cause, lay_out({whole("expected", expected), whole("got", actual)}, k_limits)};
  };
  const size_t width = expected.columns.size();
  if (actual.columns.size() < width) return side_by_side(": there are too few columns");
  if (width == 0 || width * actual.columns.size() > k_most_column_pairs) return side_by_side("");
  TableRules looser = rules;
  looser.extra_columns = true;
  if (!rules.extra_columns && same_table(expected, actual, looser))
    return side_by_side(": the rows are right, and extra columns are not allowed");
  looser.tie_groups.clear();
  if (!rules.tie_groups.empty() && same_table(expected, actual, looser))
    return side_by_side(": the right rows in the wrong order");
  looser.names = Names::ignored;
  if (same_table(expected, actual, looser))
    return side_by_side(": the values are all there, but some are under another column's name");
  const RowDiff comparison(expected, actual, rules);
  return {shapes + (same_shape ? ", but the values differ: " : ": ") + comparison.diagnosis(), comparison.rows()};
}

}  // namespace datacharter::compare
