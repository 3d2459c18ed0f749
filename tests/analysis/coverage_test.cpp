#include "support/fixture.hpp"

namespace datacharter::test {

namespace {

const char* const k_answers = "{type: answer_matches, pattern: '.'}";

/// The tables that dbt_project/ builds, beside the raw ones that it reads.
class Bakery : public Fixture {
public:
  Bakery() {
    std::filesystem::copy(DATACHARTER_SOURCE_DIR "/tests/analysis/dbt_project", folder.path("dbt"),
                          std::filesystem::copy_options::recursive);
    write("eval.config.yaml", "dbt_project: dbt\n");
    std::string sql = "ATTACH '{}/bakery.duckdb' AS b; CREATE SCHEMA b.raw; CREATE SCHEMA b.main_marts;";
    for (const char* table :
         {"raw.orders", "raw.customers", "stg_orders", "stg_customers", "main_marts.customers", "main_marts.revenue"})
      sql += fmt::format("CREATE TABLE b.{} AS SELECT 1 AS id;", table);
    prepare(sql);
    charter("sources:\n  bakery: {type: duckdb, path: bakery.duckdb}\n");
  }
};

}  // namespace

TEST_CASE_METHOD(Bakery, "coverage joins what cases declare with what the agent read, by layer and through aliases") {
  if (GENERATE(false, true)) std::filesystem::remove_all(folder.path("dbt/target"));
  cases({{"WITH stg_customers AS (FROM revenue) SELECT (SELECT max(id) FROM stg_orders) FROM stg_customers", k_answers},
         {"FROM bakery.raw.customers", k_answers, "covers: [INT_spending, bakery.raw.orders]"},
         {"Not run", "", "expected_answer: x, covers: [customers]"}});
  const Result result = eval();
  const Json& coverage = result.json.at("coverage");
  CHECK(coverage["covered"] == Json{"fct_revenue", "int_spending", "stg_orders"});
  CHECK(coverage["only_declared"] == Json{"int_spending"});
  CHECK(coverage["layers"]["marts"]["uncovered"] == Json{"customers"});
  CHECK_THAT(result.out, says("3 of 5 dbt models (60%) · staging 1/2 · intermediate 1/1 · marts 1/2") &&
                             says("Not covered: customers, stg_customers"));
}

TEST_CASE_METHOD(Bakery, "its schema tells a model from the raw table of its name") {
  if (GENERATE(false, true)) std::filesystem::remove_all(folder.path("dbt/target"));
  cases({{"FROM bakery.main_marts.customers", k_answers}});
  CHECK(eval().json["coverage"]["covered"] == Json{"customers"});
}

TEST_CASE_METHOD(Bakery, "a covers that matches nothing, a broken manifest and a wrong project folder are errors") {
  cases({{"SELECT 1", k_answers, "covers: [fct_revenu]"}});
  CHECK_THAT(rejection(), says("main.yaml:3") && says("Did you mean 'fct_revenue'?"));
  write("dbt/target/manifest.json", R"({"nodes": {"model.a": {"name")");
  CHECK_THAT(rejection(), says("manifest.json: this is not a dbt manifest"));
  write("eval.config.yaml", "dbt_project: elsewhere\n");
  CHECK_THAT(rejection(), says("has no dbt models"));
}

TEST_CASE_METHOD(Fixture, "without dbt, a case covers tables") {
  cases({{"SELECT 1", k_answers, "covers: [orders]"}});
  CHECK(eval().json["coverage"]["fraction"] == 1);
  cases({{"SELECT 1", k_answers, "covers: [order]"}});
  CHECK_THAT(rejection(), says("there is no table 'order'"));
}

}  // namespace datacharter::test
