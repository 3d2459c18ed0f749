#pragma once

#include <string>

#include "datacharter/grade/references.hpp"
#include "datacharter/record/run.hpp"

namespace datacharter::grade {

struct Evidence {
  const record::Transcript& transcript;
  const References& references;
};

struct Finding {
  bool held = false;
  std::string detail;
};

// One for each type of assertion. Each throws an Error when it cannot tell.

Finding check(const workspace::AnswerContains& assertion, const Evidence& evidence);
Finding check(const workspace::AnswerMatches& assertion, const Evidence& evidence);
Finding check(const workspace::SqlContains& assertion, const Evidence& evidence);
Finding check(const workspace::SqlExcludes& assertion, const Evidence& evidence);
Finding check(const workspace::ResultScalar& assertion, const Evidence& evidence);

/// The case's assertions, applied to a transcript that has an answer.
std::vector<record::Check> check_all(const workspace::Case& one, const Evidence& evidence);

/// Whether grading the case looks at query results.
bool needs_results(const workspace::Case& one);

/// A miss fails the trial even beside a check that could not be made.
record::Verdict verdict_of(const std::vector<record::Check>& checks);

}  // namespace datacharter::grade
