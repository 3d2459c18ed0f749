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
    // Plain numbers are quicker to scan than to look up.
    const auto is_of_number = [](char c) { return (c >= '0' && c <= '9') || c == '.'; };
    if (value.size() > k_longest_kept || std::ranges::all_of(value, is_of_number))
      return note(column, scan_value(value));
    const Key key = key_of(value);
    constexpr uint64_t k_golden_ratio = 0x9E37'79B9'7F4A'7C15;
    auto& [known, bits] = m_recent[((key[0] + (key[1] * k_golden_ratio)) * k_golden_ratio) >> (64 - k_slot_bits)];
    if (((known[0] ^ key[0]) | (known[1] ^ key[1]) | (known[2] ^ key[2])) != 0) {
      known = key;
      bits = scan_value(value);
    }
    note(column, bits);
  }

  const ScannedColumns& columns() const { return m_columns; }

private:
  using Key = std::array<uint64_t, 3>;  ///< A short value's bytes, and its length.
  static constexpr size_t k_longest_kept = 16;
  static constexpr int k_slot_bits = 10;

  /// Two reads of a fixed size, which may overlap, are quicker than a copy of any size.
  template <typename Word>
  static Key both_ends(std::string_view value) {
    Word first = 0;
    Word last = 0;
    std::memcpy(&first, &value.front(), sizeof first);
    std::memcpy(&last, &value[value.size() - sizeof last], sizeof last);
    return {first, last, value.size()};
  }

  /// Of a value that is not empty.
  static Key key_of(std::string_view value) {
    if (value.size() >= 8) return both_ends<uint64_t>(value);
    if (value.size() >= 4) return both_ends<uint32_t>(value);
    return value.size() >= 2 ? both_ends<uint16_t>(value) : both_ends<uint8_t>(value);
  }

  // Writing what is known already would take the cache line from another core's scanner.
  void note(size_t column, uint64_t bits) {
    if ((bits & ~m_columns[column]) != 0) m_columns[column] |= bits;
  }

  ScannedColumns m_columns;
  /// Short values repeat.
  std::vector<std::pair<Key, uint64_t>> m_recent{size_t{1} << k_slot_bits};
};

}  // namespace datacharter::source
