#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "datacharter/model/model.hpp"
#include "datacharter/util/json.hpp"

namespace datacharter::model {

/// One chat API's way of writing requests and replies.
struct Wire {
  /// The request's fields that carry the conversation.
  Json (*encode)(const Conversation& conversation);
  /// The body of a reply, streamed or not, as one document. Discarded when it is cut short or is not JSON.
  Json (*assemble)(const std::string& body);
  /// Nothing when the document is not a finished reply.
  std::optional<record::Reply> (*decode)(const Json& document);
  const char* reply_form = "a finished chat completion";
};

const Wire& openai_wire();
const Wire& ollama_wire();

// What the two have in common.

/// `write_arguments` gives a call's `function.arguments`; `name_key`, if set, names the tool in its result.
Json encode_chat(const Conversation& conversation, Json (*write_arguments)(const std::string&), const char* name_key);
/// Text, reasoning and calls from a message, with what must be sent back.
record::Reply decode_message(const Json& message);
/// A count that a server may have left out.
int64_t count_in(const Json& object, std::string_view key);

}  // namespace datacharter::model
