#include "datacharter/cli/reports.hpp"

#include <CLI/CLI.hpp>

#include "datacharter/cli/output.hpp"
#include "datacharter/report/ci_reports.hpp"
#include "datacharter/report/html_report.hpp"
#include "datacharter/report/json_report.hpp"
#include "datacharter/store/history.hpp"
#include "datacharter/util/error.hpp"
#include "datacharter/util/process.hpp"

namespace datacharter::cli {

void Reports::add_flags(CLI::App& command) {
  const auto add = [&](const char* name, std::string& destination, const char* help) {
    command.add_option(name, destination, help)->option_text("FILE")->group("Show");
  };
  add("--json", json, "Write the JSON report; - is standard output");
  add("--junit", junit, "Write JUnit XML");
  add("--markdown", markdown, "Write a summary for a pull request's comment");
  add("--html", html, "Write one self-contained page, with charts and transcripts");
}

void Reports::check() const {
  const util::Strings all = destinations();
  for (const auto& destination : all) {
    if (!destination.empty() && std::ranges::count(all, destination) > 1)
      throw Error("two reports cannot both go to '{}'.", destination);
    check_output(destination);
  }
}

void Reports::write(const record::Run& run, const analysis::Scorecard& card, const std::string& workspace) const {
  if (!json.empty()) {
    std::vector<record::Trial> whole_trials;
    if (run.plan.shard)
      store::History(workspace).each_whole_trial(
          run.header.id, "", [&](record::Trial trial) { whole_trials.push_back(std::move(trial)); });
    write_output(json, report::json_report(run, card, whole_trials));
  }
  if (!junit.empty()) write_output(junit, report::junit_report(run, card));
  if (!markdown.empty()) write_output(markdown, report::markdown_report(run, card));
  if (!html.empty()) {
    store::History history(workspace);
    write_output(html, report::html_report(history, run, card, report::Redactor(workspace)));
  }
}

void Reports::annotate(const analysis::Scorecard& card) const {
  if (util::environment("GITHUB_ACTIONS") == "true")
    print(people(), report::github_annotations(card, util::environment("GITHUB_WORKSPACE")));
}

}  // namespace datacharter::cli
