#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "datacharter/author/review.hpp"
#include "datacharter/govern/detection.hpp"
#include "datacharter/run/preflight.hpp"
#include "datacharter/terminal/style.hpp"
#include "datacharter/util/activity.hpp"
#include "datacharter/workspace/dbt.hpp"
#include "output.hpp"

namespace datacharter::cli {

namespace {

struct CheckOptions {
  std::string workspace = ".";
  bool strict = false;
  bool verbose = false;
  std::optional<bool> weak_cases;
};

int check(const CheckOptions& options) {
  const workspace::Workspace workspace = workspace::load_workspace(options.workspace);
  for (const auto& notice : workspace.notices) print_notice_again(options.workspace, notice);
  const util::Activity activity("checking the workspace");
  const auto data = engine::open_dataset(workspace);
  for (const auto& notice : data->notices()) print_notice_again(options.workspace, notice);

  for (const auto& column : options.verbose ? govern::detected_columns(data->catalog().relations()) : util::Strings())
    print(stdout, fmt::format("masked: {}\n", terminal::plain(column)));
  for (const auto& one : options.verbose&& workspace.charter.dbt ? workspace.charter.dbt->left_out : util::Strings())
    print(stdout, fmt::format("left out of dbt's: {}\n", terminal::plain(one)));
  workspace::Diagnostics diagnostics;
  run::check_settings(workspace, {});
  run::check_selection(*data, run::select_cases(workspace, {}), diagnostics);
  util::Strings warnings = run::foresee_obstacles(workspace);
  std::ranges::move(
      author::review_cases(*data, diagnostics, options.weak_cases.value_or(!workspace.charter.runs_on_server())),
      std::back_inserter(warnings));
  const terminal::Style style(stdout);
  for (const auto& warning : warnings)
    print(stdout,
          fmt::format("{}{}\n", style.by_verdict(record::Verdict::error, "warning: "), terminal::plain(warning)));
  diagnostics.throw_if_errors();

  size_t cases = 0;
  for (const auto& suite : workspace.suites) cases += suite.cases.size();
  print(stdout, fmt::format("{} in {}, on {}: {}.\n", util::count_of(cases, "case"),
                            util::count_of(workspace.suites.size(), "suite"),
                            util::count_of(data->catalog().relations().size(), "table"),
                            warnings.empty() ? "all sound" : util::count_of(warnings.size(), "warning")));
  return options.strict && !warnings.empty() ? 1 : 0;
}

}  // namespace

void add_check(CLI::App& app, Action& action) {
  const auto options = std::make_shared<CheckOptions>();
  CLI::App* command = app.add_subcommand("check", "Validate a workspace and find cases that cannot be trusted");
  add_workspace_argument(*command, options->workspace);
  command->add_flag("-v,--verbose", options->verbose,
                    "List each column that is masked because it looks personal, and what is left out of a dbt project");
  command->add_flag("--strict", options->strict, "Exit 1 if there is a warning");
  command->add_flag_function(
      "--weak-cases,!--no-weak-cases", [options](int64_t count) { options->weak_cases = count > 0; },
      "Find references that give the same result without one of their filters or joins (default: on, unless the engine "
      "is a server)");
  command->callback([options, &action] { action = [options] { return check(*options); }; });
}

}  // namespace datacharter::cli
