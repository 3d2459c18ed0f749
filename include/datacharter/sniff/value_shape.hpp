#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace datacharter::sniff::shape {

/// What a piece of text could be read as. A value has one shape and any number of flags, and a column has the union of
/// its values' bits.
using Bits = uint64_t;

constexpr Bits k_text = 1U << 0;
constexpr Bits k_blank = 1U << 1;
constexpr Bits k_missing_word = 1U << 2;  ///< One of `k_missing_words`.
constexpr Bits k_filler = 1U << 3;        ///< - or nil, which could mean zero as well as missing.
constexpr Bits k_boolean = 1U << 4;       ///< true or false, and no other word

constexpr Bits k_integer = 1U << 5;
constexpr Bits k_long_integer = 1U << 6;     ///< Fits BIGINT, but not DOUBLE
constexpr Bits k_point = 1U << 7;            ///< 1.5
constexpr Bits k_exponent = 1U << 8;         ///< 1.5e-7
constexpr Bits k_wide = 1U << 9;             ///< More digits than DOUBLE or BIGINT keeps
constexpr Bits k_grouped_point = 1U << 10;   ///< 1,234.5 or 1,234,567
constexpr Bits k_comma = 1U << 11;           ///< 1,5, which could also be a list
constexpr Bits k_sure_comma = 1U << 12;      ///< 1.234,5 or 1,5 €
constexpr Bits k_dotted_groups = 1U << 13;   ///< 1.234.567
constexpr Bits k_point_or_group = 1U << 14;  ///< 1.250
constexpr Bits k_comma_or_group = 1U << 15;  ///< 1,250
constexpr Bits k_number_or_code = 1U << 16;  ///< (555) or 612 345 678
constexpr Bits k_code = 1U << 17;            ///< 01234 or +15550100
constexpr Bits k_with_unit = 1U << 18;       ///< 12.5% or 5 kg

constexpr Bits k_date = 1U << 19;          ///< 2024-01-31 or 2024/01/31
constexpr Bits k_day_first = 1U << 20;     ///< 31/01/2024 or 01.02.2024
constexpr Bits k_month_first = 1U << 21;   ///< 01/31/2024
constexpr Bits k_day_or_month = 1U << 22;  ///< 01/02/2024
constexpr Bits k_named_date = 1U << 23;    ///< 5 Jan 2024, 05-Jan-2024 or January 5, 2024
constexpr Bits k_timestamp = 1U << 24;
constexpr Bits k_zoned_timestamp = 1U << 25;
constexpr Bits k_time = 1U << 26;

constexpr Bits k_shapes = (1U << 27) - 1;

constexpr Bits k_formatted = 1U << 27;       ///< A number with a currency, spaces, brackets or an unusual minus.
constexpr Bits k_with_clock = 1U << 28;      ///< A date that is not ISO's, and then 9:05 or 9:05:30 PM.
constexpr Bits k_short_year = 1U << 29;      ///< 31/01/24 or 31-Jan-24
constexpr Bits k_total_label = 1U << 30;     ///< A text with a word such as Total or Summe.
constexpr Bits k_money = Bits{0xFFF} << 31;  ///< Some of these are set for an amount, and say its currency.
constexpr int k_bits_used = 43;

/// In lower case. Most of those with # are a spreadsheet's errors.
constexpr std::array<std::string_view, 14> k_missing_words = {
    "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "<na>", "nat", "#div/0!", "#num!", "#value!", "#ref!", "#name?"};

Bits of(std::string_view value);

/// True of "Total" and "Grand totals (2 records):", but not of "Total Energies" or "North total".
bool is_whole_total_label(std::string_view value);

bool has_several_currencies(Bits column);
/// Whether its one currency is written with a decimal point, as dollars and pounds are.
bool has_point_currency(Bits column);

}  // namespace datacharter::sniff::shape
