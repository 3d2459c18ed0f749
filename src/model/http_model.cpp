#include "datacharter/model/http_model.hpp"

#include <set>
#include <utility>

#include "datacharter/model/vendor.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::model {

using Remedy = ProviderError::Remedy;
using Setting = ProviderError::Setting;

namespace {

constexpr double k_longest_wait = 120;
constexpr int k_excused_refusals = 20;
constexpr int k_pauses_that_mean_an_outage = 20;
constexpr double k_listing_seconds = 5;

std::string record_of(const RequestForm& form) {
  Json shown = without_stream(form.parameters);
  for (const auto& [key, value] : form.parameters.items()) {
    if (!util::secrets_in(key, util::as_text(value)).empty()) shown.erase(key);
  }
  return util::dump({{"api", form.provider->name()}, {"parameters", shown}});
}

}  // namespace

HttpModel::HttpModel(Endpoint& endpoint, Options options, Json parameters)
    : m_endpoint(endpoint),
      m_options(std::move(options)),
      m_parameters(*m_options.provider, m_options.name, std::move(parameters), endpoint.options().stream,
                   !m_options.api_is_chosen) {
  // A header may choose the model or the provider, but a new key asks the same question.
  util::Strings parts = endpoint.plain_headers();
  parts.insert(parts.end(), {endpoint.options().base.whole(), m_options.name, m_options.version});
  parts.push_back(util::dump(without_stream(m_parameters.current()->parameters)));
  if (m_options.api_is_chosen) parts.emplace_back(m_options.provider->name());
  m_identity = util::hash(parts);
}

record::Reply HttpModel::reply(const Conversation& conversation, TrialContext& trial_context) {
  const double seconds_allowed = trial_context.seconds_left;
  bool may_revive = m_options.after_timeout && m_endpoint.options().retries > 0;
  for (Failures failures;;) {
    std::optional<CacheGate::Pass> pass;
    if (conversation.is_worth_caching() && (m_options.caches || m_parameters.current()->marks_cache))
      pass.emplace(m_cache_gate, conversation.system);
    std::optional<Pacer::Slot> slot(m_endpoint.pacer());
    const auto form = m_parameters.current();
    Provider::Outcome outcome = attempt(conversation, *form, *slot, trial_context);
    if (auto* reply = std::get_if<record::Reply>(&outcome)) {
      slot->succeeded();
      if (pass) pass->answered();
      return finish(std::move(*reply), *form, conversation.turns.size());
    }
    const auto& error = std::get<ProviderError>(outcome);
    trial_context.spent += m_options.price ? priced(error.usage, *m_options.price) : error.usage;
    if (error.remedy == Remedy::revive) {
      if (m_options.after_timeout) m_options.after_timeout();
      if (!std::exchange(may_revive, false))
        throw Fault("the model did not finish within the trial's time. Raise --timeout if it needs longer.");
      trial_context.seconds_left = seconds_allowed;
    } else if (error.remedy == Remedy::stop_run || error.remedy == Remedy::give_up) {
      adapt_or_give_up(form, error);
    } else {
      const double seconds = plan_retry(error, *slot, failures, trial_context);
      slot.reset();
      pass.reset();
      const std::string reason = m_endpoint.safe_message(error.message);
      trial_context.report(fmt::format("retrying in {:.1f} s: {}", seconds, reason));
      trial_context.emit({.kind = record::Event::Kind::retry, .text = reason, .seconds = seconds});
      m_endpoint.pacer().back_off(seconds);
      trial_context.report("asking again");
      if (conversation.before_retry) conversation.before_retry();
    }
  }
}

void HttpModel::adapt_or_give_up(const std::shared_ptr<const RequestForm>& sent, ProviderError error) {
  const bool may_adapt = error.remedy == Remedy::give_up || error.setting == Setting::api;
  if (const auto change = may_adapt ? m_parameters.adapt(sent, error.message) : std::nullopt) {
    if (!change->empty())
      m_endpoint.add_note(fmt::format("{} refused the first form of the request, so {}.", m_options.name, *change));
    return;
  }
  if (error.setting != Setting::none) error.advice = advice_on(error.setting, *sent);
  if (error.remedy == Remedy::stop_run) throw FatalFault(describe(error));
  const std::string refused = error.advice.empty() ? m_parameters.named_in(*sent, error) : "";
  if (refused.empty()) throw Fault(describe(error));
  throw FatalFault("{} Check --param and --stream: a score without '{}' would not be of what you asked for.",
                   describe(error), refused);
}

std::string HttpModel::advice_on(Setting setting, const RequestForm& sent) {
  const Vendor* vendor = m_endpoint.options().vendor;
  if (setting == Setting::key) {
    return vendor && *vendor->key_variable
               ? fmt::format("Check {}, or send the key that this server wants with --header.", vendor->key_variable)
               : "Send the key that this server wants with --header.";
  }
  if (!vendor) return "Check the agent's address.";
  if (setting == Setting::model)
    return "Name a model that this endpoint has, with --model or --judge-model." + other_models(*sent.provider);
  if (setting == Setting::api && sent.provider == &chat_completions())
    return "Give --api responses. If the server has no such API, give --param reasoning_effort=none, or choose a model "
           "that serves chat completions with tools.";
  if (sent.provider != m_options.provider)
    return "The server named the Responses API, but does not serve it. Give --param reasoning_effort=none, or choose "
           "a model that serves chat completions with tools.";
  return fmt::format("Check the endpoint's address. {} {}.{}", vendor->address_variable, vendor->address_hint,
                     sent.provider == &openai_responses() ? " If it has no Responses API, give --api chat." : "");
}

std::string HttpModel::other_models(const Provider& provider) {
  const std::scoped_lock lock(m_listing);
  if (m_other_models || provider.models_path().empty()) return m_other_models.value_or("");
  const auto deadline = util::seconds_from_now(k_listing_seconds);
  util::Strings names;
  try {
    const auto keep_waiting = [&](const auto& /*so_far*/) { return util::Clock::now() < deadline; };
    const Json list = util::parse_json(
        m_endpoint.send(provider.models_path(), "", keep_waiting, provider.headers(m_endpoint.options().key)).body);
    for (const Json& one : util::member(list, "data")) {
      if (!util::text_of(one, "id").empty()) names.push_back(util::text_of(one, "id"));
    }
  } catch (const net::TransportError&) {
    return m_other_models.emplace();
  }
  // Those that start alike come first, since a large list has many that do not chat.
  const auto shared = [&](const std::string& name) {
    return std::ranges::mismatch(name, m_options.name).in1 - name.begin();
  };
  std::ranges::stable_sort(names, std::greater(), shared);
  return m_other_models.emplace(names.empty() ? ""
                                              : " " + m_endpoint.safe_message(util::suggest(m_options.name, names)));
}

double HttpModel::plan_retry(const ProviderError& error, Pacer::Slot& slot, Failures& failures,
                             TrialContext& trial_context) {
  thread_local std::minstd_rand random(std::random_device{}());
  const Endpoint::Options& options = m_endpoint.options();
  const Pacer& pacer = m_endpoint.pacer();
  const bool loading = error.remedy == Remedy::wait;
  const double seconds = error.retry_after.value_or(backoff_seconds(loading ? 0 : failures.counted, random));
  if (seconds > k_longest_wait) {
    throw FatalFault("{} It asks for a wait of {:.0f} s (Retry-After). Continue later with --resume.", describe(error),
                     seconds);
  }
  if (loading) {
    trial_context.seconds_left -= seconds;
    if (trial_context.seconds_left <= 0) throw Fault(describe(error));
    return seconds;
  }

  const bool busy = error.remedy == Remedy::slow_down;
  const bool crowded = busy && slot.refused(error.retry_after.value_or(0));
  // While all wait, trials fail one at a time, and it would take minutes for the run to notice.
  if (pacer.pauses_in_a_row() > k_pauses_that_mean_an_outage + options.retries) {
    throw FatalFault("{} It refuses every request. Continue later with --resume.", describe(error));
  }
  // A refusal that our own eagerness caused is not held against the trial.
  const int most_excused = error.retry_after || pacer.ever_succeeded() ? k_excused_refusals : 1;
  ++(crowded && failures.excused < most_excused ? failures.excused : failures.counted);
  // An outage is reported soon, while a long run outlasts a rate limit or a flaky endpoint's streaks of bad luck.
  const bool alive = busy ? pacer.ever_succeeded() : pacer.succeeded_since(failures.first);
  if (failures.counted > options.retries + (alive ? options.spare_retries : 0)) {
    throw Fault("{} (tried {})", describe(error), util::count_of(failures.counted + failures.excused, "time"));
  }
  failures.first = std::min(failures.first, util::Clock::now());
  return seconds;
}

Provider::Outcome HttpModel::attempt(const Conversation& conversation, const RequestForm& form, Pacer::Slot& slot,
                                     TrialContext& context) {
  const Provider& provider = *form.provider;
  const Endpoint::Options& options = m_endpoint.options();
  std::string body = util::dump(provider.request(form, conversation));
  const auto keep_waiting = [&](const auto& /*so_far*/) { return slot.seconds_unserved() < context.seconds_left; };
  const auto sent = util::Clock::now();
  Provider::Outcome outcome;
  try {
    outcome =
        provider.read(m_endpoint.send(provider.path(), std::move(body), keep_waiting, provider.headers(options.key)));
  } catch (const net::TransportError& error) {
    using Kind = net::TransportError::Kind;
    outcome = ProviderError{error.kind() == Kind::abandoned ? Remedy::revive : Remedy::retry, error.what()};
    if (error.kind() == Kind::unreachable && !m_endpoint.pacer().ever_succeeded())
      outcome = ProviderError{Remedy::stop_run, error.what(), "Check the address, and that the server is running."};
  }
  if (const auto* error = std::get_if<ProviderError>(&outcome); error && error->remedy == Remedy::blame_model)
    outcome =
        record::Reply{.ending = error->ending, .note = m_endpoint.safe_message(error->message), .usage = error->usage};
  if (auto* reply = std::get_if<record::Reply>(&outcome))
    reply->seconds = std::max(0.0, reply->seconds + util::seconds_since(sent));
  context.seconds_left -= slot.seconds_unserved();
  return outcome;
}

record::Reply HttpModel::finish(record::Reply reply, const RequestForm& form, size_t turn) const {
  std::set<std::string> ids;
  for (record::ToolCall& call : reply.calls) {
    // Nine letters and digits, the one form that every server takes.
    if (call.id.empty() || ids.contains(call.id)) call.id = fmt::format("c{:03}n{:04}", turn, ids.size());
    ids.insert(call.id);
  }
  if (m_options.price) reply.usage = priced(reply.usage, *m_options.price);
  reply.sent = record_of(form);
  return reply;
}

record::Usage priced(record::Usage usage, const workspace::Price& price) {
  const auto millions = [](int64_t tokens) { return static_cast<double>(tokens) / 1e6; };
  const int64_t read = std::min(usage.cached, usage.input);
  const int64_t written = std::min(usage.cache_writes, usage.input - read);
  const double saving =
      (millions(read) * (price.input - price.cached_input)) - (millions(written) * (price.cache_write - price.input));
  if (read + written > 0) usage.cache_saving = saving;
  if (usage.lacks_cost())
    usage.cost = (millions(usage.input) * price.input) - saving + (millions(usage.output) * price.output);
  return usage;
}

std::string HttpModel::describe(const ProviderError& error) const {
  std::string text =
      fmt::format("{} at {}: {}", m_options.name, m_endpoint.safe_message(m_endpoint.options().base.shown()),
                  m_endpoint.safe_message(error.message));
  if (!text.ends_with('.')) text += '.';
  return error.advice.empty() ? text : text + " " + error.advice;
}

}  // namespace datacharter::model
