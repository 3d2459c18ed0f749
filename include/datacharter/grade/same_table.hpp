#pragma once

#include "datacharter/grade/column_values.hpp"

namespace datacharter::grade {

struct TableRules {
  workspace::Tolerance tolerance;
  bool extra_columns = true;
  /// For each place in the reference, a number that it shares with the places whose rows may swap with its own. Empty
  /// when order does not count.
  Keys tie_groups;
  bool by_name = false;  ///< An expected column that has a namesake must be that one.
};

/// Whether some one-to-one mapping of the expected columns makes the rows the same, repeats counted. Throws an Error
/// when it cannot tell.
bool same_table(const record::Table& expected, const record::Table& actual, const TableRules& rules);

/// The tie groups of a sorted query, from its result with the ties broken in opposite ways.
Keys tie_groups_of(const record::Table& ascending, const record::Table& descending);
/// The tie groups of rows that must stay where they are.
Keys fixed_order(size_t rows);

}  // namespace datacharter::grade
