#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "datacharter/record/cause.hpp"
#include "datacharter/record/transcript.hpp"

namespace datacharter::record {

enum class Verdict : uint8_t { pass, fail, error, skipped };

struct Check {
  std::string type;
  Verdict verdict = Verdict::fail;
  std::string detail;      ///< What was expected and what was found.
  std::string difference;  ///< The rows that are missing or unexpected, laid out as a small table.
  std::string reference;   ///< The reference SQL, when the check did not hold.
  std::string part;        ///< Which of them it is, when its assertion makes several checks.
  size_t question = 0;     ///< As in Turn.
};

/// One case, under one variant, once.
struct Trial {
  std::string suite;
  std::string case_id;
  std::string variant;
  int sample = 1;
  Verdict verdict = Verdict::error;
  std::vector<Check> checks;
  Transcript transcript;
  Usage usage;         ///< What this run spent on it, the judge included.
  double seconds = 0;  ///< In the agent's model calls.
  bool reused = false;
  std::string inputs;      ///< A hash of all that went into the transcript. Empty when it must never be reused.
  bool under_way = false;  ///< It was stored in mid-trial, in case the process should die.
  bool redacted = false;   ///< A secret was taken out of what the agent said, so it cannot be graded again.
  std::vector<uint64_t> personal_phrases;  ///< Hashes of the personal data that its texts quote.
  bool personal_unknown = false;           ///< Its texts may quote raw data, and were not searched for it.
  std::vector<Cause> causes;               ///< Of a failure. When there are several, it takes all their mends to pass.
  std::string witness;                     ///< Why its pass was luck. Empty unless it was.

  /// An unfinished trial is there only for resuming, and has no verdict.
  bool is_finished() const { return !under_way && transcript.ending != Ending::unfinished; }
};

std::string name_of(Verdict verdict);
std::string name_of(Ending ending);

}  // namespace datacharter::record
