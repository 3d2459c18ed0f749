#include "datacharter/workspace/workspace.hpp"
#include "support/commands.hpp"
#include "support/sqlite_file.hpp"

namespace datacharter::test {

namespace {

namespace fs = std::filesystem;

class Exports : public Fixture {
public:
  Exports() {
    fs::remove(folder.path("charter.yaml"));
    fs::remove_all(folder.path("evals"));
  }

  /// Answers each starter question with its own reference SQL.
  void play_perfectly() {
    std::map<std::string, std::string> references;
    const auto workspace = workspace::load_workspace(folder.path());
    for (const auto& one : workspace.suites.at(0).cases)
      references[one.question] = one.expect.at(0).reference_sql().at(0);
    endpoint.play([references](const Request& request) {
      return request.first_turn() ? run_sql(references.at(request.question())) : obedient(request);
    });
  }
};

class Tested : public Fixture {
public:
  Exit run_tests(const std::string& tests, const std::string& rules = "", const Strings& flags = {}) const {
    write("t.csv", "id,status,total,email\n1,paid,1.0,ann@example.com\n1,lost,-2,bob@example.com\n3,,,\n");
    charter(fmt::format(
        "sources:\n  orders: {{type: csv, path: orders.csv}}\n  t: {{type: csv, path: t.csv, {}}}\ntests:\n  {}\n",
        rules, tests));
    return run_command(*this, "test", flags);
  }
};

}  // namespace

TEST_CASE_METHOD(Exports, "init and eval take a folder of exports to a first score") {
  write("exports/2024 Customers (final).csv", "id;Name;E-Mail\n1;Zyx;ann@example.com\n");
  write("exports/order.json", R"([{"no": "a"}])");
  write("exports/orders.tsv", "a\tb\n1\t2\n");
  write("broken.csv", "a,b\n1,2\n1,2,3\n1,2\n");
  write("node_modules/x/data.json", "{}");
  run_sqlite(*this, "app.db",
             R"(CREATE TABLE "staff list" (id INT, "first name" TEXT); INSERT INTO "staff list" VALUES (1, 'Zyx'))");
  prepare("COPY (SELECT 1 AS v, range AS day FROM range(2)) TO '{}/events' (FORMAT parquet, PARTITION_BY day)");

  const Exit made = run_command(*this, "init");
  CHECK(made.status == 0);
  CHECK_THAT(made.out, says("6 tables"));
  CHECK_THAT(made.err, says("broken.csv: line 3"));
  CHECK_THAT(folder.read("charter.yaml"),
             says("data_2024_customers_final: [Name, E-Mail]") && says(R"("staff list": ["first name"])") &&
                 says(R"("events/*/*.parquet")") && says("# broken:") && !says("node_modules"));

  play_perfectly();
  const Result result = eval({"--threshold", "1"});
  CHECK(result.status == 0);
  CHECK(result.suite()["cases"].size() >= 5);
  CHECK_THAT(result.err, !says("masked"));
  CHECK_THAT(everything_told(*this, result), !says("Zyx"));
}

TEST_CASE_METHOD(Fixture, "init overwrites nothing") {
  write("guides/overview.md", "Mine.");
  const std::string before = folder.read("charter.yaml") + folder.read_all("evals") + folder.read_all("guides");
  CHECK_THAT(run_command(*this, "init").out, says("kept") && !says("wrote"));
  const Exit demo = run_command(*this, "init", {"--demo"});
  CHECK(demo.status == 2);
  CHECK_THAT(demo.err, says("charter.yaml is already there"));
  CHECK(folder.read("charter.yaml") + folder.read_all("evals") + folder.read_all("guides") == before);
  CHECK_FALSE(fs::exists(folder.path("data")));
}

TEST_CASE_METHOD(Exports, "init says when there is no data, and writes the demo anywhere") {
  fs::remove(folder.path("orders.csv"));
  const Exit empty = run_command(*this, "init");
  CHECK(empty.status == 2);
  CHECK_THAT(empty.err, says("--demo"));
  fs::remove_all(folder.path());
  CHECK(run_command(*this, "init", {"--demo"}).status == 0);
  CHECK(eval({"--compare-guides", "--replay", folder.path("recording.jsonl")}).run_status() == "complete");
}

TEST_CASE_METHOD(Tested, "each type of data test passes and fails") {
  const auto [test_text, failure] = GENERATE(table<std::string, std::string>({
      {"type: not_null, column: id", ""},
      {"type: not_null, column: status", "1 row with no status"},
      {"type: unique, column: id", "2 rows with a repeated id"},
      {"type: unique, columns: [id, status]", ""},
      {"type: unique, column: email", ""},
      {"type: accepted_values, column: status, values: [paid]", "1 row with a status that is not accepted"},
      {"type: accepted_values, column: total, values: [1, -2]", ""},
      {"type: row_count, min: 3, max: 3", ""},
      {"type: row_count, min: 4", "3 rows, fewer than 4"},
      {"type: row_count, max: 2", "3 rows, more than 2"},
      {"type: expression, expression: total > 0 -- no refunds", "1 row where total > 0"},
      {"type: expression, expression: id IN (SELECT id FROM orders)", ""},
  }));
  const Exit exit = run_tests("check: {relation: t, " + test_text + "}");
  CHECK(exit.status == (failure.empty() ? 0 : 1));
  CHECK_THAT(exit.out, says(failure.empty() ? "1 of 1 data test passed" : failure));
}

TEST_CASE_METHOD(Tested, "data tests see raw rows, and show them as the agent would") {
  const std::string check = "check: {relation: t, type: expression, expression: \"email NOT LIKE '%.com'\"}";
  CHECK_THAT(run_tests(check).out, says("2 rows") && says("lost") && says("•••") && !says("ann@"));
  CHECK_THAT(run_tests(check, "row_filters: {t: status = 'paid'}").out,
             says("2 rows") && says("paid") && !says("lost"));
  CHECK_THAT(run_tests(check + "\npolicies: {t: aggregates only}").out, says("2 rows") && !says("paid"));
  const Exit failed = run_tests("check: {relation: t, type: expression, expression: email::INT > 0}");
  CHECK(failed.status == 2);
  CHECK_THAT(failed.err, says("charter.yaml:6") && !says("example.com"));
}

TEST_CASE_METHOD(Tested, "a data test that cannot run is an error, and one can be selected") {
  const std::string tests =
      "good: {relation: t, type: not_null, column: id}\n  typo: {relation: t, type: not_null, column: idd}\n"
      "  file: {relation: t, type: expression, expression: \"EXISTS (FROM read_text('t.csv'))\"}";
  const Exit all = run_tests(tests);
  CHECK(all.status == 2);
  CHECK_THAT(all.err, says("Did you mean 'id'?") && says("read_text is not available"));
  CHECK(run_tests(tests, "", {"--select", "good"}).status == 0);
  CHECK_THAT(run_tests(tests, "", {"--select", "god"}).err, says("Did you mean 'good'?"));
}

TEST_CASE_METHOD(Fixture, "drift reports each kind of change until it is accepted") {
  run_sqlite(*this, "app.db", "CREATE TABLE kept (a INT, b TEXT, secret TEXT); CREATE TABLE gone (a INT)");
  charter(
      "sources:\n  orders: {type: csv, path: orders.csv}\n  app: {type: sqlite, path: app.db, pii: {kept: "
      "[secret]}}\n");
  CHECK_THAT(run_command(*this, "drift").out, says("no schema to compare with"));
  CHECK(Json::parse(folder.read(".datacharter/schema.json"))["app.kept"] ==
        Json{{"a", "BIGINT"}, {"b", "VARCHAR"}, {"secret", "VARCHAR"}});
  CHECK(run_command(*this, "drift").status == 0);

  write("orders.csv", "id,region,amount,refunded,email\nA1,north,1.5,true,x\n");
  run_sqlite(*this, "app.db", "DROP TABLE gone; CREATE TABLE fresh (a INT)");
  for (int i = 0; i < 2; ++i) {
    const Exit drifted = run_command(*this, "drift");
    CHECK(drifted.status == 1);
    CHECK_THAT(drifted.out, says("orders.id: retyped from BIGINT to VARCHAR") &&
                                says("orders.placed_on: column removed") &&
                                says("orders.email: column added (VARCHAR), and its name suggests personal data") &&
                                says("app.gone: table removed") && says("app.fresh: table added") && says("5 changes"));
  }
  CHECK(run_command(*this, "drift", {"--update"}).status == 0);
  CHECK(run_command(*this, "drift").status == 0);

  run_sqlite(*this, "app.db", "ALTER TABLE kept RENAME secret TO renamed");
  const Exit gap = run_command(*this, "drift", {"--update"});
  CHECK(gap.status == 1);
  CHECK_THAT(gap.out, says("'app.kept' has no column 'secret'"));
}

TEST_CASE_METHOD(Fixture, "drift records no value, and refuses a damaged record") {
  prepare("ATTACH '{}/d.duckdb' AS d; CREATE TABLE d.t (who ENUM('PLANTED'))");
  write("j.json", R"([{"by": {"PLANTED": 1}}])");
  charter("sources:\n  d: {type: duckdb, path: d.duckdb}\n  j: {type: json, path: j.json}\n");
  CHECK(run_command(*this, "drift", {"--update"}).status == 0);
  CHECK_THAT(folder.read_all(".datacharter"), !says("PLANTED"));
  write(".datacharter/schema.json", "<<<<<<< HEAD");
  CHECK(run_command(*this, "drift").status == 2);
  CHECK(folder.read(".datacharter/schema.json") == "<<<<<<< HEAD");
}

}  // namespace datacharter::test
