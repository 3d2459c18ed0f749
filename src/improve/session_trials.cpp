#include "session_trials.hpp"

#include "datacharter/analysis/causes.hpp"
#include "datacharter/govern/sharing.hpp"
#include "datacharter/util/hash.hpp"

namespace datacharter::improve {

namespace {

run::RunSpec spec_for(run::Session& session) {
  run::RunSpec spec = session.requested_run();
  const record::Variant current = spec.design.variants[0];
  spec.purpose = record::Purpose::improve;
  spec.threshold.reset();
  spec.design = {{current}};
  for (size_t i = 1; spec.resumes && i < spec.resumes->plan.variants.size(); ++i) {
    record::Variant& variant = spec.design.variants.emplace_back(current);
    variant.name = spec.resumes->plan.variants[i].name;
    variant.guides = spec.resumes->plan.variants[i].guides;
  }
  return spec;
}

}  // namespace

SessionTrials::SessionTrials(run::Session& session, GuideFiles& files)
    : m_session(session), m_files(files), m_spec(spec_for(session)), m_evaluation(session.prepare(m_spec)) {
  const record::Run& run = m_evaluation.planned();
  for (const record::PlannedSuite& suite : run.plan.suites) {
    for (const record::PlannedCase& one : suite.cases) {
      const std::string name = run.plan.suites.size() == 1 ? one.id : suite.name + "/" + one.id;
      if (one.skipped) {
        m_skipped.push_back(name);
      } else {
        m_cases[name] = {suite.name, one.id};
      }
    }
  }
  m_spec.resumes.reset();
  session.history().each_whole_trial(run.header.id, "", [&](record::Trial trial) {
    const Key key{trial.variant, trial.suite, trial.case_id, trial.sample};
    (trial.verdict == record::Verdict::error ? m_to_retry : m_trials)[key] = std::move(trial);
  });
}

size_t SessionTrials::variant_for(const Rules& rules) {
  const std::string key = util::hash(util::map(rules, [](const Rule& rule) { return rule.guide + " " + rule.text; }));
  if (!m_variants.contains(key)) {
    record::Design& design = m_spec.design;
    const std::string name =
        design.add(fmt::format("rules-{}", design.variants.size()), m_files.with_rules(current(), rules));
    m_variants[key] =
        static_cast<size_t>(std::ranges::find(design.variants, name, &record::Variant::name) - design.variants.begin());
  }
  return m_variants.at(key);
}

std::vector<SessionTrials::Key> SessionTrials::keys_of(const Question& question, size_t variant) const {
  const auto& [suite, id] = m_cases.at(question.name);
  std::vector<Key> keys;
  for (int sample = 1; sample <= m_spec.samples; ++sample)
    keys.emplace_back(m_spec.design.variants[variant].name, suite, id, (question.repeat * m_spec.samples) + sample);
  return keys;
}

void SessionTrials::sample(std::vector<run::SampleQueue> queues, const std::set<Key>& asked) {
  // Each variant's trials together, for the sake of a server's cache.
  std::ranges::stable_sort(queues, {}, [](const run::SampleQueue& queue) { return queue.case_variant.variant; });
  m_evaluation.sample(std::move(queues));
  const record::RunHeader& header = m_evaluation.planned().header;
  if (util::cancelled() || !header.stop_reason.empty()) throw RunStopped();
  for (record::Trial& trial : m_session.history().load(header.id).trials) {
    const Key key{trial.variant, trial.suite, trial.case_id, trial.sample};
    if (asked.contains(key) && trial.is_finished()) m_trials[key] = std::move(trial);
  }
}

Attempt SessionTrials::attempt_from(const std::vector<Key>& keys) const {
  analysis::Outcome outcome;
  for (const Key& key : keys) {
    if (!m_trials.contains(key)) continue;
    outcome.trials.push_back(&m_trials.at(key));
    outcome.samples.add(m_trials.at(key).verdict);
  }
  outcome.verdict = analysis::majority(outcome.samples, keys.size());
  Attempt attempt{outcome.verdict, !analysis::witness_of(outcome).empty(),
                  analysis::causes_of(outcome, govern::for_sharing)};
  std::erase_if(attempt.causes, [](const record::Cause& cause) { return !cause.confirmed; });
  for (const record::Trial* trial : outcome.trials) {
    const auto& queries = trial->transcript.queries;
    if (trial->verdict == record::Verdict::fail && !queries.empty() && !m_evaluation.runner().may_quote_raw_data)
      attempt.sql = queries.back().sql;
  }
  return attempt;
}

std::vector<Attempt> SessionTrials::ask(const std::vector<Question>& questions) {
  std::vector<size_t> variants;
  for (const Question& question : questions) variants.push_back(variant_for(question.rules));
  if (m_spec.design.variants.size() > m_evaluation.planned().plan.variants.size()) m_evaluation.add_variants(m_spec);

  std::vector<run::SampleQueue> queues;
  std::set<Key> asked;
  for (size_t i = 0; i < questions.size(); ++i) {
    const auto& [suite, id] = m_cases.at(questions[i].name);
    run::SampleQueue queue = m_evaluation.queue_of(suite, id, variants[i]);
    for (const Key& key : keys_of(questions[i], variants[i])) {
      if (m_trials.contains(key)) queue.settled.add(m_trials.at(key).verdict);
      if (m_trials.contains(key) || !asked.insert(key).second) continue;
      queue.waiting.push_back(std::get<int>(key));
      if (auto earlier = m_to_retry.extract(key)) queue.errored[std::get<int>(key)] = std::move(earlier.mapped());
    }
    if (!queue.waiting.empty()) queues.push_back(std::move(queue));
  }
  // The starting point is the latest run, for as much of it as still holds.
  const auto is_start = [](const Question& question) { return question.rules.empty() && question.repeat == 0; };
  m_evaluation.set_reuse(m_spec.reuse || std::ranges::all_of(questions, is_start));
  if (!queues.empty()) sample(std::move(queues), asked);

  std::vector<Attempt> attempts;
  for (size_t i = 0; i < questions.size(); ++i) {
    attempts.push_back(attempt_from(keys_of(questions[i], variants[i])));
    if (attempts.back().verdict == record::Verdict::error) m_errors.insert(questions[i].name);
  }
  return attempts;
}

}  // namespace datacharter::improve
