#pragma once

#include <optional>
#include <set>
#include <string>

namespace datacharter::data {

/// The names, in lower case, that a view's SQL may give to values that come from columns with these names. Nothing
/// when it moves columns without naming them, as by position or as a whole row.
///
/// It goes by words, so that it serves every source's dialect, and it errs towards too many.
std::optional<std::set<std::string>> names_derived(const std::string& sql, std::set<std::string> columns);

}  // namespace datacharter::data
