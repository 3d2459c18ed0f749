#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "datacharter/analysis/gate.hpp"
#include "datacharter/experiment/experiment.hpp"
#include "datacharter/report/reports.hpp"
#include "datacharter/terminal/terminal.hpp"
#include "datacharter/util/cancel.hpp"
#include "output.hpp"
#include "watcher.hpp"

namespace datacharter::cli {

namespace {

struct EvalOptions {
  run::Request request;
  std::string workspace = ".";
  Reports reports;
  std::string record;
  std::string replay;
  bool history = false;
  bool watch = false;
  bool verbose = false;
  bool brief = false;
  bool quiet = false;

  std::FILE* people() const { return reports.people(); }
};

int show_history(const EvalOptions& options) {
  workspace::require_workspace(options.request.root);
  std::optional<store::History> history;
  if (store::History::exists(options.request.root)) history.emplace(options.request.root);
  const auto runs = history ? history->list() : std::vector<record::ListedRun>();
  auto trends = analysis::trends(runs, [&](const std::string& id) { return history->load(id); });
  const util::Strings& wanted = options.request.suites;
  const util::Strings known = util::map(trends, &analysis::Trend::suite);
  for (const auto& name : wanted) {
    if (!util::has(known, name))
      throw Error("there is no history of a suite '{}'. {}", name, util::suggest(name, known));
  }
  std::erase_if(trends, [&](const auto& trend) { return !wanted.empty() && !util::has(wanted, trend.suite); });
  if (!options.reports.json.empty())
    write_output(options.reports.json, util::dump(report::json_history(trends), 2) + "\n");
  print(options.people(), terminal::history_view(trends, terminal::Style(options.people()), options.workspace));
  return 0;
}

int present(const EvalOptions& options, Console& console, const record::Run& run) {
  console.progress.clear();
  const analysis::Scorecard card = analysis::score(run);
  terminal::Detail detail = options.verbose ? terminal::Detail::verbose : terminal::Detail::normal;
  if (options.brief) detail = terminal::Detail::brief;
  if (options.quiet) detail = terminal::Detail::quiet;
  print(options.people(),
        terminal::run_report(run, card, terminal::Style(options.people()), detail, options.workspace));
  if (!run.header.stop_reason.empty()) print_error(run.header.stop_reason);
  options.reports.annotate(card);
  int status = static_cast<int>(analysis::conclude(run, card));
  try {
    options.reports.write(run, card, options.workspace);
  } catch (const Error& error) {
    print_error(error.what());
    status = std::max(status, static_cast<int>(analysis::Conclusion::not_judged));
  }
  if (!options.record.empty()) {
    if (run.header.status == record::Status::complete || !std::filesystem::exists(options.record)) {
      console.session.save_recording(run, options.record);
    } else {
      print_notice(fmt::format("{} was kept, since this run is not complete. Finish it with --resume --record.",
                               options.record));
    }
  }
  return status;
}

int evaluate(const EvalOptions& options) {
  Console console(options.request, options.quiet);
  return console.leave(present(options, console, experiment::evaluate(console.session)));
}

int watch(const EvalOptions& options) {
  workspace::require_workspace(options.request.root);
  run::Request request = options.request;
  request.trigger = "watch";
  request.reuse = request.replay.empty() && request.agent.command_or_url.empty();
  util::Strings also = request.proposals;
  also.push_back(options.replay);
  util::Strings written = options.reports.destinations();
  written.push_back(options.record);
  Watcher watcher(request.root, also, written);

  std::optional<record::Run> previous;
  while (!util::cancelled()) {
    try {
      Console console(request, options.quiet);
      record::Run run = experiment::evaluate(console.session);
      const int status = present(options, console, run);
      if (run.header.status == record::Status::complete) {
        if (previous) print(options.people(), terminal::diff_view(*previous, run, terminal::Style(options.people())));
        previous = std::move(run);
      }
      if (util::cancelled()) console.leave(status);
    } catch (const std::runtime_error& error) {
      if (!util::cancelled()) print_error(error.what());
    }
    if (util::cancelled()) break;
    print(stderr, "Watching for changes. Ctrl-C ends it.\n");
    try {
      print(options.people(), fmt::format("\nSaved: {}\n\n", terminal::name_some(watcher.next_change())));
    } catch (const util::Cancelled&) {
      break;
    }
  }
  return static_cast<int>(analysis::Conclusion::interrupted);
}

void add_options(CLI::App& command, EvalOptions& options) {
  run::Request& request = options.request;
  const auto value = [&](const char* group, const char* name, const char* placeholder, auto& target, const char* help) {
    return command.add_option(name, target, help)->option_text(placeholder)->allow_extra_args(false)->group(group);
  };
  const auto flag = [&](const char* group, const char* name, bool& target, const char* help) {
    return command.add_flag(name, target, help)->group(group);
  };

  add_workspace_argument(command, options.workspace);
  std::vector<CLI::Option*> selecting = add_selection(command, request);
  selecting.push_back(command
                          .add_option_function<std::string>(
                              "--shard",
                              [&request](const std::string& text) { request.shard = run::parse_shard(text); },
                              "Split the cases into N shares, and run only share I")
                          ->option_text("I/N")
                          ->group("Select"));
  flag("Agent", "--local", request.local, "Use Ollama, at OLLAMA_HOST");
  add_agent(command, request);
  for (const auto& spec : workspace::setting_specs()) add_setting(command, spec, request.flags);
  value("Compare", "--with-guide", "FILE", request.proposals,
        "Try this guide for one run, and show its effect; repeatable");
  CLI::Option* baseline = value("Gate", "--baseline", "RUN-or-FILE", request.baseline,
                                "Show the change since a stored run, or since a --json report");
  flag("Gate", "--fail-on-regression", request.fail_on_regression,
       "Exit 1 if the run is worse than --baseline by more than chance explains")
      ->needs(baseline);
  CLI::Option* reuse = flag("Spend", "--reuse", request.reuse,
                            "Where a trial's inputs are unchanged, grade its stored answer and ask no model");
  CLI::Option* resume = flag("Spend", "--resume", request.resume, "Finish the latest unfinished run");
  CLI::Option* record = value("Spend", "--record", "FILE", options.record, "Save the model's replies");
  value("Spend", "--replay", "FILE", options.replay, "Take the replies from a recording; the SQL still runs")
      ->excludes(record, reuse, resume);
  for (CLI::Option* option : selecting) option->excludes(resume);
  CLI::Option* history = flag("Show", "--history", options.history, "Show each suite's trend, and run nothing");
  flag("Spend", "--watch", options.watch, "Run again whenever guides, suites, the charter or data change")
      ->excludes(resume, history);
  options.reports.add_flags(command);
  history->excludes("--junit", "--markdown", "--html", "--save-baseline");
  CLI::Option* verbose = flag("Show", "-v,--verbose", options.verbose, "Show every trial's SQL, answer and checks");
  CLI::Option* brief = flag("Show", "--brief", options.brief, "Show each failure on one line")->excludes(verbose);
  flag("Show", "-q,--quiet", options.quiet, "Show only the result")->excludes(verbose, brief);
}

}  // namespace

void add_eval(CLI::App& app, Action& action) {
  const auto options = std::make_shared<EvalOptions>();
  CLI::App* command = app.add_subcommand("eval", "Have an agent answer a workspace's questions, and grade it");
  add_options(*command, *options);
  command->footer(
      "Providers: OPENAI_API_KEY and OPENAI_BASE_URL; the same for ANTHROPIC and GEMINI; OLLAMA_HOST\n"
      "Environment: DATACHARTER_MODEL, NO_COLOR\n"
      "Alerts: DATACHARTER_WEBHOOK_URL, DATACHARTER_SMTP_URL, _FROM, _USER and _PASSWORD\n"
      "Exit status: 0 ran, and any gate held; 1 a gate failed; 2 could not be judged; 130 interrupted");
  command->callback([options, &action] {
    options->request.root = options->workspace == "." ? "" : options->workspace;
    options->request.replay = options->replay;
    options->request.agent.hidden_files = options->reports.destinations();
    options->request.agent.hidden_files.push_back(options->record);
    action = [options] {
      if (options->record == "-") throw Error("--record needs a file's name.");
      options->reports.check();
      check_output(options->record);
      if (options->watch) return watch(*options);
      return options->history ? show_history(*options) : evaluate(*options);
    };
  });
}

}  // namespace datacharter::cli
