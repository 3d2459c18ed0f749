#pragma once

#include "datacharter/record/table.hpp"
#include "datacharter/sql/guard.hpp"

namespace datacharter::sql {

enum class ColumnRole : uint8_t {
  unknown,  ///< It is a table's column or a constant, say.
  key,      ///< It is grouped by, or is a primary key, a part of a date or a rank.
  measure   ///< It is a count, a sum, a ratio or the like.
};

/// What a query's parse tree tells about a column of its result.
struct OutputColumn {
  std::string name;
  std::string source_name;  ///< Of the table's column whose values it has, if there is one.
  ColumnRole role = ColumnRole::unknown;
  bool through_real = false;  ///< It was computed from a REAL, and has no more digits than that, whatever its type.
  int rounded_to = 0;         ///< The decimals that the query rounds it to, or 0.
  bool is_summary = false;    ///< It is made only of counts, sums and the like, so it is no row's own value.
};

/// One for each column of the query's result. Where the tree cannot tell, or there is none, it has the defaults.
std::vector<OutputColumn> output_columns(const std::optional<Query>& query, const std::vector<record::Column>& result);

/// The names of the columns that the query sums, averages or the like, anywhere in it.
util::Strings summed_columns(const Query& query);

}  // namespace datacharter::sql
