#pragma once

#include <exception>
#include <optional>
#include <string>

#include "datacharter/agent/tools.hpp"
#include "datacharter/grade/references.hpp"
#include "datacharter/run/models.hpp"
#include "datacharter/store/history.hpp"

namespace datacharter::run {

/// One case under one variant.
struct Assignment {
  const record::PlannedSuite* suite = nullptr;
  const record::PlannedCase* planned = nullptr;
  const workspace::Case* source = nullptr;
  const record::Variant* variant = nullptr;
  model::Model* model = nullptr;
};

/// Takes one trial from question to stored verdict. Safe to call from many threads.
struct TrialRunner {
  const std::string& run_id;
  const workspace::Settings& settings;
  const Models& models;
  data::GovernedData& data;
  const agent::Tools& tools;
  const grade::References& references;
  store::History& history;
  bool reuse = false;
  bool reusable = false;  ///< Whether this run's inputs vouch for its transcripts.

  /// `earlier` is this run's own try at the trial, if that ended in an error. The result has only what was spent now.
  record::Trial run(const Assignment& assignment, int sample, const record::Trial* earlier,
                    const std::function<void(std::string)>& report) const;

private:
  /// A stored transcript that can be graded, or continued, in place of asking again.
  std::optional<record::Trial> recall(const Assignment& assignment, const std::string& inputs,
                                      const record::Trial* earlier) const;
  void grade(record::Trial& trial, const Assignment& assignment, const model::ConversationKey& key,
             model::Patience& patience) const;
};

}  // namespace datacharter::run
