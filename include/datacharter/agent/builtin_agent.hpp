#pragma once

#include <string>

#include "datacharter/agent/tools.hpp"
#include "datacharter/model/model.hpp"

namespace datacharter::agent {

struct Task {
  std::string_view system_prompt;
  model::ConversationKey key;  ///< Its question is the user's message.
  int max_turns = 0;
};

/// Lets the model call tools until it answers or cannot. An endpoint's Fault ends the transcript as an error; what
/// should stop the whole run is thrown.
record::Transcript answer(const Task& task, model::Model& model, const Tools& tools, model::Patience& patience);

}  // namespace datacharter::agent
