#pragma once

#include <array>
#include <cstring>

#include "datacharter/source/column_typing.hpp"

namespace datacharter::source {

/// Does what `scan_columns` does, for rows that are read without DuckDB.
class ValueScanner {
public:
  explicit ValueScanner(size_t width) : m_columns(width) {}

  void add(size_t column, std::string_view value) {
    // Digits alone are quicker to scan than to look up.
    if (value.size() > k_longest_kept || value.empty() || std::ranges::all_of(value, util::is_digit)) {
      m_columns[column] |= scan_value(value);
      return;
    }
    Key key{};
    std::memcpy(key.data(), value.data(), value.size());
    key[2] = value.size();
    constexpr uint64_t k_golden_ratio = 0x9E37'79B9'7F4A'7C15;
    auto& [known, bits] = m_recent[((key[0] + (key[1] * k_golden_ratio)) * k_golden_ratio) >> (64 - k_slot_bits)];
    if (known != key) {
      known = key;
      bits = scan_value(value);
    }
    m_columns[column] |= bits;
  }

  const ScannedColumns& columns() const { return m_columns; }

private:
  using Key = std::array<uint64_t, 3>;  ///< A short value's bytes, and its length.
  static constexpr size_t k_longest_kept = 16;
  static constexpr int k_slot_bits = 10;

  ScannedColumns m_columns;
  /// Short values repeat.
  std::vector<std::pair<Key, uint64_t>> m_recent{size_t{1} << k_slot_bits};
};

}  // namespace datacharter::source
