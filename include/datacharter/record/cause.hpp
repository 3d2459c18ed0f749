#pragma once

#include <cstdint>

#include "datacharter/util/text.hpp"

namespace datacharter::record {

/// Why a trial failed.
struct Cause {
  enum class Kind : uint8_t {
    filter,
    scale,
    join,
    distinct,
    aggregate,
    column,
    table,
    grouping,
    order,
    no_answer,
    unknown
  };

  Kind kind = Kind::unknown;
  /// What the agent did, such as "leaves out `orders.status <> 'void'`". One mistake has one summary in every case.
  std::string summary;
  /// The agent's query was mended of this and of the trial's other causes, and then gave the right result.
  bool confirmed = false;
  util::Strings tables;  ///< Those that the fragments below read.
  // Fragments of SQL, with each column named by its table. Either may be empty.
  std::string wanted;   ///< What the reference has.
  std::string found;    ///< What the agent has in its place.
  util::Strings terms;  ///< The names and values that a guide would have to use, to state the rule.
};

std::string name_of(Cause::Kind kind);

}  // namespace datacharter::record
