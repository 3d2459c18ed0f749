#pragma once

#include <cstdint>

#include "datacharter/util/text.hpp"

namespace datacharter::record {

/// What one check expected in a run, in brief. It is of the data as the agent sees it, without personal data or
/// secrets.
struct Expected {
  struct Column {
    std::string name;
    std::string total;  ///< Empty unless it is a measure. The other columns say which row is which.
    /// Its query counts or sums it, or the suite spells it out. Any other total may be a person's id or pay.
    bool is_figure = false;
  };

  std::string check;    ///< Its type.
  size_t question = 0;  ///< As in Turn.
  std::string source;   ///< A hash of its SQL, or of the value that the suite spells out.
  std::string digest;   ///< Of all its rows, and of their order if the check asks for one.
  size_t row_count = 0;
  size_t column_count = 0;
  std::vector<Column> columns;      ///< The first few.
  std::vector<util::Strings> rows;  ///< A few, in those columns, chosen so that another run keeps the same ones.
  /// It reads a table whose rows a filter or a policy chooses, so on other data some of its cells may be hidden.
  bool is_filtered = false;

  bool is_single() const { return row_count == 1 && column_count == 1; }
};

/// How much of the expected values a copy of a run keeps.
enum class KeptValues : uint8_t {
  none,
  numbers,  ///< Each table's shape, and the totals that are figures.
  rows
};

/// An expected value that differs between two runs.
struct MovedValue {
  /// A cell or a column's total; or else a whole row that came or went, whose missing side is empty.
  struct Part {
    std::string row;  ///< Its key. Empty in a table of one row.
    std::string column;
    std::string before;
    std::string after;
    bool is_total = false;
  };

  std::string name;  ///< Of the case.
  std::string check;
  size_t question = 0;
  bool is_table = false;  ///< `before` and `after` are then shapes.
  std::string before;     ///< Empty when it was not kept, or is withheld.
  std::string after;
  std::vector<Part> parts;  ///< The first few.
  bool edited = false;      ///< The check itself was.
  bool withheld = false;    ///< Today's masks, filters or policies might not have let the earlier value through.
};

/// The expected values of two runs, side by side.
struct ValueChanges {
  size_t compared = 0;
  size_t unrecorded = 0;  ///< Those that could not be, since the earlier run holds none.
  std::vector<MovedValue> moved;
};

}  // namespace datacharter::record
