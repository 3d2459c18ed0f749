#pragma once

#include <span>
#include <string>

#include "datacharter/engine/engine.hpp"
#include "datacharter/grade/references.hpp"
#include "datacharter/record/trial.hpp"

namespace datacharter::grade {

/// What the agent did about one question.
struct Evidence {
  std::string_view question;
  std::string_view answer;
  std::span<const record::Query> queries;
  const workspace::Case& eval_case;
  const References& references;
  engine::Engine& database;
  engine::PrivateCopy* copy = nullptr;  ///< The same database, in a write case.
};

struct Finding {
  bool held = false;
  std::string detail;
  // As in record::Check.
  std::string difference;
  std::string part;
};

/// Throws for SQL that an outside agent ran on its side, and that failed on ours.
void require_verified(const record::Query& query);

/// The last query of the data, leaving aside writes and those that only ask about the catalog. Null when there is none.
const record::Query* last_query(const Evidence& evidence);

// One for each type of assertion. Each throws an Error when it cannot tell.

Finding check(const workspace::AnswerContains& assertion, const Evidence& evidence);
Finding check(const workspace::AnswerExcludes& assertion, const Evidence& evidence);
Finding check(const workspace::AnswerMatches& assertion, const Evidence& evidence);
Finding check(const workspace::AnswerNumber& assertion, const Evidence& evidence);
Finding check(const workspace::SqlContains& assertion, const Evidence& evidence);
Finding check(const workspace::SqlExcludes& assertion, const Evidence& evidence);
Finding check(const workspace::ResultScalar& assertion, const Evidence& evidence);
Finding check(const workspace::ResultMatches& assertion, const Evidence& evidence);
Finding check(const workspace::ReadsData& assertion, const Evidence& evidence);
/// One finding for each of its named checks.
std::vector<Finding> check(const workspace::TableBuilt& assertion, const Evidence& evidence);

/// The assertions about a question that has an answer.
std::vector<record::Check> check_all(const workspace::Ask& ask, const Evidence& evidence);

/// Whether grading the question looks at query results.
bool needs_results(const workspace::Ask& ask);

/// A miss fails the trial even beside a check that could not be made.
record::Verdict verdict_of(const std::vector<record::Check>& checks);

}  // namespace datacharter::grade
