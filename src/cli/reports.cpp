
#include "datacharter/report/reports.hpp"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "datacharter/analysis/gate.hpp"
#include "datacharter/experiment/experiment.hpp"
#include "datacharter/store/history.hpp"
#include "datacharter/util/error.hpp"
#include "datacharter/util/process.hpp"
#include "datacharter/workspace/diagnostics.hpp"
#include "output.hpp"

namespace datacharter::cli {

void Reports::add_flags(CLI::App& command) {
  const auto add = [&](const char* name, std::string& destination, const char* help) {
    command.add_option(name, destination, help)->option_text("FILE")->group("Show");
  };
  add("--json", json, "Write the JSON report; - is standard output");
  add("--junit", junit, "Write JUnit XML");
  add("--markdown", markdown, "Write a summary for a pull request's comment");
  add("--html", html, "Write one self-contained page, with charts and transcripts");
  add("--save-baseline", baseline, "Write the scores and the expected numbers, for a later --baseline");
  const auto keep = [this](const std::string& level) {
    using enum record::KeptValues;
    baseline_values = level == "none" ? none : (level == "rows" ? rows : numbers);
  };
  command
      .add_option_function<std::string>("--baseline-values", keep,
                                        "What that file keeps of the expected values: none, numbers (default) or rows")
      ->check(CLI::IsMember({"none", "numbers", "rows"}))
      ->option_text("LEVEL")
      ->group("Show");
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
  workspace::Diagnostics failures;
  const auto write = [&](const std::string& destination, const auto& make) {
    try {
      if (!destination.empty()) write_output(destination, make());
    } catch (const std::runtime_error& error) {
      failures.error(error.what());
    }
  };
  write(json, [&] {
    std::vector<record::Trial> whole_trials;
    if (run.plan.shard)
      store::History(workspace).each_whole_trial(
          run.header.id, "", [&](record::Trial trial) { whole_trials.push_back(std::move(trial)); });
    return report::report_text(report::json_report(run, card, whole_trials));
  });
  write(junit, [&] { return report::junit_report(run, card); });
  write(markdown, [&] { return report::markdown_report(run, card, report::Redactor(workspace)); });
  write(html, [&] {
    store::History history(workspace);
    return report::html_report(history, run, card, report::Redactor(workspace));
  });
  // Neither a run with errors nor one that regressed may take the place of a sound baseline.
  const bool held = analysis::regression_gate(run).value_or(analysis::Conclusion::held) == analysis::Conclusion::held;
  if (!held && std::filesystem::exists(baseline)) {
    print_notice(fmt::format("{} was not replaced, since the gate did not hold.", baseline));
  } else if (experiment::has_cases_left_out(baseline, run)) {
    print_notice(fmt::format(
        "{} was not replaced, since it has cases that this run left out. To replace it, delete it first.", baseline));
  } else if (run.header.status == record::Status::complete && card.tally.graded() > 0) {
    write(baseline, [&] {
      record::Run scores = store::scores_of(run, baseline_values);
      scores.plan.shard.reset();
      return report::report_text(report::json_report(scores, analysis::score(scores)));
    });
  } else if (!baseline.empty()) {
    print_notice(fmt::format("{} was not written, since this run did not grade every case.", baseline));
  }
  failures.throw_if_errors();
}

void Reports::annotate(const analysis::Scorecard& card) const {
  if (util::environment("GITHUB_ACTIONS") == "true")
    print(people(), report::github_annotations(card, util::environment("GITHUB_WORKSPACE")));
}

}  // namespace datacharter::cli
