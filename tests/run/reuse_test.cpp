#include <set>

#include "support/fixture.hpp"

namespace datacharter::test {

namespace {

class Reusing : public Fixture {
public:
  size_t calls_for(const Strings& flags) {
    endpoint.play(model);
    last = eval(flags);
    return calls();
  }

  Script model = obedient;
  Result last;
};

}  // namespace

TEST_CASE_METHOD(Reusing, "three samples are three trials, and then no model call") {
  model = [](const Request& request) {
    return request.first_turn() ? obedient(request) : say(fmt::format("answer {}", request.number));
  };
  CHECK(calls_for({"--samples", "3", "--reuse"}) == 6);
  CHECK(last.trial()["reused"] == false);
  CHECK(calls_for({"--samples", "3", "--reuse"}) == 0);
  CHECK(std::set<Json>{last.trial(0, 0)["answer"], last.trial(0, 1)["answer"], last.trial(0, 2)["answer"]}.size() == 3);
  CHECK(last.trial()["reused"] == true);
  CHECK(last.json["run"]["usage"]["input_tokens"] == 0);
  CHECK_THAT(last.out, says("3 of 3 trials reused"));
  CHECK(calls_for({"--samples", "4", "--reuse"}) == 2);
  CHECK(calls_for({}) == 2);
}

TEST_CASE_METHOD(Reusing, "an edited assertion is graded again with no model call") {
  const std::string long_text(300, 'x');
  cases({{"SELECT repeat('x', 300)", "{type: answer_contains, value: nothing}"}});
  calls_for({});
  cases({{"SELECT repeat('x', 300)", "{type: result_scalar, equals: " + long_text + "}", "id: renamed"}});
  CHECK(calls_for({"--reuse"}) == 0);
  CHECK(last.verdicts() == "pass");
}

TEST_CASE_METHOD(Reusing, "nothing stale is reused") {
  write("guides/g.md", "One.");
  calls_for({});
  Strings flags = {"--reuse"};
  SECTION("a data row") {
    write("orders.csv", util::replace_all(folder.read("orders.csv"), "20,", "21,"));
  }
  SECTION("a guide") {
    write("guides/g.md", "Two.");
  }
  SECTION("a rule") {
    charter("sources:\n  orders: {type: csv, path: orders.csv, row_filters: {orders: id > 1}}\n");
  }
  SECTION("the model") {
    flags.insert(flags.end(), {"--model", "other"});
  }
  SECTION("a parameter") {
    flags.insert(flags.end(), {"--param", "temperature=0"});
  }
  SECTION("a header") {
    flags.insert(flags.end(), {"--header", "X-Provider: other"});
  }
  SECTION("the turn limit") {
    flags.insert(flags.end(), {"--max-turns", "3"});
  }
  SECTION("the address's query") {
    environment["OPENAI_BASE_URL"] += "?deployment=other-model";
  }
  SECTION("the endpoint") {
    environment["OPENAI_BASE_URL"] += "/other";
  }
  CHECK(calls_for(flags) == 2);
}

TEST_CASE_METHOD(Reusing, "a partition's folder is part of the data") {
  prepare("COPY (SELECT 1 AS id, 2025 AS year) TO '{}/parts' (FORMAT parquet, PARTITION_BY year)");
  charter("sources:\n  orders: {type: parquet, path: 'parts/*/*.parquet'}\n");
  cases({{"SELECT max(year) FROM orders", "{type: result_scalar, equals: 2025}"}});
  calls_for({});
  CHECK(last.verdicts() == "pass");
  std::filesystem::rename(folder.path("parts/year=2025"), folder.path("parts/year=2026"));
  CHECK(calls_for({"--reuse"}) == 2);
  CHECK(last.verdicts() == "fail");
}

TEST_CASE_METHOD(Reusing, "what cannot be proved unchanged is never reused") {
  Strings first_flags;
  SECTION("SQL that reads the clock") {
    cases({{"SELECT current_date", "{type: answer_matches, pattern: .}"}});
  }
  SECTION("a filter that reads the clock") {
    charter("sources:\n  orders: {type: csv, path: orders.csv, row_filters: {orders: placed_on < today()}}\n");
  }
  SECTION("a view of another file") {
    prepare("ATTACH '{}/db.duckdb'; CREATE VIEW db.orders AS FROM '{}/orders.csv'");
    charter("sources:\n  db: {type: duckdb, path: db.duckdb}\n");
  }
  SECTION("a replay") {
    calls_for({"--record", folder.path("r.jsonl")});
    std::filesystem::remove_all(folder.path(".datacharter"));
    first_flags = {"--replay", folder.path("r.jsonl")};
  }
  SECTION("an overflow") {
    model = in_order({failure(400, "exceeds the available context size")});
  }
  SECTION("an error") {
    model = in_order({failure(400, "no")});
  }
  calls_for(first_flags);
  model = obedient;
  CHECK(calls_for({"--reuse"}) == 2);
  CHECK(last.verdicts() == "pass");
}

TEST_CASE_METHOD(Reusing, "after a guide is edited, a comparison asks only the side with guides") {
  numbered_cases(5);
  write("guides/g.md", "One.");
  CHECK(calls_for({"--compare-guides"}) == 20);
  write("guides/g.md", "Two.");
  CHECK(calls_for({"--compare-guides", "--reuse"}) == 10);
}

TEST_CASE_METHOD(Reusing, "a ruling is reused until the judge or the expected answer changes") {
  model = [](const Request& request) { return request.from_judge() ? say("pass") : obedient(request); };
  cases({{"SELECT 1", "", "expected_answer: one"}});
  CHECK(calls_for({"--judge"}) == 3);
  CHECK(calls_for({"--judge", "--reuse"}) == 0);
  CHECK(calls_for({"--judge-model", "other", "--reuse"}) == 1);
  cases({{"SELECT 1", "", "expected_answer: two"}});
  CHECK(calls_for({"--judge-model", "other", "--reuse"}) == 1);
}

TEST_CASE_METHOD(Reusing, "the flag --failed runs the cases whose latest verdict is a failure") {
  numbered_cases(5);
  model = knowing([](int n, const Request&) { return n > 2; });
  calls_for({});
  model = knowing([](int n, const Request&) { return n > 1; });
  CHECK(calls_for({"--failed"}) == 4);
  CHECK(last.verdicts() == "fail pass");
  model = obedient;
  CHECK(calls_for({"--failed"}) == 2);
  CHECK_THAT(rejection({"--failed"}), says("no case failed last time"));
}

TEST_CASE_METHOD(Reusing, "the flag --stop-early skips the samples that cannot change a majority") {
  numbered_cases(6);
  model = knowing([](int n, const Request&) { return n > 2; });
  CHECK(calls_for({"--samples", "3", "--stop-early"}) == 24);
  CHECK(last.verdicts() == "fail fail pass pass pass pass");
  CHECK(last.run_status() == "complete");

  model = knowing([](int, const Request& request) { return request.number > 1; });
  CHECK(calls_for({"--samples", "3", "--stop-early", "--case", "c1"}) == 6);
  CHECK(last.verdicts() == "pass");
}

}  // namespace datacharter::test
