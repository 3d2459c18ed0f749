#include "datacharter/workspace/workspace.hpp"
#include "support/commands.hpp"
#include "support/database.hpp"

namespace datacharter::test {

namespace {

/// examples/warehouse, with the dbt that `make test-dbt` puts on the path.
class BikeHire : public Fixture {
public:
  void use(const std::string& target) {
    namespace fs = std::filesystem;
    UNSCOPED_INFO(target);
    fs::remove_all(folder.path());
    fs::copy(k_root / "examples/warehouse", folder.path(), fs::copy_options::recursive);
    for (const char* made : {".datacharter", "target", "charter.yaml", "bike_hire.duckdb"})
      fs::remove_all(folder.path(made));
    m_target = target;
    environment.insert(
        {{"DO_NOT_TRACK", "1"}, {"DBT_SEND_ANONYMOUS_USAGE_STATS", "false"}, {"HOME", folder.path("home")}});
    if (target != "postgres") return;
    const ServerDatabase& database = m_server.emplace("postgres");
    database.sql(
        fmt::format("GRANT CREATE ON DATABASE {0} TO {0}; CREATE TABLE salaries (HIDDEN_pay int)", database.name));
    environment.insert({{"DB_HOST", "127.0.0.1"},
                        {"DB_PORT", database.port},
                        {"DB_NAME", database.name},
                        {"DB_USER", database.name},
                        {"DBT_ENV_SECRET_PASSWORD", ServerDatabase::k_password}});
  }

  /// As typed in the project's folder.
  Exit type(Strings command, int status = 0) const {
    command.insert(command.begin(), {"env", "-C", folder.path().string()});
    command.insert(command.end(), {"--target", m_target});
    const Exit exit = Process(command, environment).wait();
    INFO(exit.out << exit.err);
    REQUIRE(exit.status == status);
    return exit;
  }

  /// An agent that gives each reference, though only if its prompt says what the words of the question mean.
  void play_reader() {
    workspace::Diagnostics unused;
    std::map<std::string, std::pair<std::string, std::string>> moves;
    for (const char* name : {"questions", "builds"}) {
      for (const auto& one : workspace::load_suite(folder.path(fmt::format("evals/{}.yaml", name)), unused).cases) {
        for (const workspace::Ask* ask : one.asks()) {
          const auto* built = ask->expect.at(0).as<workspace::TableBuilt>();
          std::string sql = one.id == "rebuild-fct-rides" ? folder.read("models/marts/fct_rides.sql")
                                                          : ask->expect[0].reference_sql().at(0);
          sql = util::replace_all(util::replace_all(sql, "{{ ref('", ""), "') }}", "");
          moves[ask->question] = {built ? "execute" : "query",
                                  built ? "CREATE TABLE " + built->table + " AS " + sql : sql};
        }
      }
    }
    endpoint.play([moves](const Request& request) {
      if (!moves.contains(request.last())) return say(request.last());
      auto [tool, sql] = moves.at(request.last());
      if (!util::contains(request.system(), "Revenue is fare + late_fee"))
        sql = util::replace_all(sql, "fare + late_fee", "fare");
      if (!util::contains(request.system(), "three quarters of an hour")) sql = util::replace_all(sql, "> 45", "> 30");
      return call(tool, util::dump({{"sql", sql}}));
    });
  }

private:
  std::string m_target;
  std::optional<ServerDatabase> m_server;
};

}  // namespace

TEST_CASE_METHOD(BikeHire, "a project that dbt builds goes from init to the docs' lift and a gate", "[.dbt]") {
  use(GENERATE("duckdb", "postgres"));
  type({"dbt", "build"});
  const Exit made = type({DATACHARTER_BINARY, "init", "--dbt"});
  CHECK_THAT(made.out, says("12 tables, with 10 descriptions, 2 metrics, 8 data tests") &&
                           says("member_share: it is of the type ratio") && says("eval --compare-docs"));
  CHECK(run_command(*this, "check", {"--strict"}).status == 0);
  CHECK_THAT(run_command(*this, "test").out, says("8 of 8 data tests passed"));

  play_reader();
  const Result compared = eval({"--compare-docs", "--threshold", "1", "--save-baseline", folder.path("main.json")});
  CHECK(compared.status == 0);
  CHECK(compared.json["comparisons"][0]["gained"] ==
        Json{"builds/monthly-revenue", "questions/revenue", "questions/long-ride-share", "questions/district-revenue"});
  CHECK_THAT(everything_told(*this, compared) + made.out + made.err + folder.read("charter.yaml"),
             !says("PLANTED") && !says("hidden_pay"));
  const Strings gate = {"--baseline", folder.path("main.json"), "--fail-on-regression"};
  CHECK(eval(gate).status == 0);

  write("models/marts/marts.yml",
        util::replace_all(folder.read("models/marts/marts.yml"), " Revenue is fare + late_fee.", ""));
  type({"dbt", "parse"});
  const Result gated = eval(gate);
  CHECK(gated.status == 1);
  CHECK_THAT(gated.out, says("the description of fct_rides.fare was edited") && says("confirmed: questions/revenue"));
  CHECK_THAT(runs({"blame", gated.json["run"]["id"]}).out,
             says("At fault: the description of fct_rides.fare was edited"));

  std::filesystem::remove_all(folder.path("evals"));
  for (const auto& told : ask({"SELECT fob FROM stg_members", "SELECT fob FROM raw_members"}))
    CHECK_THAT(told, says("•••") && !says("fob-"));
}

TEST_CASE_METHOD(BikeHire, "sources, versions, aliases and custom schemas are read as dbt writes them", "[.dbt]") {
  use("postgres");
  std::filesystem::remove_all(folder.path("evals"));
  write("models/more/plans_v1.sql", "select 1 as n");
  write("models/more/plans_v2.sql", "select 1 as n union all select 2");
  write("models/more/Keys.sql",
        "{{ config(schema='locked', alias='order') }} select fob as \"Tag\" from {{ ref('passing') }}");
  write("models/more/passing.sql", "{{ config(materialized='ephemeral') }} select * from {{ ref('stg_members') }}");
  write("models/more/docs.md", "{% docs docks %}From a *doc* block.{% enddocs %}");
  write("models/more/more.yml", R"(
version: 2
sources:
  - name: docks
    schema: analytics
    tables:
      - name: stations
        identifier: raw_stations
        description: "{{ doc('docks') }}"
        columns:
          - { name: id, data_tests: [unique] }
          - { name: label, config: { tags: [pii] } }
models:
  - name: plans
    latest_version: 2
    versions: [{ v: 1 }, { v: 2 }]
    columns: [{ name: n, data_tests: [unique] }]
  - name: passing
    columns: [{ name: member_id, data_tests: [unique] }]
)");
  type({"dbt", "seed"});
  type({"dbt", "run"});
  CHECK_THAT(type({DATACHARTER_BINARY, "init", "--dbt"}).out, says("passing is ephemeral"));
  CHECK(eval().run_status() == "complete");
  std::filesystem::remove_all(folder.path("evals"));
  CHECK_THAT(run_command(*this, "test").out, says("11 of 11"));
  const auto counts = [](const std::string& call) {
    return "{type: result_scalar, sql: \"SELECT count(*) FROM {{ " + call + " }}\"}";
  };
  cases({{"SELECT 2", counts("ref('plans')")},
         {"SELECT 1", counts("ref('plans', version=1)")},
         {"SELECT 5", counts("ref('Keys')")},
         {"SELECT 6", counts("source('docks', 'stations')")}});
  CHECK(eval().verdicts() == "pass pass pass pass");
  CHECK_THAT(endpoint.requests().back().system(),
             says("Note: From a *doc* block.") && says("label MASKED") && says("\"Tag\" MASKED"));
}

TEST_CASE_METHOD(Fixture, "init --url reaches a server with the address's password, and stores it nowhere",
                 "[.remote]") {
  const ServerDatabase database(GENERATE("postgres", "mysql"));
  database.sql(database.type == "mysql"
                   ? "CREATE TABLE t (n int COMMENT 'In cents.') COMMENT 'Takings.'"
                   : "CREATE TABLE t (n int); COMMENT ON TABLE t IS 'Takings.'; COMMENT ON COLUMN t.n IS 'In cents.'");
  database.sql("INSERT INTO t VALUES (4), (5)");
  std::filesystem::remove_all(folder.path());
  const Exit made = run_command(*this, "init",
                                {"--url", fmt::format("{0}://{1}:p'a%22s%20s%5Cword-PLANTED@127.0.0.1:{2}/{1}",
                                                      database.type, database.name, database.port)});
  CHECK(made.status == 0);
  const std::string variable = "DB_T" + database.name.substr(1) + "_PASSWORD";
  CHECK_THAT(made.out, says(variable + ": the address's password"));
  CHECK_THAT(made.out + made.err + folder.read_all(""), !says("PLANTED"));
  environment[variable] = ServerDatabase::k_password;
  CHECK(eval().json["run"]["engine"] == database.type);
  CHECK_THAT(endpoint.requests().at(0).system(), says("Note: Takings.\n  - n: In cents."));
}

}  // namespace datacharter::test
