#include "datacharter/agent/mcp.hpp"

#include <CLI/CLI.hpp>

#include <iostream>

#include "datacharter/agent/prompt.hpp"
#include "datacharter/cli/commands.hpp"
#include "datacharter/cli/output.hpp"

namespace datacharter::cli {

namespace {

/// A line past the limit is read to its end and dropped, so that it cannot fill memory.
bool read_line(std::string& line) {
  line.clear();
  for (int c = 0; (c = std::cin.rdbuf()->sbumpc()) != '\n';) {
    if (c == EOF) return !line.empty();
    if (line.size() <= agent::k_max_mcp_message_bytes) line += static_cast<char>(c);
  }
  return true;
}

int serve_stdio(const std::string& root) {
  const workspace::Workspace workspace = workspace::load_workspace(root);
  for (const auto& notice : workspace.notices) print_notice(notice);
  data::GovernedData data(workspace);
  for (const auto& notice : data.notices()) print_notice(notice);
  const agent::Tools tools(data);
  std::vector<record::Variant::Guide> guides;
  for (const auto& guide : workspace.guides) guides.push_back({guide.name, guide.text});

  const auto call = [&](const record::ToolCall& wanted) -> std::string {
    std::vector<record::Query> queries;
    try {
      return tools.call(wanted, queries);
    } catch (const Error& error) {
      print_error(error.what());
      return "Error: the data cannot be read. Ask the user to look at the MCP server's log, and to restart it.";
    }
  };
  const agent::McpServer server{tools, agent::guides_text(guides), call};
  for (std::string line; read_line(line);) {
    if (util::trim(line).empty()) continue;
    if (const std::string reply = server.handle(line).text; !reply.empty()) print(stdout, reply + "\n");
  }
  return 0;
}

}  // namespace

void add_mcp(CLI::App& app, Action& action) {
  const auto root = std::make_shared<std::string>(".");
  CLI::App* command =
      app.add_subcommand("mcp", "Serve the governed data's tools over MCP, on standard input and output");
  add_workspace_argument(*command, *root);
  command->callback([root, &action] { action = [root] { return serve_stdio(*root); }; });
}

}  // namespace datacharter::cli
