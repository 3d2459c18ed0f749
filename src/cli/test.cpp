#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "datacharter/author/data_tests.hpp"
#include "datacharter/engine/engine.hpp"
#include "datacharter/terminal/style.hpp"
#include "output.hpp"

namespace datacharter::cli {

namespace {

struct TestOptions {
  std::string workspace = ".";
  util::Strings names;
};

int run_tests(const TestOptions& options) {
  const workspace::Charter charter = workspace::load_charter_alone(options.workspace);
  if (charter.tests.empty() && options.names.empty()) {
    print(stdout, "The charter has no data tests. Add some under 'tests'.\n");
    return 0;
  }
  workspace::Diagnostics diagnostics;
  const auto data = engine::open_raw_data(charter, options.workspace, diagnostics);
  diagnostics.throw_if_errors();
  for (const auto& notice : diagnostics.notices()) print_notice_once(options.workspace, notice);

  const terminal::Style style(stdout);
  record::Tally tally;
  util::Strings left_out;
  const auto results = author::run_data_tests(charter, *data, options.names, &left_out);
  if (results.empty()) throw Error("the data has none of the tables that dbt's tests are for. Run `dbt build`.");
  if (!left_out.empty())
    print_notice("left out, as dbt's tests of tables that the data lacks: " + terminal::name_some(left_out));
  for (const auto& [test, failure, rows] : results) {
    const record::Verdict verdict = failure.empty() ? record::Verdict::pass : record::Verdict::fail;
    tally.add(verdict);
    const std::string detail = failure.empty() ? "" : fmt::format(": {} has {}", test->relation, failure);
    print(stdout, fmt::format("  {} {}\n", style.mark(verdict), terminal::plain(test->name + detail)));
    if (rows.row_count() > 0) print(stdout, style.table(rows, "      "));
    if (!failure.empty()) print(stdout, fmt::format("      {}\n", style.dim(terminal::plain(test->where.text()))));
  }
  print(stdout,
        "\n" + style.bold(fmt::format("{} of {} passed", tally.passed, util::count_of(tally.graded(), "data test"))) +
            "\n");
  return tally.failed == 0 ? 0 : 1;
}

}  // namespace

void add_test(CLI::App& app, Action& action) {
  const auto options = std::make_shared<TestOptions>();
  CLI::App* command = app.add_subcommand("test", "Run the charter's data tests");
  add_workspace_argument(*command, options->workspace);
  command->add_option("--select", options->names, "Only this test; repeatable")
      ->option_text("NAME")
      ->allow_extra_args(false);
  command->footer("Exit status: 0 all passed; 1 a test failed; 2 a test could not run");
  command->callback([options, &action] { action = [options] { return run_tests(*options); }; });
}

}  // namespace datacharter::cli
