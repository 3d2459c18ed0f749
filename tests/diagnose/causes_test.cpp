#include "datacharter/analysis/guide_rules.hpp"
#include "diagnose/shop.hpp"

namespace datacharter::test {

namespace {

std::string causes_told(const Json& one) {
  Strings told;
  for (const Json& cause : one.at("causes"))
    told.push_back(fmt::format("{}{}: {}", util::text_of(cause, "kind"), cause.at("confirmed") == true ? "" : "?",
                               util::text_of(cause, "summary")));
  std::ranges::sort(told);
  return util::join(told, "; ");
}

const std::string k_sales = "SELECT sum(total) / 100.0 FROM orders WHERE status <> 'void'";
const std::string k_by_country =
    "SELECT c.country, sum(o.total) FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY c.country";

}  // namespace

TEST_CASE_METHOD(Shop, "each kind of mistake is named, whatever the aliases, CTEs and order", "[engines]") {
  open(GENERATE(from_range(engines())));
  const std::vector<Pair> pairs = {
      {k_sales, "WITH t AS (SELECT o.total AS cents FROM orders AS o) SELECT sum(cents) / 100.0 FROM t",
       "filter: leaves out `orders.status <> 'void'`"},
      {"SELECT count(*) FROM orders WHERE items >= 2 AND status <> 'open'",
       "SELECT count(*) FROM orders WHERE 'open' != status AND 2 < items",
       "filter: filters on `orders.items > 2` in place of `orders.items >= 2`"},
      {"SELECT count(*) FROM orders", "SELECT count(*) FROM orders WHERE status = 'paid'",
       "filter: also filters on `orders.status = 'paid'`"},
      {"SELECT customer_id FROM orders GROUP BY customer_id HAVING count(*) > 1",
       "SELECT customer_id FROM (SELECT customer_id, count(*) AS n FROM orders GROUP BY customer_id) AS t",
       "filter: leaves out `count(*) > 1`"},
      {"SELECT sum(total) FROM orders JOIN customers c ON c.id = customer_id WHERE country = 'US'",
       "SELECT sum(total) FROM orders WHERE id > 0", "filter: leaves out `customers.country = 'US'`"},
      {k_sales, "SELECT sum(total) FROM orders WHERE status <> 'void'", "scale: does not divide `orders.total` by 100"},
      {k_sales, "SELECT sum(total) FROM orders",
       "filter: leaves out `orders.status <> 'void'`; scale: does not divide `orders.total` by 100"},
      {"SELECT sum(total) FROM orders", "SELECT sum(total) FROM orders o LEFT JOIN refunds r ON r.order_id = o.id",
       "join: also joins `refunds`"},
      {"SELECT count(*) FROM orders o LEFT JOIN refunds r ON r.order_id = o.id",
       "SELECT count(*) FROM orders JOIN refunds ON orders.id = order_id",
       "join: uses INNER JOIN in place of LEFT JOIN on `orders.id = refunds.order_id`"},
      {"SELECT count(*) FROM orders o JOIN customers c ON c.id = o.customer_id",
       "SELECT count(*) FROM orders o JOIN customers c ON c.id = o.id",
       "join: joins on `customers.id = orders.id` in place of `customers.id = orders.customer_id`"},
      {k_by_country, "SELECT country, sum(total) FROM orders GROUP BY country", "join: does not join `customers`"},
      {"SELECT count(DISTINCT customer_id) FROM orders", "SELECT count(*) FROM orders",
       "distinct: uses `count(*)` in place of `count(DISTINCT orders.customer_id)`"},
      {"SELECT DISTINCT status FROM orders", "SELECT status FROM orders",
       "distinct: keeps repeated rows, for want of `DISTINCT`"},
      {"SELECT max(total) FROM orders", "WITH m AS (SELECT min(total) AS x FROM orders) SELECT x FROM m",
       "aggregate: uses `min(orders.total)` in place of `max(orders.total)`"},
      {"SELECT sum(total) FROM orders", "SELECT sum(items) FROM orders",
       "column: uses `orders.items` in place of `orders.total`"},
      {"SELECT count(*) FROM orders", "SELECT count(*) FROM refunds", "table: reads `refunds` in place of `orders`"},
      {k_by_country, k_by_country + ", c.name", "grouping: also groups by `customers.name`"},
      {"SELECT id FROM orders ORDER BY total DESC LIMIT 2", "SELECT id FROM orders ORDER BY total LIMIT 2",
       "order: sorts by `orders.total` in place of `orders.total DESC`"},
      {"SELECT id FROM orders ORDER BY total DESC LIMIT 2", "SELECT id FROM orders ORDER BY total DESC",
       "order: leaves out `LIMIT 2`"},
      {"SELECT o.id, count(r.id) FROM orders o LEFT JOIN refunds r ON r.order_id = o.id AND r.amount > 100 GROUP BY "
       "o.id",
       "SELECT o.id, count(r.id) FROM orders o LEFT JOIN refunds r ON r.order_id = o.id WHERE r.amount > 100 GROUP BY "
       "o.id",
       "join: tests `refunds.amount > 100` in WHERE, and not in the outer join's ON"},
      {k_by_country, "SELECT 'US', 1", "unknown?: fails for a reason that was not found"},
      {k_sales, "SELECT sum(nothing) FROM nowhere", "no_answer?: ends on a query that fails"},
  };
  const Result result = grade(pairs);
  for (size_t i = 0; const Pair& pair : pairs) {
    CAPTURE(type, pair.agent);
    const Json& one = result.suite().at("cases").at(i++);
    REQUIRE(one.at("verdict") == "fail");
    CHECK(util::lower(causes_told(one)) == util::lower(pair.told));
    CHECK(one.at("cause") == one.at("causes").at(0));
  }
}

TEST_CASE_METHOD(Shop, "the summary groups causes, the largest first, and says whether a guide has the rule") {
  open("duckdb");
  write("guides/orders.md", "An order's status is paid, open or void.\n\nAmounts such as `total` are in cents.\n");
  const std::vector<Pair> pairs = {
      {k_sales, "SELECT sum(total) FROM orders"},
      {"SELECT count(*) FROM orders WHERE status <> 'void'", "SELECT count(o.id) FROM orders o"},
      {k_by_country, "SELECT 'US', 1"}};
  const Result result = grade(pairs, {"--junit", folder.path("out/j.xml"), "--markdown", folder.path("out/r.md")});
  const Json& causes = result.json.at("causes");
  REQUIRE(causes.size() == 3);
  CHECK(causes[0] == Json({{"kind", "filter"},
                           {"summary", "leaves out `orders.status <> 'void'`"},
                           {"confirmed", true},
                           {"cases", {"c1", "c2"}},
                           {"guide", nullptr}}));
  CHECK(causes[1]["guide"] == "orders.md");
  CHECK(causes[2]["kind"] == "unknown");
  CHECK_THAT(result.out, says("2 × leaves out `orders.status <> 'void'`. No guide says this.") &&
                             says("The guide orders.md says this already."));
  for (const char* file : {"out/j.xml", "out/r.md"}) CHECK_THAT(folder.read(file), says("does not divide"));
  CHECK_THAT(runs({"show", result.json["run"]["id"]}).out, says("2 × leaves out"));

  write("guides/orders.md", "- Void orders were cancelled, so never count them.\n");
  CHECK(grade(pairs).json["causes"][0]["guide"] == "orders.md");
  CHECK(grade(pairs, {"--causes", "off"}).json["causes"].empty());
}

TEST_CASE("a guide states a rule only when it says what to do") {
  using enum record::Cause::Kind;
  const record::Cause no_void{filter, "", true, {}, "orders.status <> 'void'", "", {"void"}};
  const record::Cause store{filter, "", true, {}, "orders.channel = 'store'", "", {"store"}};
  const record::Cause cents{scale, "", true, {}, "orders.total / 100", "orders.total", {"total"}};
  const record::Cause sum{aggregate, "", true, {}, "sum(orders.total)", "avg(orders.total)", {"total"}};
  const record::Cause net{column, "", true, {}, "orders.net", "orders.total", {"net"}};
  const auto [cause, guide, states] = GENERATE_COPY(Catch::Generators::table<record::Cause, std::string, bool>({
      {no_void, "Always add `WHERE status != 'void'`.", true},
      {no_void, "Void orders are not sales.", true},
      {no_void, "Revenue never includes void orders.", true},
      {no_void, "A void order stays in the table. Exclude test accounts.", false},
      {no_void, "Do not exclude void orders.", false},
      {store, "`channel` is 'store' for shops and 'web' otherwise.", true},
      {store, "Count only store orders.", true},
      {store, "The store channel has only existed since 2019.", false},
      {cents, "`total` is in cents.", true},
      {cents, "`total` comes from the till, whose fee is 30 cents.", false},
      {sum, "Sales are `sum(total)`.", true},
      {sum, "`total` is in cents: divide by 100.", false},
      {net, "Use `net` and not `total`.", true},
      {net, "Net never includes tax.", false},
  }));
  CAPTURE(guide);
  CHECK(analysis::states_rule(guide, cause) == states);
}

TEST_CASE_METHOD(Shop, "a failure without a query to mend has a cause too") {
  open("duckdb");
  const auto cause_after = [&](const std::string& check, const std::vector<Response>& replies) {
    cases({{"What do the orders come to?", check}});
    endpoint.play(in_order(replies));
    return causes_told(eval({"--max-turns", "2"}).suite().at("cases").at(0));
  };
  const Response sum = run_sql("SELECT sum(total) FROM orders");
  const std::string number = "{type: answer_number, sql: SELECT sum(total) FROM orders}";
  CHECK(cause_after(number, {say("I do not know.")}) == "no_answer?: runs no query");
  CHECK(cause_after(number, {sum}) == "no_answer?: runs out of turns");
  CHECK(cause_after(number, {sum, say("It is 17.")}) ==
        "no_answer?: has the right result, and does not give it in the answer");
  CHECK(cause_after("{type: answer_number, equals: 42}", {sum, say("It is 4200.")}) ==
        "scale: does not divide `orders.total` by 100");
  CHECK(cause_after("{type: answer_number, equals: 43}", {sum, say("It is 4200.")}).starts_with("unknown?"));
}

TEST_CASE_METHOD(Fixture, "on a large table the search runs on a sample, and its find is confirmed on the data") {
  prepare(
      "COPY (SELECT i AS id, ['paid', 'void', 'open'][i % 3 + 1] AS status, i % 97 AS total, i % 5 AS items FROM "
      "range(30000) t(i)) TO '{}/big.csv'");
  charter("sources:\n  big: {type: csv, path: big.csv}\n");
  cases({{"SELECT sum(total) FROM big WHERE id IS NOT NULL AND items > 2",
          "{type: result_scalar, sql: \"SELECT sum(total) / 100 FROM big WHERE status <> 'void' AND items >= 3\"}"}});
  CHECK(causes_told(eval().suite()["cases"][0]) ==
        "filter: leaves out `big.status <> 'void'`; scale: does not divide `big.total` by 100");
}

TEST_CASE_METHOD(Shop, "check warns of a rule that a case cannot test, and on a server only when asked", "[engines]") {
  const std::string engine = GENERATE(from_range(engines()));
  open(engine);
  const auto against = [](const std::string& sql) { return "{type: result_matches, sql: " + util::dump(sql) + "}"; };
  cases({{"a", against("SELECT sum(amount) FROM refunds JOIN orders ON orders.id = order_id WHERE status <> 'void'")},
         {"b", against("SELECT count(*) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id")},
         {"c", against("SELECT count(DISTINCT total), max(items) FROM orders WHERE id = 5")},
         {"d", against(k_sales)}});
  const bool is_local = util::is_one_of(engine, {"duckdb", "sqlite"});
  const Exit exit = run_command(*this, "check", is_local ? Strings() : Strings{"--weak-cases"});
  CHECK(exit.status == 0);
  CHECK_THAT(util::lower(exit.out), says("main.yaml:3: the reference gives the same result without `orders.status <> "
                                         "'void'`, so this case cannot test that") &&
                                        says("with an inner join to `orders`") &&
                                        says("without distinct in `count(distinct orders.total)`") &&
                                        says("with min in place of `max(orders.items)`") && says("3 warnings"));
  CHECK_THAT(run_command(*this, "check", is_local ? Strings{"--no-weak-cases"} : Strings()).out, says("all sound"));
}

TEST_CASE_METHOD(Shop, "the search for weak cases stops after 200 queries, and only on a server", "[engines]") {
  const std::string engine = GENERATE(from_range(engines()));
  open(engine);
  // Each case takes three queries, of which the last two find a filter weak.
  std::vector<Case> all;
  for (int i = 0; i < 70; ++i) {
    all.push_back({fmt::format("q{}", i), fmt::format("{{type: result_scalar, sql: SELECT count(*) FROM orders WHERE "
                                                      "id > 1 AND items < 90 AND total < {}}}",
                                                      9000 + i)});
  }
  cases(all);
  const std::string told = run_command(*this, "check", {"--weak-cases"}).out;
  const bool is_local = util::is_one_of(engine, {"duckdb", "sqlite"});
  CHECK_THAT(told, says("< 9065`"));
  CHECK(util::contains(told, "< 9066`") == is_local);
  CHECK(util::contains(told, "stopped here, at its limit of 200 queries") == !is_local);
}

}  // namespace datacharter::test
