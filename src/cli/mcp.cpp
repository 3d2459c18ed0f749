#include <CLI/CLI.hpp>

#include <iostream>

#include "commands.hpp"
#include "datacharter/agent/mcp_lines.hpp"
#include "datacharter/agent/prompt.hpp"
#include "datacharter/util/cancel.hpp"
#include "output.hpp"

namespace datacharter::cli {

namespace {

int serve_stdio(const std::string& root) {
  const workspace::Workspace workspace = workspace::load_workspace(root);
  for (const auto& notice : workspace.notices) print_notice_once(root, notice);
  const auto data = engine::open_dataset(workspace);
  for (const auto& notice : data->notices()) print_notice_once(root, notice);
  const agent::Tools tools(*data);
  std::vector<record::Variant::Guide> guides;
  for (const auto& guide : workspace.guides) guides.push_back({guide.name, guide.text});

  const auto call = [&](const record::ToolCall& wanted) {
    std::vector<record::Query> queries;
    try {
      return tools.call(wanted, queries);
    } catch (const std::exception& error) {
      util::throw_if_cancelled();
      print_error(error.what());
      return record::ToolResult::error(
          "the data cannot be read. Ask the user to look at the MCP server's log, and to restart it.");
    }
  };
  agent::serve_lines({tools, agent::guides_text(guides), call}, std::cin,
                     [](const std::string& line) { print(stdout, line); });
  return 0;
}

}  // namespace

void add_mcp(CLI::App& app, Action& action) {
  const auto root = std::make_shared<std::string>(".");
  CLI::App* command = app.add_subcommand(
      "mcp", "Let an MCP client query the data under the charter's rules, over standard input and output");
  add_workspace_argument(*command, *root);
  command->callback([root, &action] { action = [root] { return serve_stdio(*root); }; });
}

}  // namespace datacharter::cli
