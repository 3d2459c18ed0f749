#include "datacharter/grade/column_values.hpp"

#include <fmt/core.h>

#include <cmath>

#include "datacharter/workspace/values.hpp"

namespace datacharter::grade {

using record::ValueKind;

namespace {

constexpr size_t k_digits_of_a_double = 15;
constexpr uint64_t k_null_key = 0;
constexpr uint64_t k_number_key = 1;

uint64_t hash_of(std::string_view text) {
  return std::hash<std::string_view>()(text);
}

bool looks_like_time(std::string_view text) {
  return (text.size() >= 10 && text[4] == '-' && text[7] == '-') ||
         util::contains_any(text, {":", " day", " month", " year"}) || text.ends_with("infinity");
}

bool can_be_read(const std::string& text, ValueKind kind, Reading reading) {
  switch (reading) {
    case Reading::text:
    case Reading::exact_list:
    case Reading::near_list: return true;
    case Reading::truth: return truth_of(kind, text).has_value();
    case Reading::time: return kind == ValueKind::text && looks_like_time(text);
    default: return workspace::is_number(text) || util::is_one_of(text, {"nan", "inf", "-inf"});
  }
}

bool is_own_reading(ValueKind kind, Reading reading) {
  return reading == reading_for(kind, kind, {}) || (is_numeric(kind) && reading == Reading::near_number);
}

}  // namespace

uint64_t signature_of(const Keys& keys) {
  uint64_t sum = 0;
  for (const uint64_t key : keys) sum += combine(key, 0);
  return sum;
}

Reading reading_for(ValueKind a, ValueKind b, const workspace::Tolerance& tolerance) {
  const auto either = [&](ValueKind kind) { return a == kind || b == kind; };
  if (either(ValueKind::boolean)) return Reading::truth;
  if (either(ValueKind::temporal)) return Reading::time;
  if (either(ValueKind::float_list)) return Reading::near_list;
  if (either(ValueKind::exact_list)) return Reading::exact_list;
  if (!is_numeric(a) && !is_numeric(b)) return Reading::text;
  return either(ValueKind::float_number) || tolerance.amount != "0" ? Reading::near_number : Reading::exact_number;
}

uint64_t key_of(const record::Cell& cell, ValueKind kind, Reading reading) {
  if (!cell) return k_null_key;
  std::string scratch;
  if (reading == Reading::time) return hash_of(canonical_time(*cell, kind, scratch));
  if (reading == Reading::exact_number) return hash_of(canonical_number(*cell, scratch));
  if (reading == Reading::exact_list || reading == Reading::near_list)
    return hash_of(canonical_list(*cell, reading == Reading::near_list, scratch));
  if (reading == Reading::truth) {
    if (const auto truth = truth_of(kind, *cell)) return hash_of(*truth ? "true" : "false");
  } else if (reading == Reading::near_number) {
    if (const auto value = util::parse_double(*cell)) return hash_of(fmt::format("{:.9g}", *value + 0.0));
  }
  return hash_of(*cell);
}

bool ColumnValues::is_identical_to(const ColumnValues& other) const {
  if (kind() != other.kind()) return false;
  for (size_t row = 0, rows = m_table->row_count(); row < rows; ++row) {
    if (cell(row) != other.cell(row)) return false;
  }
  return true;
}

bool ColumnValues::fits(Reading reading) {
  std::optional<bool>& known = m_fits[static_cast<size_t>(reading)];
  if (known) return *known;
  known = true;
  const size_t rows = is_own_reading(kind(), reading) ? 0 : m_table->row_count();
  for (size_t row = 0; row < rows && *known; ++row) known = !cell(row) || can_be_read(*cell(row), kind(), reading);
  return *known;
}

const ColumnValues::Keyed& ColumnValues::keyed(Reading reading) {
  std::optional<Keyed>& known = m_keyed[static_cast<size_t>(reading)];
  if (known) return *known;
  Keys keys(m_table->row_count());
  const double* values = reading == Reading::near_number ? numbers().values.data() : nullptr;
  for (size_t row = 0; row < keys.size(); ++row)
    keys[row] = values && !std::isnan(values[row]) ? k_number_key : key_of(cell(row), kind(), reading);
  const uint64_t signature = signature_of(keys);
  return known.emplace(Keyed{std::move(keys), signature});
}

/// Numbers that one double stands for are told apart by their digits.
bool ColumnValues::is_below(uint32_t a, uint32_t b) const {
  const std::vector<double>& values = m_numbers->values;
  if (values[a] != values[b] || !m_outgrows_doubles) return values[a] < values[b];
  return cell(a) != cell(b) && is_less(*cell(a), *cell(b));
}

const ColumnValues::Numbers& ColumnValues::numbers() {
  if (m_numbers) return *m_numbers;
  Numbers& numbers = m_numbers.emplace(Numbers{std::vector<double>(m_table->row_count(), NAN)});
  for (uint32_t row = 0; row < numbers.values.size(); ++row) {
    const auto value = cell(row) ? util::parse_double(*cell(row)) : std::nullopt;
    if (!value) continue;
    numbers.values[row] = *value;
    m_outgrows_doubles |= kind() != ValueKind::float_number && cell(row)->size() > k_digits_of_a_double;
    if (!numbers.lowest_row || is_below(row, *numbers.lowest_row)) numbers.lowest_row = row;
    if (!numbers.highest_row || is_below(*numbers.highest_row, row)) numbers.highest_row = row;
  }
  return numbers;
}

const std::vector<uint32_t>& ColumnValues::ascending() {
  if (m_ascending) return *m_ascending;
  std::vector<std::pair<double, uint32_t>> finite;
  const std::vector<double>& values = numbers().values;
  for (uint32_t row = 0; row < values.size(); ++row) {
    if (!std::isnan(values[row])) finite.emplace_back(values[row], row);
  }
  std::ranges::sort(finite, [this](const auto& a, const auto& b) {
    return a.first != b.first || !m_outgrows_doubles ? a.first < b.first : is_below(a.second, b.second);
  });
  m_ascending.emplace();
  for (const auto& [value, row] : finite) m_ascending->push_back(row);
  return *m_ascending;
}

}  // namespace datacharter::grade
