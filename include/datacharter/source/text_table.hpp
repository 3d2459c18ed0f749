#pragma once

#include "datacharter/sniff/csv_layout.hpp"
#include "datacharter/source/column_typing.hpp"
#include "datacharter/source/source_readers.hpp"

namespace datacharter::source {

/// The rows of a source's CSV files, sheets or JSON files, before they have types.
struct TextTable {
  std::vector<TextColumn> columns;
  std::string from;
  std::function<std::string(size_t file)> from_file;  ///< The same for one of the source's files.
  TypingHints hints;
  std::optional<ScannedColumns> scanned;  ///< If its reader has seen every value already.
  decltype(DirectRows::open) open_rows;   ///< Empty when only DuckDB can read them, or it changes some.
};

/// For rows of text in columns c0, c1 and so on.
std::vector<TextColumn> sheet_columns(const sniff::CsvLayout& layout);

/// Applies the source's options, leaves out totals, chooses types, and says what it did. JSON has no `layout`.
sql::Relation type_table(const SourceReading& reading, TextTable table, const sniff::CsvLayout* layout);

/// Gives the relation these columns, and the SQL that reads them typed.
void adopt_types(const SourceReading& reading, sql::Relation& relation, const std::string& from,
                 const std::vector<TextColumn>& columns, const std::vector<Typing>& typings);

/// `open` gives a cell for each of the columns.
DirectRows direct_rows(decltype(DirectRows::open) open, const std::vector<TextColumn>& columns,
                       const std::vector<Typing>& typings);

std::string title_notice(const sniff::CsvLayout& layout);

}  // namespace datacharter::source
