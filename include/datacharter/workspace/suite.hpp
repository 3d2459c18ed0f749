#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "datacharter/util/regex.hpp"
#include "datacharter/workspace/diagnostics.hpp"

namespace datacharter::workspace {

struct AnswerContains {
  std::string value;
};

struct AnswerMatches {
  std::string pattern;
  util::Regex regex;
};

struct SqlContains {
  std::string value;
};

struct SqlExcludes {
  std::string value;
};

struct Tolerance {
  std::string amount = "0";  ///< Decimal digits, so that nothing is rounded.
  bool percent = false;
};

struct ResultScalar {
  std::string equals;
  bool quoted = false;  ///< `"12"` is text, where `12` is a number.
  std::string sql;      ///< The reference, in place of `equals`.
  Tolerance tolerance;
  bool any_query = false;
};

struct Assertion {
  using Detail = std::variant<AnswerContains, AnswerMatches, SqlContains, SqlExcludes, ResultScalar>;

  std::string type;
  Detail detail;
  Location where;
};

struct Case {
  std::string id;
  std::string question;
  util::Strings tags;
  std::vector<Assertion> expect;
  std::string expected_answer;
  util::Strings covers;  ///< The models or tables that it is meant to exercise.
  util::Strings builds;  ///< Those that a write case creates.
  Location where;

  bool needs_judge() const { return expect.empty(); }
};

struct Suite {
  std::string name;
  std::string ref;  ///< name@content-hash
  std::vector<Case> cases;
  std::string fingerprint;  ///< Of the only data that it may run on; empty for any.
  Location fingerprint_where;
};

Suite load_suite(const std::filesystem::path& path, Diagnostics& diagnostics);

}  // namespace datacharter::workspace
