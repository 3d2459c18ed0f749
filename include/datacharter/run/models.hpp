#pragma once

#include <memory>
#include <string>

#include "datacharter/model/endpoint.hpp"
#include "datacharter/model/model.hpp"
#include "datacharter/run/request.hpp"
#include "datacharter/workspace/settings.hpp"

namespace datacharter::run {

/// The agent's model and the judge's, from the flags and the environment.
struct Models {
  std::unique_ptr<model::Endpoint> endpoint;  ///< Null in a replay.
  std::shared_ptr<model::Model> agent;
  std::shared_ptr<model::Model> judge;  ///< Null without --judge.
  std::string agent_name;
  std::string judge_name;
  std::string replay_of;
  int recorded_max_turns = 0;
};

/// Sends nothing yet. Throws, with a hint, when no endpoint is configured.
Models choose_models(const Request& request, const workspace::Settings& settings);

/// Makes the models of an endpoint ready to be asked. `prompt_bytes` is the size of the longest system prompt.
void connect(Models& models, const Request& request, const workspace::Settings& settings, size_t prompt_bytes,
             const Observer& observer);

}  // namespace datacharter::run
