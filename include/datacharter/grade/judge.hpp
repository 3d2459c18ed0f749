#pragma once

#include <optional>
#include <string>

#include "datacharter/model/model.hpp"
#include "datacharter/record/run.hpp"

namespace datacharter::grade {

struct Ruling {
  bool passed = false;
  std::string reason;
};

/// A JSON object with a verdict, bare or among other text, or just the word. Nothing for anything less clear.
std::optional<Ruling> read_ruling(const std::string& reply);

/// `agent` is the key of the conversation that is judged.
model::ConversationKey judge_key(const model::ConversationKey& agent, const std::string& expected_answer,
                                 const std::string& answer);

/// Has a model compare the transcript's answer with the expected one, and keeps its replies in the transcript. A
/// ruling already there, by the same judge on the same texts, stands.
record::Check judge(model::Model& model, const model::ConversationKey& agent, const std::string& expected_answer,
                    record::Transcript& transcript, model::Patience& patience);

}  // namespace datacharter::grade
