#pragma once

#include <exception>
#include <optional>
#include <string>

#include "datacharter/agent/agent.hpp"
#include "datacharter/diagnose/diagnoser.hpp"
#include "datacharter/grade/references.hpp"
#include "datacharter/store/history.hpp"

namespace datacharter::run {

/// One case under one variant.
struct CaseVariant {
  const workspace::Suite* suite = nullptr;
  const workspace::Case* source = nullptr;
  const record::Variant* variant = nullptr;
  agent::Agent* agent = nullptr;

  bool is_outside() const { return agent->kind() == agent::Agent::Kind::outside; }
};

/// Finds the trial's conversation in a recording. It covers the case's follow-ups, class and setup too.
model::ConversationKey key_of(const CaseVariant& case_variant, int sample);

/// Takes one trial from question to stored verdict. Safe to call from many threads.
struct TrialRunner {
  const std::string& run_id;
  const workspace::Settings& settings;
  engine::Dataset& data;
  const agent::Tools& tools;
  const grade::References& references;
  diagnose::Diagnoser& diagnoser;
  store::History& history;
  model::Model* judge_model = nullptr;
  bool reuse = false;
  bool reusable = false;  ///< Whether this run's inputs vouch for its transcripts.
  bool may_quote_raw_data = false;
  std::function<void(const record::Event&)> on_event;
  util::Secrets secrets;

  /// `earlier` is this run's own try at the trial, if that ended in an error. The result has only what was spent now.
  record::Trial run(const CaseVariant& case_variant, int sample, const record::Trial* earlier,
                    const std::function<void(std::string)>& report) const;

private:
  /// A stored transcript that can be graded, or continued, in place of asking again.
  std::optional<record::Trial> recall(const std::string& inputs, const record::Trial* earlier, bool outside) const;
  /// Gets each question answered and checked. False when the transcript's SQL no longer does what it did.
  bool run_attempt(record::Trial& trial, const CaseVariant& case_variant, model::TrialContext& trial_context) const;
  bool ask_questions(record::Trial& trial, const CaseVariant& case_variant, const agent::Tools& own_tools,
                     engine::PrivateCopy* copy, model::TrialContext& trial_context) const;
  /// For a trial that has passed. It may change the verdict, if lucky passes are to fail.
  void look_for_luck(record::Trial& trial, const workspace::Case& eval_case) const;
  void look_for_causes(record::Trial& trial, const workspace::Case& eval_case) const;
  grade::Evidence evidence_for(const record::Trial& trial, const workspace::Case& eval_case, size_t question,
                               engine::Engine& database, engine::PrivateCopy* copy = nullptr) const;
  void judge(record::Trial& trial, const CaseVariant& case_variant, model::TrialContext& trial_context) const;
};

}  // namespace datacharter::run
