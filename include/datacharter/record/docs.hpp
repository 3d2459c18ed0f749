#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace datacharter::record {

/// What the agent is told of one table, column or metric.
struct Description {
  std::string subject;  ///< A table, by its name in dbt if it has one, which no target changes; or "metric NAME".
  std::string column;   ///< Empty for the subject as a whole.
  std::string text;

  std::string name() const { return column.empty() ? subject : subject + "." + column; }
  auto operator<=>(const Description&) const = default;
};

/// dbt's descriptions, a database's comments and the charter's context. Sorted.
using Docs = std::vector<Description>;

/// "" when there is none.
std::string_view text_in(const Docs& docs, std::string_view subject, std::string_view column = "");
std::string hash_of(const Docs& docs);

/// A description that was added, edited or removed. A side that lacks it is empty.
struct DocChange {
  std::string subject;
  std::string column;
  std::string before;
  std::string after;

  std::string name() const { return column.empty() ? subject : subject + "." + column; }
};

std::vector<DocChange> doc_changes(const Docs& before, const Docs& after);
/// The docs with these changes undone.
Docs undo(Docs docs, const std::vector<DocChange>& changes);

}  // namespace datacharter::record
