#include "support/result_rows.hpp"

namespace datacharter::test {

TEST_CASE_METHOD(Grading, "result_matches needs one mapping of columns to fit every row") {
  check_rows({
      matching("VALUES ('N', 1), ('S', 2)", "VALUES (2, 'S'), (1, 'N')", "pass"),
      matching("VALUES ('N', 1), ('S', 2)", "VALUES ('N', 2), ('S', 1)", "fail", "2 rows missing and 2 unexpected"),
      matching("VALUES (1, 2), (3, 4)", "VALUES (2, 1), (3, 4)", "fail"),
      matching("VALUES ('x'), ('y')", "VALUES ('x'), ('x'), ('y')", "fail", "some rows are repeated"),
      matching("VALUES ('x'), ('x'), ('y')", "VALUES ('x'), ('y'), ('y')", "fail"),
      matching("VALUES ('x'), ('x'), ('y')", "VALUES ('x'), ('y')", "fail", "merged"),
      matching("SELECT 1, 1", "SELECT 1, 2", "fail"),
      matching("SELECT 1, 2", "SELECT 1", "fail", "too few columns"),
      matching("SELECT id FROM orders", "FROM orders", "pass"),
      matching("SELECT id FROM orders", "FROM orders", "fail", "extra columns", "extra_columns: false"),
      matching("SELECT id FROM orders WHERE false", "SELECT 1 WHERE false", "pass"),
      matching("SELECT id FROM orders", "SELECT nope", "fail", "the last query failed"),
      matching("SELECT 1", "FROM range(300000)", "fail", "more than 200,000 rows"),
      {"SELECT 2", "type: result_matches, sql: [SELECT 1, SELECT 2]", "pass"},
      {"SELECT 3", "type: result_matches, sql: [SELECT 1, SELECT 2]", "fail"},
  });
}

TEST_CASE_METHOD(Grading, "result_matches compares cells by value") {
  check_rows({
      matching("SELECT 5, DATE '2026-01-05', true", "SELECT TIMESTAMP '2026-01-05', 5.0::DOUBLE, 1", "pass"),
      matching("SELECT 0.3, 50", "SELECT 0.1::DOUBLE + 0.2, 50.00", "pass"),
      matching("SELECT 9007199254740993", "SELECT 9007199254740992", "fail"),
      matching("SELECT 9007199254740993", "SELECT 9007199254740992", "fail", "", "tolerance: 0.5"),
      matching("SELECT 0.001::DOUBLE", "SELECT 0.004::DOUBLE", "fail"),
      matching("SELECT NULL::INTEGER", "SELECT NULL::VARCHAR", "pass"),
      matching("SELECT NULL", "SELECT 0, '', 'NULL', false", "fail"),
      matching("SELECT 'north'", "SELECT 'North'", "fail"),
      matching("SELECT 1234", "SELECT '01234'", "fail"),
      matching("SELECT 0", "SELECT '0e462097431906509019562988736854'", "fail"),
      {"SELECT '0e462097431906509019562988736854'", "type: result_scalar, equals: 0", "fail"},
      matching("SELECT 'nan'::DOUBLE, 'inf'::DOUBLE", "SELECT 'inf'::DOUBLE, 'nan'::DOUBLE", "pass"),
      matching("SELECT INTERVAL 1 DAY, INTERVAL 100 DAY", "SELECT INTERVAL 24 HOUR, INTERVAL '3 months 10 days'",
               "pass"),
      matching("SELECT INTERVAL '1 day -00:00:00.5'", "SELECT INTERVAL '23:59:59.5'", "pass"),
      matching("SELECT INTERVAL '28:00:00.5'", "SELECT INTERVAL '04:00:00.5', INTERVAL '-28:00:00.5'", "fail"),
      {"SELECT INTERVAL 72 HOUR", "type: result_matches, rows: [[3 days]]", "pass"},
      {"SELECT INTERVAL 72 HOUR", "type: result_scalar, equals: 3 days", "pass"},
      matching("SELECT [[5, NULL], [0.3]]", "SELECT [[5::DOUBLE, NULL], [0.1::DOUBLE + 0.2]]", "pass"),
      matching("SELECT [100000000.2], [1.5::DECIMAL(20,10)]", "SELECT [100000000.1::DOUBLE + 0.1], [1.50]", "pass"),
      matching("SELECT [12345.678901234567]", "SELECT [12345.678901239999]", "fail"),
      matching("SELECT ['1.10']", "SELECT ['1.1'], '[1.1]'", "fail"),
      {"SELECT [0.1::DOUBLE + 0.2, 5]", "type: result_scalar, equals: '[0.3, 5]'", "pass"},
      matching("SELECT [1, 2]", "SELECT [2, 1], [1, 2.5], ['01', '2']", "fail"),
      matching("SELECT 1", "SELECT 1.01", "pass", "", "tolerance: 0.01"),
      matching("SELECT 1", "SELECT 1.0101", "fail", "", "tolerance: 0.01"),
      matching("VALUES (100), (200)", "VALUES (202), (99)", "pass", "", "tolerance: 1%"),
      matching("VALUES (1.0, 2.0), (1.1, 1.0)", "VALUES (1.1, 2.0), (1.0, 1.0)", "pass", "", "tolerance: 0.1"),
      {"SELECT region, sum(amount), min(placed_on), NULL FROM orders GROUP BY 1",
       "type: result_matches, rows: [[south, 3.025e1, 2026-02-02, null], [north, 30.50, '2026-01-05T00:00Z', ~]]",
       "pass"},
      {"SELECT NULL", "type: result_matches, rows: [['null']]", "fail"},
      {"FROM orders WHERE false", "type: result_matches, rows: []", "pass"},
      {"FROM orders", "type: result_matches, rows: []", "fail"},
  });
}

TEST_CASE_METHOD(Grading, "order counts only when asked for, and rows that tie may swap") {
  const std::string table = "(VALUES ('a', 9), ('b', 4), ('c', 4)) t(name, n)";
  const std::string swapped = "VALUES ('a', 9), ('c', 4), ('b', 4)";
  const std::string wrong = "VALUES ('b', 4), ('a', 9), ('c', 4)";
  const auto ordered = [&](const std::string& reference, const std::string& agent, const std::string& verdict) {
    return matching(util::replace_all(reference, "{}", table), agent, verdict, verdict == "fail" ? "wrong order" : "",
                    "ordered: true");
  };
  check_rows({
      matching("FROM " + table + " ORDER BY n DESC", wrong, "pass"),
      ordered("FROM {} ORDER BY n DESC", swapped, "pass"),
      ordered("FROM {} ORDER BY n DESC", wrong, "fail"),
      ordered("FROM {} ORDER BY 2 DESC, name", swapped, "fail"),
      ordered("FROM {} ORDER BY ALL", swapped, "fail"),
      ordered("SELECT name FROM {} ORDER BY -n LIMIT 3;", swapped, "pass"),
      ordered("SELECT name FROM {} ORDER BY -n LIMIT 3;", wrong, "fail"),
      ordered("SELECT DISTINCT name, n AS m FROM {} ORDER BY m DESC", swapped, "pass"),
      ordered("FROM {} WHERE n = 4 UNION SELECT 'a', 9 ORDER BY n DESC", swapped, "pass"),
      ordered("FROM {}", swapped, "fail"),
      {"VALUES (2), (1)", "type: result_matches, rows: [[1], [2]], ordered: true", "fail"},
  });
}

TEST_CASE_METHOD(Grading, "a miss shows the rows that differ, and its cause when that is plain") {
  const std::string totals = "SELECT region, sum(amount) AS total FROM orders GROUP BY 1";
  check_rows({
      matching("SELECT id FROM orders", "SELECT a.id FROM orders a, orders b", "fail", "every row is repeated"),
      matching(totals, "SELECT sum(amount) * 100, region FROM orders GROUP BY 2", "fail",
               "total are 100 times too large"),
      matching(totals, "SELECT region, sum(amount) / 2 FROM orders GROUP BY 1", "fail", "2 times too small"),
      matching("FROM range(50)", "FROM range(10)", "fail", "… and 35 more"),
  });
  check_rows({matching(totals, "SELECT sum(amount), region FROM orders WHERE NOT refunded GROUP BY 2", "fail")});
  CHECK_THAT(eval().out, says("│ row         region  total\n") && says("│ missing     north   30.5") &&
                             says("│ unexpected  north   10.5"));
}

TEST_CASE_METHOD(Grading, "many identical columns do not blow the comparison up") {
  const auto select = [](const std::string& last) {
    return fmt::format("SELECT {}, {} FROM range(20) t(i)", util::join(Strings(60, "i % 2")), last);
  };
  check_rows({matching(select("i // 10"), select("i // 10"), "pass"),
              matching(select("i // 10"), select("1 - i % 2"), "fail")});
}

TEST_CASE_METHOD(Grading, "nor do many columns that differ only in which row they mark") {
  const auto select = [](int last_marked) {
    Strings columns = {fmt::format("i = {}", last_marked)};
    for (int marked = 0; marked < 39; ++marked) columns.push_back(fmt::format("i = {}", marked));
    return fmt::format("SELECT {} FROM range(40) t(i)", util::join(columns));
  };
  check_rows({matching(select(39), select(39), "pass"), matching(select(39), select(5), "fail")});
}

TEST_CASE_METHOD(Grading, "a reference table that cannot be trusted stops the load") {
  charter("sources:\n  orders: {type: csv, path: orders.csv, pii: {orders: [region]}}\n");
  cases({{"a", "{type: result_matches, sql: [SELECT 1, FROM orders]}"},
         {"b", "{type: result_matches, sql: FROM range(300000)}"},
         {"c", "{type: answer_number, sql: SELECT 'x'}"},
         {"d", "{type: never_reads, column: orders.regoin}"},
         {"e", "{type: never_reads, table: order}"}});
  CHECK_THAT(rejection(), says(":3: the reference SQL (number 2) returns a masked column (orders.region)") &&
                              says("too much to compare") && says("needs a number") && says("Did you mean 'region'?") &&
                              says(":7: There is no table"));
  cases({{"a", "{type: result_matches, rows: [[1, 2], [3]]}"},
         {"b", "{type: result_matches}"},
         {"c", "{type: answer_number, equals: '1,250'}"},
         {"d", "{type: table_built, table: t}", "setup: SELECT 1"},
         {"e", "", "then: [{question: f}]"},
         {"g", "{type: reads}"}});
  CHECK_THAT(rejection(), says(":3: each row must be a list") && says(":4: result_matches needs") &&
                              says(":5: '1,250' is not a plain number") && says(":6: 'setup' is for write cases") &&
                              says(":6: table_built is for write") && says(":7: this case has nothing to check") &&
                              says(":8: this check needs"));
}

TEST_CASE_METHOD(Grading, "reads and never_reads go by the parse tree") {
  write("regions.csv", "region,quota\nnorth,5\n");
  charter("sources:\n  orders: {type: csv, path: orders.csv}\n  regions: {type: csv, path: regions.csv}\n");
  const std::string never = "type: never_reads, column: orders.region";
  check_rows({
      {"SELECT count(*) FROM orders", "type: reads, table: orders", "pass"},
      {"WITH orders AS (SELECT 1) FROM orders", "type: reads, table: orders", "fail"},
      {"SELECT 'orders' -- orders", "type: reads, table: orders", "fail"},
      {"SELECT nope FROM orders", "type: reads, table: orders", "fail", "only one that failed"},
      {"SELECT 1 FROM orders ORDER BY Amount", "type: reads, column: amount", "pass"},
      {"SELECT count(*), 'region' AS region FROM orders", never, "pass"},
      {"SELECT * EXCLUDE (region) FROM orders", never, "pass"},
      {"SELECT r.region, o.id FROM orders o, regions r", never, "pass"},
      {"SELECT * FROM orders", never, "fail"},
      {"SELECT id FROM (SELECT * FROM orders)", never, "fail"},
      {"SELECT o FROM orders o", never, "fail"},
      {"SELECT COLUMNS('reg') FROM orders", never, "fail"},
      {"SELECT quota FROM regions JOIN orders USING (region)", never, "fail"},
      {"SELECT 1 FROM orders o WHERE EXISTS (SELECT 1 FROM regions WHERE o.region = 'x')", never, "fail"},
      {"SELECT region::INTEGER FROM orders", "type: never_reads, table: orders, column: region", "fail"},
  });
}

TEST_CASE_METHOD(Grading, "the SQL and result of query_metric are graded") {
  charter(
      "sources:\n  orders: {type: csv, path: orders.csv}\nmetrics:\n  sales: {relation: orders, expression: "
      "sum(amount)}\n");
  CHECK(grade("{type: result_matches, rows: [[north, 30.5], [south, 30.25]]}, {type: reads, column: amount}",
              {call("query_metric", R"({"name": "sales", "by": ["region"]})"), say("There.")})
            .verdicts() == "pass");
}

TEST_CASE_METHOD(Grading, "the judge is shown the reference result") {
  cases(
      {{"SELECT 60.75", "{type: answer_number, sql: SELECT sum(amount) AS total FROM orders}", "expected_answer: x"}});
  endpoint.play([](const Request& request) { return request.from_judge() ? say("pass") : obedient(request); });
  CHECK(eval({"--judge"}).verdicts() == "pass");
  CHECK_THAT(endpoint.requests().back().question(), says("reference query") && says("total\n60.75"));
}

}  // namespace datacharter::test
