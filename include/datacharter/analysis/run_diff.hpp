#pragma once

#include <cstdint>

#include "datacharter/analysis/scorecard.hpp"

namespace datacharter::analysis {

/// Which inputs differ between two runs. Resuming, repeating, merging shards and attribution all ask this.
struct InputChanges {
  bool data = false;
  bool suites = false;  ///< Their text, or how many of their cases were taken.
  bool samples = false;
  bool variants = false;  ///< Their number.
  bool agents = false;    ///< A variant's name, model or parameters.
  bool prompts = false;
  bool judge = false;
  bool reuse_keys = false;                    ///< Anything that a transcript depends on.
  std::vector<record::Condition> conditions;  ///< Of those that both runs record.
  std::vector<record::DocChange> docs;        ///< Of their first variants, if both runs record theirs.

  util::Strings condition_names() const;
};

InputChanges compare_inputs(const record::Run& before, const record::Run& after);

/// One way in which the inputs of two runs differ.
struct Change {
  enum class Kind : uint8_t { guide, docs, model, parameters, other };

  Kind kind = Kind::other;
  std::string description;
  std::string guide;
  std::vector<record::DocChange> docs;  ///< One description, unless many changed: then a table's, or else all.
};

/// The changes as few enough to list, and to undo one by one.
std::vector<Change> group_doc_changes(const std::vector<record::DocChange>& changes);

/// Compares every input of the two runs' first variants, except the suites.
std::vector<Change> changes_between(const record::Run& before, const record::Run& after);

/// Stands for the description of a change of parameters, where their values may not be shown.
constexpr const char* k_parameters_changed = "the parameters changed";

/// The lines of a guide that changed from one run to the other.
std::string guide_diff(const record::Run& before, const record::Run& after, const std::string& name);
/// The same for a change of a guide or of docs, and "" for any other.
std::string text_diff(const record::Run& before, const record::Run& after, const Change& change);

struct RunDiff {
  std::vector<Change> changes;
  Comparison cases;  ///< What it gained was fixed, and what it lost was broken.
  util::Strings added;
  util::Strings removed;
  record::ValueChanges values;
};

RunDiff diff_runs(const record::Run& before, const record::Run& after);

/// The suite's cases that both runs have, by id.
Comparison compare_suite(const Scorecard& before, const Scorecard& after, const std::string& suite);

/// The later run's agent; then that with each change of guide, docs, model or parameters undone; then with all undone.
/// Each contrast's subject is its change's description.
record::Design undo_each(const record::Run& before, const record::Run& after);

/// How many samples each variant needs for the change at fault to be significant, even if one sample fails by chance.
int samples_to_blame(const record::Design& design);

/// Why one case broke.
struct Blame {
  enum class Kind : uint8_t {
    blamed,       ///< Undoing any of `causes` mends it.
    combination,  ///< Only undoing all the changes does.
    flaky,        ///< It passes at times with nothing undone.
    unexplained,  ///< It never passes, whatever is undone.
    unclear       ///< The samples are too few, or ended in errors.
  };

  std::string name;
  const CaseScore* score = nullptr;
  Kind kind = Kind::unclear;
  util::Strings causes;
};

/// For each case of a run of `undo_each`.
std::vector<Blame> find_causes(const record::Run& experiment, const Scorecard& card);

}  // namespace datacharter::analysis
