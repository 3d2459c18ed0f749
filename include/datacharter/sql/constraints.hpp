#pragma once

#include "datacharter/sql/dialect.hpp"

namespace datacharter::sql {

struct Constraints {
  std::vector<util::Strings> unique;              ///< Columns that no two rows share.
  util::Strings checks;                           ///< The words of each CHECK.
  std::map<std::string, std::string> collations;  ///< By column, in lower case.
};

/// Reads CREATE TABLE, CREATE INDEX and single constraints, by their words.
Constraints constraints_in(const util::Strings& declarations, const Dialect& dialect);

}  // namespace datacharter::sql
