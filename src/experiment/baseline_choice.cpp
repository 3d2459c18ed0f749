#include "baseline_choice.hpp"

#include <nlohmann/json.hpp>

#include "datacharter/experiment/experiment.hpp"
#include "datacharter/util/error.hpp"
#include "datacharter/util/files.hpp"

namespace datacharter::experiment {

namespace {

constexpr size_t k_largest_report_megabytes = 1024;

/// A plain run's breaks are looked for this far back.
constexpr size_t k_most_runs_compared = 100;

bool may_be_baseline(const record::RunHeader& earlier, const record::RunHeader& now) {
  const auto& change = earlier.baseline;
  const bool failed_gate = change && (change->regressed() || (change->gated && change->has_doubts()));
  return earlier.status == record::Status::complete && !failed_gate && earlier.purpose() == record::Purpose::measure &&
         (earlier.replay_of.empty() || !now.replay_of.empty());
}

bool has_same_settings(const record::Plan& earlier, const record::Plan& now) {
  return earlier.variants[0].parameters == now.variants[0].parameters && earlier.judge_model == now.judge_model &&
         earlier.flags.contains("outside_agent") == now.flags.contains("outside_agent");
}

/// The runs that are most like this one, newest first. Its cases count first, since one that the baseline lacks cannot
/// break.
std::vector<record::RunHeader> most_like(store::History& history, const record::Run& run) {
  using Likeness = std::tuple<size_t, bool, bool, bool>;
  const util::Strings wanted = util::map(run.plan.suites, &record::PlannedSuite::name);
  std::vector<record::RunHeader> best;
  Likeness most;
  for (const auto& [header, suites] : history.list()) {
    if (!may_be_baseline(header, run.header)) continue;
    const bool same_model = header.model == run.header.model;
    Likeness likeness(std::ranges::count_if(suites, [&](const auto& one) { return util::has(wanted, one.suite); }),
                      !header.filtered, same_model, same_model);
    if (likeness < most || (likeness == most && best.size() == k_most_runs_compared)) continue;
    std::get<3>(likeness) = same_model && has_same_settings(history.plan_of(header.id), run.plan);
    if (likeness > most) best.clear();
    most = std::max(most, likeness);
    if (likeness == most) best.push_back(header);
  }
  if (best.empty()) throw Error("there is no complete run yet that asked a model and did not regress.");
  return best;
}

/// A run that regressed is passed over, or else one plain run would turn a gate green.
analysis::Baseline last_like(store::History& history, const record::Run& run,
                             std::span<const workspace::Suite> suites) {
  std::vector<analysis::Baseline> runs;
  for (const record::RunHeader& header : most_like(history, run)) {
    runs.push_back(analysis::baseline_of(history.load(header.id)));
    // A gate that held has vouched for its run.
    if (header.baseline && header.baseline->gated) break;
  }
  std::ranges::reverse(runs);
  return analysis::last_unregressed(runs, suites);
}

}  // namespace

Json read_report(const std::filesystem::path& file) {
  const std::string text = util::read_text(file, k_largest_report_megabytes);
  if (const std::string excess = util::passed_json_limit(text); !excess.empty())
    throw Error("{}: {}.", file.string(), excess);
  return util::parse_json(text);
}

bool has_cases_left_out(const std::filesystem::path& baseline_file, const record::Run& run) try {
  if ((!run.header.filtered && run.plan.suites_left_out.empty()) || !std::filesystem::is_regular_file(baseline_file))
    return false;
  const analysis::Baseline saved = analysis::baseline_of(read_report(baseline_file));
  const auto is_left_out = [&](const analysis::Baseline::Case& one) {
    const auto suite = std::ranges::find(run.plan.suites, one.suite, &record::PlannedSuite::name);
    if (suite == run.plan.suites.end()) return run.header.filtered || util::has(run.plan.suites_left_out, one.suite);
    return run.header.filtered && std::ranges::count(suite->cases, one.id, &record::PlannedCase::id) == 0;
  };
  return std::ranges::any_of(saved.cases, is_left_out);
} catch (const Error&) {
  return false;
}

analysis::Baseline load_baseline(const std::string& name, store::History& history, const record::Run& run,
                                 std::span<const workspace::Suite> suites) {
  const bool is_file = std::filesystem::exists(name) || util::contains_any(name, {".", "/"});
  std::string place = "--baseline ";
  try {
    const Json report = is_file ? read_report(name) : Json();
    place += name + ": ";
    analysis::Baseline baseline = is_file          ? analysis::baseline_of(report)
                                  : name == "last" ? last_like(history, run, suites)
                                                   : analysis::baseline_of(history.load(history.resolve(name)));
    if (std::ranges::none_of(baseline.cases, [](const auto& one) { return one.passed.has_value(); }))
      throw Error("nothing was graded in it.");
    return baseline;
  } catch (const Error& error) {
    throw Error("{}{}", place, error.what());
  }
}

}  // namespace datacharter::experiment
