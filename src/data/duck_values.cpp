#include "datacharter/data/duck_values.hpp"
#include <duckdb.h>
#include <fmt/format.h>

namespace datacharter::data {

namespace {

std::string with_point(std::string digits, size_t scale) {
  if (scale == 0) return digits;
  const size_t sign = digits.starts_with('-') ? 1 : 0;
  if (digits.size() - sign <= scale) digits.insert(sign, scale + 1 + sign - digits.size(), '0');
  return digits.insert(digits.size() - scale, ".");
}

}  // namespace

VectorReader::VectorReader(duckdb_vector vector)
    : m_data(duckdb_vector_get_data(vector)), m_validity(duckdb_vector_get_validity(vector)) {
  duckdb_logical_type type = duckdb_vector_get_column_type(vector);
  m_type = duckdb_get_type_id(type);
  if (m_type == DUCKDB_TYPE_DECIMAL) {
    m_decimal_storage = duckdb_decimal_internal_type(type);
    m_decimal_scale = duckdb_decimal_scale(type);
  }
  duckdb_destroy_logical_type(&type);
}

bool VectorReader::reads(int type) {
  return type == DUCKDB_TYPE_VARCHAR || type == DUCKDB_TYPE_DOUBLE || type == DUCKDB_TYPE_DECIMAL ||
         type == DUCKDB_TYPE_INTEGER || type == DUCKDB_TYPE_BIGINT || type == DUCKDB_TYPE_HUGEINT;
}

record::ValueKind VectorReader::kind_of(int type) {
  switch (type) {
    case DUCKDB_TYPE_TINYINT:
    case DUCKDB_TYPE_SMALLINT:
    case DUCKDB_TYPE_INTEGER:
    case DUCKDB_TYPE_BIGINT:
    case DUCKDB_TYPE_HUGEINT:
    case DUCKDB_TYPE_UTINYINT:
    case DUCKDB_TYPE_USMALLINT:
    case DUCKDB_TYPE_UINTEGER:
    case DUCKDB_TYPE_UBIGINT:
    case DUCKDB_TYPE_UHUGEINT:
    case DUCKDB_TYPE_BIGNUM:
    case DUCKDB_TYPE_DECIMAL: return record::ValueKind::exact_number;
    case DUCKDB_TYPE_FLOAT:
    case DUCKDB_TYPE_DOUBLE: return record::ValueKind::float_number;
    case DUCKDB_TYPE_BOOLEAN: return record::ValueKind::boolean;
    case DUCKDB_TYPE_DATE:
    case DUCKDB_TYPE_TIME:
    case DUCKDB_TYPE_TIMESTAMP:
    case DUCKDB_TYPE_TIMESTAMP_S:
    case DUCKDB_TYPE_TIMESTAMP_MS:
    case DUCKDB_TYPE_TIMESTAMP_NS:
    case DUCKDB_TYPE_TIMESTAMP_TZ: return record::ValueKind::temporal;
    default: return record::ValueKind::text;
  }
}

bool VectorReader::is_null(size_t row) const { return m_validity && ((m_validity[row / 64] >> (row % 64)) & 1) == 0; }

std::optional<std::string_view> VectorReader::text(size_t row) const {
  if (is_null(row)) return std::nullopt;
  auto& value = at<duckdb_string_t>(row);
  return std::string_view(duckdb_string_t_data(&value), duckdb_string_t_length(value));
}

std::string VectorReader::integer(int type, size_t row) const {
  if (type == DUCKDB_TYPE_SMALLINT) return fmt::to_string(at<int16_t>(row));
  if (type == DUCKDB_TYPE_INTEGER) return fmt::to_string(at<int32_t>(row));
  if (type == DUCKDB_TYPE_BIGINT) return fmt::to_string(at<int64_t>(row));
  const auto wide = at<duckdb_hugeint>(row);
  return fmt::format("{}", (static_cast<__int128_t>(wide.upper) << 64) | wide.lower);
}

record::Cell VectorReader::cell(size_t row) const {
  if (is_null(row)) return std::nullopt;
  switch (m_type) {
    case DUCKDB_TYPE_VARCHAR: return record::Cell(text(row));
    case DUCKDB_TYPE_DOUBLE: return fmt::to_string(at<double>(row));
    case DUCKDB_TYPE_DECIMAL: return with_point(integer(m_decimal_storage, row), m_decimal_scale);
    default: return integer(m_type, row);
  }
}

}  // namespace datacharter::data
