#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "datacharter/serve/server.hpp"
#include "datacharter/workspace/workspace.hpp"
#include "output.hpp"

namespace datacharter::cli {

namespace {

struct ServeOptions {
  serve::Server::Options server;
  std::string workspace = ".";
  std::string replay;
};

int run_server(const ServeOptions& options) {
  serve::Server::Options chosen = options.server;
  chosen.request.root = options.workspace == "." ? "" : options.workspace;
  chosen.request.replay = options.replay;
  chosen.request.trigger = "manual";
  if (util::trim(chosen.host).empty()) throw Error("--host needs an address, such as 127.0.0.1.");
  workspace::require_workspace(chosen.request.root);
  // A history that cannot be opened is better reported now than by every request.
  const size_t runs = store::History(chosen.request.root).count();

  util::cancel_on_signals();
  const serve::Server server(chosen);
  print(stdout, fmt::format("Open {}\n", server.link()));
  if (!server.is_loopback())
    print_notice("this is a network address, so editing is off. Tokens travel unencrypted unless a proxy adds TLS.");
  print(stderr, fmt::format("Serving {}. Ctrl-C ends it.\n", util::count_of(runs, "stored run")));
  while (!util::cancelled()) std::this_thread::sleep_for(util::k_cancel_poll);
  return 0;
}

}  // namespace

void add_serve(CLI::App& app, Action& action) {
  const auto options = std::make_shared<ServeOptions>();
  serve::Server::Options& server = options->server;
  CLI::App* command = app.add_subcommand("serve", "Edit guides, run suites and read results in a browser");
  add_workspace_argument(*command, options->workspace);
  command->add_option("--host", server.host, "The address to listen on (default 127.0.0.1)")->option_text("ADDRESS");
  command->add_option("--port", server.port, "The port (default 8321; 0 for any that is free)")
      ->option_text("N")
      ->check(CLI::Range(0, 65535));
  command->add_option("--allow-host", server.other_hosts, "Another name that the server is reached by; repeatable")
      ->option_text("NAME")
      ->allow_extra_args(false);
  command->add_flag("--local", server.request.local, "Use Ollama, at OLLAMA_HOST")->group("Agent");
  add_agent(*command, server.request);
  command->add_option("--replay", options->replay, "Take the replies from a recording; the SQL still runs")
      ->option_text("FILE")
      ->check(CLI::ExistingFile)
      ->excludes("--agent")
      ->group("Agent");
  // The page and the API choose the rest for each run.
  for (const auto& spec : workspace::setting_specs()) {
    if (!util::has(serve::order_fields(), spec.key)) add_setting(*command, spec, server.request.flags);
  }
  command->footer("Environment: DATACHARTER_TOKEN_READ, _QUERY, _WRITE and _ADMIN, and all that `eval` reads");
  command->callback([options, &action] { action = [options] { return run_server(*options); }; });
}

}  // namespace datacharter::cli
