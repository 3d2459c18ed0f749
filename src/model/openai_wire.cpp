#include <nlohmann/json.hpp>

#include "datacharter/model/wire.hpp"

namespace datacharter::model {

using util::member;
using util::text_of;

namespace {

const Json& first_choice(const Json& document) {
  const Json& choices = member(document, "choices");
  return choices.is_array() && !choices.empty() ? choices[0] : member(choices, "");
}

/// Adds a delta to what came before: text and lists grow, and anything else is replaced.
void accumulate(Json& whole, const Json& piece) {
  if (whole.is_string() && piece.is_string()) {
    whole.get_ref<std::string&>() += piece.get_ref<const std::string&>();
  } else if (whole.is_array() && piece.is_array()) {
    whole.insert(whole.end(), piece.begin(), piece.end());
  } else if (!piece.is_null()) {
    whole = piece;
  }
}

/// Gemini sends no index, or the same one for every call, so a new id or a second name starts a new call too.
Json& call_continued_by(Json& calls, const Json& piece) {
  const std::string& id = text_of(piece, "id");
  const bool has_index = !member(piece, "index").is_null();
  for (size_t i = calls.size(); i-- > 0;) {
    if (has_index && member(calls[i], "index") != member(piece, "index")) continue;
    const bool named_again = !has_index && !text_of(member(piece, "function"), "name").empty();
    if (id.empty() ? !named_again : id == text_of(calls[i], "id")) return calls[i];
  }
  return calls.emplace_back(Json{{"index", member(piece, "index")}, {"id", id}});
}

void add_delta(Json& message, const Json& delta) {
  if (!delta.is_object()) return;
  for (const auto& [key, value] : delta.items()) {
    if (key != "tool_calls" && key != "role") accumulate(message[key], value);
  }
  for (const Json& piece : member(delta, "tool_calls")) {
    Json& call = call_continued_by(message["tool_calls"], piece);
    const Json& function = member(piece, "function");
    if (!text_of(function, "name").empty()) call["function"]["name"] = text_of(function, "name");
    accumulate(call["function"]["arguments"], member(function, "arguments"));
    accumulate(call["extra_content"], member(piece, "extra_content"));
  }
}

Json assemble(const std::string& body) {
  if (const std::string_view start = util::trim(body); start.starts_with('{') || start.starts_with('['))
    return util::parse_json(body);
  Json choice = {{"message", Json::object()}};
  Json usage;
  bool ended = false;
  for (const auto& line : util::split(body, '\n')) {
    if (line.starts_with('{')) return util::parse_json(std::string_view(body).substr(body.find(line)));
    if (!line.starts_with("data:")) continue;
    const std::string_view data = util::trim(std::string_view(line).substr(5));
    ended = ended || data == "[DONE]";
    if (data.empty() || data == "[DONE]") continue;
    Json chunk = util::parse_json(data);
    const Json& piece = first_choice(chunk);
    const bool is_error =
        !member(chunk, "error").is_null() || !member(piece, "error").is_null() || member(chunk, "message").is_string();
    if (!chunk.is_object() || is_error) return chunk;
    add_delta(choice["message"], member(piece, "delta"));
    if (member(chunk, "usage").is_object()) usage = chunk["usage"];
    if (text_of(piece, "finish_reason").empty()) continue;
    choice["finish_reason"] = text_of(piece, "finish_reason");
    ended = true;
  }
  if (!ended || (choice["message"].empty() && !choice.contains("finish_reason"))) return Json::value_t::discarded;
  return {{"choices", Json::array({choice})}, {"usage", usage}};
}

std::optional<record::Reply> decode(const Json& document) {
  const Json& choice = first_choice(document);
  const Json& usage = member(document, "usage");
  const std::string& finish = text_of(choice, "finish_reason");
  const bool filtered = finish == "content_filter";
  if (!member(choice, "message").is_object() && !filtered) return std::nullopt;

  record::Reply reply = decode_message(member(choice, "message"));
  reply.usage.input = count_in(usage, "prompt_tokens");
  reply.usage.output = count_in(usage, "completion_tokens");
  reply.usage.cached = std::max(count_in(member(usage, "prompt_tokens_details"), "cached_tokens"),
                                count_in(usage, "prompt_cache_hit_tokens"));
  if (member(usage, "cost").is_number()) reply.usage.cost = std::max(0.0, usage["cost"].get<double>());

  const bool blank = reply.text.empty() && reply.calls.empty() && reply.note.empty();
  const bool aborted =
      finish.empty() && choice.contains("finish_reason") && reply.usage.input == 0 && (usage.is_object() || blank);
  if (aborted || util::is_one_of(finish, {"error", "abort", "insufficient_system_resource"})) return std::nullopt;
  if (util::is_one_of(finish, {"length", "model_length", "max_tokens"})) reply.ending = record::Ending::cut_off;
  if (filtered) reply.ending = record::Ending::refused;
  return reply;
}

Json encode(const Conversation& conversation) {
  return encode_chat(conversation, [](const std::string& arguments) { return Json(arguments); }, nullptr);
}

}  // namespace

const Wire& openai_wire() {
  static const Wire wire{encode, assemble, decode};
  return wire;
}

}  // namespace datacharter::model
