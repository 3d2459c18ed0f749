#include "datacharter/improve/improve.hpp"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "datacharter/analysis/gate.hpp"
#include "datacharter/report/improvement_report.hpp"
#include "datacharter/terminal/improvement_view.hpp"
#include "output.hpp"

namespace datacharter::cli {

namespace {

struct ImproveOptions {
  run::Request request;
  std::string workspace = ".";
  Reports reports;
  std::string record;
};

int improve_command(const ImproveOptions& options) {
  const Reports& reports = options.reports;
  if (options.record == "-") throw Error("--record needs a file's name.");
  reports.check();
  check_output(options.record);
  Console console(improve::request_for(options.request), false);
  analysis::Improvement improvement = improve::improve(console.session);
  console.progress.clear();
  improve::write_edits(improvement, options.request.root, console.session.request().flags.contains(improve::k_apply),
                       print_notice);
  print(reports.people(), terminal::improvement_view(improvement, terminal::Style(reports.people())));
  if (!reports.json.empty()) write_output(reports.json, util::dump(report::improvement_json(improvement), 2) + "\n");
  if (!reports.markdown.empty()) write_output(reports.markdown, report::improvement_markdown(improvement));

  const record::RunHeader& run = improvement.run;
  if (!run.stop_reason.empty()) print_error(run.stop_reason);
  if (run.status == record::Status::interrupted) {
    print_notice("continue with `datacharter improve --resume`.");
    return console.leave(static_cast<int>(analysis::Conclusion::interrupted));
  }
  if (run.status != record::Status::complete) return console.leave(static_cast<int>(analysis::Conclusion::not_judged));
  if (!options.record.empty()) console.session.save_recording(console.session.history().load(run.id), options.record);
  return 0;
}

void add_improve_options(CLI::App& command, ImproveOptions& options) {
  run::Request& request = options.request;
  const auto value = [&](const char* group, const char* name, const char* placeholder, auto& target, const char* help) {
    return command.add_option(name, target, help)->option_text(placeholder)->group(group);
  };
  const auto lasting = [&](const char* name, const char* placeholder, const char* key, const char* help) {
    const auto keep = [&request, key](const std::string& text) { request.flags[key] = {text}; };
    return command.add_option_function<std::string>(name, keep, help)->option_text(placeholder);
  };
  add_workspace_argument(command, options.workspace);
  command.add_flag_callback(
      "--apply", [&request] { request.flags[improve::k_apply] = {"true"}; },
      "Edit guides/ itself, in place of writing to guides/drafts/");
  lasting("--draft-model", "NAME", improve::k_draft_model,
          "A model that words the rules, and tries the failures that have no cause");
  CLI::Option* hold_out = lasting("--hold-out", "N", improve::k_hold_out,
                                  "Set one case in N aside, to measure the rules on; 0 sets none aside (default 3)")
                              ->check(CLI::Range(0, 100));
  std::vector<CLI::Option*> selecting = add_selection(command, request);
  selecting.push_back(hold_out);
  command.add_flag("--local", request.local, "Use Ollama, at OLLAMA_HOST")->group("Agent");
  add_agent(command, request);
  for (const auto& spec : workspace::setting_specs()) {
    if (util::is_one_of(spec.group, {"Agent", "Grade", "Spend"})) add_setting(command, spec, request.flags);
  }
  CLI::Option* reuse =
      command
          .add_flag("--reuse", request.reuse, "Reuse stored trials in every step, and not only to find the failures")
          ->group("Spend");
  CLI::Option* resume =
      command.add_flag("--resume", request.resume, "Finish the latest `improve`, if it stopped")->group("Spend");
  CLI::Option* record = value("Spend", "--record", "FILE", options.record, "Save the agent's replies");
  value("Spend", "--replay", "FILE", request.replay, "Take the agent's replies from a recording of `improve`")
      ->excludes(record, reuse, resume);
  for (CLI::Option* option : selecting) option->excludes(resume);
  value("Show", "--json", "FILE", options.reports.json, "Write the report as JSON; - is standard output");
  value("Show", "--markdown", "FILE", options.reports.markdown, "Write the report for a pull request");
}

}  // namespace

void add_improve(CLI::App& app, Action& action) {
  const auto options = std::make_shared<ImproveOptions>();
  CLI::App* command = app.add_subcommand("improve", "Write guide rules from the agent's mistakes, and prove them");
  add_improve_options(*command, *options);
  command->footer("Exit status: 0 ran, whether or not anything helped; 2 could not be judged; 130 interrupted");
  command->callback([options, &action] {
    options->request.root = options->workspace == "." ? "" : options->workspace;
    options->request.agent.hidden_files = {options->reports.json, options->reports.markdown, options->record};
    action = [options] { return improve_command(*options); };
  });
}

}  // namespace datacharter::cli
