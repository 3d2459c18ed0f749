#include "diagnose/shop.hpp"

namespace datacharter::test {

namespace {

const std::string k_refunded = "SELECT sum(amount) FROM refunds JOIN orders ON orders.id = order_id";
const std::string k_not_void = " WHERE status <> 'void'";

}  // namespace

TEST_CASE_METHOD(Shop, "a mistake that the data hides is marked lucky, with a witness", "[engines]") {
  open(GENERATE(from_range(engines())));
  check_witnesses({
      {k_refunded + k_not_void, "SELECT sum(r.amount) FROM orders o JOIN refunds r ON r.order_id = o.id",
       "differs when a row of orders has status 'void': it leaves out `orders.status <> 'void'`"},
      {"SELECT count(*) FROM orders WHERE total >= 500", "SELECT count(*) FROM orders WHERE 500 < total",
       "a row of orders has total 500"},
      {"SELECT count(*) FROM orders WHERE placed < " + date("2026-04-01"),
       "SELECT count(*) FROM orders WHERE placed < " + date("2026-03-25"), "a row of orders has placed '2026-03-"},
      {"SELECT count(*) FROM orders", "SELECT count(DISTINCT total) FROM orders", "when a value is repeated"},
      {"SELECT c.name, count(o.id) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id GROUP BY c.name",
       "SELECT c.name, count(o.id) FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.name",
       "when a row has no match"},
      {"SELECT id FROM orders ORDER BY total DESC LIMIT 1",
       "SELECT id FROM orders WHERE status <> 'void' ORDER BY total DESC LIMIT 1", "status 'void'"},
      {"SELECT count(*) FROM orders WHERE total >= 200", "SELECT count(*) FROM orders WHERE total BETWEEN 200 AND 5000",
       "total 5001"},
      {"SELECT c.id, count(o.id) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id AND status <> 'void' "
       "GROUP BY c.id",
       "SELECT c.id, count(o.id) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id WHERE status <> 'void' "
       "GROUP BY c.id",
       "in WHERE, and not in the outer join's ON"},
      {"SELECT count(*) FROM orders", "SELECT 7", "its query reads no table"},
  });
}

TEST_CASE_METHOD(Shop, "a right query is not accused, though it leans on keys, joins, ties or rounding", "[engines]") {
  open(GENERATE(from_range(engines())));
  check_witnesses({
      {"SELECT count(*) FROM orders", "SELECT count(DISTINCT id) FROM orders"},
      {"SELECT count(*) FROM orders", "SELECT count(*) FROM orders o JOIN customers c ON c.id = o.customer_id"},
      {"SELECT count(*) FROM orders", "SELECT count(total) FROM orders WHERE status IS NOT NULL"},
      {"SELECT count(*) FROM orders" + k_not_void, "SELECT count(*) FROM orders WHERE status IN ('paid', 'open')"},
      {"SELECT count(*) FROM orders WHERE items > 1", "SELECT count(*) FROM orders WHERE items >= 2"},
      {"SELECT count(*) FROM orders WHERE items = 4", "SELECT count(*) FROM orders WHERE items >= 4"},
      {"SELECT count(*) FROM customers WHERE id IN (SELECT customer_id FROM orders WHERE items > 1)",
       "SELECT count(DISTINCT customer_id) FROM orders WHERE items > 1"},
      {"SELECT customer_id FROM orders GROUP BY customer_id ORDER BY count(*) DESC, customer_id LIMIT 1",
       "SELECT customer_id FROM orders GROUP BY customer_id ORDER BY count(id) DESC LIMIT 1"},
      {"SELECT id FROM orders WHERE items = (SELECT max(items) FROM orders)",
       "SELECT id FROM orders ORDER BY items DESC LIMIT 1"},
      {"SELECT avg(items * 1.0) FROM orders", "SELECT round(avg(items * 1.0), 1) FROM orders"},
      {"SELECT sum(total) FROM orders JOIN customers c ON c.id = customer_id WHERE name = 'Ash'",
       "SELECT sum(total) FROM orders WHERE customer_id = 1"},
      {"SELECT count(*) FROM orders" + k_not_void,
       "SELECT count(*) FROM orders WHERE status NOT IN ('void', 'voided')"},
      {"SELECT count(*) FROM orders", "SELECT count(*) FROM orders WHERE status <> ''"},
      {"SELECT 7", "SELECT 3 + 4"},
  });
}

TEST_CASE_METHOD(Shop, "samples keep a row filter, data tests and a database's constraints", "[engines]") {
  const std::string engine = GENERATE(from_range(engines()));
  const Pair by_country{"SELECT count(*) FROM customers WHERE country <> 'FR'", "SELECT count(*) FROM customers"};
  SECTION("without them, the same passes are lucky") {
    open(engine);
    check_witnesses({{by_country.reference, by_country.agent, "country 'FR'"}});
  }
  SECTION("a row filter") {
    open(engine, "row_filters: {customers: \"country <> 'FR'\"}");
    check_witnesses({by_country});
  }
  SECTION("data tests") {
    open(engine, "",
         "tests:\n  a: {type: accepted_values, relation: customers, column: country, values: [US, DE, 'NO']}\n"
         "  b: {type: unique, relation: orders, columns: [total]}\n"
         "  c: {type: expression, relation: refunds, expression: amount > 50}");
    check_witnesses({by_country,
                     {"SELECT count(*) FROM orders", "SELECT count(DISTINCT total) FROM orders"},
                     {"SELECT count(*) FROM refunds", "SELECT count(*) FROM refunds WHERE amount > 20"}});
  }
  SECTION("constraints") {
    if (!util::is_one_of(engine, {"sqlite", "postgres", "mysql"})) return;
    open(engine);
    admin(
        "CREATE TABLE fees (id INTEGER, cents INTEGER UNIQUE, days INTEGER CHECK (days > 5), rate INTEGER);"
        "INSERT INTO fees VALUES (1, 10, 7, 7), (2, 20, 9, 9), (3, 30, 30, 30)");
    check_witnesses({{"SELECT sum(cents) FROM fees", "SELECT sum(DISTINCT cents) FROM fees"},
                     {"SELECT count(*) FROM fees", "SELECT count(*) FROM fees WHERE days > 3"},
                     {"SELECT count(*) FROM fees", "SELECT count(*) FROM fees WHERE rate > 3", "rate"}});
  }
}

TEST_CASE_METHOD(Shop, "samples keep a table's grain, a collation, and a key that is all NULL") {
  open("sqlite");
  admin(
      "CREATE TABLE daily (id INTEGER, day DATE, channel TEXT COLLATE NOCASE, revenue INTEGER, invoice INTEGER UNIQUE);"
      "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 89) INSERT INTO daily "
      "SELECT i, date('2026-01-01', (i / 3) || ' days'), 'c' || (i % 3), i * 37 % 101, NULL FROM n");
  const std::string average = "SELECT avg(revenue) FROM daily WHERE channel = 'c1'";
  check_witnesses(
      {{average, "SELECT avg(r) FROM (SELECT sum(revenue) AS r FROM daily WHERE channel = 'c1' GROUP BY day)"},
       {average, "SELECT avg(revenue) FROM daily WHERE channel = 'C1'"},
       {"SELECT count(*) FROM daily WHERE invoice IS NOT NULL", "SELECT count(invoice) FROM daily"},
       {"SELECT count(*) FROM daily", "SELECT count(*) FROM daily WHERE day <= date('now')"},
       {"SELECT count(*) FROM daily WHERE day >= '2026-01-01' AND day < '2026-02-01'",
        "SELECT count(*) FROM daily WHERE strftime('%m', day) = '01'", "differs"}});
}

TEST_CASE_METHOD(Shop, "a mart, or a column that is made of others, may stand for them") {
  open("duckdb");
  admin(
      "CREATE TABLE lines (id INTEGER, price INTEGER, quantity INTEGER, worth INTEGER);"
      "INSERT INTO lines VALUES (1, 5, 2, 10), (2, 7, 3, 21), (3, 5, 4, 20);"
      "CREATE TABLE spending AS SELECT customer_id, sum(total) AS spent FROM orders GROUP BY 1");
  check_witnesses({{"SELECT sum(price * quantity) FROM lines", "SELECT sum(worth) FROM lines"},
                   {"SELECT sum(total) FROM orders", "SELECT sum(spent) FROM spending"}});
}

TEST_CASE_METHOD(
    Shop, "an answer is lucky when it contradicts its result or never looked, and not when it builds on a query") {
  open("duckdb");
  const std::string total = "{type: result_scalar, sql: SELECT sum(total) FROM orders}";
  const auto witness_after = [&](const std::string& check, const std::vector<Response>& replies) {
    cases({{"What do the 7 orders come to?", check}});
    endpoint.play(in_order(replies));
    const Json one = eval().suite().at("cases").at(0);
    CHECK(one.at("verdict") == "pass");
    return util::text_of(one, "witness");
  };
  const Response sum = run_sql("SELECT sum(total) FROM orders");
  CHECK(witness_after(total, {sum, say("The 7 orders come to 5,100.")}) ==
        "the answer says 5,100, and its own query gave 4200");
  for (const char* answer : {"They come to $42.00.", "About 4.2k for 7 orders.", "Here are the 7 orders.", "Done.",
                             "1 hour and 10 minutes.", "Yes, over 1,500."})
    CHECK(witness_after(total, {sum, say(answer)}).empty());
  CHECK_THAT(witness_after("{type: answer_number, equals: 4200}", {say("4,200.")}), says("without a look at the data"));
  CHECK(witness_after("{type: result_scalar, equals: 42}", {sum, run_sql("SELECT 4200 / 100"), say("42")}).empty());
  CHECK(witness_after("{type: result_scalar, sql: SELECT id FROM orders ORDER BY placed DESC LIMIT 1}",
                      {run_sql("SELECT max(placed) FROM orders"),
                       run_sql("SELECT id FROM orders WHERE placed = '2026-04-09'"), say("7")})
            .empty());
}

TEST_CASE_METHOD(Shop, "a lucky pass is in each report, fails under --lucky fail, and is not sought under off") {
  open("duckdb");
  const std::vector<Pair> pairs = {{k_refunded + k_not_void, k_refunded}, {k_refunded, k_refunded}};
  environment["GITHUB_ACTIONS"] = "true";
  const Result marked = grade(pairs, {"--threshold", "1", "--junit", folder.path("out/j.xml"), "--markdown",
                                      folder.path("out/r.md"), "--html", folder.path("out/r.html")});
  CHECK(marked.status == 0);
  CHECK_THAT(marked.out, says("Right only by luck:") && says("c1: differs when a row of orders has status 'void'"));
  CHECK_THAT(marked.all_output(), says("::warning") && says("lucky: differs"));
  for (const char* file : {"out/j.xml", "out/r.md", "out/r.html"})
    CHECK_THAT(folder.read(file), says("differs when a row of orders"));
  CHECK(grade(pairs).suite()["cases"][0]["witness"] == marked.suite()["cases"][0]["witness"]);

  const Result failed = grade(pairs, {"--lucky", "fail", "--threshold", "1", "--reuse"});
  CHECK(failed.status == 1);
  CHECK(failed.verdicts() == "fail pass");
  CHECK(failed.suite()["cases"][0]["lucky"] == true);
  CHECK_THAT(runs({"diff", marked.json["run"]["id"], failed.json["run"]["id"]}).out,
             says("the rule on lucky passes changed"));
  write("eval.config.yaml", "lucky: off\n");
  CHECK(grade(pairs).suite()["cases"][0]["lucky"] == false);
  endpoint.play(obedient);
  CHECK_THAT(rejection({"--lucky", "maybe"}), says("mark, fail or off"));
}

TEST_CASE_METHOD(OnEngine, "no witness or cause shows a masked value or a filtered row", "[engines]") {
  use(GENERATE(from_range(engines_at_hand())));
  shop();
  protect();
  const auto against = [](const std::string& sql) { return "{type: result_matches, sql: " + util::dump(sql) + "}"; };
  cases(
      {{"WITH p AS (SELECT * FROM people) SELECT max(age) FROM p", against("SELECT max(age) FROM people WHERE id < 9")},
       {"SELECT team, secret FROM people WHERE age > 31", against("SELECT team FROM people WHERE age > 35")},
       {"SELECT count(*) FROM people", against("SELECT count(*) FROM people WHERE team = 'north'")}});
  const Result result = eval({"--verbose"});
  CHECK(result.verdicts() == "pass pass fail");
  CHECK(result.suite()["cases"][1]["lucky"] == true);
  CHECK(result.suite()["cases"][2]["cause"]["confirmed"] == true);
  CHECK_THAT(result.all_output() + util::dump(result.json), !says("SECRET-"));
  check_no_leak(result);
}

TEST_CASE_METHOD(Fixture, "samples hold any text that the data does") {
  write("notes.csv",
        "id,body,rank\n1,\"it's \"\"quoted\"\", [a], {b}\",1\n2,back\\slash\\,2\n3,NULL,2\n4, lead "
        ",3\n5,\"two\nlines\",3\n6,,3\n7,NULL,3\n");
  charter("sources:\n  notes: {type: csv, path: notes.csv, agent_access: {source: true}}\n");
  cases({{"SELECT body FROM notes WHERE rank < 8", "{type: result_matches, sql: SELECT body FROM notes}"}});
  CHECK_THAT(util::text_of(eval().suite()["cases"][0], "witness"), says("a row of notes has rank 8"));
}

}  // namespace datacharter::test
