#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "datacharter/grade/scalar.hpp"

namespace datacharter::grade {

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

/// What two columns' cells are taken for when they are compared, as `same_scalar` takes them.
enum class Reading : uint8_t { text, truth, time, exact_number, near_number, exact_list, near_list };
Reading reading_for(record::ValueKind a, record::ValueKind b, const workspace::Tolerance& tolerance);

/// The same for cells that are equal when read so. Near numbers are rounded, which serves a message but no verdict.
uint64_t key_of(const record::Cell& cell, record::ValueKind kind, Reading reading);

/// One column of a table, decoded once for each way that it is read.
class ColumnValues {
public:
  ColumnValues(const record::Table& table, size_t column) : m_table(&table), m_column(column) {}

  record::ValueKind kind() const { return m_table->columns[m_column].kind; }
  const record::Cell& cell(size_t row) const { return m_table->at(row, m_column); }
  bool is_identical_to(const ColumnValues& other) const;
  /// False when some cell can equal nothing that is read so.
  bool fits(Reading reading);

  struct Keyed {
    Keys keys;
    uint64_t signature = 0;
  };
  /// For near numbers, the keys tell apart only what is not a finite number.
  const Keyed& keyed(Reading reading);

  struct Numbers {
    std::vector<double> values;  ///< By row; NaN where there is no finite number.
    std::optional<uint32_t> lowest_row;
    std::optional<uint32_t> highest_row;
  };
  const Numbers& numbers();
  /// The rows that hold a finite number, smallest first.
  const std::vector<uint32_t>& ascending();

private:
  static constexpr size_t k_readings = 7;
  bool is_below(uint32_t a, uint32_t b) const;

  const record::Table* m_table;
  size_t m_column;
  std::array<std::optional<bool>, k_readings> m_fits;
  std::array<std::optional<Keyed>, k_readings> m_keyed;
  std::optional<Numbers> m_numbers;
  bool m_outgrows_doubles = false;
  std::optional<std::vector<uint32_t>> m_ascending;
};

}  // namespace datacharter::grade
