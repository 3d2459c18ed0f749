#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "datacharter/util/error.hpp"

namespace datacharter::cli {

constexpr const char* k_workspace_help = "The folder with charter.yaml (default: this one)";

void add_workspace_argument(CLI::App& command, std::string& folder) {
  command.add_option("WORKSPACE", folder, k_workspace_help)->option_text(" ");
}

void add_workspace_flag(CLI::App& command, std::string& folder) {
  command.add_option("-w,--workspace", folder, k_workspace_help)->option_text("FOLDER");
}

void add_setting(CLI::App& command, const workspace::SettingSpec& spec, run::Flags& flags) {
  const std::string name = "--" + util::replace_all(spec.key, "_", "-");
  const auto take = [&spec, &flags, name](const util::Strings& values) {
    workspace::Settings trial;
    try {
      for (const auto& value : values) spec.assign(trial, value);
    } catch (const Error& error) {
      throw Error("{}: {}", name, error.what());
    }
    flags[spec.key] = values;
    return true;
  };
  CLI::Option* option = nullptr;
  if (spec.placeholder.empty()) {
    option =
        command.add_flag_function(name, [take](int64_t count) { take({count > 0 ? "true" : "false"}); }, spec.help);
  } else {
    option = command.add_option(name, CLI::callback_t(take), spec.help)->type_name(spec.placeholder);
    if (spec.repeatable) option->take_all();
  }
  option->group(spec.group);
}

std::vector<CLI::Option*> add_selection(CLI::App& command, run::Request& request) {
  const auto names = [&](const char* name, const char* placeholder, util::Strings& target, const char* help) {
    return command.add_option(name, target, help)->option_text(placeholder)->allow_extra_args(false)->group("Select");
  };
  return {names("--suite", "NAME", request.suites, "Only this suite; repeatable"),
          names("--case", "ID", request.cases, "Only this case, as ID or SUITE/ID; repeatable"),
          names("--tag", "TAG", request.tags, "Only cases with this tag; repeatable"),
          command.add_flag("--failed", request.failed_only, "Only the cases that failed last time")->group("Select")};
}

void add_agent(CLI::App& command, run::Request& request) {
  run::AgentChoice& agent = request.agent;
  const auto is_given = [](const std::string& text) {
    return util::trim(text).empty() ? "give a command or an address" : "";
  };
  CLI::Option* chosen =
      command
          .add_option("--agent", agent.command_or_url, "Score your own agent: a shell command, or an http(s) address")
          ->option_text("COMMAND-or-URL")
          ->check(is_given)
          ->group("Agent");
  command
      .add_flag_callback(
          "--no-sandbox", [&agent] { agent.sandbox = false; },
          "Let the --agent command see the workspace, with the expected answers and the raw data")
      ->needs(chosen)
      ->group("Agent");
  command
      .add_flag_callback(
          "--sandbox", [&agent] { agent.sandbox = true; },
          "Hide the workspace from the --agent command, with bubblewrap (the default)")
      ->excludes("--no-sandbox")
      ->needs(chosen)
      ->group("Agent");
  command
      .add_option("--agent-memory", agent.memory_megabytes,
                  "Memory allowed for all of the --agent command's processes (default 4096)")
      ->option_text("MB")
      ->check(CLI::Range(16, 1 << 24))
      ->needs(chosen)
      ->group("Agent");
  add_header(command, request);
}

void add_header(CLI::App& command, run::Request& request) {
  command
      .add_option("--header", request.headers,
                  "Add an HTTP header to each request; 'PROVIDER=NAME: VALUE' adds it for one provider; repeatable")
      ->option_text("'NAME: VALUE'")
      ->allow_extra_args(false)
      ->group("Agent");
}

}  // namespace datacharter::cli
