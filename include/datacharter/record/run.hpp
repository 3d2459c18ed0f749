#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "datacharter/record/docs.hpp"
#include "datacharter/record/expected.hpp"
#include "datacharter/record/trial.hpp"
#include "datacharter/workspace/diagnostics.hpp"

namespace datacharter::record {

using Parameters = std::map<std::string, std::string>;  ///< Values as JSON text.

/// Stands before an outside agent's name, in place of a model's when the user chose none for it.
constexpr std::string_view k_agent_prefix = "agent: ";

inline bool is_outside_agent(std::string_view model) {
  return model.starts_with(k_agent_prefix);
}

/// An agent, and the guides and docs that it is given.
struct Variant {
  struct Guide {
    std::string name;
    std::string text;

    bool operator==(const Guide&) const = default;
  };

  std::string name;
  std::string model;
  std::vector<Guide> guides;
  std::string system_prompt;
  std::string inputs;  ///< A hash of the prompt, tools, endpoint, model, parameters, charter and data.
  std::optional<Parameters> parameters;  ///< Without credentials. Absent from runs that did not record them.
  bool other_model = false;              ///< Its model is not the run's own.
  /// In a design, nothing stands for the workspace's own. Absent from runs that did not record them.
  std::optional<Docs> docs;
  bool docs_off = false;  ///< It is kept from the workspace's docs, to measure them.

  /// Null when it has no guide of that name.
  const Guide* guide(std::string_view guide_name) const;
  /// A copy in which the guide of that name is `replacement`, or is left out if that is null.
  Variant with_guide(const std::string& guide_name, const Guide* replacement) const;
};

/// The effect of `subject`: the variant that has it against the one that lacks it.
struct Contrast {
  enum class Kind : uint8_t { guides, proposal, ablation, model, change, docs };

  std::string subject;
  std::string with;
  std::string without;
  Kind kind = Kind::guides;
  bool quotes_parameters = false;  ///< The subject has their values, which are evidence.
};

/// Variants, and which of them are compared.
struct Design {
  std::vector<Variant> variants;
  std::vector<Contrast> contrasts;

  /// Gives the name that it runs under: an earlier variant's, if that is the same agent with the same context.
  std::string add(std::string name, Variant variant);
};

/// One of a dbt project's models, which coverage counts.
struct CountedModel {
  std::string name;
  std::string layer;
  util::Strings tables;  ///< The workspace's relations that hold it.
};

struct PlannedCase {
  std::string id;
  std::string question;
  workspace::Location location;
  std::string expected_answer;
  bool skipped = false;
  util::Strings covers;  ///< What it declares, by the names that coverage counts.
  size_t position = 0;   ///< In its suite's file.
  bool writes = false;
  std::string content;  ///< A hash of the case as its file has it. Empty in runs that did not record it.
  size_t unjudged = 0;  ///< Its expected answers that nothing grades, for want of a judge.
  std::vector<Expected> expected;
};

struct PlannedSuite {
  std::string name;
  std::string ref;
  std::vector<PlannedCase> cases;
};

/// One of several runs that share the cases out between them.
struct Shard {
  int index = 0;  ///< From 1.
  int count = 0;
  std::string whole;      ///< A hash of the cases that they share out.
  bool filtered = false;  ///< Those are not all of their suites' cases.
};

/// What bears on a score, besides the data, the suites and the variants.
enum class Condition : uint8_t { limits, engine, agent, prompt_and_tools, charter, endpoint, luck, dbt };
using Conditions = std::map<Condition, std::string>;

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
  std::vector<CountedModel> dbt_models;        ///< Empty without dbt, when coverage counts `tables`.
  Conditions conditions;                       ///< Empty in runs that did not record them.
  bool data_may_vary = false;                  ///< The fingerprint does not vouch for all of the data.
  std::optional<Shard> shard;
  util::Strings suites_left_out;  ///< Those of the workspace that were not selected.
  bool sequential = false;        ///< Each case gets as many samples as a gate asks for, in place of `samples`.
  std::string protection;         ///< A hash of the masks, filters and policies that its expected values passed.

  bool has_expected_values() const { return !protection.empty(); }
  /// Empty when it was not recorded.
  std::string charter_hash() const {
    return conditions.contains(Condition::charter) ? conditions.at(Condition::charter) : "";
  }
  /// Whether the charter, and what it takes from dbt, are the same in both.
  bool has_rules_of(const Plan& other) const;
};

enum class Status : uint8_t { running, complete, incomplete, interrupted };

/// Why a run was made. Any but `measure` is stored as the run's trigger.
enum class Purpose : uint8_t {
  measure,   ///< To score the workspace as it stands.
  proposal,  ///< To score guides that the workspace has not adopted.
  blame,     ///< To test why another run failed.
  recheck,   ///< To sample afresh what another run broke.
  improve    ///< To prove rules for the guides.
};

/// A suite's fall below the median of its recent comparable runs.
struct Regression {
  std::string suite;
  double median = 0;
  size_t runs = 0;  ///< Of which that is the median.
  double drop = 0;
  std::string reference;  ///< The latest of them to reach the median. What follows is measured against it.
  util::Strings cases;    ///< Those that broke.
  double p_value = 1;
  util::Strings changes;
  bool caused = false;      ///< One guide changed, or one part of the docs, and nothing else.
  size_t common_cases = 0;  ///< When the rates are over only the cases that the runs share, how many those are.
  std::optional<size_t> parameters_change;  ///< Which of `changes` quotes their values, which are evidence.
};

/// How many cases, or samples, came to each verdict.
struct Tally {
  size_t passed = 0;
  size_t failed = 0;
  size_t errors = 0;
  size_t skipped = 0;

  size_t graded() const { return passed + failed; }
  size_t asked() const { return graded() + errors; }
  std::optional<double> rate() const;
  void add(Verdict verdict);
};

/// A case that passed in the baseline and fails now.
struct Break {
  std::string suite;
  std::string id;
  Tally now;                    ///< Of its fresh samples.
  std::optional<Tally> before;  ///< Of those with the baseline's guides and model, where they differ.
  bool confirmed = false;
};

/// One way in which a run's inputs differ from its baseline's.
struct InputChange {
  std::string description;
  std::string diff;  ///< The start of a guide's, as `util::line_diff` gives it.
};

/// A run against its baseline. Cases are named SUITE/ID.
struct BaselineChange {
  std::string run;
  bool other_data = false;
  size_t shared = 0;  ///< The workspace's cases that the baseline has, whether or not this run took them.
  size_t pairs = 0;   ///< Those that both runs graded.
  size_t passed_before = 0;
  util::Strings fixed;
  std::vector<Break> broken;
  util::Strings unpaired;  ///< In both runs, and without a verdict in one.
  util::Strings added;     ///< In this run alone.
  util::Strings removed;   ///< In the baseline, and no longer in the workspace.
  util::Strings unjudged;  ///< Of the unpaired and the added, those that fail now and may have passed before.
  // Each sample of a pair is held against the baseline's sample of the same number.
  size_t samples_lost = 0;
  size_t samples_gained = 0;
  bool dropped = false;  ///< More samples were lost than chance explains.
  bool gated = false;
  std::string recheck_run;
  std::string undecided;  ///< Why the fresh samples are not all there.
  Usage usage;            ///< Of the fresh samples.
  std::vector<DocChange> docs;
  std::vector<InputChange> inputs;  ///< All but the docs.
  ValueChanges values;

  size_t left_out() const { return shared - std::min(shared, pairs + unpaired.size()); }
  size_t confirmed() const { return std::ranges::count_if(broken, &Break::confirmed); }
  bool regressed() const { return dropped || confirmed() > 0; }
  bool has_doubts() const { return !undecided.empty() || !unjudged.empty(); }
};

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
  bool all_reused = false;  ///< Its verdicts all come from stored trials.
  std::string replay_of;    ///< What produced the recording; empty when a model was asked.
  std::string stop_reason;  ///< Why the run ended early.
  util::Strings notes;      ///< How requests had to differ from what was asked for.
  std::vector<Regression> regressions;
  util::Strings data_changed;  ///< The suites whose earlier runs were all on other data.
  std::optional<BaselineChange> baseline;
  std::string engine = "duckdb";  ///< Or the type of the source that ran the SQL.
  bool ranks_guides = false;      ///< It measures what each guide is worth.

  Purpose purpose() const;
  /// Whether a model was asked about the workspace as it stood, and not about a proposal or an earlier state.
  bool measures_workspace() const { return replay_of.empty() && purpose() == Purpose::measure; }
  bool is_experiment() const { return purpose() > Purpose::proposal; }
  bool is_resumable() const {
    return (status == Status::incomplete || status == Status::interrupted) && replay_of.empty() && !is_experiment();
  }
};

struct Run {
  RunHeader header;
  Plan plan;
  std::vector<Trial> trials;
  /// Set once retention has reduced the trials to their scores: the tables that their queries had read.
  std::optional<util::Strings> pruned_reads;

  /// By the first variant.
  util::Strings tables_read() const;
  /// Drops all else of its expected values, and what it says of the baseline's.
  void keep_values(KeptValues kept);
  bool is_gated() const { return plan.threshold || (header.baseline && header.baseline->gated); }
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

  Tally tally() const;
};

std::string name_of(Status status);
std::string name_of(Purpose purpose);
/// In words, which are its stored key too.
std::string name_of(Condition condition);
std::string name_of(Contrast::Kind kind);

}  // namespace datacharter::record
