#include "datacharter/model/ollama.hpp"

#include <nlohmann/json.hpp>

#include <bit>

#include "datacharter/model/http_model.hpp"
#include "datacharter/util/regex.hpp"
#include "provider_parts.hpp"

namespace datacharter::model {

using util::member;
using util::text_of;

namespace {

constexpr double k_check_seconds = 30;
constexpr double k_load_seconds = 600;
constexpr size_t k_room_for_turns = 12'000;
constexpr size_t k_bytes_per_token = 3;
constexpr size_t k_most_bytes_per_token = 6;
constexpr int64_t k_longest_reply = 8192;

class OllamaChat : public Provider {
  std::string_view name() const override { return "ollama"; }
  std::string_view path() const override { return "/api/chat"; }

  Json request(const RequestForm& form, const Conversation& conversation) const override {
    return chat_request(form, conversation, true);
  }

  /// A stream is a JSON object a line, the last of which has the counts.
  Json assemble(const std::string& body) const override {
    if (Json whole = util::parse_json(body); !whole.is_discarded()) return whole;
    Json last = Json::value_t::discarded;
    std::string content;
    std::string thinking;
    Json calls = Json::array();
    for (const auto& line : util::split(util::trim(body), '\n')) {
      last = util::parse_json(line);
      if (!last.is_object() || last.contains("error")) return last;
      const Json& message = member(last, "message");
      content += text_of(message, "content");
      thinking += text_of(message, "thinking");
      for (const Json& call : member(message, "tool_calls")) calls.push_back(call);
    }
    last["message"] = {{"content", content}, {"tool_calls", calls}};
    if (!thinking.empty()) last["message"]["thinking"] = thinking;
    return last;
  }

  std::optional<record::Reply> decode(const Json& document) const override {
    if (member(document, "done") != true || !member(document, "message").is_object()) return std::nullopt;
    record::Reply reply = decode_message(member(document, "message"));
    reply.usage.input = count_in(document, "prompt_eval_count");
    reply.usage.cached = count_in(document, "prompt_eval_cached_count");
    reply.usage.output = count_in(document, "eval_count");
    // The caller adds the time on the wire, of which loading the model is no part.
    reply.seconds = -static_cast<double>(count_in(document, "load_duration")) / 1e9;
    if (text_of(document, "done_reason") == "length") reply.ending = record::Ending::cut_off;
    return reply;
  }
};

struct Answer {
  net::Response response;
  Json body;
};

Answer call(Endpoint& endpoint, std::string_view path, const Json& body, double seconds) {
  const auto deadline = util::seconds_from_now(seconds);
  try {
    net::Response response = endpoint.send(path, body.is_null() ? "" : util::dump(body),
                                           [&](const auto&) { return util::Clock::now() < deadline; });
    Json parsed = util::parse_json(response.body);
    return {std::move(response), std::move(parsed)};
  } catch (const net::TransportError& error) {
    throw FatalFault("cannot reach Ollama at {}: {}. Start it with `ollama serve`, or set OLLAMA_HOST.",
                     endpoint.options().base.shown(), error.what());
  }
}

void check_server(Endpoint& endpoint) {
  const std::string version = text_of(call(endpoint, "/api/version", {}, k_check_seconds).body, "version");
  const auto parts = util::Regex(R"(^(\d{1,6})\.(\d{1,6})\.(\d{1,6}))").search(version);
  if (!parts)
    throw Error("{} is not an Ollama server. Set OLLAMA_HOST to its address, without /v1.",
                endpoint.options().base.shown());
  const std::array numbers = {std::stoi((*parts)[1]), std::stoi((*parts)[2]), std::stoi((*parts)[3])};
  // Builds from source call themselves 0.0.0.
  if (numbers < std::array{0, 12, 6} && numbers != std::array{0, 0, 0}) {
    throw Error("Ollama {} silently cuts long prompts, which would falsify scores. Upgrade to 0.12.6 or newer.",
                (*parts)[0]);
  }
}

void pull(Endpoint& endpoint, const OllamaSetup& setup) {
  std::string status;
  const auto read_lines = [&](net::Response& so_far) {
    const size_t end = so_far.body.rfind('\n') + 1;
    for (const auto& line : util::split(std::string_view(so_far.body).substr(0, end), '\n')) {
      const Json event = util::parse_json(line);
      if (event.contains("error"))
        throw Error("cannot pull {}: {}", setup.name, endpoint.safe_message(text_of(event, "error")));
      if (!event.contains("status")) continue;
      status = endpoint.safe_message(text_of(event, "status"));
      const int64_t total = count_in(event, "total");
      setup.show_status(total > 0 ? fmt::format("{}: {}% of {} MB", status, count_in(event, "completed") * 100 / total,
                                                total / 1'000'000)
                                  : status);
    }
    so_far.body.erase(0, end);
    return true;
  };
  net::Response rest = endpoint.send("/api/pull", util::dump({{"model", setup.name}}), read_lines);
  rest.body += '\n';
  read_lines(rest);
  if (status != "success")
    throw Error("the download of {} ended early. Run `ollama pull {}` to go on with it.", setup.name, setup.name);
}

Json show_model(Endpoint& endpoint, const OllamaSetup& setup) {
  const auto show = [&] { return call(endpoint, "/api/show", {{"model", setup.name}}, k_check_seconds); };
  Answer answer = show();
  if (answer.response.status == 404 && answer.body.contains("error")) {
    if (!setup.may_pull(setup.name))
      throw Error("Ollama does not have {}. Run `ollama pull {}`, or choose another with --model.", setup.name,
                  setup.name);
    pull(endpoint, setup);
    answer = show();
  }
  if (const auto error = find_error(answer.response, answer.body)) {
    throw Error("Ollama cannot describe {}: {}", setup.name, endpoint.safe_message(error->message));
  }
  const Json& capabilities = member(answer.body, "capabilities");
  if (setup.needs_tools && capabilities.is_array() && !util::has(capabilities, "tools")) {
    throw Error("{} cannot call tools, which the agent needs. Choose one that can with --model, such as qwen3:8b.",
                setup.name);
  }
  return answer.body;
}

int64_t context_size(const OllamaSetup& setup, const Json& shown) {
  int64_t size = setup.context_size;
  if (size == 0)
    size = static_cast<int64_t>(std::bit_ceil((setup.prompt_bytes / k_bytes_per_token) + k_room_for_turns));
  if (const Json& info = member(shown, "model_info"); info.is_object()) {
    for (const auto& [key, value] : info.items()) {
      if (key.ends_with(".context_length") && count_in(info, key) > 0) size = std::min(size, count_in(info, key));
    }
  }
  return size;
}

/// Every request carries the same options, since a change reloads the model.
Json request_fields(const OllamaSetup& setup, int64_t context) {
  Json fields = {{"keep_alive", "10m"},
                 {"options", {{"num_ctx", context}, {"num_predict", std::min(k_longest_reply, context / 2)}}}};
  const Json given = parameter_object(setup.parameters);
  for (const auto& [key, value] : given.items()) {
    if (key == "options" && value.is_object()) {
      fields["options"].update(value);
    } else if (key == "reasoning_effort" && !given.contains("think")) {
      fields["think"] = value == "none" ? Json(false) : value;
    } else if (util::is_one_of(key, {"think", "keep_alive", "format"})) {
      fields[key] = value;
    } else {
      fields["options"][util::is_one_of(key, {"max_tokens", "max_completion_tokens"}) ? "num_predict" : key] = value;
    }
  }
  fields.update({{"truncate", false}, {"shift", false}});
  return fields;
}

/// Ollama only logs an option that it does not know.
void note_unknown_options(Endpoint& endpoint, const Json& options) {
  static const util::Strings known = util::split(
      "num_keep seed num_predict top_k top_p min_p typical_p repeat_last_n temperature repeat_penalty presence_penalty "
      "frequency_penalty stop num_ctx num_batch num_gpu main_gpu use_mmap num_thread think",
      ' ');
  for (const auto& [key, value] : options.items()) {
    if (!util::has(known, key))
      endpoint.add_note(fmt::format("Ollama is likely to ignore --param {}. {}", key, util::suggest(key, known)));
  }
}

void preload(Endpoint& endpoint, const std::string& name, Json fields) {
  note_unknown_options(endpoint, fields["options"]);
  fields.update({{"model", name}, {"messages", Json::array()}, {"stream", false}});
  const Answer loaded = call(endpoint, "/api/chat", fields, k_load_seconds);
  if (const auto error = find_error(loaded.response, loaded.body);
      error && error->remedy != ProviderError::Remedy::slow_down) {
    throw Error("Ollama cannot load {}: {} {}", name, endpoint.safe_message(error->message), error->advice);
  }
  const Answer running = call(endpoint, "/api/ps", {}, k_check_seconds);
  for (const Json& model : member(running.body, "models")) {
    const int64_t granted = count_in(model, "context_length");
    if (util::is_one_of(text_of(model, "name"), {name, name + ":latest"}) && granted > 0 &&
        granted < count_in(fields["options"], "num_ctx")) {
      endpoint.add_note(fmt::format("Ollama gave {} a context of only {} tokens.", name, granted));
    }
  }
}

}  // namespace

const Provider& ollama_chat() {
  static const OllamaChat provider;
  return provider;
}

net::Url ollama_address(std::string_view host_setting) {
  const auto parts = util::Regex(R"(^["']?(?:(\w+)://)?([^/"']*)([^"']*)["']?$)").search(util::trim(host_setting));
  const std::string scheme = parts ? (*parts)[1] : "";
  std::string host = parts ? (*parts)[2] : "?";
  if (!host.starts_with('[') && !util::has(host, '@') && std::ranges::count(host, ':') > 1) host = "[" + host + "]";
  const size_t colon = host.rfind(':');
  const bool has_port = colon != std::string::npos && host.find_first_of("]@", colon) == std::string::npos;
  // With a scheme, the default port is the scheme's own.
  const std::string default_port = scheme.empty() ? ":11434" : "";
  const std::string port = has_port ? host.substr(colon) : default_port;
  if (has_port) host.resize(colon);
  if (host.empty() || host == "0.0.0.0") host = "127.0.0.1";
  if (host == "[::]") host = "[::1]";
  return net::Url(fmt::format("{}://{}{}{}", scheme.empty() ? "http" : scheme, host, port, parts ? (*parts)[3] : ""));
}

std::unique_ptr<Model> ollama_model(Endpoint& endpoint, const OllamaSetup& setup) {
  check_server(endpoint);
  const Json shown = show_model(endpoint, setup);
  Json fields = request_fields(setup, context_size(setup, shown));
  if (const int64_t context = count_in(fields["options"], "num_ctx");
      setup.needs_tools && context < static_cast<int64_t>(setup.prompt_bytes / k_most_bytes_per_token)) {
    throw Error(
        "the guides and the catalog ({} bytes) cannot fit in {}'s context of {} tokens. Shorten the guides, raise "
        "--context-size, or choose another model.",
        setup.prompt_bytes, setup.name, context);
  }
  setup.show_status(fmt::format("loading {}", setup.name));
  preload(endpoint, setup.name, fields);
  setup.show_status("");

  const auto unload = [&endpoint, name = setup.name] {
    call(endpoint, "/api/chat", {{"model", name}, {"messages", Json::array()}, {"keep_alive", 0}, {"stream", false}},
         k_check_seconds);
  };
  HttpModel::Options options{setup.name, &ollama_chat(), setup.price, text_of(shown, "modified_at"), unload};
  return std::make_unique<HttpModel>(endpoint, std::move(options), std::move(fields));
}

}  // namespace datacharter::model
