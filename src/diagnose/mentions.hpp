#pragma once

#include "query_parts.hpp"

namespace datacharter::diagnose {

/// A column that a query compares with constants.
struct Mention {
  enum class Test : uint8_t { one_of, like, below, at_most, above, at_least, between, is_null };

  sql::Origin column;
  Test test = Test::one_of;
  bool negated = false;
  util::Strings values;
  size_t token = 0;    ///< Of its sign.
  bool moves = false;  ///< Its value comes from the clock.

  bool accepts(const record::Cell& cell) const;
};

/// Two columns that a query joins, by `=` or by IN.
struct Equality {
  const sql::Node* table = nullptr;
  sql::Origin column;
  const sql::Node* other_table = nullptr;
  sql::Origin other_column;
  bool is_computed = false;  ///< The first is made into something else, as a date is into its month.

  bool has(const sql::Origin& origin) const { return column == origin || other_column == origin; }
};

/// What a query's comparisons say about the data that would tell it from another.
struct Mentions {
  std::vector<Mention> tests;
  std::vector<Equality> equalities;
  size_t largest_count = 0;  ///< That a count is compared with.
  size_t largest_limit = 0;
};

/// Gives the value of an expression that has no column, such as `current_date - 7`.
using Evaluate = std::function<record::Cell(const std::string& expression)>;

Mentions find_mentions(const QueryParts& parts, const Evaluate& evaluate);

/// Whether the text starts with a date, as ISO 8601 writes one.
bool starts_with_date(std::string_view text);

}  // namespace datacharter::diagnose
