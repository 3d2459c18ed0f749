#pragma once

#include <optional>

#include "datacharter/sql/dialect.hpp"

namespace datacharter::sql {

enum class Ties : uint8_t {
  outermost_sort,  ///< Those of the last ORDER BY.
  every_limit      ///< Those before each LIMIT, arg_max and row_number, at any depth.
};

/// The query with its ties broken in one of two opposite directions. The two results differ only where the query leaves
/// the order or the choice of rows open. Gives nullopt if it has no place for a tie. `width` counts its columns.
std::optional<std::string> break_ties(const Tree& tree, const Dialect& dialect, Ties which, size_t width,
                                      bool ascending);

}  // namespace datacharter::sql
