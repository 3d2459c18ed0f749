#include "support/result_rows.hpp"

namespace datacharter::test {

TEST_CASE_METHOD(Grading, "columns: a tolerance is for measures, and not for keys") {
  write("sales.csv",
        "order_id,store,sold_on,units,price\n1001,501,2025-03-01,2000,10.5\n1002,502,2026-03-01,2010,20.5\n");
  charter("sources:\n  sales: {type: csv, path: sales.csv}\n");
  const auto within = [](const std::string& reference, const std::string& agent, const std::string& verdict) {
    return matching(reference, agent, verdict, "expected", "tolerance: 1%");
  };
  const auto written = [](const std::string& rows, const std::string& agent, const std::string& verdict) {
    return Row{agent, "type: result_matches, tolerance: 1%, rows: " + rows, verdict, "expected"};
  };
  const std::string yearly = "SELECT year(sold_on) AS y, sum(units) AS n FROM sales GROUP BY 1";
  check_rows({
      within(yearly, "VALUES (2025, 2005), (2026, 2015)", "pass"),
      within(yearly, "VALUES (2025, 2000), (2011, 2010)", "fail"),
      within(yearly, "VALUES (2026, 2000), (2025, 2100)", "fail"),
      within("WITH t AS (" + yearly + ") SELECT n, y FROM t", "VALUES (2025, 2005), (2026, 2015)", "pass"),
      within("FROM (" + yearly + ") ORDER BY y DESC LIMIT 1", "VALUES (2011, 2010)", "fail"),
      within("SELECT sum(price), store FROM sales GROUP BY ALL", "VALUES (10.5, 502), (20.5, 503)", "fail"),
      within("SELECT price, count(*) FROM sales GROUP BY price", "VALUES (10.55, 1), (20.5, 1)", "fail"),
      within("SELECT price / 3, count(*) FROM sales GROUP BY 1", "VALUES (3.50, 1), (6.83, 1)", "pass"),
      within("SELECT store, sum(units) s, s + 1 FROM sales GROUP BY 1", "VALUES (501, 2001, 2003), (502, 2010, 2012)",
             "pass"),
      within("SELECT strftime(sold_on, '%Y'), price FROM sales", "VALUES ('2024', 10.5), ('2026', 20.5)", "fail"),
      within("SELECT price, order_id AS which FROM sales", "VALUES (10.5, 1002), (20.5, 1003)", "fail"),
      within("SELECT order_id FROM sales", "VALUES (1002), (1003)", "fail"),
      within("SELECT max(order_id), count(order_id) * 500 FROM sales", "VALUES (1001, 1000)", "fail"),
      within("SELECT max(order_id), count(order_id) * 500 FROM sales", "VALUES (1002, 1001)", "pass"),
      within("SELECT order_id, units FROM sales", "VALUES (1001, 2001), (1002, 2011)", "pass"),
      within("SELECT * EXCLUDE (sold_on, store, units) FROM sales", "VALUES (1000, 10.5), (1002, 20.5)", "fail"),
      within("SELECT store, price FROM sales", "VALUES (500, 10.5), (502, 20.5)", "fail"),
      within("SELECT list(order_id ORDER BY 1), sum(price) FROM sales", "SELECT [1001, 1003], 31", "fail"),
      within("SELECT max(year(sold_on)) FROM sales", "SELECT 2025", "pass"),
      written("[[2026, 500]]", "VALUES (2026, 501)", "pass"),
      written("[[2026, 500]]", "VALUES (2011, 500)", "fail"),
      written("[[1001, 500], [1002, 700]]", "VALUES (1001, 501), (1002, 701)", "pass"),
      written("[[1001, 500], [1002, 700]]", "VALUES (1002, 500), (1003, 700)", "fail"),
      written("[[north, 300, 9.5], [south, 400, 8.5]]", "VALUES ('north', 301, 9.55), ('south', 400, 8.5)", "pass"),
      written("[[north, 2000], [south, 2010]]", "VALUES ('north', 2001), ('south', 2010)", "pass"),
  });
}

TEST_CASE_METHOD(Grading, "columns: nor may two names be crossed that the same words tell apart") {
  const std::string range = "SELECT 'a' AS region, 1 AS min_amount, 9 AS max_amount";
  check_rows({
      matching(range, "SELECT 'a' AS area, 9 AS min_amt, 1 AS max_amt", "fail", "another column's"),
      matching(range, "SELECT 'a', 9 AS minimumPrice, 1 AS maximumPrice", "fail"),
      matching("SELECT 7 AS paid, 2 AS refunded", "SELECT 2 AS paid_total, 7 AS refunded_total", "fail"),
      matching(range, "SELECT 'a' AS area, 9 AS max_amt, 1 AS min_amt", "pass"),
      matching("SELECT 3 AS order_count, 60 AS total_sales", "SELECT 3 AS sales_count, 60 AS order_total", "pass"),
      matching("SELECT 'a' AS product, 60 AS sales", "SELECT 'a' AS top_sales, 60 AS top_product", "pass"),
  });
}

TEST_CASE_METHOD(Grading, "columns: the same two names may not be crossed") {
  const std::string range = "SELECT min(amount) AS lowest, max(amount) AS highest FROM orders";
  check_rows({
      matching(range, "SELECT max(amount) AS lowest, min(amount) AS highest FROM orders", "fail", "another column's"),
      matching(range, "SELECT min(amount) AS Highest, 1, max(amount) AS LOWEST FROM orders", "fail"),
      matching("SELECT 1 AS a, 2 AS b, 3 AS c", "SELECT 1 AS b, 2 AS c, 3 AS a", "fail"),
      matching(range, "SELECT max(amount) AS highest, min(amount) AS lowest FROM orders", "pass"),
      matching(range, "SELECT max(amount) AS top, min(amount) AS bottom FROM orders", "pass"),
      matching("SELECT 5 AS lowest, 5 AS highest", "SELECT 5 AS highest, 5 AS lowest", "pass"),
      matching("SELECT 3 AS total, 60 AS revenue", "SELECT 3 AS n, 60 AS total", "pass"),
      matching("SELECT 'Ann Lee' AS name, 3 AS n", "SELECT 'Ann' AS name, 'Ann Lee' AS full_name, 3 AS n", "pass"),
      matching("SELECT a.id, b.id FROM orders a, orders b WHERE a.id < b.id",
               "SELECT b.id, a.id FROM orders a, orders b WHERE a.id < b.id", "pass"),
      matching("SELECT min(a.id), min(b.id) FROM orders a, orders b WHERE a.id < b.id",
               "SELECT min(a.id), min(b.id) FROM orders b, orders a WHERE b.id < a.id", "pass"),
  });
}

}  // namespace datacharter::test
