#include "datacharter/analysis/scorecard.hpp"
#include "datacharter/run/session.hpp"
#include "datacharter/util/process.hpp"
#include "datacharter/util/random.hpp"
#include "estimate.hpp"
#include "stored_run.hpp"

namespace datacharter::run {

using record::Status;

namespace {

std::string trigger_of(record::Purpose purpose, const Request& request) {
  if (purpose != record::Purpose::measure) return name_of(purpose);
  if (!request.trigger.empty()) return request.trigger;
  return util::is_one_of(util::lower(util::environment("CI")), {"", "false", "0"}) ? "manual" : "ci";
}

/// A model's variants together, and those whose prompts start most like the first before the rest. Each then finds in
/// a server's cache as much as any order could leave there.
std::vector<size_t> order_for_caches(const std::vector<record::Variant>& variants) {
  std::vector<std::tuple<ptrdiff_t, ptrdiff_t, size_t>> ranks;
  for (const record::Variant& variant : variants) {
    const std::string& first = variants[0].system_prompt;
    ranks.emplace_back(std::ranges::find(variants, variant.model, &record::Variant::model) - variants.begin(),
                       first.end() - std::ranges::mismatch(first, variant.system_prompt).in1, ranks.size());
  }
  std::ranges::sort(ranks);
  std::vector<size_t> order;
  for (const auto& [model, unshared, index] : ranks) order.push_back(index);
  return order;
}

}  // namespace

Evaluation::Evaluation(Session& session, const RunSpec& spec, util::Clock::time_point started)
    : m_session(session),
      m_started(started),
      m_is_last(spec.is_last),
      m_options{spec.samples, spec.stop_early, session.m_workspace.settings.jobs},
      m_selection(spec.cases ? select_cases(session.m_workspace, {.only = spec.cases}) : session.m_selection) {
  const Observer& observer = session.m_observer;
  const Models& models = session.m_models;
  const workspace::Settings& settings = session.m_workspace.settings;
  make_plan(spec);
  m_agents = connect(models, settings, m_run.plan.variants, observer);
  if (!models.recording) hash_inputs();
  m_run.header = {.id = util::random_token().substr(0, 10),
                  .trigger = trigger_of(spec.purpose, session.m_request),
                  .model = m_run.plan.variants[0].model,
                  .fingerprint = session.m_fingerprint,
                  .commit = session.m_commit.get(),
                  .started = util::utc_now(),
                  .filtered = spec.cases || spec.shard || is_filtered(m_selection),
                  .replay_of = models.replay_of};
  m_run.header.ranks_guides =
      std::ranges::count(m_run.plan.contrasts, record::Contrast::Kind::ablation, &record::Contrast::kind) > 0;

  if (const record::Run* repeated = session.m_repeats) {
    for (const auto& name : require_repeatable(*repeated, m_run))
      observer.notice(
          fmt::format("{} changed since run {}, and every variant has that change.", name, repeated->header.id));
  }
  if (const auto& unfinished = spec.resumes) {
    require_same_inputs(*unfinished, m_run);
    observer.notice(
        fmt::format("resuming run {}, which has finished {}.", unfinished->header.id,
                    util::count_of(std::ranges::count_if(unfinished->trials, &record::Trial::is_finished), "trial")));
    m_run.header = unfinished->header;
    m_run.header.status = Status::running;
    m_run.header.stop_reason.clear();
  }

  const bool reusable = !models.recording && !models.outside && !m_run.plan.data_may_vary;
  if (spec.reuse && !reusable) {
    observer.notice(models.outside ? "nothing is reused: an outside agent may have changed."
                                   : "nothing is reused: a source is remote, or a view or a row filter reads the "
                                     "clock or other files, so the data may have changed.");
  }
  // An outside agent may have a connection of its own. Only a recording of one allows so many turns.
  const bool may_quote = models.outside || models.recorded_max_turns > agent::OutsideAgent::k_most_calls;
  m_runner.emplace(TrialRunner{m_run.header.id, settings, *session.m_data, *session.m_tools, *session.m_references,
                               *session.m_diagnoser, session.history(), m_agents.judge.get(), spec.reuse, reusable,
                               may_quote, observer.event, models.secrets()});
}

SampleQueue Evaluation::queue_of(const std::string& suite, const std::string& id, size_t variant) const {
  const auto selected = std::ranges::find(m_selection, suite, [](const auto& one) { return one.suite->name; });
  return {{selected->suite, *std::ranges::find(selected->cases, id, &workspace::Case::id),
           &m_run.plan.variants[variant], m_agents.by_variant[variant].get()}};
}

std::vector<SampleQueue> Evaluation::pending_queues() {
  const record::Plan& plan = m_run.plan;
  std::vector<SampleQueue> all;
  std::map<std::array<std::string_view, 3>, size_t> index;
  for (const size_t v : order_for_caches(plan.variants)) {
    for (size_t s = 0; s < plan.suites.size(); ++s) {
      const auto& [suite, cases] = m_selection[s];
      for (size_t c = 0; c < cases.size(); ++c) {
        if (plan.suites[s].cases[c].skipped) continue;
        if (m_session.m_request.resume) index[{suite->name, cases[c]->id, plan.variants[v].name}] = all.size();
        all.push_back({{suite, cases[c], &plan.variants[v], m_agents.by_variant[v].get()}});
        for (int sample = 1; sample <= plan.samples; ++sample) all.back().waiting.push_back(sample);
      }
    }
  }
  m_session.history().each_whole_trial(m_run.header.id, "", [&](record::Trial trial) {
    SampleQueue& queue = all[index.at({trial.suite, trial.case_id, trial.variant})];
    if (trial.verdict == record::Verdict::error) {
      queue.errored[trial.sample] = std::move(trial);
    } else {
      queue.settled.add(trial.verdict);
      std::erase(queue.waiting, trial.sample);
    }
  });
  return all;
}

record::Run Evaluation::execute() {
  begin();
  std::vector<SampleQueue> queues = pending_queues();
  const std::string bill =
      estimate_bill(queues, m_session.m_workspace.settings, *m_session.m_tools, m_session.history());
  if (!bill.empty()) m_session.m_observer.notice(m_runner->reuse ? bill + " What is reused is free." : bill);
  sample(std::move(queues));
  return end();
}

void Evaluation::begin() {
  if (const auto* engine = m_session.workspace().charter.engine_source()) m_run.header.engine = name_of(engine->type);
  m_session.m_data->tag_queries(m_run.header.id);
  m_session.m_observer.starting(m_run.header.id);
  m_session.history().begin(m_run.header, m_run.plan);
}

void Evaluation::add_variants(const RunSpec& spec) {
  make_plan(spec);
  m_agents.by_variant.resize(m_run.plan.variants.size(), m_agents.by_variant[0]);
  if (!m_session.m_models.recording) hash_inputs();
  m_session.history().set_plan(m_run.header.id, m_run.plan);
}

void Evaluation::set_reuse(bool reuse) {
  m_runner->reuse = reuse;
}

std::vector<record::Tally> Evaluation::sample(std::vector<SampleQueue> queues) {
  if (util::cancelled()) return std::vector<record::Tally>(queues.size());
  m_scheduler = std::make_unique<Scheduler>(std::move(queues), *m_runner, m_session.m_budget, m_options);
  if (std::string reason = m_scheduler->run(m_session.m_observer); !reason.empty())
    m_run.header.stop_reason = std::move(reason);
  return m_scheduler->settled();
}

record::Run Evaluation::end() {
  if (!has_stragglers()) m_scheduler.reset();
  if (m_is_last && !m_session.has_stragglers()) m_session.release_data();

  record::Run run = m_session.history().load(m_run.header.id);
  record::RunHeader& header = run.header;
  header.seconds += util::seconds_since(m_started);
  header.stop_reason = m_run.header.stop_reason;
  header.status =
      analysis::score(run).has_errors || !header.stop_reason.empty() ? Status::incomplete : Status::complete;
  if (util::cancelled()) header.status = Status::interrupted;
  const Models& models = m_session.m_models;
  models.endpoints->remember_paces(models.outside ? models.outside->endpoint() : nullptr);
  for (const auto& note : models.endpoints->notes()) {
    if (!util::has(header.notes, note)) header.notes.push_back(note);
  }
  return run;
}

}  // namespace datacharter::run
