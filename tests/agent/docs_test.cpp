#include "support/commands.hpp"
#include "support/dbt_manifest.hpp"

namespace datacharter::test {

namespace {

class Documented : public Fixture {
public:
  Documented() {
    prepare(
        "ATTACH '{}/shop.duckdb' AS shop; USE shop; CREATE TABLE sales (id INT, total INT, email TEXT);"
        "COMMENT ON TABLE sales IS 'An old comment.'; COMMENT ON COLUMN sales.id IS 'From the till.';"
        "COMMENT ON COLUMN sales.email IS 'Such as HIDDEN@example.com.';"
        "CREATE VIEW ids AS SELECT id FROM sales; COMMENT ON VIEW ids IS 'A view.'; COMMENT ON COLUMN ids.id IS 'Its "
        "id.';"
        "CREATE TABLE pay (wage INT); COMMENT ON TABLE pay IS 'HIDDEN'");
    charter("sources:\n  shop: {type: duckdb, path: shop.duckdb, tables: [sales, ids], context: {sales: A note.}}\n");
    describe("In cents.");
    numbered_cases(8);
  }

  void describe(const std::string& total, const std::string& table = "Sales.\n\n# By day") {
    Json& sales = manifest.model("sales");
    sales["description"] = table;
    Manifest::column(sales, "TOTAL", Json{{"description", total}}.dump());
    manifest.save(*this);
  }

  /// Calls describe_table, and is right when that says cents.
  void play_reader() {
    endpoint.play([](const Request& request) {
      if (request.first_turn()) return call("describe_table", R"({"relation": "sales"})");
      if (request.messages() > 4) return say("Done.");
      return run_sql(util::contains(request.last(), "In cents") ? request.question() : "SELECT 0");
    });
  }

  Manifest manifest;
};

}  // namespace

TEST_CASE_METHOD(Documented, "descriptions, comments and context reach the prompt, apart from hidden and masked ones") {
  const Result result = eval();
  CHECK_THAT(endpoint.requests().at(0).system(), says("email MASKED)\n  Note: Sales.\n    \n    # By day\n    A "
                                                      "note.\n  - id: From the till.\n  - total: In cents.") &&
                                                     says("Note: A view.\n  - id: Its id.") && !says("old comment"));
  CHECK_THAT(everything_told(*this, result), !says("HIDDEN"));
  write(
      "in",
      R"({"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"describe_table","arguments":{"relation":"sales"}}})");
  CHECK_THAT(
      Process({"sh", "-c", R"("$0" mcp "$1" < "$1/in")", DATACHARTER_BINARY, folder.path().string()}, {}).wait().out,
      says("total: In cents."));
}

TEST_CASE_METHOD(Documented, "docs past the prompt's budget come through describe_table, and count for reuse") {
  const std::string padding(30'000, '.');
  describe("In cents." + padding);
  play_reader();
  CHECK(eval({"--threshold", "1"}).status == 0);
  const std::string prompt = endpoint.requests().at(0).system();
  CHECK_THAT(prompt, says("Note: Sales.") && says("call describe_table") && !says("In cents"));
  play_reader();
  eval({"--reuse"});
  CHECK(calls() == 0);
  describe("In euros." + padding);
  CHECK(eval({"--reuse", "--threshold", "1"}).status == 1);
  CHECK(endpoint.requests().at(0).system() == prompt);
}

TEST_CASE_METHOD(Fixture, "a catalog too large for the prompt still has each table's summary") {
  std::string columns = "id INT";
  for (int i = 0; i < 900; ++i) columns += fmt::format(", measure_{} INT", i);
  prepare("ATTACH '{}/a.duckdb' AS a; CREATE TABLE a.wide (" + columns +
          "); COMMENT ON TABLE a.wide IS 'First.\n\nSecond.'");
  charter("sources:\n  a: {type: duckdb, path: a.duckdb}\n");
  eval();
  CHECK_THAT(endpoint.requests().at(0).system(), says("a.wide: First.\nCall describe_table") && !says("Second"));
}

TEST_CASE_METHOD(Documented,
                 "the flag --compare-docs takes the docs from the prompt and the tools, and can be replayed") {
  play_reader();
  const Result result = eval({"--compare-docs", "--record", folder.path("r.jsonl")});
  CHECK(result.json["comparisons"][0]["subject"] == "docs");
  CHECK(result.json["comparisons"][0]["effect"] == 1);
  CHECK_THAT(result.out, says("docs off: 0%") && says("The docs fixed 8"));
  const auto requests = endpoint.requests();
  CHECK(std::ranges::count_if(requests,
                              [](const Request& one) { return util::contains(util::dump(one.body), "A note."); }) *
            2 ==
        std::ssize(requests));
  CHECK(eval({"--compare-docs", "--replay", folder.path("r.jsonl")}).json["comparisons"][0]["effect"] == 1);
}

TEST_CASE_METHOD(Fixture, "the flag --compare-docs is refused with no docs") {
  CHECK_THAT(rejection({"--compare-docs"}), says("any lift would be noise"));
}

TEST_CASE_METHOD(Documented, "a regression, a diff and blame name the description that changed") {
  play_reader();
  const std::string first = eval().json["run"]["id"];
  describe("In euros.");
  const Result second = eval();
  CHECK(second.json["regressions"][0]["attribution"] == "caused");
  CHECK(second.json["regressions"][0]["changes"] == Json{"the description of sales.total was edited"});
  CHECK_THAT(runs({"diff", first, second.json["run"]["id"]}).out, says("- In cents.") && says("+ In euros."));

  charter("sources:\n  shop: {type: duckdb, path: shop.duckdb, tables: [sales, ids], context: {ids: Another.}}\n");
  const std::string third = eval().json["run"]["id"];
  const std::string blamed = runs({"blame", third, "--against", first}).out;
  CHECK_THAT(blamed, says("undo-docs-shop.ids") && says("At fault: the description of sales.total was edited") &&
                         !says("At fault: the description of sales was") && !says("charter"));
}

TEST_CASE_METHOD(Documented, "a gate asks again with the baseline's docs, and names the one that changed") {
  play_reader();
  Json report = eval().json;
  const bool is_recorded = GENERATE(true, false);
  if (!is_recorded) report["run"].erase("docs");
  write("main.json", report.dump());
  describe("In euros.");
  numbered_cases(1);
  const Result gated = eval({"--baseline", folder.path("main.json"), "--fail-on-regression"});
  CHECK(gated.status == 1);
  if (!is_recorded) return;
  CHECK(gated.json["baseline"]["docs_changed"] == Json{"sales.total"});
  CHECK(gated.json["baseline"]["broken"][0]["baseline_samples_passed"] > 0);
  CHECK_THAT(gated.out, says("Changed: the description of sales.total was edited"));
}

TEST_CASE_METHOD(Documented, "a recording does not answer for docs that it was not made with") {
  play_reader();
  const std::string file = folder.path("replies.jsonl");
  CHECK(eval({"--record", file}).status == 0);
  CHECK(eval({"--replay", file, "--threshold", "1"}).status == 0);
  describe("In dollars.");
  const Result replayed = eval({"--replay", file, "--threshold", "1"});
  CHECK(replayed.status == 2);
  CHECK_THAT(replayed.out, says("with these guides and docs"));
}

TEST_CASE_METHOD(Documented, "many changed descriptions are told as one change") {
  const std::string first = eval().json["run"]["id"];
  std::string sql = "ATTACH '{}/shop.duckdb' AS shop;";
  for (int i = 0; i < 9; ++i) {
    sql += fmt::format("ALTER TABLE shop.sales ADD COLUMN c{0} INT; COMMENT ON COLUMN shop.sales.c{0} IS 'New.';", i);
  }
  prepare(sql);
  CHECK_THAT(runs({"diff", first, eval().json["run"]["id"]}).out,
             says("9 descriptions changed, in sales") && says("sales.c8:"));
}

}  // namespace datacharter::test
