#pragma once

#include "datacharter/data/sources.hpp"

namespace datacharter::data {

/// Masks each column that seems to hold personal data, by its name or its values, unless the charter rules on it.
void mask_personal_columns(Sources& sources, Relation& relation);

/// The same by names alone, for a table whose rows are not to be read.
void mask_personal_names(Relation& relation);

/// "table.column (kind)" for each column that was masked in that way.
util::Strings detected_columns(const std::vector<Relation>& relations);

}  // namespace datacharter::data
