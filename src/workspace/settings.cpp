#include "datacharter/workspace/settings.hpp"

#include "datacharter/net/mail.hpp"
#include "datacharter/workspace/values.hpp"
#include "field.hpp"

namespace datacharter::workspace {

namespace {

template <typename Value, typename Parse>
auto into(Value Settings::* member, Parse parse) {
  return [=](Settings& settings, const std::string& text) { settings.*member = parse(text); };
}

auto between(int least, int most) {
  return [=](const std::string& text) { return parse_count(text, least, most); };
}

std::string parse_name(const std::string& text) {
  if (util::trim(text).empty()) throw Error("give a model's name.");
  return std::string(util::trim(text));
}

void add_model(Settings& settings, const std::string& text) {
  std::string name = parse_name(text);
  if (util::has(settings.models, name)) throw Error("{} is named twice, and any difference would be noise.", name);
  settings.models.push_back(std::move(name));
}

double parse_drop(const std::string& text) {
  const double drop = parse_fraction(text);
  if (drop == 0) throw Error("the drop must be more than 0, such as 10%.");
  return drop;
}

double parse_amount(const std::string& text) {
  const auto amount = util::parse_double(text);
  if (!amount || *amount < 0) throw Error("'{}' must be a plain number, 0 or more, such as 2.5 or 500000.", text);
  return *amount;
}

void add_param(Settings& settings, const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) throw Error("write KEY=JSON, such as temperature=0.");
  const std::string key = text.substr(0, equals);
  if (util::is_one_of(key, {"model", "messages", "input", "system", "tools", "stream", "n", "truncate", "shift"}))
    throw Error("datacharter sets '{}' itself.", key);
  settings.params[key] = text.substr(equals + 1);
}

std::string parse_api(const std::string& text) {
  if (!util::is_one_of(text, {"responses", "chat"})) throw Error("'{}' must be responses or chat.", text);
  return text;
}

LuckyRule parse_lucky(const std::string& text) {
  if (!util::is_one_of(text, {"mark", "fail", "off"})) throw Error("'{}' must be mark, fail or off.", text);
  return text == "mark" ? LuckyRule::mark : (text == "fail" ? LuckyRule::fail : LuckyRule::off);
}

Price read_price(const Field& entry) {
  constexpr double k_usual_write_markup = 1.25;
  if (!entry.only_keys({"input", "cached_input", "cache_write", "output"})) return {};
  const double input = entry.required("input").parsed(parse_amount).value_or(0);
  return {input, entry["cached_input"].parsed(parse_amount).value_or(input),
          entry["cache_write"].parsed(parse_amount).value_or(input * k_usual_write_markup),
          entry.required("output").parsed(parse_amount).value_or(0)};
}

void read_history_settings(const Field& file, Settings& settings) {
  constexpr int k_most_runs = 1'000'000'000;
  const auto read = [](const Field& field, auto parse, auto& value) { value = field.parsed(parse).value_or(value); };
  if (const Field rule = file["regressions"]; rule && rule.only_keys({"drop", "runs"})) {
    read(rule["drop"], parse_drop, settings.regressions.drop);
    read(rule["runs"], between(1, k_most_runs), settings.regressions.runs);
  }
  if (const Field kept = file["retention"]; kept && kept.only_keys({"captures", "transcripts"})) {
    read(kept["captures"], between(1, k_most_runs), settings.retention.captures);
    read(kept["transcripts"], between(1, k_most_runs), settings.retention.transcripts);
  }
  if (!file["notify"]) return;
  for (const Field& address : file["notify"].one_or_many())
    read(address, net::parse_mail_address, settings.notify.emplace_back());
}

}  // namespace

const std::vector<SettingSpec>& setting_specs() {
  static const std::vector<SettingSpec> specs = {
      {"model", "NAME", "Agent",
       "The model that answers, as NAME or PROVIDER:NAME (default gpt-6-luna; with --local, qwen3:8b); repeat it to "
       "compare models",
       add_model, true},
      {"api", "NAME", "Agent", "OpenAI's API: responses or chat (default: responses at OpenAI, chat elsewhere)",
       into(&Settings::api, parse_api)},
      {"max_turns", "N", "Agent", "Model calls allowed in a trial (default 12)",
       into(&Settings::max_turns, between(1, 200))},
      {"query_timeout", "SECONDS", "Agent", "Time allowed for one SQL query (default 30)",
       into(&Settings::query_timeout, parse_seconds)},
      {"param", "KEY=JSON", "Agent", "Add a field to each of the agent's requests; repeatable", add_param, true},
      {"stream", "", "Agent", "Stream replies, for proxies that cut silent connections",
       into(&Settings::stream, parse_boolean)},
      {"context_size", "TOKENS", "Agent", "The size of Ollama's context window (default: large enough for the prompt)",
       into(&Settings::context_size, between(256, 10'000'000))},
      {"samples", "N", "Grade", "Ask each case N times; more than half must pass",
       into(&Settings::samples, between(1, 1000))},
      {"judge", "", "Grade", "Have a model grade each expected_answer", into(&Settings::judge, parse_boolean)},
      {"judge_model", "NAME", "Grade", "The model that judges (default: the one that answers)",
       into(&Settings::judge_model, parse_name)},
      {"lucky", "RULE", "Grade", "What to do with a pass that is right only by luck: mark (default), fail or off",
       into(&Settings::lucky, parse_lucky)},
      {"causes", "on|off", "Grade",
       "Find why each case failed, by correcting the agent's query and running it again (default on)",
       into(&Settings::causes, parse_boolean)},
      {"ablate", "", "Compare", "Leave out one guide at a time, and rank the guides",
       into(&Settings::ablate, parse_boolean)},
      {"compare_guides", "", "Compare", "Run without the guides too, and show their lift",
       into(&Settings::compare_guides, parse_boolean)},
      {"compare_docs", "", "Compare", "Run without the descriptions of tables and columns too, and show their lift",
       into(&Settings::compare_docs, parse_boolean)},
      {"threshold", "RATE", "Gate", "Exit 1 if a suite's pass rate is below this: 0.8 or 80%",
       into(&Settings::threshold, parse_fraction)},
      {"jobs", "N", "Spend", "Most trials at once (default: adapt to the endpoint)",
       into(&Settings::jobs, between(1, 512))},
      {"timeout", "SECONDS", "Spend", "Time that a trial may wait on the model (default 600)",
       into(&Settings::timeout, parse_seconds)},
      {"retries", "N", "Spend", "Retries of a failed request (default 4, and up to 8 while others get through)",
       into(&Settings::retries, between(0, 100))},
      {"max_tokens", "N", "Spend", "Stop once this many tokens are spent; the run can be resumed",
       into(&Settings::max_tokens, parse_amount)},
      {"max_cost", "AMOUNT", "Spend", "Stop once this much money is spent; the run can be resumed",
       into(&Settings::max_cost, parse_amount)},
      {"stop_early", "", "Spend", "Skip a case's remaining samples once they cannot change its verdict",
       into(&Settings::stop_early, parse_boolean)},
  };
  return specs;
}

Settings load_settings(const std::filesystem::path& root, Diagnostics& diagnostics) {
  Settings settings;
  const auto path = root / "eval.config.yaml";
  const auto file = std::filesystem::exists(path) ? Field::load(path, diagnostics) : std::nullopt;
  if (!file) return settings;
  util::Strings keys = {"version", "prices",      "regressions", "retention",
                        "notify",  "dbt_project", "autorun",     "autorun_interval"};
  for (const SettingSpec& spec : setting_specs()) {
    keys.push_back(spec.key);
    const Field field = (*file)[spec.key];
    if (!field) continue;
    for (const Field& value : spec.repeatable ? field.one_or_many() : std::vector{field}) {
      value.parsed([&](const std::string& text) {
        spec.assign(settings, text);
        return true;
      });
    }
  }
  for (const Field& entry : (*file)["prices"].entries()) settings.prices[entry.name()] = read_price(entry);
  read_history_settings(*file, settings);
  settings.dbt_project = (*file)["dbt_project"].text();
  settings.autorun = (*file)["autorun"].parsed(parse_boolean).value_or(settings.autorun);
  settings.autorun_interval = (*file)["autorun_interval"].parsed(parse_seconds).value_or(settings.autorun_interval);
  file->only_keys(keys);
  check_version((*file)["version"]);
  return settings;
}

Settings load_settings(const std::filesystem::path& root) {
  Diagnostics diagnostics;
  Settings settings = load_settings(root, diagnostics);
  diagnostics.throw_if_errors();
  return settings;
}

}  // namespace datacharter::workspace
