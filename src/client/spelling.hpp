#pragma once

#include "datacharter/record/table.hpp"
#include "datacharter/util/text.hpp"

// Values as record::Table spells them.

namespace datacharter::client {

/// Any server's float, with `nan`, `inf` and `-inf`.
std::string spell_float(std::string_view text);
/// A date, a time or both, with no zeros at the end of its fraction. One with an offset, such as +05:30, is moved to
/// UTC.
std::string spell_time(std::string_view text);
/// Such as `1 year 2 months 3 days 04:05:06.7`.
std::string spell_interval(long long months, long long days, std::string_view clock);
std::string spell_bytes(std::string_view bytes);
std::string spell_quoted(std::string_view text);
/// A value inside a list, a struct or a map.
std::string spell_part(const record::Cell& cell, record::ValueKind kind);

/// For a server's value that its own type cannot hold. That is an outage, and never the fault of the SQL.
[[noreturn]] void fail_as_misfit();
/// A count of an interval's years, months or days, which is safe to multiply. 0 for no text.
long long interval_count(std::string_view text);

}  // namespace datacharter::client
