#pragma once

#include <optional>

#include "datacharter/sql/guard.hpp"

namespace datacharter::sql {

/// What a column counts as made from.
enum class Flow : uint8_t {
  expression,  ///< All that its expression reads.
  values       ///< Not what only chooses among other columns' values, as a sort key or a FILTER in a call does.
};

/// A view's SQL, parsed once and traced as often as its tables' masks change.
class ViewTrace {
public:
  ViewTrace(const Dialect& dialect, const std::string& definition, const FindRelation& find);

  /// For each column, whether it holds masked values or is made from them. The SQL may be of any source's dialect, so
  /// this fails closed: a name that it cannot place counts as masked, and SQL that it cannot follow gives nothing.
  std::optional<std::vector<bool>> masked(Flow flow) const;

private:
  std::optional<Query> m_query;
};

inline std::optional<std::vector<bool>> trace_view(const Dialect& dialect, const std::string& definition,
                                                   const FindRelation& find) {
  return ViewTrace(dialect, definition, find).masked(Flow::expression);
}

}  // namespace datacharter::sql
