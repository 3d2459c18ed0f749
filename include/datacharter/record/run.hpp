#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "datacharter/record/trial.hpp"

namespace datacharter::record {

/// An agent and the guides that it is given.
struct Variant {
  struct Guide {
    std::string name;
    std::string text;
  };

  std::string name;
  std::string model;
  std::vector<Guide> guides;
  std::string system_prompt;
  std::string inputs;  ///< A hash of the prompt, tools, endpoint, model, parameters, charter and data.
};

/// The effect of `subject`: the variant that has it against the one that lacks it.
struct Contrast {
  std::string subject;
  std::string with;
  std::string without;
};

struct PlannedCase {
  std::string id;
  std::string question;
  std::string location;  ///< file:line
  std::string expected_answer;
  bool skipped = false;
};

struct PlannedSuite {
  std::string name;
  std::string ref;
  std::vector<PlannedCase> cases;
};

/// What a run sets out to do. Verdicts, pass rates and gates are those of the first variant.
struct Plan {
  std::vector<PlannedSuite> suites;
  std::vector<Variant> variants;
  std::vector<Contrast> contrasts;
  int samples = 1;
  std::optional<double> threshold;
  std::string judge_model;                     ///< Empty without a judge.
  util::Strings tables;                        ///< All that the agent may read.
  std::map<std::string, util::Strings> flags;  ///< The settings given as flags, which resuming repeats.
};

enum class Status : uint8_t { running, complete, incomplete, interrupted };

/// What a list of runs shows of each.
struct RunHeader {
  std::string id;
  Status status = Status::running;
  std::string trigger;
  std::string model;
  std::string fingerprint;
  std::string commit;
  std::string started;
  double seconds = 0;
  bool filtered = false;    ///< Some cases of a suite were left out.
  std::string replay_of;    ///< What produced the recording; empty when a model was asked.
  std::string stop_reason;  ///< Why the run ended early.
  util::Strings notes;      ///< How requests had to differ from what was asked for.
};

struct Run {
  RunHeader header;
  Plan plan;
  std::vector<Trial> trials;
};

/// How many cases, or samples, came to each verdict.
struct Tally {
  size_t passed = 0;
  size_t failed = 0;
  size_t errors = 0;
  size_t skipped = 0;

  size_t graded() const { return passed + failed; }
  std::optional<double> rate() const;
  void add(Verdict verdict);
};

/// A suite's outcome in a finished run: all that history needs, without the trials.
struct SuiteSummary {
  std::string suite;
  std::string ref;
  Tally tally;
  std::optional<double> lift;
};

struct ListedRun {
  RunHeader header;
  std::vector<SuiteSummary> suites;  ///< With empty tallies until the run ends.
};

std::string name_of(Status status);

}  // namespace datacharter::record
