#pragma once

#include "datacharter/analysis/improvement.hpp"
#include "datacharter/record/cause.hpp"

namespace datacharter::improve {

/// All that the drafting may know of a case. None is ever made of a held-out one.
struct Example {
  std::string name;
  std::string question;
  util::Strings references;
};

/// How a case fared under some rules.
struct Attempt {
  record::Verdict verdict = record::Verdict::error;
  bool lucky = false;
  std::vector<record::Cause> causes;  ///< Only those that are confirmed.
  std::string sql;                    ///< The last query of a failure. Empty for an agent that may see raw data.

  bool passed() const { return verdict == record::Verdict::pass; }
  bool failed() const { return verdict == record::Verdict::fail; }
};

/// A paragraph to add to a guide.
struct Rule {
  std::string key;  ///< Of the mistake that it is for.
  std::string text;
  std::string guide;
  std::string after;  ///< The paragraph that it follows. Empty for the end.
};
using Rules = std::vector<Rule>;

/// Asks the agent. The same question gets the same answer, and costs nothing the second time.
class Trials {
public:
  struct Question {
    Rules rules;
    std::string name;
    int repeat = 0;  ///< Each number has fresh samples.
  };

  virtual ~Trials() = default;
  virtual std::vector<Attempt> ask(const std::vector<Question>& questions) = 0;
};

}  // namespace datacharter::improve
