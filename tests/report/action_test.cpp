#include "support/fixture.hpp"

namespace datacharter::test {

namespace {

namespace fs = std::filesystem;

class Action : public Fixture {
public:
  Exit run(Environment inputs) const {
    for (const char* file : {"output", "summary"}) runner.write(file, "");
    inputs.insert(environment.begin(), environment.end());
    inputs.insert({{"INPUT_WORKSPACE", folder.path().string()},
                   {"RUNNER_TEMP", runner.path().string()},
                   {"GITHUB_OUTPUT", runner.path("output")},
                   {"GITHUB_STEP_SUMMARY", runner.path("summary")},
                   {"GITHUB_ACTIONS", "true"},
                   {"GITHUB_EVENT_NAME", "push"},
                   {"GITHUB_REF", "refs/heads/main"},
                   {"INPUT_DEFAULT_BRANCH", "main"}});
    Exit exit = Process({"sh", "-c", R"(PATH=${0%/*}:$RUNNER_TEMP:$PATH exec "$1")", DATACHARTER_BINARY,
                         std::string(DATACHARTER_SOURCE_DIR) + "/.github/actions/datacharter/run.sh"},
                        inputs)
                    .wait();
    UNSCOPED_INFO(exit.out + exit.err);
    return exit;
  }

  Folder runner;
};

}  // namespace

TEST_CASE_METHOD(Action, "the Action's script gates, summarises and carries its baseline") {
  const Environment inputs = {{"INPUT_FAIL_ON_REGRESSION", "true"},
                              {"INPUT_ARGS", "--model $(touch " + runner.path("owned") + ") x\n\n--quiet"}};
  CHECK(run(inputs).status == 0);
  CHECK_THAT(runner.read("summary"), says("100% passed"));
  CHECK_THAT(endpoint.requests()[0].body["model"].get<std::string>(), says("$(touch"));
  CHECK_FALSE(fs::exists(runner.path("owned")));
  const fs::path reports = util::split(runner.read("output"), '\n')[0].substr(8);
  for (const char* file : {"report.json", "junit.xml", "report.html"}) CHECK(fs::file_size(reports / file) > 0);

  endpoint.play(in_order({say("No idea.")}));
  const Exit broken = run(inputs);
  CHECK(broken.status == 1);
  CHECK_THAT(broken.out, says("::error file="));
  CHECK_THAT(runner.read("summary"), says("1 break confirmed"));
  CHECK(run({{"INPUT_THRESHOLD", "50%"}}).status == 1);
}

TEST_CASE_METHOD(Action, "only the default branch saves a baseline, so trying again stays red") {
  Environment change = GENERATE(Environment{{"GITHUB_REF", "refs/heads/feature"}},
                                Environment{{"GITHUB_EVENT_NAME", "pull_request_target"}});
  change["INPUT_FAIL_ON_REGRESSION"] = "true";
  REQUIRE(run({}).status == 0);
  CHECK_THAT(runner.read("output"), says("artifact=datacharter-baseline-"));
  endpoint.play(in_order({say("No idea.")}));
  for (int attempt = 0; attempt < 2; ++attempt) {
    CHECK(run(change).status == 1);
    CHECK_THAT(runner.read("output"), !says("artifact="));
  }
}

TEST_CASE_METHOD(Action, "without a baseline the Action fails and says how to make one, unless one has lasted") {
  Environment change = {{"INPUT_FAIL_ON_REGRESSION", "true"}, {"GITHUB_EVENT_NAME", "pull_request"}};
  const Exit without = run(change);
  CHECK(without.status == 2);
  CHECK(calls() == 0);
  CHECK_THAT(without.out, says("run this workflow on the default branch"));

  eval({"--save-baseline", runner.path("baseline.json")});
  SECTION("a committed file") {
    change["INPUT_BASELINE"] = runner.path("baseline.json");
  }
  SECTION("an artifact") {
    change["GITHUB_REPOSITORY"] = "team/repo";
    runner.write("gh", R"(#!/bin/bash
if [ "$1" = api ]; then echo 7; elif [ "$3" = 7 ]; then cp "$RUNNER_TEMP/baseline.json" "${@: -1}"; fi)");
    fs::permissions(runner.path("gh"), fs::perms::owner_all);
  }
  endpoint.play(in_order({say("No idea.")}));
  CHECK(run(change).status == 1);
}

TEST_CASE_METHOD(Action, "what the Action caches holds no row and no answer, and carries the trend") {
  write("orders.csv", "id,region\n1,PLANTED\n");
  cases({{"FROM orders", "{type: result_matches, sql: 'SELECT region FROM orders'}"},
         {"SELECT region FROM orders", "{type: result_matches, sql: 'SELECT lower(region) FROM orders'}"}});
  REQUIRE(run({}).status == 0);
  CHECK_THAT(folder.read_all(".datacharter"), says("PLANTED"));

  const std::string action = read_bytes(DATACHARTER_SOURCE_DIR "/.github/actions/datacharter/action.yml");
  for (const auto& entry : fs::directory_iterator(folder.path(".datacharter"))) {
    if (!util::contains(action, "/.datacharter/" + entry.path().filename().string())) fs::remove_all(entry);
  }
  CHECK_THAT(util::lower(folder.read_all(".datacharter")), !says("planted") && says("select-region-from-orders"));
  endpoint.play(in_order({say("No idea.")}));
  CHECK_THAT(run({}).out, says("Regression in main") && says("1 broken"));
  const std::string first = eval({"--history"}).json["history"][0]["run"];
  CHECK_THAT(util::lower(runs({"show", first, "--json", "-"}).out), says(R"("verdict": "pass")") && !says("planted"));
}

TEST_CASE_METHOD(Action, "the Action keeps expected numbers only for a private repository, unless it is told to") {
  const auto [is_private, level, keeps] = GENERATE(
      table<std::string, std::string, bool>({{"true", "", true}, {"false", "", false}, {"false", "numbers", true}}));
  const Environment inputs = {{"INPUT_PRIVATE", is_private}, {"INPUT_BASELINE_VALUES", level}};
  write("orders.csv", "id,amount\n1,1234.25\n");
  cases({{"SELECT sum(amount) FROM orders", "{type: result_scalar, sql: SELECT sum(amount) FROM orders}"}});
  REQUIRE(run(inputs).status == 0);
  CHECK(util::contains(folder.read(".datacharter/baseline.json"), "1234.25") == keeps);
  write("orders.csv", "id,amount\n1,2468.5\n");
  CHECK(run({{"GITHUB_EVENT_NAME", "pull_request"}, {"INPUT_FAIL_ON_REGRESSION", "true"}}).status == 0);
  CHECK_THAT(runner.read("summary"),
             says(keeps ? "<code>1234.25</code> | <code>2468.5</code>" : "holds no expected values"));
}

TEST_CASE_METHOD(Action, "the Action asks no model about broken data") {
  charter(
      "sources:\n  orders: {type: csv, path: orders.csv}\ntests:\n  few: {type: row_count, relation: orders, max: "
      "1}\n");
  CHECK(run({}).status == 1);
  CHECK(calls() == 0);
  CHECK_THAT(runner.read("summary"), says("datacharter test failed") && says("3 rows, more than 1"));
}

}  // namespace datacharter::test
