#pragma once

#include "datacharter/cli/commands.hpp"
#include "datacharter/run/request.hpp"
#include "datacharter/workspace/settings.hpp"

// The flags that the commands which ask a model have in common.

namespace datacharter::cli {

void add_setting(CLI::App& command, const workspace::SettingSpec& spec, run::Flags& flags);
/// The flags that say how to reach the agent, which no run stores.
void add_agent(CLI::App& command, run::Request& request);

}  // namespace datacharter::cli
