#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "datacharter/workspace/diagnostics.hpp"

namespace datacharter::workspace {

/// For a million tokens.
struct Price {
  double input = 0;
  double cached_input = 0;
  double cache_write = 0;
  double output = 0;
};

/// When a fall in a suite's pass rate counts as a regression.
struct RegressionRule {
  double drop = 0.1;
  int runs = 5;  ///< How many recent comparable runs give the median.
};

/// How many of the latest runs keep each kind of evidence.
struct Retention {
  int captures = 10;
  int transcripts = 100;
};

/// What becomes of a pass that was luck.
enum class LuckyRule : uint8_t { mark, fail, off };

/// What `eval.config.yaml` can set, with the built-in defaults.
struct Settings {
  util::Strings models;  ///< The first is scored, and any others are compared with it.
  int samples = 1;
  bool judge = false;
  std::string judge_model;
  LuckyRule lucky = LuckyRule::mark;
  bool causes = true;
  bool compare_guides = false;
  bool compare_docs = false;
  bool ablate = false;
  std::optional<double> threshold;
  int jobs = 0;  ///< 0 adapts to the endpoint.
  int max_turns = 12;
  std::optional<int> retries;
  double timeout = 600;
  double query_timeout = 30;
  bool stream = false;
  std::string api;       ///< Of `openai` models: "responses", "chat", or empty to go by the server.
  int context_size = 0;  ///< 0 fits it to the prompt.
  std::map<std::string, std::string> params;  ///< Values as JSON text.
  std::optional<double> max_tokens;
  std::optional<double> max_cost;
  bool stop_early = false;
  std::map<std::string, Price> prices;  ///< By model.
  RegressionRule regressions;
  Retention retention;
  util::Strings notify;           ///< Mail addresses.
  std::string dbt_project;        ///< Relative to the workspace.
  bool autorun = false;           ///< `serve` runs the suites when a guide is saved.
  double autorun_interval = 120;  ///< The fewest seconds between two such runs.
};

/// One setting, as a key of `eval.config.yaml` and as the flag of the same name with hyphens.
struct SettingSpec {
  std::string key;
  std::string placeholder;  ///< Empty for a switch.
  std::string group;
  std::string help;
  /// Throws an Error when the text is not a value of this setting.
  std::function<void(Settings&, const std::string&)> assign;
  bool repeatable = false;
};

const std::vector<SettingSpec>& setting_specs();

Settings load_settings(const std::filesystem::path& root, Diagnostics& diagnostics);
/// Throws Invalid.
Settings load_settings(const std::filesystem::path& root);

}  // namespace datacharter::workspace
