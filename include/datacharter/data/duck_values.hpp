#pragma once

#include <optional>
#include <string_view>
#include "datacharter/record/table.hpp"

struct _duckdb_vector;  // NOLINT(bugprone-reserved-identifier)

namespace datacharter::data {

/// Reads the cells of one vector of a DuckDB chunk.
class VectorReader {
public:
  explicit VectorReader(_duckdb_vector* vector);

  /// Whether `cell` can read this `duckdb_type`. DuckDB turns the others into text for us.
  static bool reads(int type);
  static record::ValueKind kind_of(int type);

  record::Cell cell(size_t row) const;
  /// For a VARCHAR vector, without a copy.
  std::optional<std::string_view> text(size_t row) const;

private:
  bool is_null(size_t row) const;
  template <typename Value>
  Value& at(size_t row) const {
    return static_cast<Value*>(m_data)[row];
  }
  std::string integer(int type, size_t row) const;

  void* m_data;
  const uint64_t* m_validity;
  int m_type = 0;
  int m_decimal_storage = 0;
  size_t m_decimal_scale = 0;
};

}  // namespace datacharter::data
