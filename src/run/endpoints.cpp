#include "datacharter/run/endpoints.hpp"

#include "datacharter/util/hash.hpp"

namespace datacharter::run {

namespace {

constexpr size_t k_first_window = 32;
constexpr size_t k_first_service_window = 4;
constexpr size_t k_most_at_once = 256;
constexpr int k_retries = 4;

// Hashed, since a path may hold a key.
std::string pace_key(const net::Url& base) {
  return util::hash({base.shown()});
}

void require_configured(const model::Vendor& vendor) {
  if (vendor.is_configured() || vendor.is_ollama()) return;
  if (vendor.name != "openai")
    throw Error("this run uses a model from {}, but {} is not set.", vendor.name, vendor.key_variable);
  throw Error(
      "no model endpoint is configured. Choose one:\n"
      "  OpenAI            export OPENAI_API_KEY=...\n"
      "  Anthropic         export ANTHROPIC_API_KEY=..., and add --model anthropic:NAME\n"
      "  Gemini            export GEMINI_API_KEY=..., and add --model gemini:NAME\n"
      "  any other server  export OPENAI_BASE_URL=http://localhost:8080/v1, and name its model with --model\n"
      "  Ollama            add --local");
}

}  // namespace

Endpoints::Endpoints(const Request& request, const workspace::Settings& settings, store::History& history)
    : m_request(request),
      m_settings(settings),
      m_history(history),
      m_usual(*model::find_vendor(request.local ? "ollama" : "openai")) {
  for (const std::string& header : request.headers) {
    const size_t equals = header.find('=');
    if (equals >= header.find(':')) {
      m_headers[""].push_back(header);
      continue;
    }
    const model::Vendor* vendor = model::find_vendor(std::string_view(header).substr(0, equals));
    if (!vendor)
      throw Error("--header takes 'Name: value', or 'PROVIDER=Name: value' for openai, anthropic, gemini or ollama.");
    m_headers[vendor->name].push_back(header.substr(equals + 1));
  }
}

model::Endpoint::Options Endpoints::paced(net::Url base, size_t jobs, size_t first_window) const {
  // Below the ceiling, where the window would count as fixed.
  if (const size_t known = m_history.pace_of(pace_key(base))) first_window = std::min(known, k_most_at_once - 1);
  return {.base = std::move(base),
          .first_window = jobs == 0 ? first_window : jobs,
          .most_at_once = jobs == 0 ? k_most_at_once : jobs,
          .retries = m_settings.retries.value_or(k_retries),
          .spare_retries = m_settings.retries ? 0 : k_retries};
}

model::Endpoint& Endpoints::of(const model::Vendor& vendor) {
  if (const auto open = m_open.find(vendor.name); open != m_open.end()) return open->second;
  require_configured(vendor);
  // Ollama serves one request at a time unless it is told otherwise.
  auto options =
      paced(vendor.address(), m_settings.jobs == 0 && vendor.is_ollama() ? 1 : m_settings.jobs, k_first_window);
  options.vendor = &vendor;
  options.key = vendor.key();
  options.headers = m_headers[vendor.name];
  // With a service, those that name no provider are its credentials, and not for the judge's server.
  if (const util::Strings& plain = m_headers[""]; !plain.empty() && !m_request.agent.is_service()) {
    if (!is_usual(vendor))
      throw Error(
          "this run uses a model from {0}, so each header must name its provider, as in --header '{0}=Name: value'.",
          vendor.name);
    options.headers.insert(options.headers.begin(), plain.begin(), plain.end());
  }
  for (const auto& [name, value] : m_settings.params)
    std::ranges::move(util::secrets_in(name, value), std::back_inserter(options.other_secrets));
  options.stream = m_settings.stream;
  return m_open.try_emplace(vendor.name, std::move(options)).first->second;
}

model::Endpoint::Options Endpoints::of_service() const {
  auto options = paced(net::Url(m_request.agent.command_or_url), m_settings.jobs, k_first_service_window);
  if (m_headers.contains("")) options.headers = m_headers.at("");
  options.requests_have_effects = true;
  return options;
}

util::Secrets Endpoints::secrets() const {
  util::Secrets all;
  for (const auto& [name, endpoint] : m_open) all.add(endpoint.secrets());
  return all;
}

util::Strings Endpoints::notes() const {
  util::Strings all;
  for (const auto& [name, endpoint] : m_open) std::ranges::move(endpoint.notes(), std::back_inserter(all));
  return all;
}

void Endpoints::remember_paces(model::Endpoint* service) {
  const auto remember = [&](model::Endpoint& endpoint) {
    if (const auto window = endpoint.pacer().learned_window())
      m_history.set_pace(pace_key(endpoint.options().base), *window);
  };
  for (auto& [name, endpoint] : m_open) remember(endpoint);
  if (service) remember(*service);
}

}  // namespace datacharter::run
