#include "datacharter/agent/builtin_agent.hpp"

#include <nlohmann/json.hpp>

#include "datacharter/model/final_text.hpp"
#include "datacharter/util/json.hpp"

namespace datacharter::agent {

using record::Ending;

namespace {

constexpr size_t k_most_calls_a_turn = 32;

void end(record::Transcript& transcript, Ending ending, const std::string& detail) {
  const auto reason = [&]() -> std::string {
    switch (ending) {
      case Ending::turn_limit: return "the agent was still calling tools at the turn limit";
      case Ending::cut_off: return "the reply was cut off at the token limit";
      case Ending::context_overflow: return "the conversation outgrew the model's context";
      case Ending::refused: return "the model refused, or was filtered";
      case Ending::empty_reply: return "the reply was empty";
      case Ending::malformed_call: return "the model wrote a malformed tool call";
      default: return "";
    }
  }();
  transcript.ending = ending;
  transcript.problem = reason.empty() || detail.empty() ? reason + detail : fmt::format("{} ({})", reason, detail);
}

/// A sound call left in the text is the server's failure to parse it. A broken one is the model's.
void end_with_call_as_text(record::Transcript& transcript, std::string_view call, const Tools& tools) {
  const Json parsed = util::parse_json(call.substr(0, call.find("</tool_call>")));
  if (!util::has(tools.names(), util::text_of(parsed, "name"))) return end(transcript, Ending::malformed_call, "");
  end(transcript, Ending::error,
      "the server passed a tool call on as text. Start it with the tool-call parser for this model, or run without "
      "--stream.");
}

void conclude(record::Transcript& transcript, const record::Reply& reply, const Tools& tools) {
  constexpr std::string_view k_call_tag = "<tool_call>";
  if (reply.ending != Ending::answered) return end(transcript, reply.ending, reply.note);
  const std::string text = model::final_text(reply.text);
  if (text.empty()) return end(transcript, Ending::empty_reply, "");
  if (const size_t tag = text.find(k_call_tag); tag != std::string::npos) {
    return end_with_call_as_text(transcript, std::string_view(text).substr(tag + k_call_tag.size()), tools);
  }
  transcript.answer = text;
}

}  // namespace

record::Transcript answer(const Task& task, model::Model& model, const Tools& tools, model::Patience& patience) {
  record::Transcript transcript;
  for (int number = 1; number <= task.max_turns; ++number) {
    patience.report(fmt::format("turn {}: asking the model", number));
    record::Reply reply;
    try {
      reply = model.reply({task.system_prompt, task.key.question, transcript.turns, tools.definitions(), &task.key},
                          patience);
    } catch (const model::Fault& fault) {
      end(transcript, Ending::error, fault.what());
      return transcript;
    }
    record::Turn& turn = transcript.turns.emplace_back(record::Turn{std::move(reply)});
    if (turn.reply.calls.empty() || turn.reply.ending != Ending::answered) {
      conclude(transcript, turn.reply, tools);
      return transcript;
    }
    for (const record::ToolCall& call : turn.reply.calls) {
      patience.report(fmt::format("turn {}: running {}", number, call.name));
      turn.outputs.push_back(turn.outputs.size() < k_most_calls_a_turn
                                 ? tools.call(call, transcript.queries)
                                 : "Error: too many calls in one message. This one did not run.");
    }
  }
  end(transcript, Ending::turn_limit, fmt::format("--max-turns {}", task.max_turns));
  return transcript;
}

}  // namespace datacharter::agent
