#pragma once

#include "datacharter/record/table.hpp"
#include "datacharter/report/style.hpp"

namespace datacharter::report {

/// A few rows in aligned columns, cut to fit the terminal.
std::string table_view(const record::Table& table, const Style& style, std::string_view indent);

}  // namespace datacharter::report
