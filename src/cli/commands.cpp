#include "datacharter/cli/commands.hpp"

#include <CLI/CLI.hpp>

namespace datacharter::cli {

constexpr const char* k_workspace_help = "The folder with charter.yaml (default: this one)";

void add_workspace_argument(CLI::App& command, std::string& folder) {
  command.add_option("WORKSPACE", folder, k_workspace_help)->option_text(" ");
}

void add_workspace_flag(CLI::App& command, std::string& folder) {
  command.add_option("-w,--workspace", folder, k_workspace_help)->option_text("FOLDER");
}

}  // namespace datacharter::cli
