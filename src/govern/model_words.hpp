#pragma once

#include <optional>
#include <set>

#include "datacharter/util/text.hpp"

// What the words of a dbt model tell, in any dialect and with its Jinja still in it. All names are in lower case.
namespace datacharter::govern {

struct TableMention {
  util::Strings path;
  bool follows_from = false;  ///< Or JOIN, so that it is surely a table.
};

/// Each dotted name, and each name after FROM or JOIN that is no CTE's.
std::vector<TableMention> tables_mentioned(std::string_view code);

/// The names, with those that the code gives to anything that it makes from them. Nothing when it reshapes one of them,
/// as UNNEST and UNPIVOT do, since any new column may then hold it.
std::optional<std::set<std::string>> with_aliases(std::string_view code, std::set<std::string> names);

}  // namespace datacharter::govern
