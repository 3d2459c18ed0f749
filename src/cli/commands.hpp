#pragma once

#include <functional>
#include <string>

#include "datacharter/run/request.hpp"
#include "datacharter/workspace/settings.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace datacharter::cli {

/// Runs once the command line is parsed, and returns the exit status.
using Action = std::function<int()>;

void add_workspace_argument(CLI::App& command, std::string& folder);
/// For a command whose arguments are something else.
void add_workspace_flag(CLI::App& command, std::string& folder);

// Each adds its subcommand to `app`, and sets `action` if that is the one given.

void add_eval(CLI::App& app, Action& action);
void add_check(CLI::App& app, Action& action);
void add_import(CLI::App& app, Action& action);
void add_draft(CLI::App& app, Action& action);
void add_improve(CLI::App& app, Action& action);
void add_runs(CLI::App& app, Action& action);
void add_init(CLI::App& app, Action& action);
void add_test(CLI::App& app, Action& action);
void add_drift(CLI::App& app, Action& action);
void add_mcp(CLI::App& app, Action& action);
void add_serve(CLI::App& app, Action& action);
void add_complete(CLI::App& app, Action& action);

// The flags that the commands which ask a model have in common.

void add_setting(CLI::App& command, const workspace::SettingSpec& spec, run::Flags& flags);
/// The flags that narrow a run to some cases.
std::vector<CLI::Option*> add_selection(CLI::App& command, run::Request& request);
/// The flags that say how to reach the agent, which no run stores.
void add_agent(CLI::App& command, run::Request& request);
/// One of those.
void add_header(CLI::App& command, run::Request& request);

}  // namespace datacharter::cli
