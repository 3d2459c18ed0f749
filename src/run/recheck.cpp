#include "datacharter/run/recheck.hpp"

#include <nlohmann/json.hpp>

#include "datacharter/run/blame_request.hpp"
#include "datacharter/run/evaluation.hpp"
#include "datacharter/util/files.hpp"

namespace datacharter::run {

namespace {

constexpr size_t k_largest_report_megabytes = 1024;

/// The latest of those that have the most to say: a case that the baseline lacks cannot break.
std::string last_complete(store::History& history, const util::Strings& wanted) {
  std::string best;
  std::pair<size_t, bool> most;
  for (const auto& [header, suites] : history.list()) {
    if (header.status != record::Status::complete || header.is_experiment() || header.trigger == record::k_proposal)
      continue;
    // Or else trying again would turn a gate green.
    if (header.baseline && (header.baseline->confirmed() > 0 || !header.baseline->undecided.empty())) continue;
    const std::pair<size_t, bool> covers(
        std::ranges::count_if(suites, [&](const auto& one) { return util::has(wanted, one.suite); }), !header.filtered);
    if (best.empty() || covers > most) std::tie(best, most) = std::pair(header.id, covers);
  }
  if (best.empty()) throw Error("there is no complete run yet.");
  return best;
}

record::Design design_for(const analysis::Baseline& baseline, const record::Variant& now) {
  record::Design design;
  design.add("now", now);
  if (!baseline.variant) return design;
  record::Variant before = *baseline.variant;
  // Only the agent that is here can be run, so one that has no model to choose keeps its own.
  if (record::is_outside_agent(before.model) || record::is_outside_agent(now.model)) before.model = now.model;
  if (!before.parameters) before.parameters = now.parameters;
  design.add("baseline", before);
  return design;
}

}  // namespace

Json read_report(const std::filesystem::path& file) {
  const std::string text = util::read_text(file, k_largest_report_megabytes);
  if (const std::string excess = util::passed_json_limit(text); !excess.empty())
    throw Error("{}: {}.", file.string(), excess);
  return util::parse_json(text);
}

analysis::Baseline load_baseline(const std::string& name, store::History& history, const util::Strings& suites) {
  try {
    const bool is_file = std::filesystem::exists(name) || util::contains_any(name, {".", "/"});
    analysis::Baseline baseline =
        is_file ? analysis::baseline_of(read_report(name))
                : analysis::baseline_of(
                      history.load(name == "last" ? last_complete(history, suites) : history.resolve(name)));
    if (baseline.graded.empty()) throw Error("nothing was graded in it.");
    return baseline;
  } catch (const Error& error) {
    const std::string_view reason = error.what();
    throw Error("--baseline {}{}", reason.starts_with(name + ":") ? "" : name + ": ", reason);
  }
}

void recheck(record::BaselineChange& change, const analysis::Baseline& baseline, const record::Run& run,
             const Request& request, const Observer& observer) {
  // A recording would only say the same again.
  if (!run.header.replay_of.empty()) {
    for (record::Break& one : change.broken) one.confirmed = true;
    return;
  }
  Experiment experiment{.design = design_for(baseline, run.plan.variants[0]), .repeats = {run.header, run.plan}};
  for (const record::Break& one : change.broken) experiment.cases.emplace(one.suite, one.id);
  Request given{.root = request.root, .flags = request.flags, .headers = request.headers, .agent = request.agent};
  const int samples = analysis::samples_to_confirm(change.broken.size());
  given.flags["samples"] = {std::to_string(samples)};
  observer.notice(fmt::format("sampling {} afresh, {} times, to tell a break from chance.",
                              util::count_of(change.broken.size(), "broken case"), samples));

  // The workspace's notices were given a moment ago.
  Observer quiet = observer;
  quiet.notice = [](const std::string&) {};
  try {
    const record::Run again =
        Evaluation(experiment_request(run, std::move(experiment), record::k_recheck, given), quiet).execute();
    change.recheck_run = again.header.id;
    change.undecided = again.header.stop_reason;
    const analysis::Scorecard card = analysis::score(again);
    for (const analysis::SuiteScore& suite : card.suites) {
      for (const analysis::CaseScore& scored : suite.cases) {
        record::Break& one = *std::ranges::find_if(change.broken, [&](const auto& listed) {
          return listed.suite == suite.planned->name && listed.id == scored.planned->id;
        });
        one.now = scored.main().samples;
        if (scored.by_variant.size() > 1) one.before = scored.by_variant[1].samples;
        const bool whole =
            std::cmp_equal(one.now.graded(), samples) && (!one.before || std::cmp_equal(one.before->graded(), samples));
        one.confirmed = whole && analysis::is_confirmed(one, change.broken.size(),
                                                        !analysis::can_rerun(baseline, run, *suite.planned));
        const bool cleared = !one.before && one.now.passed > 0;
        if (!whole && !cleared && change.undecided.empty()) change.undecided = "some fresh samples ended in an error.";
      }
    }
  } catch (const Error& error) {
    change.undecided = error.what();
  }
}

}  // namespace datacharter::run
