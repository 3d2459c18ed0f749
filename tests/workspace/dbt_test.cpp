#include "support/commands.hpp"
#include "support/dbt_shop.hpp"

namespace datacharter::test {

TEST_CASE_METHOD(DbtShop, "ref and source stand for the tables that the manifest gives") {
  manifest.model("old", R"({"name": "all", "alias": "orders", "schema": "other", "version": 1, "latest_version": 2})");
  manifest.model("new", R"({"name": "all", "alias": "pay", "version": 2, "latest_version": 2})");
  rules("");
  const auto counts = [](const std::string& call) {
    return "{type: result_scalar, sql: " + util::dump("SELECT count(*) FROM {{" + call + "}}") + "}";
  };
  cases({{"SELECT 3", counts(" ref('fct_orders') ")},
         {"SELECT 5", counts(R"(source( "app", "orders" ))")},
         {"SELECT 3 + 0", counts("ref('shop', 'fct_orders')")},
         {"SELECT 1", counts("ref('all', v=1)")},
         {"SELECT 1 AS wage", R"({type: result_matches, sql: ["SELECT wage FROM {{ ref('all') }}"]})"},
         {"SELECT 5 + 0", counts("ref('fct_orders')")}});
  CHECK(eval().verdicts() == "pass pass pass pass pass fail");
}

TEST_CASE_METHOD(DbtShop, "the last of a great many refs is reached") {
  std::string sql;
  for (int i = 0; i < 100'000; ++i) sql += "{{ref('stg_orders')}}";
  cases({{"?", "{type: result_scalar, sql: \"" + sql + "{{ref('gone')}}\"}"}});
  CHECK_THAT(rejection(), says("has no ref('gone')"));
}

TEST_CASE_METHOD(DbtShop, "a ref to no table of the charter's stops the run") {
  manifest.model("passing", R"({"config": {"materialized": "ephemeral"}})");
  manifest.source("far", R"({"identifier": "orders", "database": "lake"})");
  manifest.model("unbuilt", R"({"alias": "orders", "schema": "dev"})");
  rules("");
  const auto [call, message] = GENERATE(table<std::string, std::string>({{"ref('fct_order')", "Did you mean"},
                                                                         {"ref('passing')", "is ephemeral"},
                                                                         {"source('app', 'far')", "the database lake"},
                                                                         {"ref('unbuilt')", "There is no table"},
                                                                         {"ref(name)", "as ref('model')"}}));
  cases({{"?", "{type: result_scalar, sql: \"SELECT count(*) FROM {{ " + call + " }}\"}"}});
  CHECK_THAT(rejection(), says("main.yaml:3") && says(message));
}

TEST_CASE_METHOD(DbtShop, "a source that names a seed's table adds its tests, its marks and its description") {
  manifest.model("seeded", R"({"resource_type": "seed", "alias": "orders", "schema": "raw"})");
  Json& source = manifest.json["sources"]["source.shop.app.orders"];
  source["description"] = "From the app.";
  Manifest::column(source, "handle", R"({"tags": ["pii"]})");
  manifest.test("ids", "unique", "source('app', 'orders')", R"({"column_name": "id"})");
  rules("dbt_tables: sources");
  eval();
  CHECK_THAT(endpoint.requests().at(0).system(),
             says("shop.raw.orders(id BIGINT, handle MASKED)\n  Note: From the app."));
  CHECK_THAT(run_command(*this, "test").out, says("1 of 1"));
}

TEST_CASE_METHOD(DbtShop, "a new model is told of as dbt's change, and not as the charter's") {
  rules("dbt_tables: [models]");
  const std::string first = eval().json["run"]["id"];
  manifest.model("pay");
  rules("dbt_tables: [models]");
  CHECK(eval({"--baseline", first}).json["baseline"]["changes"] == Json{"dbt's models, marks or metrics changed"});
}

TEST_CASE_METHOD(DbtShop, "draft reads dbt's analyses, and its cases keep their refs") {
  endpoint.play(in_order({say(R"({"question": "What do the orders add up to?"})")}));
  write(
      "analyses/total.sql",
      "{{ config(enabled=true) }} {# it's for the board; weekly #}\n"
      "select sum(o.total + 1) from {{ref(\"fct_orders\")}} o join {{ source('app', 'orders') }} r on r.id = o.id + 3");
  write("analyses/gone.sql", "select count(*) from {{ ref('gone') }}");
  const Exit exit = run_command(*this, "draft", {"--draft-model", "writer", "--from", folder.path("analyses")});
  CHECK_THAT(exit.out, says("1 did not run"));
  CHECK_THAT(folder.read("evals/drafts/queries.yaml"),
             says("from {{ ref('fct_orders') }} o join {{ source('app', 'orders') }} r") && !says("board"));
}

TEST_CASE_METHOD(DbtShop, "a manifest that is missing, or older than a mark, stops the run") {
  namespace fs = std::filesystem;
  fs::last_write_time(folder.path("target/manifest.json"), fs::file_time_type::clock::now() - std::chrono::hours(1));
  write("models/schema.yml", "models:\n  - name: fct_orders\n    description: Not personal, nor pii.\n");
  CHECK_THAT(eval().err, says("schema.yml: this is newer than dbt's manifest"));
  endpoint.play(obedient);
  write("models/schema.yml", GENERATE("meta: {contains_pii: true}", "tags: [a, pii]", "tags:\n  - pii\n"));
  CHECK_THAT(rejection(), says("may not be masked. Run `dbt parse`"));
  fs::remove_all(folder.path("target"));
  CHECK_THAT(rejection(), says("charter.yaml:2: there is no") && says("dbt parse"));
}

TEST_CASE_METHOD(DbtShop, "dbt_tables exposes only those groups, and nothing of the rest is told") {
  orders()["path"] = "marts\\finance\\orders.sql";
  orders()["name"] = "sales";
  manifest.model("pay", R"({"description": "HIDDEN wages."})");
  manifest.json["sources"]["source.shop.app.orders"]["description"] = "HIDDEN raw.";
  manifest.json["semantic_models"]["s"] =
      Json::parse(R"j({"name": "s", "model": "ref('pay')", "measures": [{"name": "wage", "agg": "sum"}]})j");
  metric("HIDDEN_wages", R"({"type_params": {"measure": {"name": "wage"}}})");
  rules("dbt_tables: [marts]");
  for (const auto& told : ask({"FROM pay", "FROM shop.raw.orders", "FROM shop.other.orders"}))
    CHECK_THAT(told, says("There is no table"));
  const Result result = eval();
  CHECK(result.json["coverage"]["layers"]["marts"]["uncovered"] == Json{"sales"});
  CHECK_THAT(everything_told(*this, result), says("shop.orders(") && !says("HIDDEN") && !says("list_metrics"));
}

TEST_CASE_METHOD(DbtShop, "dbt's generic tests are the charter's data tests, unless they let rows break the rule") {
  const std::string orders = "ref('fct_orders')";
  manifest.test("ids", "unique", orders, R"({"column_name": "id"})");
  manifest.test("channels", "unique", orders, R"({"column_name": "\"channel\""})");
  manifest.test("known", "accepted_values", orders, R"({"column_name": "total", "values": [0, 10], "quote": false})");
  manifest.test("present", "not_null", "source('app', 'orders')", R"({"column_name": "id"})");
  manifest.test("from_raw", "relationships", orders,
                R"j({"column_name": "id", "to": "source('app','orders')", "field": "id"})j");
  manifest.test("to_mart", "relationships", "ref('stg_orders')",
                R"j({"column_name": "id", "to": "ref('fct_orders')", "field": "id"})j");
  manifest.test("some", "unique", orders, R"({"column_name": "placed"})")["config"] = {{"where", "id = 1"}};
  manifest.test("warns", "unique", orders, R"({"column_name": "placed"})")["config"] = {{"severity", "warn"}};
  manifest.test("made", "unique", orders, R"({"column_name": "id || placed"})");
  manifest.model("unbuilt");
  manifest.test("later", "unique", "ref('unbuilt')", R"({"column_name": "id"})");
  rules("");
  const Exit exit = run_command(*this, "test");
  CHECK(exit.status == 1);
  CHECK_THAT(exit.out, says("3 of 6 data tests passed") && says("2 rows with a repeated channel") &&
                           says("1 row with a total that is not accepted") && says("2 rows with a id that is no id"));
  CHECK_THAT(exit.err, says("that the data lacks: later"));
  CHECK_THAT(run_command(*this, "check", {"--verbose"}).out, says("the test some: it has a `where`") &&
                                                                 says("warns: it only warns") &&
                                                                 says("made: it tests an expression"));
}

TEST_CASE_METHOD(DbtShop, "dbt's simple metrics are the agent's, in both of dbt's forms") {
  manifest.json["semantic_models"]["s"] = Json::parse(R"j({"name": "s", "model": "ref('fct_orders')",
    "defaults": {"agg_time_dimension": "placed"}, "entities": [{"name": "order", "type": "primary"}, {"name": "shopper", "type": "foreign"}],
    "dimensions": [{"name": "placed", "type": "time"}, {"name": "way", "type": "categorical", "expr": "upper(channel)"}],
    "measures": [{"name": "total", "agg": "sum"}, {"name": "middle", "agg": "median"}, {"name": "gone", "agg": "max"}]})j");
  const auto of_total = [](const std::string& dimension) {
    return R"({"type_params": {"measure": {"name": "total"}}, "filter": {"where_filters": [{"where_sql_template": "{{ Dimension(')" +
           dimension + R"(') }} = 'WEB'"}]}})";
  };
  metric("web", of_total("order__way"));
  metric("joined", of_total("shopper__way"));
  metric("ways", R"({"description": "Channels in use.", "type_params": {"expr": "channel",
    "metric_aggregation_params": {"semantic_model": "s", "agg": "count_distinct"}}})");
  metric("median", R"({"type_params": {"measure": {"name": "middle"}}})");
  metric("broken", R"({"type_params": {"measure": {"name": "gone"}}})");
  metric(
      "nested",
      R"j({"type_params": {"expr": "(SELECT wage FROM pay)", "metric_aggregation_params": {"semantic_model": "s", "agg": "max"}}})j");
  metric("share", R"({"type": "ratio"})");
  rules("");
  endpoint.play(in_order({call("list_metrics", "{}"), call("query_metric", R"({"name": "web", "grain": "year"})"),
                          call("query_metric", R"({"name": "ways"})"), say("Done.")}));
  CHECK_THAT(eval().err, says("the metric 'broken' is left out"));
  const auto requests = endpoint.requests();
  CHECK_THAT(requests.at(1).last(), says("FROM shop.orders") && says("Note: Channels in use.") && !says("broken") &&
                                        !says("nested") && !says("joined"));
  CHECK(rows_of(requests.at(2).last()) == R"([["2026-01-01",20]])");
  CHECK(rows_of(requests.at(3).last()) == "[[2]]");
  CHECK_THAT(run_command(*this, "check", {"--verbose"}).out, says("joined: its filter needs a join") &&
                                                                 says("median: it is a median") &&
                                                                 says("share: it is of the type ratio"));
}

}  // namespace datacharter::test
