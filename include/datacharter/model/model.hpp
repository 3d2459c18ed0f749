#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "datacharter/record/event.hpp"
#include "datacharter/record/transcript.hpp"
#include "datacharter/util/error.hpp"
#include "datacharter/util/json.hpp"

namespace datacharter::model {

/// The endpoint failed this trial, which is an error and never a wrong answer.
class Fault : public Error {
public:
  using Error::Error;
};

/// The endpoint would fail every trial, so the run stops.
class FatalFault : public Error {
public:
  using Error::Error;
};

/// Finds a conversation in a recording. Our own wording is no part of it.
struct ConversationKey {
  std::string question;
  std::string context;  ///< A hash of the guides' text, or of what the judge compares.
  int sample = 1;
  std::string case_name;            ///< Only tells apart cases that ask the same question.
  std::optional<std::string> docs;  ///< A hash of them. A judge has none, and recordings of 0.3.0 did not note them.
};

struct ToolSpec {
  std::string name;
  std::string description;
  std::shared_ptr<const Json> parameters;  ///< A JSON Schema.
  bool writes = false;
};

struct Conversation {
  std::string_view system;
  std::string_view question;
  std::span<const record::Turn> turns;
  std::span<const ToolSpec> tools;
  const ConversationKey* key = nullptr;
  std::function<void()> before_retry;  ///< For a request that may have had effects.

  /// Caches take no prefix under 1,024 tokens, of which the tools are a few hundred.
  bool is_worth_caching() const { return system.size() >= 2500; }
};

/// One trial's account with its models: the time that it may still wait, where it says what it is doing, and its bill.
struct TrialContext {
  double seconds_left = 0;
  std::function<void(std::string)> report = [](const std::string&) {};
  record::Usage spent;
  std::function<void(record::Event)> emit = [](record::Event) {};
};

/// Safe to call from many threads.
class Model {
public:
  virtual ~Model() = default;

  /// The next message. Throws Fault or FatalFault.
  virtual record::Reply reply(const Conversation& conversation, TrialContext& trial_context) = 0;
  /// The same for two models only if they are asked in the same way. Empty when that cannot be told.
  virtual std::string identity() const = 0;
};

}  // namespace datacharter::model
