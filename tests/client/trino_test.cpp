#include "client/client_checks.hpp"
#include "datacharter/util/process.hpp"
#include "support/endpoint.hpp"
#include "support/process.hpp"

namespace datacharter::test {

namespace {

workspace::Source trino_source(const std::string& catalog,
                               const std::string& port = util::environment("REMOTE_TRINO_PORT")) {
  REQUIRE_FALSE(port.empty());
  return {.type = workspace::SourceType::trino,
          .connection = {{"host", "127.0.0.1"},
                         {"port", port},
                         {"user", "reader"},
                         {"catalog", catalog},
                         {"schema", catalog == "tpch" ? "tiny" : "default"},
                         {"sslmode", "disable"}}};
}

}  // namespace

TEST_CASE("rows from Trino that do not fit their columns are an outage") {
  const auto [type, data] = GENERATE(table<std::string, std::string>(
      {{R"({"rawType": "bigint"})", "[[]]"},
       {R"({"rawType": "bigint"})", R"({"a": [1]})"},
       {R"({"rawType": "interval year to month"})", R"([["9223372036854775807-1"]])"},
       {R"({"rawType": "map", "arguments": [{"kind": "TYPE", "value": {}}]})", R"([[{"a": 1}]])"},
       {R"({"rawType": "row", "arguments": [{"kind": "TYPE", "value": {}}]})", "[[[1, 2]]]"}}));
  const std::string page = R"({"stats": {}, "columns": [{"typeSignature": )" + type + R"(}], "data": )" + data + "}";
  const Endpoint endpoint(
      [&](const Request&) { return Response{200, page, {{"X-Trino-Started-Transaction-Id", "1"}}}; });
  const auto source = trino_source("memory", util::split(endpoint.address(), ':').back());
  const client::ServerError error = error_of([&] { client::connect(source)->query("SELECT 1"); });
  CHECK_THAT(error.what(), says("does not fit its type"));
  CHECK_FALSE(error.blames_sql());
}

TEST_CASE("Trino's values are exact", "[.trino]") {
  using enum ValueKind;
  check_spellings(
      *client::connect(trino_source("tpch")),
      {{"DECIMAL '12345678901234567890.10'", "12345678901234567890.10", exact_number},
       {"9007199254740993", "9007199254740993", exact_number},
       {"1e-1 + 2e-1", "0.30000000000000004", float_number},
       {"nan()", "nan", float_number},
       {"REAL '0.1'", "0.1", single_float},
       {"1 < 2", "true", boolean},
       {"TIMESTAMP '2024-01-05 10:00:00.123456'", "2024-01-05 10:00:00.123456", temporal},
       {"TIMESTAMP '2024-01-05 10:00:00.000 UTC'", "2024-01-05 10:00:00+00", temporal},
       {"TIMESTAMP '2024-01-05 01:00:00 +05:30'", "2024-01-04 19:30:00+00", temporal},
       {"TIMESTAMP '2024-07-05 10:00:00 America/New_York'", "2024-07-05 14:00:00+00", temporal},
       {"INTERVAL '26' HOUR", "1 day 02:00:00", temporal},
       {"INTERVAL -'14' MONTH", "-1 year -2 months", temporal},
       {"X'41e9'", R"(A\xE9)", text},
       {R"(JSON '{"a": 1}')", R"({"a":1})", json},
       {"ARRAY['a,b', NULL]", "['a,b', NULL]", list},
       {"MAP(ARRAY[1], ARRAY[ARRAY[0.5]])", "{1=[0.5]}", map},
       {"CAST(ROW(1, DATE '2024-01-05') AS ROW(n int, day date))", "{'n': 1, 'day': 2024-01-05}", structure},
       {"ROW(1, 'x')", "(1, x)", structure}});
}

TEST_CASE("Trino's client lists tables and functions, and streams many pages", "[.trino]") {
  client::Pool server(trino_source("tpch"));
  const client::ServerCatalog catalog = server.catalog();
  CHECK(catalog.search_path == util::Strings{"tiny"});
  const client::ServerTable nation = named(catalog.tables, "nation");
  CHECK(nation.database == "tpch");
  CHECK(nation.columns.at(1).name + " " + nation.columns.at(1).type == "name varchar(25)");
  const auto functions = server.functions();
  CHECK(named(functions, "sum").aggregate == true);
  CHECK(named(functions, "random").immutable == false);
  CHECK(server.query("SELECT * FROM lineitem").row_count() == 60'175);
}

TEST_CASE("Trino's client writes nothing, and types its errors", "[.trino]") {
  client::Pool server(trino_source("memory"));
  CHECK(error_of(server, "CREATE TABLE t AS SELECT 1 AS n").fault() == Fault::denied);
  CHECK(error_of(server, "COMMIT").fault() == Fault::denied);
  CHECK(error_of(server, "CREATE TABLE t (n int)").fault() == Fault::denied);
  CHECK(server.catalog().tables.empty());
  for (const char* sql :
       {"SELEC 1", "SELECT nothing FROM tpch.tiny.nation", "SELECT * FROM t", "SELECT 1; SELECT 2", "SELECT 1 + 'a'"})
    CHECK(error_of(server, sql).fault() == Fault::bad_sql);
  const client::ServerError error = error_of(server, "SELECT CAST(name AS int) FROM tpch.tiny.nation");
  CHECK(error.fault() == Fault::row_error);
  CHECK_THAT(error.what(), says("ALGERIA"));
  CHECK_THAT(error.without_values(), !says("ALGERIA"));

  CHECK(error_of([] { client::connect(trino_source("none")); }).fault() == Fault::refused_login);
  workspace::Source source = trino_source("tpch");
  source.connection["password"] = "PLANTED";
  const client::ServerError refused = error_of([&] { client::connect(source); });
  CHECK(refused.fault() == Fault::refused_login);
  CHECK_THAT(refused.what(), !says("PLANTED"));
  const ClosedPort closed;
  source.connection["port"] = closed.number();
  CHECK(error_of([&] { client::connect(source); }).fault() == Fault::unreachable);
}

TEST_CASE("a query that is given up stops on Trino too", "[.trino]") {
  client::Pool server(trino_source("tpch"));
  check_limits(server, "SELECT * FROM sf1000.lineitem", "SELECT max(comment) FROM sf1000.lineitem");
  CHECK(comes_true([&] {
    return value_of(
               server,
               "SELECT count(*) FROM system.runtime.queries WHERE state = 'RUNNING' AND query LIKE '%sf' || '1000%'") ==
           "0";
  }));
  CHECK(value_of(server, "SELECT count(*) FROM system.runtime.transactions") == "1");
}

}  // namespace datacharter::test
