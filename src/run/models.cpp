#include "datacharter/run/models.hpp"

#include "datacharter/model/http_model.hpp"
#include "datacharter/model/ollama.hpp"
#include "datacharter/model/recording.hpp"
#include "datacharter/util/secrets.hpp"

namespace datacharter::run {

namespace {

record::Parameters parameters_of(const record::Variant& variant, const workspace::Settings& settings) {
  record::Parameters parameters = variant.parameters.value_or(settings.params);
  for (const auto& [name, value] : settings.params) {
    if (!util::secrets_in(name, value).empty()) parameters[name] = value;
  }
  return parameters;
}

bool is_anthropics_layer(const model::Endpoint& endpoint) {
  return endpoint.options().vendor->name == "openai" &&
         model::find_vendor("anthropic")->is_own(endpoint.options().base);
}

void warn_of_weaker_api(const model::Endpoint& endpoint, const Observer& observer) {
  if (!endpoint.options().vendor->is_ollama() && util::contains(endpoint.options().base.shown(), ":11434")) {
    observer.notice(
        "Ollama's /v1 silently drops the start of a long prompt. Use --local, or start Ollama with a large "
        "OLLAMA_CONTEXT_LENGTH.");
  }
  if (is_anthropics_layer(endpoint))
    observer.notice(
        "Anthropic's OpenAI-compatible API caches nothing. Use --model anthropic:NAME, with ANTHROPIC_API_KEY.");
}

std::shared_ptr<model::Model> hosted_model(model::Endpoint& endpoint, const std::string& name,
                                           const record::Parameters& parameters, const workspace::Settings& settings,
                                           const std::optional<workspace::Price>& price) {
  if (is_anthropics_layer(endpoint) && parameters.contains("reasoning_effort"))
    throw Error("Anthropic's OpenAI-compatible API ignores reasoning_effort. Use --model anthropic:{}.", name);
  const model::Vendor& vendor = *endpoint.options().vendor;
  const net::Url& base = endpoint.options().base;
  const model::Provider* chosen = vendor.chosen_api(base, settings.api);
  const bool caches = vendor.name != "openai" || vendor.is_own(base) || (price && price->cached_input < price->input);
  return std::make_shared<model::HttpModel>(endpoint,
                                            model::HttpModel::Options{.name = name,
                                                                      .provider = chosen ? chosen : &vendor.provider(),
                                                                      .price = price,
                                                                      .api_is_chosen = chosen != nullptr,
                                                                      .caches = caches},
                                            model::parameter_object(parameters));
}

/// Another model takes none of the agent's, except that another context size would make Ollama reload the model.
record::Parameters shared_parameters(const Endpoints& endpoints, const workspace::Settings& settings,
                                     const std::string& name) {
  record::Parameters parameters = settings.params;
  std::erase_if(parameters, [&](const auto& entry) {
    return !endpoints.parse(name).vendor->is_ollama() || !util::is_one_of(entry.first, {"num_ctx", "options"});
  });
  return parameters;
}

std::shared_ptr<model::Model> open_model(Endpoints& endpoints, const workspace::Settings& settings,
                                         const std::string& given, const record::Parameters& parameters,
                                         size_t prompt_bytes, bool needs_tools, const Observer& observer) {
  const model::ModelName named = endpoints.parse(given);
  for (const auto& [key, value] : parameters) {
    if (!endpoints.is_usual(*named.vendor) && !util::secrets_in(key, value).empty())
      throw Error("--param {} holds a credential, which is not sent to {}.", key, named.vendor->name);
  }
  model::Endpoint& endpoint = endpoints.of(*named.vendor);
  const auto price = price_of(settings, given);
  if (!named.vendor->is_ollama()) return hosted_model(endpoint, named.name, parameters, settings, price);
  const auto may_pull = [&](const std::string& missing) {
    return observer.confirm(fmt::format("Ollama does not have {}. Download it?", missing));
  };
  return model::ollama_model(endpoint, {named.name, parameters, price, needs_tools, settings.context_size, prompt_bytes,
                                        may_pull, observer.status});
}

std::unique_ptr<agent::OutsideAgent> outside_agent(const Request& request, const engine::Dataset& data,
                                                   const Endpoints& endpoints) {
  const AgentChoice& choice = request.agent;
  if (request.flags.contains("param") && !request.flags.at("param").empty())
    throw Error("--param is for the built-in agent. Put your own agent's settings in its command or its address.");
  if (!choice.is_service()) {
    util::Strings hidden = choice.hidden_files;
    hidden.push_back(request.baseline);
    return agent::command_agent({choice.command_or_url, choice.memory_megabytes, choice.sandbox.value_or(true), hidden},
                                data);
  }
  if (choice.sandbox == true) throw Error("--sandbox is for an agent that is a command, not an address.");
  return agent::service_agent(endpoints.of_service());
}

}  // namespace

util::Secrets Models::secrets() const {
  util::Secrets all = outside ? outside->secrets() : util::Secrets();
  all.add(endpoints->secrets());
  return all;
}

Models choose_models(const Request& request, const engine::Dataset& data, store::History& history,
                     const Observer& observer) {
  const workspace::Settings& settings = data.workspace().settings;
  const std::string usual = request.local ? "qwen3:8b" : "gpt-6-luna";
  Models models{std::make_unique<Endpoints>(request, settings, history)};
  if (!request.replay.empty()) {
    const auto recording = std::make_shared<model::Recording>(model::Recording::load(request.replay));
    models.recording = recording;
    models.recorded_max_turns = recording->header().max_turns;
    models.agent_names = {recording->header().model};
    for (const auto& name : settings.models) {
      if (settings.models.size() > 1 && name != models.agent_names[0]) models.agent_names.push_back(name);
    }
    models.replay_of = recording->header().produced_by.empty() ? "an unknown source" : recording->header().produced_by;
  } else {
    if (!request.agent.command_or_url.empty()) models.outside = outside_agent(request, data, *models.endpoints);
    models.agent_names = settings.models;
    std::erase_if(models.agent_names, record::is_outside_agent);
    if (models.agent_names.empty())
      models.agent_names = {models.outside ? std::string(record::k_agent_prefix) + models.outside->name() : usual};
  }
  if (settings.judge) models.judge_name = settings.judge_model.empty() ? models.agent_names[0] : settings.judge_model;
  if (record::is_outside_agent(models.judge_name)) models.judge_name = usual;
  if (models.recording) return models;
  util::Strings asked = models.outside ? util::Strings() : models.agent_names;
  if (settings.judge) asked.push_back(models.judge_name);
  std::set<const model::Endpoint*> endpoints;
  for (const std::string& name : asked) endpoints.insert(&models.endpoints->of(*models.endpoints->parse(name).vendor));
  for (const model::Endpoint* endpoint : endpoints) warn_of_weaker_api(*endpoint, observer);
  return models;
}

std::optional<workspace::Price> price_of(const workspace::Settings& settings, const std::string& name) {
  auto found = settings.prices.find(name);
  if (found == settings.prices.end()) found = settings.prices.find(model::parse_model(name, model::vendors()[0]).name);
  return found == settings.prices.end() ? std::nullopt : std::optional(found->second);
}

std::shared_ptr<model::Model> open_drafting_model(Endpoints& endpoints, const workspace::Settings& settings,
                                                  const std::string& name, bool takes_parameters, size_t prompt_bytes,
                                                  const Observer& observer) {
  return open_model(endpoints, settings, name,
                    takes_parameters ? settings.params : shared_parameters(endpoints, settings, name), prompt_bytes,
                    false, observer);
}

Agents connect(const Models& models, const workspace::Settings& settings, const std::vector<record::Variant>& variants,
               const Observer& observer) {
  if (models.recording)
    return {{variants.size(), agent::builtin_agent(models.recording, nullptr)},
            settings.judge ? models.recording : nullptr};
  Agents agents{{variants.size(), models.outside}};
  Endpoints& endpoints = *models.endpoints;
  size_t prompt_bytes = 0;
  for (const auto& variant : variants) prompt_bytes = std::max(prompt_bytes, variant.system_prompt.size());
  const auto open = [&](const std::string& given, const record::Parameters& parameters) {
    return open_model(endpoints, settings, given, parameters, prompt_bytes, true, observer);
  };
  if (settings.judge)
    agents.judge = open_model(endpoints, settings, models.judge_name,
                              shared_parameters(endpoints, settings, models.judge_name), prompt_bytes, false, observer);
  if (models.outside) return agents;
  std::map<std::pair<std::string, record::Parameters>, std::shared_ptr<agent::Agent>> opened;
  // Backwards, so that a local server is left holding the model that is asked first.
  for (size_t i = variants.size(); i-- > 0;) {
    const std::string& name = variants[i].model;
    const record::Parameters parameters = parameters_of(variants[i], settings);
    auto& known = opened[{name, parameters}];
    if (!known) known = agent::builtin_agent(open(name, parameters), &endpoints.of(*endpoints.parse(name).vendor));
    agents.by_variant[i] = known;
  }
  return agents;
}

}  // namespace datacharter::run
