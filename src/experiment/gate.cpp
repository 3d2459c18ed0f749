#include "datacharter/analysis/gate.hpp"

#include "baseline_choice.hpp"
#include "datacharter/analysis/run_diff.hpp"
#include "datacharter/experiment/experiment.hpp"

namespace datacharter::experiment {

using record::Status;

namespace {

record::Design design_for(const analysis::Baseline& baseline, const record::Variant& now) {
  record::Design design;
  design.add("now", now);
  if (!baseline.variant) return design;
  record::Variant before = *baseline.variant;
  // Only the agent that is here can be run, so one that has no model to choose keeps its own.
  if (record::is_outside_agent(before.model) || record::is_outside_agent(now.model)) before.model = now.model;
  if (!before.parameters) before.parameters = now.parameters;
  if (!before.docs) before.docs = now.docs;
  design.add("baseline", before);
  return design;
}

void run_round(run::Evaluation& evaluation, std::span<const analysis::Draw> draws) {
  std::vector<run::SampleQueue> round;
  for (const analysis::Draw& draw : draws) {
    run::SampleQueue& queue =
        round.emplace_back(evaluation.queue_of(draw.of->suite, draw.of->id, draw.with_baseline ? 1 : 0));
    for (size_t i = 1; i <= draw.count; ++i) queue.waiting.push_back(static_cast<int>(draw.tally().asked() + i));
  }
  const std::vector<record::Tally> settled = evaluation.sample(std::move(round));
  for (size_t i = 0; i < draws.size(); ++i) {
    record::Tally& tally = draws[i].tally();
    tally.passed += settled[i].passed;
    tally.failed += settled[i].failed;
    tally.errors += draws[i].count - settled[i].graded();
  }
}

/// Samples the broken cases afresh, in a run of their own, and confirms those that truly broke. If that cannot be told,
/// the change says why.
void recheck(run::Session& session, record::BaselineChange& change, const analysis::Baseline& baseline,
             const record::Plan& plan) {
  run::RunSpec spec{record::Purpose::recheck, run::CaseSet(), design_for(baseline, plan.variants[0])};
  spec.samples = session.request().flags.contains("samples") ? plan.samples : analysis::samples_to_blame(spec.design);
  spec.is_last = true;
  for (const record::Break& one : change.broken) spec.cases->emplace(one.suite, one.id);
  session.observer().notice(fmt::format("sampling {} afresh, to tell a break from chance.",
                                        util::count_of(change.broken.size(), "broken case")));
  try {
    run::Evaluation& evaluation = session.prepare(spec);
    evaluation.begin();
    const record::RunHeader& header = evaluation.planned().header;
    change.recheck_run = header.id;
    if (!analysis::confirm_breaks(change, plan.shard ? plan.shard->count : 1, spec.design.variants.size() > 1,
                                  std::bind_front(run_round, std::ref(evaluation))))
      change.undecided = header.stop_reason.empty() ? "some fresh samples ended in an error." : header.stop_reason;
    record::Run fresh = evaluation.end();
    finish_run(session.history(), fresh, session.workspace().settings, [](const std::string& /*notice*/) {});
    change.usage += analysis::score(fresh).usage;
  } catch (const std::runtime_error& error) {
    change.undecided = error.what();
  }
}

void hold_to_baseline(run::Session& session, record::Run& run, const analysis::Baseline& baseline) {
  record::RunHeader& header = run.header;
  record::BaselineChange change =
      analysis::compare_with(baseline, run, analysis::score(run), session.workspace().suites);
  change.gated = header.baseline->gated;
  change.usage = header.baseline->usage;
  if (header.status == Status::complete && analysis::needs_fresh_samples(change)) {
    // A recording would only say the same again.
    for (record::Break& one : change.broken) one.confirmed = !header.replay_of.empty();
    if (header.replay_of.empty()) recheck(session, change, baseline, run.plan);
  }
  if (!change.undecided.empty() && !session.budget().exhausted().empty()) {
    header.status = Status::incomplete;
    header.stop_reason = session.budget().exhausted();
  }
  if (util::cancelled()) header.status = Status::interrupted;
  header.baseline = std::move(change);
}

}  // namespace

record::Run evaluate(run::Session& session) {
  const run::Request& request = session.request();
  run::RunSpec spec = session.requested_run();
  spec.is_last = request.baseline.empty();
  run::Evaluation& evaluation = session.prepare(std::exchange(spec, {}));
  record::RunHeader& header = evaluation.planned().header;
  // Resuming must not turn a gate off.
  const record::BaselineChange so_far = std::exchange(header.baseline, {}).value_or(record::BaselineChange());
  if (so_far.gated && !request.fail_on_regression)
    throw Error("run {} had a regression gate. Give --baseline and --fail-on-regression again.", header.id);
  std::optional<analysis::Baseline> baseline;
  if (!request.baseline.empty()) {
    baseline = load_baseline(request.baseline, session.history(), evaluation.planned(), session.workspace().suites);
    header.baseline = {.run = baseline->run, .gated = request.fail_on_regression, .usage = so_far.usage};
  }

  record::Run run = evaluation.execute();
  if (baseline) hold_to_baseline(session, run, *baseline);
  finish_run(session.history(), run, session.workspace().settings, session.observer().warning);
  return run;
}

}  // namespace datacharter::experiment
