#include "support/commands.hpp"

namespace datacharter::test {

namespace {

constexpr const char* k_revenue = "SELECT sum(amount) AS revenue FROM orders";
constexpr const char* k_by_region = "SELECT region, sum(amount) AS revenue FROM orders GROUP BY region";
constexpr const char* k_top_region = "SELECT arg_max(region, amount) FROM orders";

/// An agent that is always right, so that only the report can tell of a change.
class PullRequest : public Fixture {
public:
  PullRequest() {
    write("orders.csv", "id,region,amount\n1,north,100.5\n2,south,200\n3,north,50\n");
    ask_for({{"revenue", k_revenue}, {"regions", k_by_region}, {"count", "SELECT count(*) FROM orders"}});
  }

  void ask_for(const std::vector<std::pair<std::string, std::string>>& queries) const {
    std::vector<Case> all;
    for (const auto& [id, sql] : queries)
      all.push_back({sql, fmt::format("{{type: result_matches, sql: \"{}\"}}", sql), "id: " + id});
    cases(all);
  }
  void double_revenue() const { write("orders.csv", "id,region,amount\n1,north,201\n2,south,400\n3,north,100\n"); }

  Result save(Strings flags = {}) const {
    flags.insert(flags.end(), {"--save-baseline", out.path("main.json")});
    return eval(flags);
  }
  Result gate(Strings flags = {}, const std::string& baseline = "") const {
    flags.insert(flags.end(), {"--baseline", baseline.empty() ? out.path("main.json") : baseline,
                               "--fail-on-regression", "--markdown", out.path("pr.md")});
    return eval(flags);
  }
  std::string comment() const { return out.read("pr.md"); }

  Folder out;
};

constexpr const char* k_revenue_row =
    "| <code>main/revenue</code> | <code>350.5</code> | <code>701</code> | **+100%** |";
constexpr const char* k_north_row =
    "<code>revenue</code> for <code>north</code> | <code>150.5</code> | <code>301</code> | +100% |";

}  // namespace

TEST_CASE_METHOD(PullRequest, "doubled revenue passes the gate, and every report says so") {
  save();
  CHECK_THAT(out.read("main.json"), !says("north") && !says("150.5"));
  std::filesystem::remove_all(folder.path(".datacharter"));
  CHECK(gate().json["baseline"]["moved"].empty());
  CHECK_THAT(comment(),
             says("No input that both runs record has changed") && says("No expected value moved, of the 3"));

  double_revenue();
  const Result result = gate();
  CHECK(result.status == 0);
  CHECK_THAT(comment(), StartsWith("## ✅ Gate held: 100% passed") && says("**2 expected values moved.**") &&
                            says("- The data changed.") && says(k_revenue_row) &&
                            says("total of <code>revenue</code> | <code>350.5</code> | <code>701</code>") &&
                            !says("main/count") && !says("<pre"));
  CHECK_THAT(result.out, says("Changed: the data changed") && says("main/revenue: 350.5 → 701 (+100%)"));
  const Json& change = result.json["baseline"];
  CHECK(change["changes"] == Json{"the data changed"});
  CHECK(change["moved"].size() == 2);
  CHECK(change["moved"][0]["before"] == "350.5");
  CHECK(runs({"show", "last", "--markdown", "-"}).out == comment());
}

TEST_CASE_METHOD(PullRequest, "a baseline that has rows names the cells that moved") {
  const Result first = save({"--baseline-values", "rows"});
  out.write("report.json", first.json.dump());
  const std::string id = first.json["run"]["id"];
  write("orders.csv", "id,region,amount\n1,north,201\n2,east,400\n3,north,100\n");
  for (const std::string& baseline : Strings{out.path("main.json"), out.path("report.json"), id}) {
    gate({}, baseline);
    CHECK_THAT(comment(), says(k_north_row) && says("a new row | – | <code>east, 400</code>") &&
                              says("a lost row | <code>south, 200</code> | –"));
  }
  CHECK_THAT(runs({"diff", id, "last"}).out, says("revenue: 350.5 → 701 (+100%)") && says("new row east, 400"));
}

TEST_CASE_METHOD(PullRequest, "merged shards tell of each moved value and of each change once") {
  save();
  double_revenue();
  for (const std::string shard : {"1", "2", "3"}) out.write(shard, gate({"--shard", shard + "/3"}).json.dump());
  const std::string merged = runs({"merge", out.path("1"), out.path("2"), out.path("3"), "--markdown", "-",
                                   "--save-baseline", out.path("merged.json")})
                                 .out;
  CHECK_THAT(merged,
             says("**2 expected values moved.**") && says(k_revenue_row) && says("\n\n- The data changed.\n\n"));
  CHECK_THAT(out.read("merged.json"), !says("350.5"));
  CHECK(gate({}, out.path("merged.json")).json["baseline"]["values_compared"] == 3);
}

TEST_CASE_METHOD(PullRequest, "the report names the guides, docs, model, charter and suites that changed") {
  const auto describe = [&](const std::string& text, const std::string& more) {
    charter(fmt::format("sources:\n  orders: {{type: csv, path: orders.csv, context: {{orders: \"{}\"}}}}\n{}", text,
                        more));
  };
  describe("Amounts are in euros.", "");
  write("guides/money.md", "Keep this.\nAmounts are net.\n");
  cases({{"SELECT 1", "{type: result_scalar, equals: 1}", "id: one"}});
  numbered_cases(1, "old");
  save();

  environment["SHOP_TOKEN"] = "planted-secret";
  describe("Amounts are in *cents* | ask @octocat, www.example.com or ann@example.com.",
           "metrics:\n  total: {relation: orders, expression: sum(amount)}\n");
  write("guides/money.md", "Keep this.\nAmounts are gross </pre>, by planted-secret.\n");
  cases({{"SELECT 2", "{type: result_scalar, equals: 2}", "id: one"}});
  std::filesystem::remove(folder.path("evals/old.yaml"));
  const Result result = gate({"--model", "other", "--param", "seed=1", "--max-turns", "5"});
  CHECK(result.status == 0);
  for (const char* part :
       {"- Guide <code>money.md</code> was edited.", "- Amounts are net.\n+ Amounts are gross &#60;/pre",
        "| <code>orders</code> | Amounts are in euros. | Amounts are in <code>&#42;cents&#42;</code>",
        "<code>www&#46;example.com</code>", " to other.", "from none to <code>seed=1</code>", "- The charter changed.",
        "<code>--max-turns</code>", "- Suite main was edited.", "- Suite old was removed.",
        "<code>main/one</code> | <code>1</code> | <code>2</code> | **+100%**; the check was edited"})
    CHECK_THAT(comment(), says(part));
  CHECK_THAT(comment(), !says("Keep this") && !says("planted-secret") && !says("@") && !says("ann&#64;"));
}

TEST_CASE_METHOD(PullRequest, "the report does not quote the description of a table that is no longer shown") {
  const std::string orders = "sources:\n  orders: {type: csv, path: orders.csv}\n";
  charter(orders + "  cuts: {type: csv, path: orders.csv, context: {cuts: PLANTED layoffs.}}\n");
  save();
  charter(orders);
  const Result result = gate();
  CHECK_THAT(comment(), says("| <code>cuts</code> | (not shown) |"));
  CHECK_THAT(comment() + result.out + result.err + result.json.dump(), !says("PLANTED"));
}

TEST_CASE_METHOD(PullRequest, "a saved baseline keeps what a query counts or sums, and no cell, whatever its name") {
  write("orders.csv", "buyer,region,amount\n770001,north,1\n770002,south,2\n770002,south,3\n");
  const Strings cells = {"SELECT buyer FROM orders ORDER BY amount DESC LIMIT 1",
                         "SELECT max(buyer) AS n FROM orders",
                         "SELECT median(buyer) FROM orders",
                         "SELECT buyer * 1 AS n, sum(amount) FROM orders GROUP BY 1 ORDER BY 2 DESC LIMIT 1",
                         "WITH t AS (SELECT buyer AS total FROM orders) SELECT (SELECT max(total) FROM t)",
                         "SELECT coalesce(sum(amount) FILTER (false), min(buyer)) FROM orders",
                         "SELECT ifnull(sum(amount) FILTER (false), min(buyer)) FROM orders",
                         "SELECT max(buyer.abs()) FROM orders",
                         "SELECT max(#1) FROM orders",
                         "SELECT sum(buyer) OVER (PARTITION BY amount) FROM orders ORDER BY amount LIMIT 1",
                         "SELECT avg(buyer_id) FROM (SELECT buyer AS buyer_id FROM orders WHERE amount = 1)",
                         "SELECT count(*) - 3 FROM orders UNION ALL SELECT min(buyer) FROM orders",
                         "SELECT region, CASE WHEN amount = 1 THEN buyer END AS n FROM orders"};
  const Strings figures = {
      "SELECT count(buyer) + 550000 AS id FROM orders",
      "WITH t AS (SELECT sum(amount) AS s FROM orders GROUP BY region) SELECT max(s) + 550000 FROM t",
      "SELECT round(sum(amount) / (SELECT count(*) FROM orders))::INT + 550000 FROM orders"};
  std::vector<std::pair<std::string, std::string>> queries;
  for (const Strings* some : {&cells, &figures}) {
    for (const std::string& sql : *some) queries.emplace_back(fmt::format("q{}", queries.size()), sql);
  }
  ask_for(queries);
  save();
  Strings totals;
  const Json saved = Json::parse(out.read("main.json"));
  for (const Json& one : saved["suites"][0]["cases"]) {
    for (const Json& column : one["expected"][0]["columns"]) {
      if (column.contains("total")) totals.push_back(column["total"]);
    }
  }
  CHECK(totals == Strings{"5", "550003", "550005", "550002"});
}

TEST_CASE_METHOD(PullRequest, "a failure shows the query that was graded, though a look at the catalog came after") {
  ask_for({{"revenue", k_revenue}});
  endpoint.play(in_order({call("query", R"({"sql": "SELECT max(amount) FROM orders"})"),
                          call("query", R"({"sql": "DESCRIBE orders"})"), say("200")}));
  eval({"--markdown", out.path("pr.md")});
  CHECK_THAT(comment(), says("SELECT max(amount) FROM orders") && says("DESCRIBE orders"));
}

TEST_CASE_METHOD(PullRequest, "another order, name or type of the same values is no move") {
  ask_for({{"sum", "SELECT 0.1::DOUBLE + 0.2 + 0.3"},
           {"price", "SELECT 10.50"},
           {"regions", std::string(k_by_region) + " ORDER BY 1"}});
  save();
  ask_for({{"sum", "SELECT 0.3::DOUBLE + 0.2 + 0.1"},
           {"price", "SELECT 10.5::DOUBLE"},
           {"regions", "SELECT region AS area, sum(amount) FROM orders GROUP BY 1 ORDER BY 1 DESC"}});
  const Json change = gate().json["baseline"];
  CHECK(change["values_compared"] == 3);
  CHECK(change["moved"].empty());
}

TEST_CASE_METHOD(PullRequest, "a large table is recorded in brief, and a change past its first rows is seen") {
  const auto table = [&](int changed) {
    ask_for(
        {{"big", fmt::format("SELECT i AS id, repeat('x', 500) || (i = {}) AS note FROM range(1000) t(i)", changed)}});
  };
  table(900);
  CHECK(save({"--baseline-values", "rows"}).suite()["cases"][0]["expected"].dump().size() < 3000);
  table(901);
  gate();
  CHECK_THAT(comment(), says("1,000 rows of 2 columns") && says("in a part that is not shown"));
}

TEST_CASE_METHOD(PullRequest, "by default neither a baseline nor a copy of the scores holds text of the data") {
  ask_for({{"top", k_top_region}, {"revenue", k_revenue}});
  const std::string first = save().json["run"]["id"];
  write("orders.csv", "id,region,amount\n1,west,7777\n");
  gate();
  CHECK_THAT(comment(), says("| – | <code>west</code> | The baseline keeps no cell of the data |"));

  CHECK_THAT(gate({"--save-baseline", out.path("next.json")}, first).out, says("main/top: south → west"));
  CHECK_THAT(out.read("next.json"), !says("south") && !says("west") && says("7777"));
  runs({"scores", "--output", out.path("scores.db")});
  std::filesystem::remove_all(folder.path(".datacharter"));
  write(k_history, out.read("scores.db"));
  CHECK_THAT(out.read("scores.db") + runs({"show", "last", "--json", "-"}).out,
             !says("south") && !says("west") && !says("\"7777\""));
}

TEST_CASE_METHOD(PullRequest, "personal data and secrets are never recorded as expected values") {
  environment["SHOP_TOKEN"] = "planted-secret";
  write("orders.csv", "id,note\n1,write to ann@example.com\n2,use planted-secret\n");
  charter("sources:\n  orders: {type: csv, path: orders.csv, agent_access: {columns: {orders.note: true}}}\n");
  ask_for({{"notes", "SELECT note FROM orders"}});
  save({"--baseline-values", "rows"});
  CHECK_THAT(out.read("main.json"),
             says("write to •••") && says("use [redacted]") && !says("ann@") && !says("planted"));
}

TEST_CASE_METHOD(PullRequest, "what a change filters out or masks is not shown from the baseline") {
  save({"--baseline-values", "rows"});
  if (GENERATE(true, false)) {
    charter("sources:\n  orders: {type: csv, path: orders.csv, row_filters: {orders: \"region = 'north'\"}}\n");
  } else {
    charter("sources:\n  orders: {type: csv, path: orders.csv, pii: {orders: [region]}}\n");
    ask_for({{"regions", "SELECT id FROM orders"}});
  }
  const Result result = gate();
  CHECK_THAT(comment(), says("arlier value is withheld"));
  CHECK_THAT(comment() + result.out + result.json.dump(), !says("south") && !says("350.5"));
}

TEST_CASE_METHOD(PullRequest, "a row that the same filter now hides is not shown from the baseline") {
  charter("sources:\n  orders: {type: csv, path: orders.csv, row_filters: {orders: consents}}\n");
  write("orders.csv", "id,region,amount,consents\n1,north,100,true\n2,south,250,true\n3,north,50,true\n");
  ask_for({{"top", k_top_region}, {"regions", k_by_region}, {"most", "SELECT count(*), max(amount) FROM orders"}});
  save({"--baseline-values", "rows"});
  write("orders.csv", "id,region,amount,consents\n1,north,100,true\n2,south,250,false\n3,north,60,true\n");
  const Result result = gate();
  CHECK_THAT(comment(), says("3 expected values moved") && says("<code>150</code> | <code>160</code>"));
  CHECK_THAT(comment() + result.out + result.json["baseline"].dump(),
             !says("south") && !says(">250<") && !says("\"250\"") && !says("250 →"));
}

TEST_CASE_METHOD(PullRequest, "a ranking that changes its order has moved, unless its rows only tie") {
  const std::string ranking = "SELECT region FROM orders ORDER BY amount";
  cases({{ranking, "{type: result_matches, ordered: true, sql: \"" + ranking + "\"}"}});
  write("orders.csv", "region,amount\nnorth,1\nsouth,2\nwest,2\n");
  save();
  write("orders.csv", "region,amount\nwest,3\nsouth,3\nnorth,1\n");
  CHECK(gate().json["baseline"]["moved"].empty());
  write("orders.csv", "region,amount\nnorth,3\nsouth,2\nwest,2\n");
  gate();
  CHECK_THAT(comment(), says("1 expected value moved") && says("differs in its order"));
}

TEST_CASE_METHOD(PullRequest, "one check's order is no part of another's expected value") {
  const std::string check = "{type: result_matches, sql: SELECT region FROM orders ORDER BY amount";
  cases({{"SELECT 1", check + ", ordered: true}", "id: ranked"}, {"SELECT 2", check + "}", "id: listed"}});
  save();
  CHECK(gate({"--case", "listed"}).json["baseline"]["moved"].empty());
}

TEST_CASE_METHOD(PullRequest, "a run of one case does not replace a baseline of two") {
  save({"--case", "count", "--case", "regions"});
  CHECK_THAT(save({"--case", "count"}).err, says("main.json was not replaced"));
  CHECK_THAT(out.read("main.json"), says("regions"));
}

TEST_CASE_METHOD(PullRequest, "a run of some cases does not replace a baseline of all") {
  const Strings some = GENERATE(Strings{"--case", "count"}, Strings{"--shard", "1/2"}, Strings{"--suite", "more"});
  write("evals/more.yaml", folder.read("evals/main.yaml"));
  save(some);
  const std::string second = save(some).json["run"]["id"];
  CHECK_THAT(out.read("main.json"), says(second));
  const std::string whole = save().json["run"]["id"];
  CHECK_THAT(save(some).err, says("main.json was not replaced, since it has cases that this run left out"));
  CHECK_THAT(out.read("main.json"), says(whole));
}

TEST_CASE_METHOD(PullRequest, "a baseline without expected values still gates, and the report says what it lacks") {
  if (GENERATE(true, false)) {
    save({"--baseline-values", "none"});
    CHECK_THAT(out.read("main.json"), !says("350.5") && !says("digest"));
  } else {
    const std::filesystem::path release = k_root / "tests/store/release_0_3";
    out.write("main.json", read_bytes(release / "gated.json"));
    cases({{"SELECT 1", "{type: result_scalar, equals: 1}", "id: totals"}});
  }
  CHECK(gate().status == 0);
  CHECK_THAT(comment(), says("The baseline holds no expected values") && !says("No expected value moved"));
}

TEST_CASE_METHOD(PullRequest, "a damaged expected value in a baseline is refused") {
  Json report = eval().json;
  Json& expected = report["suites"][0]["cases"][1]["expected"][0];
  expected["rows"] = GENERATE(Json("text"), Json::parse(R"([["short"]])"));
  out.write("main.json", report.dump());
  CHECK_THAT(rejection({"--baseline", out.path("main.json")}), says("damaged") || says("does not fit"));
}

TEST_CASE_METHOD(PullRequest, "a report of very many changes fits a comment") {
  const auto change_all = [&](int value) {
    std::vector<std::pair<std::string, std::string>> queries;
    for (int i = 0; i < 100; ++i) {
      queries.emplace_back(fmt::format("c{}", i), fmt::format("SELECT repeat('<', 70) || {} AS c{}", value, i));
      write(fmt::format("guides/g{}.md", i), std::string(2000, '&') + std::to_string(value));
    }
    ask_for(queries);
  };
  change_all(1);
  save({"--baseline-values", "rows"});
  change_all(2);
  endpoint.play(in_order({say(std::string(5000, '<'))}));
  CHECK(gate().status == 1);
  CHECK(comment().size() < 65'536);
  CHECK_THAT(comment(), StartsWith("## ❌ Gate failed") && says("100 expected values moved") &&
                            says("more that moved") && says("more guides") && says("more that did not pass"));
}

}  // namespace datacharter::test
