#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "datacharter/compare/scalar.hpp"
#include "datacharter/record/table.hpp"
#include "datacharter/sql/output_columns.hpp"

namespace datacharter::compare {

/// What bears on comparing a column, besides its kind and its cells.
struct ColumnTraits {
  bool is_key = false;        ///< It says which row this is, so no tolerance applies to it.
  bool through_real = false;  ///< It has the noise of a REAL, whatever its kind.
  int rounded_to = 0;         ///< The decimals that a reference is known to be rounded to, or 0.

  bool operator==(const ColumnTraits&) const = default;
};
/// One for each column of a table, or none when nothing is known.
using TableTraits = std::vector<ColumnTraits>;

/// Of a query's result, from what its parse tree says and else from its names and values.
TableTraits traits_of(const record::Table& table, const std::vector<sql::OutputColumn>& outputs);
/// Of a table that a suite spells out.
TableTraits traits_of_written(const record::Table& table);

/// In lower case. `orderID` and `order_id` have the same two.
util::Strings words_of(std::string_view name);
/// Whether it is a name such as `id`, `customerKey` or `year`.
bool names_a_key(std::string_view name);

/// A hash for each row. Rows that agree on all that went into it have the same one.
using Keys = std::vector<uint64_t>;

/// Order counts: `combine(a, b)` is not `combine(b, a)`.
inline uint64_t combine(uint64_t key, uint64_t more) {
  uint64_t mixed = (key * 0x9E3779B97F4A7C15U) + more + 1;
  mixed = (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93U;
  mixed = (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93U;
  return mixed ^ (mixed >> 32);
}

/// The same for the same keys in any order.
uint64_t signature_of(const Keys& keys);

/// What two columns' cells are taken for when they are compared.
enum class Reading : uint8_t { text, truth, time, exact_number, near_number, nested };
/// The reading that the two kinds call for. ColumnPair may still choose to compare numbers as near, not exact.
Reading reading_for(record::ValueKind a, record::ValueKind b);

/// The same for cells that are equal when read so. Near numbers are rounded and nested values go by their text, which
/// serves a message but no verdict.
uint64_t key_of(const record::Cell& cell, record::ValueKind kind, Reading reading);

/// From the most digits to the fewest.
enum class Precision : uint8_t { exact, double_float, single_float };

/// A result that is rounded to fewer decimals than this does not match.
constexpr int k_fewest_decimals = 2;

/// One column of a table, decoded once for each way that it is read.
class ColumnValues {
public:
  ColumnValues(const record::Table& table, size_t column, const TableTraits& traits = {})
      : m_table(&table), m_column(column), m_traits(column < traits.size() ? traits[column] : ColumnTraits()) {}

  const record::Column& column() const { return m_table->columns[m_column]; }
  record::ValueKind kind() const { return column().kind; }
  const ColumnTraits& traits() const { return m_traits; }
  const record::Cell& cell(size_t row) const { return m_table->at(row, m_column); }
  bool is_identical_to(const ColumnValues& other) const;
  /// False if one of these cells could not equal any cell of a column that is read in that way.
  bool fits(Reading reading);

  struct Keyed {
    Keys keys;
    uint64_t signature = 0;
  };
  /// For near numbers and nested values, the keys tell apart only what is not a finite number.
  const Keyed& keyed(Reading reading);

  struct Numbers {
    std::vector<double> values;  ///< By row; NaN where there is no finite number.
    std::optional<uint32_t> lowest_row;
    std::optional<uint32_t> highest_row;
  };
  const Numbers& numbers();
  /// The rows that hold a finite number, smallest first.
  const std::vector<uint32_t>& ascending();
  /// The greatest size of its numbers, without their signs.
  double largest();

  struct Digits {
    int decimals = 0;  ///< The most that any of its numbers needs, not counting a float's noise.
    int shown = 0;     ///< The most that any is written with, unless they are floats.
    bool whole = true;
  };
  const Digits& digits();
  Precision precision();
  /// The fewest decimals that the whole column can be rounded to, with three digits left of its largest number.
  std::optional<int> fair_rounding();

  /// The numbers inside nested values. Where two values match, their means lie no further apart than their numbers may.
  struct Means {
    std::vector<double> by_row;
    std::vector<double> ascending;
    double largest = 0;  ///< Of the numbers themselves.
  };
  const Means& means();

private:
  static constexpr size_t k_readings = 6;
  bool is_below(uint32_t a, uint32_t b) const;
  Keys outline_nested();

  const record::Table* m_table;
  size_t m_column;
  ColumnTraits m_traits;
  std::array<std::optional<bool>, k_readings> m_fits;
  std::array<std::optional<Keyed>, k_readings> m_keyed;
  std::optional<Numbers> m_numbers;
  bool m_outgrows_doubles = false;
  std::optional<std::vector<uint32_t>> m_ascending;
  std::optional<Digits> m_digits;
  std::optional<Precision> m_precision;
  Means m_means;
};

}  // namespace datacharter::compare
