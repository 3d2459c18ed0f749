#include "support/fixture.hpp"

namespace datacharter::test {

namespace {

class Calling : public Fixture {
public:
  std::string output_of(const std::string& tool, const std::string& arguments) {
    endpoint.play(in_order({call(tool, arguments), say("done")}));
    last = eval();
    REQUIRE(last.status == 0);
    return endpoint.requests().at(1).last();
  }

  Result last;
};

Strings tool_names(const Request& request) {
  return util::map(request.body["tools"], [](const Json& tool) { return util::text_of(tool["function"], "name"); });
}

}  // namespace

TEST_CASE_METHOD(Calling, "a question takes two calls, with the catalog in the prompt and the question unchanged") {
  const std::string question = "  SELECT  count(*)\nFROM orders -- ¿“ok”? ";
  cases({{question, "{type: result_scalar, equals: 3}"}});
  CHECK(eval().verdicts() == "pass");
  const auto requests = endpoint.requests();
  REQUIRE(requests.size() == 2);
  CHECK(requests[0].target == "/v1/chat/completions");
  CHECK(requests[0].question() == question);
  CHECK_THAT(requests[0].system(),
             says("orders(id BIGINT, region VARCHAR, amount DOUBLE, refunded BOOLEAN, placed_on DATE)"));
  CHECK(tool_names(requests[0]) == Strings{"query", "list_sources", "list_tables", "describe_table"});
  CHECK(requests[1].body["messages"][3] == Json{{"role", "tool"},
                                                {"content", R"j({"columns":["count_star()"],"rows":[[3]]})j"},
                                                {"tool_call_id", "call_1"}});
}

TEST_CASE_METHOD(Calling, "the catalog tools describe the workspace") {
  CHECK(output_of("list_sources", "") == "orders: 1 table");
  CHECK(output_of("list_tables", "{}") == "orders");
  CHECK_THAT(output_of("describe_table", R"({"relation": "ORDERS"})"), StartsWith("orders(id BIGINT"));
  CHECK_THAT(output_of("describe_table", R"({"relation": "order"})"), says("Did you mean 'orders'?"));
}

TEST_CASE_METHOD(Calling, "a large catalog stays out of the prompt, and list_tables pages and filters it") {
  std::string sql = "ATTACH '{}/big.duckdb'; BEGIN;";
  for (int i = 1000; i < 2000; ++i) sql += fmt::format("CREATE TABLE big.table_{} (a INTEGER);", i);
  prepare(sql + "COMMIT");
  charter("sources:\n  big: {type: duckdb, path: big.duckdb}\n");
  CHECK_THAT(output_of("list_tables", R"({"offset": 200})"), StartsWith("big.table_1200") && says("600 more"));
  CHECK(endpoint.requests().at(0).system().size() < 1000);
  CHECK(output_of("list_tables", R"({"contains": "_1234"})") == "big.table_1234");
}

TEST_CASE_METHOD(Calling, "a bad tool call is an error for the model, and the run goes on") {
  for (const char* arguments :
       {R"({"sql": 5})", "SELECT 1", R"({"sql": "SELECT)", "[]", "", R"({"query": "SELECT 1"})"}) {
    CHECK_THAT(output_of("query", arguments), StartsWith("Error: ") && says(R"({"sql": "..."})"));
    CHECK(
        Json::parse(
            endpoint.requests().at(1).body["messages"][2]["tool_calls"][0]["function"]["arguments"].get<std::string>())
            .is_object());
  }
  CHECK_THAT(output_of("querry", "{}"), says("Did you mean 'query'?"));
  CHECK_THAT(output_of("query", R"({"sql": "region <> 'x' AND"})"), says("Send a whole statement"));
  CHECK_THAT(output_of("query", R"({"sql": "SELECT regio FROM orders"})"), says("\"region\"") && !says("query($1)"));
}

TEST_CASE_METHOD(Calling, "a model that repeats a query is told so") {
  endpoint.play(in_order({run_sql("SELECT 3"), run_sql("select  3"), say("3")}));
  CHECK(eval().verdicts() == "pass");
  CHECK_THAT(endpoint.requests().at(1).last(), !says("before"));
  CHECK_THAT(endpoint.requests().at(2).last(), says("You ran this query before"));
}

TEST_CASE_METHOD(Calling, "query_metric counts as a query, and is governed like one") {
  write("areas.csv", "region,manager\nnorth,a\nsouth,b\n");
  charter(R"(sources:
  orders: {type: csv, path: orders.csv}
  areas: {type: csv, path: areas.csv, pii: {areas: [manager]}}
metrics:
  net:
    relation: orders
    expression: sum(amount) FILTER (WHERE NOT refunded)
    time_column: placed_on
    joins: [{relation: areas, on: areas.region = orders.region, type: left}]
)");
  cases({{"q", "{type: result_scalar, equals: 40.75}, {type: sql_contains, value: refunded}"}});
  output_of("query_metric", R"({"name": "net"})");
  CHECK(last.verdicts() == "pass");
  CHECK(tool_names(endpoint.requests().at(0)).size() == 6);
  CHECK(rows_of(output_of("query_metric", R"({"name": "net", "by": ["orders.region"], "grain": "month"})")) ==
        R"([["2026-01-01","north",10.5],["2026-02-01","south",30.25]])");
  CHECK_THAT(output_of("list_metrics", "{}"), says("net = sum(amount)"));
  CHECK_THAT(output_of("query_metric", R"({"name": "net", "by": "manager"})"), says("masked"));
  CHECK_THAT(output_of("query_metric", R"({"name": "net", "by": ["1 FROM areas --"]})"), says("not found"));
  CHECK_THAT(output_of("query_metric", R"({"name": "net", "grain": "x')--"})"), says("no grain"));
}

}  // namespace datacharter::test
