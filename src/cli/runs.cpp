#include <CLI/CLI.hpp>

#include "datacharter/cli/commands.hpp"
#include "datacharter/cli/output.hpp"
#include "datacharter/report/history_view.hpp"
#include "datacharter/report/json_report.hpp"
#include "datacharter/report/terminal.hpp"
#include "datacharter/report/transcript_view.hpp"
#include "datacharter/store/history.hpp"
#include "datacharter/util/error.hpp"
#include "datacharter/workspace/workspace.hpp"

namespace datacharter::cli {

namespace {

struct Options {
  std::string workspace = ".";
  std::string run;
  std::string case_name;
  std::string json;
  size_t limit = 30;
  bool verbose = false;
};

int list(const Options& options) {
  std::vector<record::ListedRun> runs;
  if (store::History::exists(options.workspace)) {
    runs = store::History(options.workspace).list();
  } else {
    workspace::require_workspace(options.workspace);
  }
  print(stdout, report::run_list(runs, options.limit, report::Style(stdout)));
  return 0;
}

void show_case(store::History& history, const record::Run& run, const Options& options) {
  const report::Style style(stdout);
  util::Strings known;
  std::string text;
  for (const auto& suite : run.plan.suites) {
    for (const auto& one : suite.cases) {
      known.push_back(one.id);
      if (options.case_name != one.id && options.case_name != suite.name + "/" + one.id) continue;
      const size_t before = text.size();
      history.each_whole_trial(run.header.id, one.id, [&](const record::Trial& trial) {
        if (trial.suite == suite.name)
          text += report::transcript_view(run, trial, one.question, style, options.verbose);
      });
      if (text.size() == before)
        text += fmt::format("Case {} was {}, so it has no transcript.\n", report::plain(one.id),
                            one.skipped ? "skipped" : "not run");
    }
  }
  if (text.empty())
    throw Error("run {} has no case '{}'. {}", run.header.id, options.case_name,
                util::suggest(options.case_name, known));
  print(stdout, text);
}

int show(const Options& options) {
  if (!store::History::exists(options.workspace)) {
    workspace::require_workspace(options.workspace);
    throw Error("there are no runs yet. `datacharter eval` makes one.");
  }
  store::History history(options.workspace);
  const record::Run run = history.load(history.resolve(options.run));
  if (!options.case_name.empty()) {
    show_case(history, run, options);
    return 0;
  }
  const analysis::Scorecard card = analysis::score(run);
  check_output(options.json);
  if (!options.json.empty()) write_output(options.json, report::json_report(run, card));
  if (options.json == "-") return 0;
  print(stdout,
        report::run_report(run, card, report::Style(stdout),
                           options.verbose ? report::Detail::verbose : report::Detail::normal, options.workspace));
  if (!run.header.stop_reason.empty())
    print(stdout, fmt::format("  The cause: {}\n", report::plain(run.header.stop_reason)));
  return 0;
}

}  // namespace

void add_runs(CLI::App& app, Action& action) {
  const auto options = std::make_shared<Options>();
  CLI::App* runs = app.add_subcommand("runs", "Read stored runs back")->require_subcommand(1);
  const auto add_workspace = [&](CLI::App* command) {
    command->add_option("-w,--workspace", options->workspace, "The workspace (default: this folder)")
        ->option_text("FOLDER");
  };
  const auto add = [&](const char* name, const char* help, int (*perform)(const Options&)) {
    CLI::App* command = runs->add_subcommand(name, help);
    add_workspace(command);
    return command->callback(
        [options, &action, perform] { action = [options, perform] { return perform(*options); }; });
  };
  add_workspace(runs);
  add("list", "List the runs, newest first", list)
      ->add_option("--limit", options->limit, "How many to list (default 30)")
      ->option_text("N");
  CLI::App* command = add("show", "Show a run, or one case's transcripts turn by turn", show);
  command->add_option("RUN", options->run, "An id, the start of one, or 'last'")->option_text(" ")->required();
  CLI::Option* one_case =
      command->add_option("CASE", options->case_name, "A case, as ID or SUITE/ID")->option_text(" ");
  command->add_option("--json", options->json, "Write the JSON report; - is standard output")
      ->option_text("FILE")
      ->excludes(one_case);
  command->add_flag("-v,--verbose", options->verbose, "Show every trial; with CASE, the system prompt too");
}

}  // namespace datacharter::cli
