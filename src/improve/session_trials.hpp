#pragma once

#include "datacharter/run/session.hpp"
#include "guide_files.hpp"

namespace datacharter::improve {

/// The run was cancelled, or says in its header why it stopped.
class RunStopped : public std::exception {};

/// Asks through one stored run, which gains a variant for each set of rules. A resumed run answers from its stored
/// trials, so the same steps lead back to where it stopped.
class SessionTrials : public Trials {
public:
  struct Case {
    std::string suite;
    std::string id;
  };

  SessionTrials(run::Session& session, GuideFiles& files);

  /// By name, without those that cannot be graded.
  const std::map<std::string, Case>& cases() const { return m_cases; }
  const record::Variant& current() const { return m_spec.design.variants[0]; }
  run::Evaluation& evaluation() { return m_evaluation; }
  const util::Strings& skipped() const { return m_skipped; }
  util::Strings errors() const { return {m_errors.begin(), m_errors.end()}; }

  /// Throws RunStopped.
  std::vector<Attempt> ask(const std::vector<Question>& questions) override;

private:
  using Key = std::tuple<std::string, std::string, std::string, int>;  ///< Variant, suite, case and sample.

  size_t variant_for(const Rules& rules);
  std::vector<Key> keys_of(const Question& question, size_t variant) const;
  void sample(std::vector<run::SampleQueue> queues, const std::set<Key>& asked);
  Attempt attempt_from(const std::vector<Key>& keys) const;

  run::Session& m_session;
  GuideFiles& m_files;
  run::RunSpec m_spec;
  run::Evaluation& m_evaluation;
  std::map<std::string, Case> m_cases;
  std::map<std::string, size_t> m_variants;  ///< By a hash of the rules.
  std::map<Key, record::Trial> m_trials;
  std::map<Key, record::Trial> m_to_retry;
  std::set<std::string> m_errors;
  util::Strings m_skipped;
};

}  // namespace datacharter::improve
