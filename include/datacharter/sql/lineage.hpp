#pragma once

#include <optional>

#include "datacharter/sql/guard.hpp"

namespace datacharter::sql {

/// What a column counts as made from.
enum class Flow : uint8_t {
  expression,  ///< All that its expression reads.
  values       ///< Not what only chooses among other columns' values, as a sort key or a FILTER in a call does.
};

/// For each column of a view, whether it holds masked values or is made from them. The SQL may be of any source's
/// dialect, so this fails closed: a name that it cannot place counts as masked, and SQL that it cannot follow gives
/// nothing.
std::optional<std::vector<bool>> trace_view(const Dialect& dialect, const std::string& definition,
                                            const FindRelation& find, Flow flow = Flow::expression);

}  // namespace datacharter::sql
