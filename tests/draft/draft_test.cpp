#include "datacharter/draft/guide_text.hpp"
#include "datacharter/workspace/suite.hpp"
#include "support/commands.hpp"

namespace datacharter::test {

namespace {

namespace fs = std::filesystem;

class Drafting : public Fixture {
public:
  Drafting() {
    std::string staff = "id,email,team,pay,joined\n";
    for (int id = 1; id <= 30; ++id) {
      const char* team = id % 10 == 0 ? "skunkworks" : std::array{"sales", "sales", "ops"}.at(id % 3);
      staff += fmt::format("{0},person{0}@corp.example,{1},{2},2025-03-{0:02}\n", id, team, 1000 + (id * 37));
    }
    write("staff.csv", staff);
    write("vips.csv", "id,surname,tier\n1,Zelazny,gold\n2,Zelazny,gold\n3,Quixote,gold\n4,Quixote,iron\n");
    with("");
    cases({{"How many orders?", "{type: result_scalar, sql: SELECT count(id) FROM orders}"}});
  }

  void with(const std::string& more) const {
    charter(R"(sources:
  orders: {type: csv, path: orders.csv}
  staff: {type: csv, path: staff.csv, row_filters: {staff: "team <> 'skunkworks'"}}
  vips: {type: csv, path: vips.csv, pii: {vips: [surname]}}
)" + more);
  }

  Exit draft(const Strings& flags = {}) const { return run_command(*this, "draft", flags); }
  Exit from_queries(const std::string& script, Strings flags = {}) const {
    write("saved/queries.sql", script);
    flags.insert(flags.end(), {"--draft-model", "writer", "--from", folder.path("saved")});
    return draft(flags);
  }

  std::vector<workspace::Case> drafted(const std::string& name) const {
    workspace::Diagnostics diagnostics;
    const workspace::Suite suite = workspace::load_suite(folder.path("evals/drafts/" + name + ".yaml"), diagnostics);
    CHECK(diagnostics.error_count() == 0);
    return suite.cases;
  }

  /// Moves the drafts into evals/, and gives what `check --strict` makes of them.
  Exit accept() const {
    for (const auto& file : fs::directory_iterator(folder.path("evals/drafts")))
      fs::copy(file, folder.path() / "evals" / file.path().filename());
    fs::remove_all(folder.path("evals/drafts"));
    return run_command(*this, "check", {"--strict"});
  }
};

Response numbered_question(const Request& request) {
  return say(fmt::format("Sure:\n```json\n{{\"question\": \"What about matter {}?\"}}\n```",
                         std::string(request.number, 'x')));
}

}  // namespace

TEST_CASE_METHOD(Drafting, "with no model, metrics and uncovered tables become cases that pass check") {
  with(
      "metrics:\n  revenue: {relation: orders, expression: sum(amount), dimensions: [region], time_column: placed_on}\n"
      "  order_count: {relation: orders, expression: count(*)}\n");
  const Exit exit = draft();
  CHECK(exit.status == 0);
  CHECK(calls() == 0);
  const Strings metrics = util::map(drafted("metrics"), &workspace::Case::id);
  CHECK_THAT(util::join(metrics), says("revenue-overall, revenue-by-region") && says("revenue-by-month"));
  // The suite has that result from that table already.
  CHECK_FALSE(util::has(metrics, "order-count-overall"));
  const std::string tables = folder.read("evals/drafts/tables.yaml");
  CHECK_THAT(tables, says("staff-rows-by-team") && says("staff-sum-pay") && says("staff-min-joined") &&
                         says("vips-rows") && !says("orders") && !says("sum-id") && !says("model-written"));
  for (const char* secret : {"skunkworks", "corp.example", "Zelazny", "surname", "email"})
    CHECK_THAT(tables + exit.out, !says(secret));
  CHECK(eval().json["suites"].size() == 1);

  const std::string before = folder.read_all("evals/drafts");
  CHECK_THAT(draft().out, says("Nothing new"));
  CHECK(folder.read_all("evals/drafts") == before);
  CHECK_THAT(accept().out, says("all sound"));
}

TEST_CASE_METHOD(Drafting, "amounts are summed before small codes, and an order number or a status never is") {
  std::string sales = "Bestellung,status,st,cents\n";
  for (int row = 1; row <= 30; ++row)
    sales += fmt::format("{},{},{},{}\n", 1000 + row + (row / 7), row % 3, row % 4, row * 137);
  write("sales.csv", sales);
  with("  sales: {type: csv, path: sales.csv}\n");
  CHECK(draft().status == 0);
  const std::string tables = folder.read("evals/drafts/tables.yaml");
  CHECK_THAT(tables, says("sales-sum-cents") && says("sales-sum-st\n") && !says("Bestellung") && !says("sum-status"));
  CHECK(tables.find("sales-sum-cents") < tables.find("sales-sum-st\n"));
}

TEST_CASE_METHOD(Drafting, "a limit is shared between the tables, and a later draft replaces no file") {
  CHECK_THAT(draft({"--limit", "4"}).out, says("Wrote 4 cases"));
  const std::string first = folder.read("evals/drafts/tables.yaml");
  CHECK_THAT(first, says("staff-rows") && says("vips-rows"));
  draft({"--limit", "2"});
  CHECK(folder.read("evals/drafts/tables.yaml") == first);
  for (const workspace::Case& later : drafted("tables-2")) CHECK_THAT(first, !says(later.id + "\n"));
}

TEST_CASE_METHOD(Drafting, "only saved queries that run, say something and are new get a question") {
  endpoint.play(numbered_question);
  write("saved/log.csv",
        "start,query_text\n1,SELECT min(amount) FROM orders WHERE id > 1\n"
        "2,select MIN(amount) from orders where id > 2\n");
  const Exit exit = from_queries(R"(
    SELECT region, sum(amount) FROM orders GROUP BY 1; -- for the board
    SELECT sum(amount), region FROM orders GROUP BY region;
    SELECT count(*) FROM orders;
    SELECT count(*) FROM orders WHERE region = 'east';
    SELECT nothing FROM orders;
    DELETE FROM orders;
    SELECT avg(amount) FROM orders WHERE id > 0;
    SELECT max(amount) FROM orders WHERE placed_on < current_date;)");
  CHECK(exit.status == 0);
  CHECK(calls() == 4);
  CHECK_THAT(exit.out, says("Wrote 2 cases") && says("(model-written)") && says("2 did not run") &&
                           says("2 would not pass `check`"));
  const auto kept = drafted("queries");
  REQUIRE(kept.size() == 2);
  CHECK(kept[0].tags == Strings{"model-written", "log.csv"});
  CHECK_THAT(folder.read("evals/drafts/queries.yaml"), says("Model-written by writer") && !says("board"));
  CHECK(accept().status == 0);
}

TEST_CASE_METHOD(Drafting, "a saved query takes no masked value or filtered row to the model or to a case") {
  endpoint.play(numbered_question);
  const Exit exit = from_queries(R"(
    SELECT count(*) FROM vips WHERE surname = 'Zelazny';
    SELECT surname FROM vips;
    SELECT 'Quixote' AS who, count(*) FROM vips WHERE tier = 'iron';
    SELECT sum(pay) FROM staff WHERE team IN ('ops', 'skunkworks');
    SELECT sum(pay) FROM staff WHERE team = 'sales' AND joined < '2025-03-19'; -- as for person7@corp.example)");
  CHECK_THAT(exit.out, says("Wrote 1 case ") && says("4 touched protected data"));
  std::string told = exit.out + exit.err + folder.read_all("evals/drafts");
  for (const Request& request : endpoint.requests()) told += util::dump(request.body);
  CHECK_THAT(told,
             says("'sales'") && !says("Zelazny") && !says("Quixote") && !says("skunkworks") && !says("corp.example"));
}

TEST_CASE_METHOD(Drafting, "nor does it by an alias, a number, a date or a constant about another table") {
  endpoint.play(numbered_question);
  const Exit exit = from_queries(R"(
    SELECT sum(amount) AS "Zelazny" FROM orders;
    WITH skunkworks AS (SELECT amount FROM orders) SELECT max(amount) quixote FROM skunkworks;
    SELECT 'skunkworks' AS team, min(amount) FROM orders;
    SELECT 1370 AS pay, avg(amount) FROM orders;
    SELECT min(id), DATE '2025-03-10' FROM orders;
    SELECT count(*) FROM staff WHERE pay < 1740;
    SELECT max(pay) FROM staff WHERE pay < 1500;)");
  CHECK_THAT(exit.out, says("Wrote 3 cases") && says("4 touched protected data"));
  std::string told = folder.read("evals/drafts/queries.yaml");
  for (const Request& request : endpoint.requests()) told += util::dump(request.body);
  for (const char* secret : {"Zelazny", "quixote", "skunkworks", "1370", "2025-03-10", "1740"})
    CHECK_THAT(told, !says(secret));
}

TEST_CASE_METHOD(Drafting, "a draft that is dropped for its question makes no later one a repeat") {
  endpoint.play([](const Request& request) {
    return request.number == 1 ? say(R"({"question": "What did Zelazny pay at most?"})") : numbered_question(request);
  });
  const Exit exit = from_queries("SELECT max(amount) FROM orders; SELECT amount FROM orders ORDER BY 1 DESC LIMIT 1",
                                 {"--jobs", "1"});
  CHECK_THAT(exit.out, says("1 touched protected data"));
  CHECK_THAT(folder.read("evals/drafts/queries.yaml"), says("LIMIT 1") && !says("Zelazny"));
}

TEST_CASE_METHOD(Drafting, "a run of refused prompts is no outage, and resuming gets past one that was") {
  std::string script;
  for (const char* value : {"min(id)", "sum(id)", "avg(id)", "min(amount)", "sum(amount)", "max(amount)"})
    script += fmt::format("SELECT {} FROM orders;", value);
  const bool is_down = GENERATE(false, true);
  endpoint.play([&](const Request& request) {
    const bool is_refused =
        util::contains(request.question(), "SELECT") ? !util::contains(request.question(), "max(") : is_down;
    return is_refused ? failure(400, "content filtered") : numbered_question(request);
  });
  CHECK(from_queries(script, {"--jobs", "1"}).status == (is_down ? 2 : 0));
  if (is_down) CHECK(from_queries(script, {"--jobs", "1", "--resume"}).status == 0);
  CHECK_THAT(folder.read("evals/drafts/queries.yaml"), says("max(amount)"));
}

TEST_CASE_METHOD(Drafting, "a case that tests the opposite of its rule is dropped") {
  const std::string condition = GENERATE("region <> 'south'", "NOT (region = 'south')");
  write("guides/terms.md", "Abroad is `region = 'south'`.\n");
  endpoint.play([&](const Request&) {
    return say(
        util::dump({{"question", "How many went abroad?"}, {"sql", "SELECT count(*) FROM orders WHERE " + condition}}));
  });
  CHECK_THAT(draft({"--draft-model", "writer", "--limit", "1"}).out, says("1 had no fit reply"));
}

TEST_CASE_METHOD(Drafting, "a bad reply costs only its own draft") {
  const Response bad = GENERATE(say("I would rather not."), say(R"({"question": 7})"), say("} {"),
                                say(R"({"question": "What does SELECT max(amount) FROM orders give?"})"),
                                say(R"({"question": "Which is dearest?\u001b[2J"})"), failure(500, "oops"));
  endpoint.play([&](const Request& request) {
    return util::contains(request.question(), "max(") ? bad : numbered_question(request);
  });
  const Exit exit = from_queries("SELECT max(amount) FROM orders; SELECT min(amount) FROM orders",
                                 {"--retries", "0", "--limit", "2"});
  CHECK(exit.status == 0);
  CHECK_THAT(exit.out, says("1 had no fit reply"));
  CHECK_THAT(folder.read("evals/drafts/queries.yaml"), says("min(amount)") && !says("max(amount)"));
}

TEST_CASE_METHOD(Drafting, "a guide's rule gets a case only if no reference tests it, and the case does") {
  cases({{"How many in the north?",
          "{type: result_scalar, sql: \"SELECT count(*) FROM orders WHERE region = 'north'\"}"}});
  write("guides/terms.md",
        "# Terms\n\n- Home is `orders.region = 'north'`.\n- Abroad is `region = 'south'`.\n- Big is `amount > 15`.\n\n"
        "Be brief.\n");
  CHECK_THAT(draft({"--limit", "1"}).out, says("2 rules that no case tests"));
  endpoint.play([](const Request& request) {
    const bool is_abroad = util::contains(request.question(), "Abroad");
    return say(util::dump({{"question", is_abroad ? "How many went abroad?" : "What did big orders bring?"},
                           {"sql", is_abroad ? "SELECT count(*) FROM orders WHERE region = 'south';"
                                             : "SELECT sum(amount) FROM orders"}}));
  });
  CHECK_THAT(draft({"--draft-model", "writer", "--limit", "2"}).out, says("1 had no fit reply"));
  CHECK(calls() == 2);
  const auto kept = drafted("guides");
  REQUIRE(kept.size() == 1);
  CHECK(kept[0].question == "How many went abroad?");
  CHECK(kept[0].tags == Strings{"model-written", "terms.md"});
  CHECK_THAT(draft({"--limit", "1"}).out, says("1 rule that no case tests"));
}

TEST_CASE_METHOD(Drafting, "a stop keeps what was drafted, and resuming pays for no reply twice") {
  const std::string script =
      "SELECT max(amount) FROM orders; SELECT min(amount) FROM orders; SELECT sum(amount) FROM orders";
  endpoint.play([](const Request& request) { return request.number == 1 ? say("No.") : numbered_question(request); });
  const Exit stopped = from_queries(script, {"--max-tokens", "200"});
  CHECK(stopped.status == 2);
  CHECK_THAT(stopped.err, says("--max-tokens"));
  CHECK(drafted("queries").size() == 1);
  CHECK(from_queries(script, {"--resume", "--limit", "2"}).status == 0);
  CHECK_FALSE(fs::exists(folder.path("evals/drafts/tables.yaml")));
  CHECK(calls() == 3);
  CHECK_THAT(folder.read("evals/drafts/queries-2.yaml"), says("sum(amount)"));
  CHECK_FALSE(fs::exists(folder.path(".datacharter/draft-replies.json")));
}

TEST_CASE_METHOD(Drafting, "bad input to draft is named, and no model is asked") {
  CHECK_THAT(draft({"--from", folder.path("orders.csv")}).err, says("--draft-model"));
  CHECK_THAT(draft({"--draft-model", "m", "--from", folder.path("orders.csv")}).err, says("there is no query here"));
  CHECK_THAT(draft({"--draft-model", "m", "--from", folder.path("gone.sql")}).err, says("gone.sql: cannot be read"));
  const Folder elsewhere;
  fs::create_directory_symlink(elsewhere.path(), folder.path("evals/drafts"));
  CHECK_THAT(draft().err, says("a link leads"));
  CHECK(fs::is_empty(elsewhere.path()));
  CHECK(calls() == 0);
}

TEST_CASE("SQL is found in a text whatever its tables, spaces and case, but not with another value") {
  CHECK(analysis::quotes_sql("Use `WHERE Status!='void'`.", R"(orders."status" <> 'void')"));
  CHECK(analysis::quotes_sql("Sales are sum(o.total / 100).", "orders.total / 100"));
  CHECK_FALSE(analysis::quotes_sql("Sales are total / 1000.", "orders.total / 100"));
  CHECK_FALSE(analysis::quotes_sql("rate > 2.5", "rate > 1.5"));
  CHECK_FALSE(analysis::quotes_sql("status = 'void'", "orders.status <> 'void'"));
}

}  // namespace datacharter::test
