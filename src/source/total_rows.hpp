#pragma once

#include "datacharter/source/text_table.hpp"

namespace datacharter::source {

/// The table's `from` without each file's last row, where that is labelled as a total and equals the sums of the rest.
/// Nothing if no file has one. A notice tells of each, and of a row that seems a total but is kept.
std::optional<std::string> without_total_rows(const SourceReading& reading, const TextTable& table,
                                              const std::vector<Typing>& typings);

}  // namespace datacharter::source
