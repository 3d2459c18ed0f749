#include "datacharter/model/wire.hpp"

#include <nlohmann/json.hpp>

namespace datacharter::model {

using util::member;
using util::text_of;

namespace {

/// Some servers refuse a message without these, and others one with any field that they did not send.
std::string echo_of(const Json& object) {
  Json echo;
  for (const char* key : {"extra_content", "reasoning_content", "reasoning_details", "thinking"}) {
    if (!member(object, key).is_null()) echo[key] = member(object, key);
  }
  return echo.is_null() ? "" : util::dump(echo);
}

Json with_echo(Json object, const std::string& echo) {
  if (const Json fields = util::parse_json(echo); fields.is_object()) object.update(fields);
  return object;
}

record::ToolCall decode_call(const Json& call, const Json& function) {
  return {text_of(call, "id"), text_of(function, "name"), util::as_text(member(function, "arguments")), echo_of(call)};
}

void read_content(const Json& content, std::string& text, std::string& reasoning) {
  if (content.is_string()) text += content.get<std::string>();
  if (!content.is_array()) return;
  for (const Json& part : content) {
    if (text_of(part, "type") == "thinking") {
      read_content(member(part, "thinking"), reasoning, reasoning);
    } else {
      text += text_of(part, "text");
    }
  }
}

}  // namespace

Json encode_chat(const Conversation& conversation, Json (*write_arguments)(const std::string&), const char* name_key) {
  const auto message = [](const char* role, std::string_view content) {
    Json one;
    one["role"] = role;
    one["content"] = content;
    return one;
  };
  Json messages = Json::array({message("system", conversation.system), message("user", conversation.question)});
  for (const record::Turn& turn : conversation.turns) {
    const auto& calls = turn.reply.calls;
    Json said = with_echo(message("assistant", turn.reply.text), turn.reply.echo);
    for (const auto& call : calls) {
      // Servers parse the history's arguments, and turn down the whole request over a bad one.
      const std::string arguments = util::parse_json(call.arguments).is_object() ? call.arguments : "{}";
      const Json function = {{"name", call.name.empty() ? "unnamed" : call.name},
                             {"arguments", write_arguments(arguments)}};
      said["tool_calls"].push_back(
          with_echo({{"id", call.id}, {"type", "function"}, {"function", function}}, call.echo));
    }
    messages.push_back(std::move(said));
    for (size_t i = 0; i < turn.outputs.size(); ++i) {
      Json& result = messages.emplace_back(message(calls.empty() ? "user" : "tool", turn.outputs[i]));
      if (calls.empty()) continue;
      result["tool_call_id"] = calls[i].id;
      if (name_key) result[name_key] = calls[i].name;
    }
  }
  return {{"messages", std::move(messages)}};
}

record::Reply decode_message(const Json& message) {
  record::Reply reply{.echo = echo_of(message)};
  read_content(member(message, "content"), reply.text, reply.reasoning);
  for (const char* key : {"reasoning_content", "reasoning", "thinking"}) {
    if (reply.reasoning.empty()) reply.reasoning = text_of(message, key);
  }
  for (const Json& call : member(message, "tool_calls"))
    reply.calls.push_back(decode_call(call, member(call, "function")));
  if (const Json& old_style = member(message, "function_call"); reply.calls.empty() && old_style.is_object()) {
    reply.calls.push_back(decode_call(old_style, old_style));
  }
  if (reply.note = text_of(message, "refusal"); !reply.note.empty()) reply.ending = record::Ending::refused;
  return reply;
}

int64_t count_in(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_number() ? static_cast<int64_t>(std::clamp(value.get<double>(), 0.0, 1e15)) : 0;
}

}  // namespace datacharter::model
