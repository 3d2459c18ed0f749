#include "datacharter/author/drift.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "commands.hpp"
#include "datacharter/terminal/style.hpp"
#include "output.hpp"

namespace datacharter::cli {

namespace {

struct DriftOptions {
  std::string workspace = ".";
  bool update = false;
};

int report_drift(const DriftOptions& options) {
  const author::Drift drift =
      author::find_drift(workspace::load_charter_alone(options.workspace), options.workspace, options.update);
  for (const auto& notice : drift.notices) print_notice_once(options.workspace, notice);
  const terminal::Style style(stdout);
  const std::string mark = style.mark(record::Verdict::fail);
  std::string text;
  for (const auto& change : drift.changes) text += fmt::format("  {} {}\n", mark, terminal::plain(change));
  for (const auto& gap : drift.gaps)
    text += fmt::format("  {} a rule protects nothing: {}\n", mark, terminal::plain(gap));

  const std::string tables = util::count_of(drift.tables, "table");
  if (options.update || !drift.had_baseline) {
    text += fmt::format("{}ecorded {} in .datacharter/schema.json. Commit that file.\n",
                        options.update ? "R" : "There was no schema to compare with, so this run r", tables);
  } else if (drift.changes.empty()) {
    text += fmt::format("No schema change in {}.\n", tables);
  } else {
    text += fmt::format("{} since .datacharter/schema.json was written. Accept with --update.\n",
                        style.bold(util::count_of(drift.changes.size(), "change")));
  }
  print(stdout, text);
  return drift.changes.empty() && drift.gaps.empty() ? 0 : 1;
}

}  // namespace

void add_drift(CLI::App& app, Action& action) {
  const auto options = std::make_shared<DriftOptions>();
  CLI::App* command = app.add_subcommand("drift", "Compare the sources' tables and columns with those recorded");
  add_workspace_argument(*command, options->workspace);
  command->add_flag("--update", options->update, "Record the tables and columns as they are now");
  command->footer("Exit status: 0 no drift; 1 something changed; 2 the sources could not be read");
  command->callback([options, &action] { action = [options] { return report_drift(*options); }; });
}

}  // namespace datacharter::cli
