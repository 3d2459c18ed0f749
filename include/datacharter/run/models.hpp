#pragma once

#include <memory>
#include <string>

#include "datacharter/agent/outside_agent.hpp"
#include "datacharter/engine/engine.hpp"
#include "datacharter/model/model.hpp"
#include "datacharter/run/endpoints.hpp"
#include "datacharter/run/request.hpp"
#include "datacharter/workspace/settings.hpp"

namespace datacharter::run {

/// The agents' models and the judge's, from the flags and the environment.
struct Models {
  std::unique_ptr<Endpoints> endpoints;
  std::shared_ptr<agent::OutsideAgent> outside;
  std::shared_ptr<model::Model> recording;  ///< Null unless it is a replay.
  util::Strings agent_names;                ///< The run's own, then its rivals.
  std::string judge_name;
  std::string replay_of;
  int recorded_max_turns = 0;

  /// The credentials of its servers and its agent.
  util::Secrets secrets() const;
};

/// Who is asked in one run.
struct Agents {
  std::vector<std::shared_ptr<agent::Agent>> by_variant;
  std::shared_ptr<model::Model> judge;  ///< Null without --judge.
};

/// Sends nothing yet. Throws, with a hint, when no endpoint is configured.
Models choose_models(const Request& request, const engine::Dataset& data, store::History& history,
                     const Observer& observer);

/// By the model's name as it was given, or else without its provider.
std::optional<workspace::Price> price_of(const workspace::Settings& settings, const std::string& name);

/// A model that is asked without tools. `takes_parameters`: the settings' are meant for it, and not for another.
std::shared_ptr<model::Model> open_drafting_model(Endpoints& endpoints, const workspace::Settings& settings,
                                                  const std::string& name, bool takes_parameters, size_t prompt_bytes,
                                                  const Observer& observer);

/// Makes each variant's agent, and the judge, ready to be asked.
Agents connect(const Models& models, const workspace::Settings& settings, const std::vector<record::Variant>& variants,
               const Observer& observer);

}  // namespace datacharter::run
