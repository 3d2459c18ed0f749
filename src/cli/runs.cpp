#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "datacharter/analysis/gate.hpp"
#include "datacharter/experiment/experiment.hpp"
#include "datacharter/govern/sharing.hpp"
#include "datacharter/report/reports.hpp"
#include "datacharter/store/history.hpp"
#include "datacharter/terminal/terminal.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/workspace/values.hpp"
#include "output.hpp"

namespace datacharter::cli {

namespace {

struct RunsOptions {
  std::string workspace = ".";
  std::string run;
  std::string case_name;
  Reports reports;
  util::Strings files;
  std::string threshold;
  size_t limit = 30;
  bool verbose = false;
  std::string earlier_run;
  std::string output;
  size_t megabytes = report::k_most_evidence_megabytes;
  run::Request request;
};

store::History open_history(const RunsOptions& options) {
  if (store::History::exists(options.workspace)) return store::History(options.workspace);
  workspace::require_workspace(options.workspace);
  throw Error("there are no runs yet. `datacharter eval` makes one.");
}

int list(const RunsOptions& options) {
  std::vector<record::ListedRun> runs;
  if (store::History::exists(options.workspace)) {
    runs = store::History(options.workspace).list();
  } else {
    workspace::require_workspace(options.workspace);
  }
  print(stdout, terminal::run_list(runs, options.limit, terminal::Style(stdout)));
  return 0;
}

void show_case(store::History& history, const record::Run& run, const RunsOptions& options) {
  if (run.pruned_reads)
    throw Error("retention has removed the transcripts of run {}. Its scores and verdicts remain.", run.header.id);
  const terminal::Style style(stdout);
  util::Strings known;
  std::string text;
  for (const auto& suite : run.plan.suites) {
    for (const auto& one : suite.cases) {
      known.push_back(one.id);
      if (options.case_name != one.id && options.case_name != suite.name + "/" + one.id) continue;
      const size_t before = text.size();
      history.each_whole_trial(run.header.id, one.id, [&](const record::Trial& trial) {
        if (trial.suite == suite.name)
          text += terminal::transcript_view(run, govern::for_terminal(trial), one.question, style, options.verbose);
      });
      if (text.size() == before)
        text += fmt::format("Case {} was {}, so it has no transcript.\n", terminal::plain(one.id),
                            one.skipped ? "skipped" : "not run");
    }
  }
  if (text.empty())
    throw Error("run {} has no case '{}'. {}", run.header.id, options.case_name,
                util::suggest(options.case_name, known));
  print(stdout, text);
}

int show(const RunsOptions& options) {
  store::History history = open_history(options);
  const record::Run run = history.load(history.resolve(options.run));
  if (!options.case_name.empty()) {
    show_case(history, run, options);
    return 0;
  }
  const analysis::Scorecard card = analysis::score(run);
  options.reports.check();
  options.reports.write(run, card, options.workspace);
  if (options.reports.people() != stdout) return 0;
  print(stdout, terminal::run_report(run, card, terminal::Style(stdout),
                                     options.verbose ? terminal::Detail::verbose : terminal::Detail::normal,
                                     options.workspace));
  if (!run.header.stop_reason.empty())
    print(stdout, fmt::format("  The cause: {}\n", terminal::plain(run.header.stop_reason)));
  return 0;
}

int diff(const RunsOptions& options) {
  store::History history = open_history(options);
  const record::Run before = history.load(history.resolve(options.earlier_run));
  print(stdout, terminal::diff_view(before, history.load(history.resolve(options.run)), terminal::Style(stdout)));
  return 0;
}

int blame(const RunsOptions& options) {
  store::History history = open_history(options);
  const record::Run run = history.load(history.resolve(options.run));
  auto plans =
      experiment::plan_blame(history, run, options.earlier_run.empty() ? "" : history.resolve(options.earlier_run));
  if (plans.empty()) {
    print(stdout, fmt::format("No case broke in run {}.\n", terminal::plain(run.header.id)));
    return 0;
  }
  run::Request request = options.request;
  request.root = options.workspace == "." ? "" : options.workspace;
  request.only.emplace();
  for (const auto& plan : plans) request.only->insert(plan.spec.cases->begin(), plan.spec.cases->end());
  Console console(request, false, &run);
  const workspace::Settings& settings = console.session.workspace().settings;
  for (auto& [reference, spec] : plans) {
    if (request.flags.contains("samples")) spec.samples = settings.samples;
    record::Run tried = console.session.run(spec);
    experiment::finish_run(console.session.history(), tried, settings, console.observer.warning);
    console.progress.clear();
    print(stdout, terminal::blame_view(reference, run, tried, terminal::Style(stdout)));
    if (!tried.header.stop_reason.empty()) print_error(tried.header.stop_reason);
    if (const int status = static_cast<int>(analysis::conclude(tried, analysis::score(tried))))
      return console.leave(status);
  }
  return 0;
}

int merge(const RunsOptions& options) {
  options.reports.check();
  const auto threshold =
      options.threshold.empty() ? std::nullopt : std::optional(workspace::parse_fraction(options.threshold));
  const record::Run run = experiment::merge_shards(options.workspace, options.files, threshold, print_notice);
  const analysis::Scorecard card = analysis::score(run);
  print(options.reports.people(), terminal::run_report(run, card, terminal::Style(options.reports.people()),
                                                       terminal::Detail::normal, options.workspace));
  if (!run.header.stop_reason.empty()) print_error(run.header.stop_reason);
  options.reports.write(run, card, options.workspace);
  return static_cast<int>(analysis::conclude(run, card));
}

int export_run(const RunsOptions& options) {
  store::History history = open_history(options);
  const record::Run run = history.load(history.resolve(options.run));
  if (options.output == "-") throw Error("--output needs a file's name.");
  if (std::filesystem::is_regular_file(options.output) && !util::lower(options.output).ends_with(".zip"))
    throw Error("{} is there, and is not a zip. It was kept: name another file.", options.output);
  util::prepare_to_write(options.output);
  const util::Strings missing =
      report::export_evidence(history, run, report::Redactor(options.workspace), options.output, options.megabytes);
  if (!missing.empty())
    print_notice(
        fmt::format("the export lacks {}, which its TRUNCATED.txt lists.", util::count_of(missing.size(), "item")));
  print(stdout, terminal::plain(fmt::format("Wrote run {} to {}", run.header.id, options.output)) + "\n");
  return 0;
}

int save_scores(const RunsOptions& options) {
  store::History history = open_history(options);
  if (options.output == "-") throw Error("--output needs a file's name.");
  if (std::error_code missing;
      std::filesystem::equivalent(options.output, store::History::file_of(options.workspace), missing))
    throw Error("{} is the history itself. It was kept: name another file.", options.output);
  store::copy_scores(history, options.output);
  print(stdout, terminal::plain(fmt::format("Wrote the scores of {} to {}", util::count_of(history.count(), "run"),
                                            options.output)) +
                    "\n");
  return 0;
}

void add_run(CLI::App& command, const char* name, std::string& run) {
  command.add_option(name, run, "A run's id, its first few characters, or 'last'")->option_text(" ")->required();
}

void add_blame_options(CLI::App& command, RunsOptions& options) {
  add_run(command, "RUN", options.run);
  command.add_option("--against", options.earlier_run, "The earlier run (default: the last good comparable one)")
      ->option_text("RUN");
  add_agent(command, options.request);
  for (const auto& spec : workspace::setting_specs()) {
    if (util::is_one_of(spec.key, {"param", "samples", "jobs", "timeout", "retries"}))
      add_setting(command, spec, options.request.flags);
  }
  command.get_option("--samples")->description("Ask each broken case N times in each variant (default 5 or more)");
  command.get_option("--param")->description("A parameter that holds a key, which runs do not store; repeatable");
}

}  // namespace

void add_runs(CLI::App& app, Action& action) {
  const auto options = std::make_shared<RunsOptions>();
  CLI::App* runs = app.add_subcommand("runs", "Read, compare and export stored runs")->require_subcommand(1);
  const auto add = [&](const char* name, const char* help, int (*perform)(const RunsOptions&)) {
    CLI::App* command = runs->add_subcommand(name, help);
    add_workspace_flag(*command, options->workspace);
    return command->callback(
        [options, &action, perform] { action = [options, perform] { return perform(*options); }; });
  };
  add_workspace_flag(*runs, options->workspace);
  add("list", "List the runs, newest first", list)
      ->add_option("--limit", options->limit, "How many to list (default 30)")
      ->option_text("N");
  CLI::App* command = add("show", "Show a run, or one case's transcripts turn by turn", show);
  add_run(*command, "RUN", options->run);
  CLI::Option* one_case =
      command->add_option("CASE", options->case_name, "A case, as ID or SUITE/ID")->option_text(" ");
  options->reports.add_flags(*command);
  one_case->excludes("--json", "--junit", "--markdown", "--html", "--save-baseline");
  command->add_flag("-v,--verbose", options->verbose, "Show every trial; with CASE, the system prompt too");

  command = add("diff", "Show what changed between two runs, and which cases were fixed or broken", diff);
  add_run(*command, "EARLIER", options->earlier_run);
  add_run(*command, "LATER", options->run);

  add_blame_options(*add("blame", "Rerun a run's broken cases with each change undone, to find the cause", blame),
                    *options);

  command = add("merge", "Join the --json reports of a run's shards into one stored run", merge);
  command->add_option("FILE", options->files, "The --json report of each shard")->option_text(" ")->required();
  command->add_option("--threshold", options->threshold, "Exit 1 if a suite's pass rate is below this: 0.8 or 80%")
      ->option_text("RATE");
  options->reports.add_flags(*command);

  add("scores", "Copy the history without its answers, queries and rows, for a CI cache", save_scores)
      ->add_option("-o,--output", options->output, "The file to write")
      ->option_text("FILE")
      ->required();

  command = add("export", "Write a run's report, transcripts and captures to a zip, without secrets", export_run);
  add_run(*command, "RUN", options->run);
  command->add_option("-o,--output", options->output, "The zip to write")->option_text("FILE")->required();
  command
      ->add_option("--max-size", options->megabytes,
                   "Leave out entries that would take the total past this size (default 256, which is also the most)")
      ->check(CLI::Range(size_t{1}, report::k_most_evidence_megabytes))
      ->option_text("MB");
}

}  // namespace datacharter::cli
