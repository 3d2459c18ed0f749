#pragma once

#include <set>

#include "datacharter/analysis/guide_rules.hpp"
#include "datacharter/sql/catalog.hpp"
#include "datacharter/util/text.hpp"

namespace datacharter::draft {

/// What a piece of SQL is about, whatever its spelling. All is in lower case.
struct Terms {
  std::set<std::string> names;   ///< Of tables and columns.
  std::set<std::string> values;  ///< Numbers, and strings without their quotes.

  bool empty() const { return names.empty() && values.empty(); }
  bool includes(const Terms& part) const;
};

/// Knows which words name the data.
class Vocabulary {
public:
  explicit Vocabulary(const sql::Catalog& catalog);

  Terms in_sql(std::string_view sql) const;
  /// Names alone.
  Terms in_prose(std::string_view text) const;

private:
  std::set<std::string> m_names;
};

/// What stands between backticks or in a fence.
util::Strings code_in(const std::string& text);

}  // namespace datacharter::draft
