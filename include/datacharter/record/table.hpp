#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace datacharter::record {

/// How a value compares. Every value is held as its exact text.
enum class ValueKind : uint8_t { exact_number, float_number, boolean, temporal, text, exact_list, float_list };

constexpr bool is_number_list(ValueKind kind) {
  return kind == ValueKind::exact_list || kind == ValueKind::float_list;
}

using Cell = std::optional<std::string>;  ///< Empty for NULL.

struct Column {
  std::string name;
  ValueKind kind = ValueKind::text;
};

struct Table {
  std::vector<Column> columns;
  std::vector<Cell> cells;  ///< Row after row.
  bool capped = false;      ///< The query had more rows than were fetched.

  size_t row_count() const { return columns.empty() ? 0 : cells.size() / columns.size(); }
  const Cell& at(size_t row, size_t column) const { return cells[(row * columns.size()) + column]; }
  /// "" for NULL.
  std::string text(size_t row, size_t column) const { return at(row, column).value_or(""); }
};

}  // namespace datacharter::record
