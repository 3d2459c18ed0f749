#pragma once

#include "datacharter/data/column_typing.hpp"
#include "datacharter/data/csv_layout.hpp"
#include "datacharter/data/source_readers.hpp"

namespace datacharter::data {

/// The relation of a CSV file or a sheet. `from` gives its rows as text, in columns c0, c1 and so on.
Relation type_sheet(const SourceReading& reading, const CsvLayout& layout, const std::string& from,
                    const TypingHints& hints);

/// Gives the relation these columns, and the SQL that reads them typed.
void adopt_types(Relation& relation, const std::string& from, const std::vector<TextColumn>& columns,
                 const std::vector<Typing>& typings);

std::string title_notice(const CsvLayout& layout);

}  // namespace datacharter::data
