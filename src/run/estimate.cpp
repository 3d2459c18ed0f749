#include "estimate.hpp"

#include <cmath>

#include "datacharter/model/http_model.hpp"
#include "datacharter/model/tokens.hpp"
#include "datacharter/run/models.hpp"
#include "datacharter/terminal/terminal.hpp"

namespace datacharter::run {

namespace {

constexpr double k_large_tokens = 1'000'000;
constexpr double k_large_cost = 1;
constexpr size_t k_runs_searched = 20;
// For fewer, reading a long run would take more of the time than it is worth.
constexpr size_t k_trials_worth_history = 10;
// With no history: a query and an answer, which add this much to the prompt and think a little.
constexpr double k_usual_calls = 2;
constexpr double k_usual_turn_tokens = 300;

/// What some trials used, and the size of the prompt that they had.
struct UsageSample {
  record::Usage usage;
  size_t trials = 0;
  size_t prompt_tokens = 0;
  std::string run;
};

record::Usage scaled(const record::Usage& usage, double input, double output) {
  const auto times = [](int64_t tokens, double factor) { return std::llround(static_cast<double>(tokens) * factor); };
  record::Usage more{
      .input = times(usage.input, input), .cached = times(usage.cached, input), .output = times(usage.output, output)};
  more.cache_writes = times(usage.cache_writes, input);
  if (usage.cost)
    more.cost =
        *usage.cost * static_cast<double>(more.input + more.output) / static_cast<double>(usage.input + usage.output);
  return more;
}

/// A model, and the parameters that it is asked with.
using Asked = std::pair<std::string, record::Parameters>;

Asked asked_by(const record::Variant& variant) {
  return {variant.model, variant.parameters.value_or(record::Parameters())};
}

/// From the latest run that asked the model in this way and paid for it. Only those led by one of `models` are read.
std::optional<UsageSample> latest_usage(const Asked& asked, const std::set<std::string>& models,
                                        store::History& history) {
  for (const auto& [header, suites] : history.list(0, k_runs_searched)) {
    if (!models.contains(header.model) || header.status != record::Status::complete || header.all_reused ||
        !header.replay_of.empty())
      continue;
    const record::Run run = history.load(header.id);
    const auto found = std::ranges::find(run.plan.variants, asked, asked_by);
    if (found == run.plan.variants.end()) continue;
    const record::Variant& variant = *found;
    UsageSample sample{.prompt_tokens = model::estimate_tokens(variant.system_prompt), .run = header.id};
    for (const record::Trial& trial : run.trials) {
      if (trial.variant != variant.name || trial.usage.input == 0) continue;
      sample.usage += trial.usage;
      ++sample.trials;
    }
    if (sample.trials > 0 && !run.pruned_reads) return sample;
  }
  return std::nullopt;
}

bool is_paid(const model::Endpoint* endpoint, bool has_price) {
  const model::Vendor* vendor = endpoint ? endpoint->options().vendor : nullptr;
  return vendor && (has_price || (!vendor->is_ollama() && !endpoint->options().base.is_loopback()));
}

std::string round_count(int64_t count) {
  const double unit = std::pow(10, std::max(0.0, std::floor(std::log10(static_cast<double>(count + 1))) - 1));
  return util::with_commas(static_cast<size_t>(std::round(static_cast<double>(count) / unit) * unit));
}

}  // namespace

std::string estimate_bill(const std::vector<SampleQueue>& queues, const workspace::Settings& settings,
                          const agent::Tools& tools, store::History& history) {
  std::map<std::pair<const record::Variant*, agent::Agent*>, size_t> waiting;
  for (const SampleQueue& queue : queues)
    waiting[{queue.case_variant.variant, queue.case_variant.agent}] += queue.waiting.size();
  const auto tool_tokens = static_cast<double>(model::estimate_tokens(tools.definitions()));
  std::set<std::string> models;
  for (const auto& [asked, count] : waiting) models.insert(asked.first->model);
  std::map<Asked, std::optional<UsageSample>> known;
  std::set<std::string> grounds;
  record::Usage whole{.cost = 0.0};
  size_t all_trials = 0;
  for (const auto& [asked, count] : waiting) {
    const auto& [variant, agent] = asked;
    if (count == 0 || agent->kind() != agent::Agent::Kind::builtin) continue;
    const auto price = price_of(settings, variant->model);
    if (!is_paid(agent->endpoint(), price.has_value())) continue;
    const Asked way = asked_by(*variant);
    if (count >= k_trials_worth_history && !known.contains(way)) known[way] = latest_usage(way, models, history);
    const auto sample = known.contains(way) ? known[way] : std::nullopt;
    const double prompt = tool_tokens + static_cast<double>(model::estimate_tokens(variant->system_prompt));
    const auto trials = static_cast<double>(count);
    record::Usage usage;
    if (sample) {
      const double growth = trials / static_cast<double>(sample->trials);
      usage =
          scaled(sample->usage, growth * prompt / (tool_tokens + static_cast<double>(sample->prompt_tokens)), growth);
    } else {
      usage = scaled({.input = 1, .output = 1}, trials * k_usual_calls * (prompt + k_usual_turn_tokens),
                     trials * k_usual_calls * k_usual_turn_tokens);
    }
    if (price) usage.cost.reset();
    whole += price ? model::priced(usage, *price) : usage;
    grounds.insert(sample ? "run " + sample->run : "the prompt's size, at two calls a trial with no cache");
    all_trials += count;
  }
  if (static_cast<double>(whole.input + whole.output) < k_large_tokens && whole.cost.value_or(0) < k_large_cost)
    return "";
  return fmt::format("expect {} to take about {} tokens in and {} out{}, going by {}. {}{}",
                     util::count_of(all_trials, "trial"), round_count(whole.input), round_count(whole.output),
                     whole.cost ? fmt::format(", and to cost about {:.2f}", *whole.cost) : "",
                     util::join({grounds.begin(), grounds.end()}, " and "),
                     settings.judge ? "The judge may add to that. " : "",
                     whole.cost ? "--max-cost sets a limit." : "For the cost, give 'prices' in eval.config.yaml.");
}

}  // namespace datacharter::run
