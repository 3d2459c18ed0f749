#pragma once

#include "datacharter/workspace/charter.hpp"

namespace datacharter::sniff {

/// Where a CSV file's table starts, and how it is divided.
struct CsvLayout {
  char delimiter = ',';
  size_t records_before_data = 0;
  int header_line = 0;
  bool has_title = false;            ///< Text above the header is passed over, and no option asked for that.
  bool title_may_be_header = false;  ///< The line above the header does not look like a spreadsheet's title.
  bool spaced = false;               ///< A space follows each delimiter, as in "a, b, c".
  util::Strings names;               ///< "" for a column that has none.
  /// The names that were made for columns which repeat an earlier column's, each with that earlier name.
  std::map<std::string, std::string> repeats;

  bool operator==(const CsvLayout&) const = default;
};

/// How many records a layout is worked out from.
constexpr size_t k_head_records = 200;

/// Works the layout out from the file's first lines, where the options leave it open. `whole`: there are no more.
CsvLayout find_csv_layout(std::string_view head, bool whole, const workspace::FileOptions& options);

}  // namespace datacharter::sniff
