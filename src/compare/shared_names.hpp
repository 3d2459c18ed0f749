#pragma once

#include "datacharter/compare/same_table.hpp"

namespace datacharter::compare {

/// For each column of each table, a name that it has in common with a column of the other, where that counts, or "".
struct SharedNames {
  util::Strings expected;
  util::Strings actual;
};

SharedNames shared_names(const record::Table& expected, const record::Table& actual, Names names);

}  // namespace datacharter::compare
