#pragma once

#include "datacharter/cli/commands.hpp"
#include "datacharter/run/request.hpp"
#include "datacharter/workspace/settings.hpp"

// The flags that the commands which ask a model have in common.

namespace datacharter::cli {

void add_setting(CLI::App& command, const workspace::SettingSpec& spec, run::Flags& flags);
void add_headers(CLI::App& command, util::Strings& headers);

}  // namespace datacharter::cli
