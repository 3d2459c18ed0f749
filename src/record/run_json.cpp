#include <array>

#include "datacharter/record/stored.hpp"

namespace datacharter::record {

static constexpr auto names(Status /*tag*/) {
  return std::array{"running", "complete", "incomplete", "interrupted"};
}

std::string name_of(Status status) {
  return names(status).at(static_cast<size_t>(status));
}

STORED(Variant::Guide, name, text)
STORED(Variant, name, model, guides, system_prompt, inputs)
STORED(Contrast, subject, with, without)
STORED(PlannedCase, id, question, location, expected_answer, skipped)
STORED(PlannedSuite, name, ref, cases)
STORED(Plan, suites, variants, contrasts, samples, threshold, judge_model, tables, flags)
STORED(RunHeader, id, status, trigger, model, fingerprint, commit, started, seconds, filtered, replay_of, stop_reason,
       notes)
STORED(Tally, passed, failed, errors, skipped)
STORED(SuiteSummary, suite, ref, tally, lift)

}  // namespace datacharter::record
