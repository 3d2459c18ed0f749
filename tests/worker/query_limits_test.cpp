#include <atomic>
#include <csignal>
#include <fstream>

#include "datacharter/util/sanitizers.hpp"
#include "serve/served.hpp"
#include "support/grading.hpp"

namespace datacharter::test {

namespace {

namespace fs = std::filesystem;

// One call of a function, which would take hours.
const std::string k_endless = "levenshtein(repeat('a', 2000000), repeat('b', 2000000))";
const std::string k_any_answer = "{type: answer_matches, pattern: '.'}";
const std::string k_spilling =
    "SELECT count(*) FROM (SELECT DISTINCT i, md5(i::VARCHAR) || sha256(i::VARCHAR) FROM range(1500000) t(i))";

/// A value that passes one limit, with a time limit that cannot come first on a slow machine.
struct Excess {
  std::string value;
  std::string limit;
  std::string seconds;

  Case as_case() const { return {"SELECT " + value, "{type: answer_contains, value: " + limit + "}"}; }
};

const std::vector<Excess> k_excesses = {{k_endless, "time limit", util::k_sanitized ? "6" : "2"},
                                        {"range(300000000)", "memory limit", "60"}};

/// The number of its parent, or 0 if the process has ended.
pid_t parent_of(pid_t id) {
  std::string stat;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", id)), stat);
  const Strings fields = util::split(stat.substr(stat.rfind(')') + 1), ' ');
  return fields.size() < 3 || fields[1] == "Z" ? 0 : std::stoi(fields[2]);
}

class Limited : public Grading {
public:
  /// `eval`, after a command of the shell's.
  Strings command_after(const std::string& setup, const Strings& flags = {}) const {
    Strings command = eval_command(flags);
    const std::string script = fmt::format(R"(echo $$ > {}; {}; exec "$0" "$@")", folder.path("pid"), setup);
    command.insert(command.begin(), {"sh", "-c", script});
    return command;
  }

  Result eval_after(const std::string& setup, const Strings& flags = {}) const {
    Process process(command_after(setup, flags), environment);
    return finish(process);
  }

  /// Those of the run that `command_after` began.
  std::vector<pid_t> fork_servers() const { return children_of({std::stoi(folder.read("pid"))}, "sql-fork-server"); }
  std::vector<pid_t> workers() const { return children_of(fork_servers(), "datacharter-sql"); }

  static std::vector<pid_t> children_of(const std::vector<pid_t>& parents, std::string_view name) {
    std::vector<pid_t> found;
    for (const auto& entry : fs::directory_iterator("/proc")) {
      const auto id = static_cast<pid_t>(util::parse_integer(entry.path().filename().string()).value_or(0));
      if (id > 0 && util::has(parents, parent_of(id)) && read_name(id) == name) found.push_back(id);
    }
    return found;
  }

  static std::string read_name(pid_t id) {
    std::string name;
    std::getline(std::ifstream(fmt::format("/proc/{}/comm", id)), name);
    return name;
  }

  /// The peak is that of the largest process, and a worker's counts.
  static void check_near_limit(const Exit& exit) {
    if (!util::k_sanitized) CHECK(exit.peak_megabytes < 750);
  }

  static std::string answer(const Result& result, size_t index = 0) { return result.trial(index).at("answer"); }
};

}  // namespace

TEST_CASE_METHOD(Limited, "a query that is too large is a tool error, near the memory limit") {
  const std::string sql = GENERATE(
      as<std::string>(), "SELECT * FROM docs a, docs b", "SELECT range(300000000)", "SELECT repeat('x', 1500000000)",
      "SELECT len(string_agg(a.body)) FROM docs a, docs b, docs c", "SELECT len(list(range)) FROM range(1000000000)",
      "FROM range(len(repeat('x', 1500000000) || 'y')) LIMIT 1");
  CAPTURE(sql);
  prepare("COPY (SELECT range AS id, repeat(md5(range::VARCHAR), 6250) AS body FROM range(60)) TO '{}/docs.parquet'");
  charter("sources:\n  docs: {type: parquet, path: docs.parquet, agent_access: {source: true}}\n");
  environment["DATACHARTER_MEMORY"] = "300MB";
  cases({{sql, k_any_answer}, {"SELECT count(*) FROM docs", "{type: result_scalar, equals: 60}"}});
  const Result result = eval({"--jobs", "1"});
  CHECK(result.verdicts() == "pass pass");
  CHECK_THAT(answer(result), StartsWith("Error: ") && says("stopped at the memory limit"));
  check_near_limit(result);
}

TEST_CASE_METHOD(Limited, "a value that fits in the worker but not in a result stays out of the run's memory") {
  const Strings outputs = ask({"SELECT repeat('x', 70000000)", "SELECT error(repeat('x', 70000000))"});
  CHECK_THAT(outputs[0], says("one row is larger than 64 MB"));
  CHECK(outputs[1].size() < 2000);
}

TEST_CASE_METHOD(Limited, "a query that cannot be interrupted is ended at the time limit, and so is its process") {
  const std::string sql =
      GENERATE(as<std::string>(), "SELECT " + k_endless, "FROM range(" + k_endless + ")",
               "SELECT jaro_similarity(repeat('a', 30000000 + id), repeat('b', 30000000) || 'a') FROM orders");
  CAPTURE(sql);
  cases({{sql, k_any_answer}, {"SELECT count(*) FROM orders", "{type: result_scalar, equals: 3}"}});
  std::atomic<pid_t> worker = 0;
  std::atomic<bool> ended = false;
  endpoint.play([&](const Request& request) {
    if (request.number == 1) worker = workers().at(0);
    if (request.number == 2) ended = parent_of(worker) == 0;
    return obedient(request);
  });
  const Result result = eval_after("true", {"--query-timeout", "2", "--jobs", "1"});
  CHECK_THAT(answer(result), says("stopped at the time limit of 2 s"));
  CHECK(result.verdicts() == "pass pass");
  CHECK(ended);
}

TEST_CASE_METHOD(Limited, "queries that run beside one that passes a limit are not failed for it") {
  environment["DATACHARTER_MEMORY"] = "200MB";
  const Excess excess = GENERATE(from_range(k_excesses));
  CAPTURE(excess.limit);
  std::vector<Case> all;
  for (int number = 0; number < 40; ++number) {
    if (number % 20 == 0) all.push_back(excess.as_case());
    all.push_back({fmt::format("SELECT count(md5((range + id + {})::VARCHAR)) FROM orders, range(50000)", number),
                   "{type: result_scalar, equals: 150000}"});
  }
  cases(all);
  CHECK(eval({"--query-timeout", excess.seconds, "--jobs", "8"}).suite()["pass_rate"] == 1);
}

TEST_CASE_METHOD(Limited, "queries that each fit in memory alone do not fail each other") {
  environment["DATACHARTER_MEMORY"] = "120MB";
  std::vector<Row> rows;
  for (int number = 0; number < 4; ++number) {
    const std::string sql = fmt::format("SELECT len(list(md5((range + {})::VARCHAR))) FROM range(1000000)", number);
    rows.push_back({sql, "type: result_scalar, sql: " + util::dump(sql), "pass"});
  }
  check_rows(rows);
}

TEST_CASE_METHOD(Limited, "a write that passes a limit is a tool error, and the copy is as it was before") {
  const auto [value, limit, seconds] = GENERATE(from_range(k_excesses));
  environment["DATACHARTER_MEMORY"] = "300MB";
  const auto execute = [](const std::string& sql) { return call("execute", util::dump({{"sql", sql}})); };
  cases({{"Build it.", "{type: table_built, table: totals, row_count: 2}", "class: write"}});
  endpoint.play(in_order({
      execute("DELETE FROM orders WHERE id = 1; CREATE TEMP TABLE kept AS FROM orders; BEGIN; DELETE FROM kept"),
      execute("CREATE TABLE large AS SELECT " + value + " AS v"),
      execute("CREATE TABLE totals AS FROM kept SEMI JOIN orders USING (id)"),
      say("Done."),
  }));
  const Result result = eval({"--query-timeout", seconds});
  CHECK_THAT(endpoint.requests().at(2).last(), says(limit) && says("The open transaction was rolled back"));
  CHECK(result.verdicts() == "pass");
  check_near_limit(result);
}

TEST_CASE_METHOD(Limited, "a view that passes a limit when it is graded is the agent's failure") {
  endpoint.play(obeying("execute"));
  const std::string view =
      "CREATE VIEW v AS SELECT levenshtein(repeat('a', 2000000 + id), repeat('b', 2000000)) FROM orders";
  cases({{view, "{type: table_built, table: v}", "class: write"}});
  const Result result = eval({"--query-timeout", "1"});
  CHECK(result.verdicts() == "fail");
  CHECK_THAT(result.out, says("ran out of time"));
}

TEST_CASE_METHOD(Limited, "reference SQL is held to the limits") {
  environment["DATACHARTER_MEMORY"] = "300MB";
  cases({{"SELECT 1", "{type: result_scalar, sql: " + util::dump("SELECT " + k_endless) + "}"}});
  CHECK_THAT(rejection({"--query-timeout", "1"}), says("the reference SQL fails") && says("time limit of 1 s"));
  cases({{"SELECT 1", "{type: result_scalar, sql: SELECT range(300000000)}"}});
  CHECK_THAT(rejection(), says("the reference SQL fails") && says("memory limit"));
}

TEST_CASE_METHOD(Limited, "the MCP server holds queries to the limits, and goes on") {
  const Excess excess = GENERATE(from_range(k_excesses));
  write("eval.config.yaml", "query_timeout: " + excess.seconds);
  std::string lines;
  for (const std::string& sql : Strings{"SELECT " + excess.value, "SELECT count(*) FROM orders"}) {
    lines += util::dump({{"jsonrpc", "2.0"},
                         {"id", lines.size()},
                         {"method", "tools/call"},
                         {"params", {{"name", "query"}, {"arguments", {{"sql", sql}}}}}}) +
             "\n";
  }
  write("in", lines);
  const Exit exit = Process({"sh", "-c", R"(exec "$0" mcp "$1" < "$1/in")", DATACHARTER_BINARY, folder.path().string()},
                            {{"DATACHARTER_MEMORY", "100MB"}})
                        .wait();
  CHECK_THAT(exit.out, says("stopped at the " + excess.limit) && says("[[3]]"));
  check_near_limit(exit);
}

TEST_CASE_METHOD(Limited, "a run under serve holds queries to the limits") {
  environment["DATACHARTER_MEMORY"] = "100MB";
  const Excess excess = GENERATE(from_range(k_excesses));
  CAPTURE(excess.limit);
  write("eval.config.yaml", "query_timeout: " + excess.seconds);
  cases({excess.as_case()});
  Served served(*this);
  CHECK(served.finished(served.start()).at("suites").at(0).at("pass_rate") == 1);
  served.process.signal(SIGINT);
  check_near_limit(served.process.wait());
}

TEST_CASE_METHOD(Limited, "a worker that something else ends is replaced, and no trial notices") {
  const bool writes = GENERATE(false, true);
  cases({{"Count.", "{type: result_scalar, equals: 3}", writes ? "class: write" : ""}});
  std::atomic<size_t> killed = 0;
  endpoint.play([&](const Request& request) {
    for (const pid_t worker : workers()) killed += kill(worker, SIGKILL) == 0 ? 1 : 0;
    return request.number < 3 ? run_sql("SELECT count(*) FROM orders") : say("3");
  });
  CHECK(eval_after("true").verdicts() == "pass");
  CHECK(killed >= 3);
}

TEST_CASE_METHOD(Limited, "a fork server that is killed is replaced, and leaves no worker behind") {
  const std::string field = GENERATE("", "class: write");
  cases({{"SELECT " + k_endless, "{type: answer_contains, value: time limit}", field},
         {"SELECT count(*) FROM orders", "{type: result_scalar, equals: 3}", field}});
  std::vector<pid_t> orphans;
  endpoint.play([&](const Request& request) {
    if (request.number == 1) {
      eventually([&] { return !workers().empty(); });
      orphans = workers();
      kill(fork_servers().at(0), SIGKILL);
    }
    return obedient(request);
  });
  CHECK(eval_after("true", {"--query-timeout", "2", "--jobs", "1"}).verdicts() == "pass pass");
  REQUIRE(!orphans.empty());
  eventually([&] { return parent_of(orphans[0]) == 0; });
  CHECK(parent_of(orphans[0]) == 0);
}

TEST_CASE_METHOD(Limited, "a closed standard stream is not taken over by a socket of the run's") {
  CHECK(eval_after("exec <&- 2>&-").verdicts() == "pass");
  const Exit exit = Process(command_after("exec >&-", {"--markdown", "-"}), environment).wait();
  CHECK(exit.status == 2);
  CHECK_THAT(exit.err, says("cannot write to standard output"));
}

// A thread of DuckDB's would be missing from each worker, with whatever lock it held.
TEST_CASE_METHOD(Limited, "the fork server has one thread, and its workers draw different random numbers") {
  const Case draws = {"SELECT uuid(), random()", k_any_answer, "class: write"};
  cases({draws, {draws.question + ";", draws.checks, draws.more}});
  std::atomic<std::ptrdiff_t> threads = 0;
  endpoint.play([&](const Request& request) {
    threads = std::distance(fs::directory_iterator(fmt::format("/proc/{}/task", fork_servers().at(0))), {});
    return obedient(request);
  });
  const Result result = eval_after("true", {"--jobs", "1"});
  CHECK(result.verdicts() == "pass pass");
  CHECK(answer(result, 0) != answer(result, 1));
  // ThreadSanitizer has a thread of its own.
  if (!util::k_sanitized) CHECK(threads == 1);
}

TEST_CASE_METHOD(Limited, "a worker does not outlive a run that is killed") {
  cases({{"SELECT " + k_endless, k_any_answer}});
  Process process(command_after("true", {"--query-timeout", "3600"}), environment);
  endpoint.await(1);
  endpoint.stall(0.5);
  const std::array left = {workers().at(0), fork_servers().at(0)};
  process.signal(SIGKILL);
  process.wait();
  for (const pid_t id : left) {
    eventually([&] { return parent_of(id) == 0; });
    CHECK(parent_of(id) == 0);
  }
}

TEST_CASE_METHOD(Limited, "a right query that spills onto a full disk is an error, and is not reused") {
  const bool writes = GENERATE(false, true);
  environment["DATACHARTER_MEMORY"] = "60MB";
  cases({{k_spilling, "{type: result_scalar, equals: 1500000}", writes ? "class: write" : ""},
         {"SELECT count(*) FROM orders", "{type: result_scalar, equals: 3}"}});
  const Result full = eval_after("ulimit -f 8000", {"--jobs", "1", "--query-timeout", "120"});
  CHECK(full.verdicts() == "error pass");
  CHECK(full.status == 2);
  CHECK_THAT(full.out, says("File too large"));
  CHECK(calls() == 3);

  endpoint.play(obedient);
  CHECK(eval({"--reuse", "--query-timeout", "120"}).verdicts() == "pass pass");
  CHECK(calls() == 2);
}

// A sanitizer maps terabytes as it starts, so it cannot run under these limits.
TEST_CASE_METHOD(Limited, "600 cases run in 2 GB of address space", util::k_sanitized ? "[.]" : "") {
  numbered_cases(600);
  Endpoint slow(
      [&](const Request& request) {
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
        return obedient(request);
      },
      300);
  environment["OPENAI_BASE_URL"] = slow.address() + "/v1";
  const Result result = eval_after("ulimit -v 2000000");
  CHECK(result.status == 0);
  CHECK(result.suite()["pass_rate"] == 1);
}

TEST_CASE_METHOD(Limited, "memory that the system refuses is an error, not a failure", util::k_sanitized ? "[.]" : "") {
  environment["DATACHARTER_MEMORY"] = "8GB";
  cases({{"SELECT len(list(range)) FROM range(300000000)", "{type: result_scalar, equals: 300000000}"}});
  const Result result = eval_after("ulimit -v 1000000", {"--query-timeout", "120"});
  CHECK(result.verdicts() == "error");
  CHECK_THAT(result.out, says("ulimit -v"));
}

}  // namespace datacharter::test
