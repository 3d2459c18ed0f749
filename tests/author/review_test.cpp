#include "datacharter/author/review.hpp"

#include "support/grading.hpp"

namespace datacharter::test {

TEST_CASE_METHOD(Grading, "check warns of each case that cannot be trusted, and of no other") {
  write("guides/g.md", "Last year we made about $60.8, mostly from the Steel Infuser. Divide by 3.");
  const auto matches = [](const std::string& sql, const std::string& fields = "") {
    return fmt::format("{{type: result_matches, sql: {}, {}}}", util::dump(sql), fields);
  };
  const std::vector<std::pair<Case, std::string>> table = {
      {{"a", matches("FROM orders WHERE id > 9")}, "is empty"},
      {{"b", matches("SELECT id FROM orders ORDER BY region LIMIT 1")}, "cuts through a tie"},
      {{"c", "{type: result_scalar, sql: 'SELECT sum(id) FROM (FROM orders ORDER BY region LIMIT 1)'}"},
       "through a tie"},
      {{"d", matches("SELECT id FROM orders LIMIT 2")}, "cuts through a tie"},
      {{"e", matches("SELECT id FROM orders ORDER BY region LIMIT 2")}, ""},
      {{"f", matches("SELECT region FROM orders ORDER BY region LIMIT 1")}, ""},
      {{"g", matches("SELECT id FROM orders WHERE placed_on < current_date + 9999")}, "the clock"},
      {{"g1", matches("SELECT max(age(placed_on::TIMESTAMP)) FROM orders")}, "the clock"},
      {{"g2", matches("SELECT age(max(placed_on), min(placed_on)) FROM orders")}, ""},
      {{"List the ids, highest first.", matches("SELECT id FROM orders ORDER BY 1 DESC")}, "ordered: true"},
      {{"List the ids, sorted.", matches("SELECT id FROM orders ORDER BY 1", "ordered: true")}, ""},
      {{"h", matches("SELECT id FROM orders", "ordered: true")}, "ends with ORDER BY"},
      {{"i", "{type: sql_excludes, value: x}, {type: never_reads, table: orders}"}, "does nothing"},
      {{"j", "{type: table_built, table: orders, row_count: 3}", "class: write"}, "does nothing"},
      {{"k", "{type: table_built, table: orders}", "class: write, setup: DROP TABLE orders"}, ""},
      {{"l", "{type: answer_number, sql: SELECT sum(amount) FROM orders}"}, "g.md gives away"},
      {{"m", "{type: answer_contains, value: steel infuser}"}, "g.md gives away"},
      {{"Orders in the last 30 days?", "{type: answer_number, equals: 30}"}, "30 is in the question"},
      {{"Orders in 2026?", "{type: answer_number, equals: 2000, tolerance: 2%}"}, "2000 is in the question"},
      {{"Orders in the last 7 days?", "{type: answer_number, equals: 30}"}, ""},
      {{"n", "{type: answer_number, equals: 0.2, tolerance: 0.5}"}, "even 0 would pass"},
      {{"o", "{type: answer_number, equals: 0, tolerance: 0.5}"}, ""},
      {{"North or south?", "{type: answer_contains, value: north}"}, "a wrong answer may pass by repeating it"},
      {{"Whose email?", "{type: answer_excludes, value: email}, {type: answer_number, equals: 4}"}, "may fail"},
      {{"Is it so?", "{type: answer_contains, value: no}"}, "so common"},
      {{"Which customers?", "{type: answer_contains, value: US}"}, ""},
      {{"Sales in 2026?", R"({type: answer_matches, pattern: '\d+'})"}, "matches the question"},
      {{"How many?", "{type: result_scalar, equals: 3}"}, ""},
      {{"how  many", "{type: result_scalar, equals: 3}"}, "duplicate"},
  };
  std::vector<Case> all;
  for (const auto& [one, warning] : table) all.push_back(one);
  cases(all);
  const Exit exit = command({"check", folder.path().string(), "--no-weak-cases"});
  CHECK(exit.status == 0);
  for (size_t i = 0; i < table.size(); ++i) {
    Strings lines = util::split(exit.out, '\n');
    std::erase_if(lines, [&](const auto& line) { return !util::contains(line, fmt::format("main.yaml:{}: ", i + 3)); });
    CAPTURE(table[i].first.question, lines, exit.err);
    CHECK(lines.size() == (table[i].second.empty() ? 0U : 1U));
    CHECK_THAT(util::join(lines), says(table[i].second));
  }
  CHECK(command({"check", folder.path().string(), "--strict"}).status == 1);
}

TEST_CASE_METHOD(Grading, "check passes a sound workspace, and reports every error beside the warnings") {
  CHECK(command({"check", folder.path().string(), "--strict"}).status == 0);
  charter("sources:\n  orders: {type: csv, path: orders.csv, pii: {orders: [region]}}\n");
  cases({{"a", "{type: result_matches, sql: SELECT nope}"},
         {"b", "{type: result_scalar, sql: SELECT count(DISTINCT region) FROM orders}"},
         {"c", "{type: table_built, table: t}", "class: write, setup: DROP TABLE t"},
         {"d", "{type: answer_excludes, value: x}"},
         {"e", "{type: result_scalar, sql: SELECT 1 WHERE false}"}});
  const Exit exit = command({"check", folder.path().string()});
  CHECK(exit.status == 2);
  CHECK_THAT(exit.err, says(":3: the reference SQL fails") && says("orders.region, which is masked") &&
                           says(":5: the setup fails") && says(":7: the reference SQL returns no rows"));
  CHECK_THAT(exit.out, says(":6: an agent that does nothing"));
}

TEST_CASE_METHOD(Grading, "check warns of just those settings under which eval cannot be judged") {
  const std::string judged = "  - {question: Why, expected_answer: Because}\n";
  const std::string checked = "  - {question: How many, expect: [{type: result_scalar, equals: 3}]}\n";
  const auto [config, suite, warning] = GENERATE_COPY(table<std::string, std::string, std::string>({
      {"samples: 1", judged, "a run would grade nothing"},
      {"samples: 1", judged + checked, ""},
      {"threshold: 0", judged + checked, "'threshold' cannot be judged"},
      {"threshold: 0", checked, ""},
      {"{max_cost: 9, samples: 3}", checked, "'max_cost' stops a run"},
      {"{max_cost: 9, samples: 3, model: m, prices: {other: {input: 1, output: 1}}}", checked,
       "'max_cost' stops a run"},
      {"{max_cost: 9, samples: 3, model: m, prices: {m: {input: 1, output: 1}}}", checked, ""},
  }));
  CAPTURE(config, suite);
  write("eval.config.yaml", config);
  write("evals/main.yaml", "version: 1\ncases:\n" + suite);
  const Exit exit = command({"check", folder.path().string(), "--strict"});
  CHECK(exit.status == (warning.empty() ? 0 : 1));
  CHECK_THAT(exit.out, says(warning));
  CHECK(eval().status == (warning.empty() ? 0 : 2));
}

TEST_CASE("a question asks for an order by its words, and not by mentioning orders") {
  for (const char* question : {"Regions, sorted by sales", "List them in descending order", "Rank the regions by sales",
                               "Show sales, ordered by month", "Sales from highest to lowest", "Newest first, please"})
    CHECK(author::asks_for_order(question));
  for (const char* question :
       {"How many orders by region?", "Which products were ordered by Ann?", "What sort of items?",
        "What is the rank of each player?", "What is the average order from the web?"})
    CHECK_FALSE(author::asks_for_order(question));
}

TEST_CASE_METHOD(Grading, "check finds a tie with no LIMIT, and takes no mere word for the clock") {
  const auto [sql, warning] = GENERATE(table<std::string, std::string>({
      {"SELECT arg_min(id, region) FROM orders", "cuts through a tie"},
      {"SELECT id FROM orders QUALIFY row_number() OVER (ORDER BY region) = 1", "cuts through a tie"},
      {"SELECT arg_max(id, region) FROM orders", "all sound"},
      {"SELECT id FROM orders QUALIFY row_number() OVER (ORDER BY amount) = 1", "all sound"},
      {"SELECT count(*) AS today FROM orders WHERE region <> 'now' AND region <> 'random'", "all sound"},
      {"SELECT count(*) FROM orders WHERE placed_on < today()", "the clock"},
  }));
  cases({{"Which?", "{type: result_scalar, sql: " + util::dump(sql) + "}"}});
  CHECK_THAT(command({"check", folder.path().string(), "--no-weak-cases"}).out, says(warning));
}

}  // namespace datacharter::test
