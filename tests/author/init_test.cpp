#include "support/commands.hpp"
#include "support/dbt_manifest.hpp"
#include "support/sqlite_file.hpp"

namespace datacharter::test {

namespace {

/// A dbt project, and no workspace yet. No server is reached: each profile lacks a variable, or the manifest's adapter.
class NewProject : public Fixture {
public:
  NewProject() {
    std::filesystem::remove_all(folder.path());
    write("dbt_project.yml", "name: shop\nprofile: shop\n");
    Manifest manifest;
    manifest.model("sales", R"({"description": "Sales."})");
    manifest.save(*this);
    environment["HOME"] = folder.path("home");
  }

  void profile(const std::string& output, const std::string& file = "profiles.yml") const {
    write(file, "shop:\n  target: dev\n  outputs:\n    dev: {" + output + "}\n");
  }

  Exit init(Strings flags = {}) const {
    flags.insert(flags.end(), "--dbt");
    return run_command(*this, "init", flags);
  }

  /// The source's settings, on one line.
  std::string settings() const {
    Strings lines = util::split(folder.read("charter.yaml"), '\n');
    std::erase_if(lines, [](const std::string& line) {
      return !line.starts_with("    ") || util::contains_any(line, {"#", "dbt_tables"});
    });
    return util::replace_all(util::join(util::map(lines, util::trim), " "), "\"", "");
  }
};

}  // namespace

TEST_CASE_METHOD(NewProject, "each adapter's profile becomes a source, with no secret in the charter") {
  const auto [output, expected] = GENERATE(table<std::string, std::string>({
      {"type: postgres, host: localhost, port: 1, user: u, pass: PLANTED, dbname: d, schema: s, threads: 4, sslmode: "
       "require",
       "type: postgres connection: host: localhost port: 1 user: u database: d sslmode: require credentials: password: "
       "${DB_SHOP_PASSWORD}"},
      {R"(type: redshift, host: "{{ env_var('H', 'localhost') }}", port: "{{ env_var('P', 1) | as_number }}", )"
       R"(user: "{{ env_var('DBT_ENV_SECRET_USER') }}", password: "{{ env_var('PW', 'PLANTED') }}", database: "{{ 'D' | lower }}_{{ env_var('N') }}")",
       "type: redshift connection: host: ${H:-localhost} port: ${P:-1} database: d_${N} credentials: user: "
       "${DBT_ENV_SECRET_USER} password: ${PW}"},
      {"type: snowflake, account: a, user: u, database: d, warehouse: w, private_key_path: k.p8, "
       "private_key_passphrase: PLANTED",
       "type: snowflake connection: account: a user: u database: d warehouse: w credentials: private_key: "
       "${DB_SHOP_PRIVATE_KEY} "
       "private_key_password: ${DB_SHOP_PRIVATE_KEY_PASSWORD}"},
      {"type: bigquery, method: service-account-json, project: p, schema: d, keyfile_json: {private_key: PLANTED}",
       "type: bigquery connection: project: p dataset: d credentials: service_account_key: "
       "${DB_SHOP_SERVICE_ACCOUNT_KEY}"},
      {R"(type: databricks, host: localhost, http_path: /p, schema: s, token: "{% if x %}PLANTED{% endif %}")",
       "type: databricks connection: host: localhost http_path: /p schema: s catalog: hive_metastore credentials: "
       "token: ${DB_SHOP_TOKEN}"},
      {"type: trino, method: none, host: localhost, port: 1, user: u, database: c",
       "type: trino connection: host: localhost port: 1 user: u catalog: c sslmode: disable"},
      {"type: sqlserver, server: localhost, database: d, UID: u, PWD: 'PLANTED${x', trust_cert: true",
       "type: mssql connection: host: localhost database: d user: u sslmode: require credentials: password: "
       "${DB_SHOP_PASSWORD}"},
      {R"(type: clickhouse, port: 9000, schema: s, password: "{{ env_var('PW', '') }}")",
       "type: clickhouse connection: host: localhost database: s sslmode: disable"},
      {R"(type: mysql, server: localhost, schema: s, username: u, password: "PLANTED{{ env_var('PW') }}")",
       "type: mysql connection: host: localhost database: s user: u credentials: password: ${DB_SHOP_PASSWORD}"},
      {"type: sqlite, schemas_and_paths: {main: data/shop.db}", "type: sqlite path: data/shop.db"},
  }));
  profile(output);
  const Exit exit = init();
  CHECK(settings() == expected);
  CHECK(exit.status == 2);
  CHECK_THAT(exit.err, says("is not set") || says("was written for duckdb"));
  CHECK_THAT(exit.out + exit.err + folder.read("charter.yaml"), !says("PLANTED"));
}

TEST_CASE_METHOD(NewProject, "profiles.yml and the target are found as dbt finds them") {
  const auto chosen = [&](const Strings& flags = {}) {
    std::filesystem::remove(folder.path("charter.yaml"));
    init(flags);
    return settings();
  };
  profile("type: duckdb, path: home.duckdb", "home/.dbt/profiles.yml");
  CHECK_THAT(chosen(), says("home.duckdb"));
  profile("type: duckdb, path: project.duckdb");
  CHECK_THAT(chosen(), says("project.duckdb"));
  profile("type: duckdb, path: variable.duckdb", "a/profiles.yml");
  environment["DBT_PROFILES_DIR"] = folder.path("a");
  CHECK_THAT(chosen(), says("variable.duckdb"));
  write("b/profiles.yml",
        R"(shop: {target: "{{ env_var('T', 'one') }}", outputs: {one: &base {type: duckdb, path: one.duckdb},
    two: {<<: *base, path: two.duckdb}}})");
  CHECK_THAT(chosen({"--profiles-dir", folder.path("b")}), says("one.duckdb"));
  environment["DBT_TARGET"] = "two";
  CHECK_THAT(chosen({"--profiles-dir", folder.path("b")}), says("two.duckdb"));
  CHECK_THAT(chosen({"--profiles-dir", folder.path("b"), "--target", "one"}), says("one.duckdb"));
}

TEST_CASE_METHOD(NewProject, "init says what keeps it from a dbt project, and writes nothing") {
  CHECK_THAT(run_command(*this, "init").err, says("add --dbt"));
  CHECK_THAT(init().err, says("no profiles.yml"));
  profile("type: athena");
  CHECK_THAT(init().err, says("no engine for the adapter 'athena'"));
  CHECK_THAT(init({"--target", "prod"}).err, says("no target 'prod'"));
  profile("type: duckdb, path: 'md:shop?motherduck_token=PLANTED'");
  CHECK_THAT(init().err, says("in memory or on a service") && !says("PLANTED"));
  profile("type: duckdb, path: shop.duckdb");
  std::filesystem::remove_all(folder.path("target"));
  CHECK_THAT(init().err, says("Run `dbt build`"));
  CHECK_FALSE(std::filesystem::exists(folder.path("charter.yaml")));
}

TEST_CASE_METHOD(NewProject, "the starter suite asks of the marts, and of earlier layers only with the room left") {
  Manifest manifest;
  manifest.model("stg_sales");
  manifest.model("fct_sales");
  manifest.save(*this);
  profile("type: duckdb, path: shop.duckdb");
  const bool is_rich = GENERATE(true, false);
  prepare(fmt::format(
      "ATTACH '{{}}/shop.duckdb' AS shop; CREATE TABLE shop.stg_sales AS SELECT range AS id, range * 7 AS total, range "
      "* range AS tax, 'size ' || range % 3 AS size, 'hue ' || range % 4 AS hue, 'lot ' || range % 7 AS lot FROM "
      "range(50); CREATE TABLE shop.fct_sales AS SELECT {} FROM shop.stg_sales",
      is_rich ? "*" : "id"));
  CHECK_THAT(init().out, says("20 cases"));
  const std::string starter = folder.read("evals/starter.yaml");
  CHECK_THAT(starter, says("fct-sales-rows"));
  CHECK(util::contains(starter, "stg_sales") == !is_rich);
}

TEST_CASE_METHOD(NewProject, "a workspace may stand apart from its dbt project") {
  profile("type: duckdb, path: shop.duckdb");
  prepare(
      "ATTACH '{}/shop.duckdb' AS shop; CREATE TABLE shop.sales AS SELECT range AS id, range * 3 AS total FROM "
      "range(9)");
  const Exit made =
      Process({DATACHARTER_BINARY, "init", folder.path("ws"), "--dbt", folder.path().string()}, {}).wait();
  CHECK_THAT(made.out + made.err, says("1 table, with 1 description"));
  CHECK_THAT(folder.read("ws/charter.yaml"), says("dbt_project: \"..\""));
  CHECK(Process({DATACHARTER_BINARY, "check", folder.path("ws"), "--strict"}, {}).wait().status == 0);

  profile("type: duckdb, path: shop.duckdb, schema: prod");
  CHECK_THAT(init().err, says("no model in the target's schema, prod"));
}

TEST_CASE_METHOD(NewProject, "an address becomes a source, and no message quotes it") {
  const auto from = [&](const std::string& url) {
    std::filesystem::remove(folder.path("charter.yaml"));
    const Exit exit = run_command(*this, "init", {"--url", url});
    CHECK_THAT(exit.out + exit.err + folder.read("charter.yaml"), !says("PLANTED"));
    return std::filesystem::exists(folder.path("charter.yaml")) ? settings() : exit.err;
  };
  CHECK(from("postgresql+psycopg://me%40x:PLANTED/@?#@[::1]:1/${DB}?sslmode=require&sslpassword=PLANTED") ==
        "type: postgres connection: database: ${DB} host: ::1 port: 1 user: me@x sslmode: require credentials: "
        "password: ${DB_DB_PASSWORD}");
  CHECK(from("snowflake://u:${PW}@acme/shop/marts?warehouse=w") ==
        "type: snowflake connection: account: acme user: u database: shop schema: marts warehouse: w credentials: "
        "password: ${PW}");
  CHECK_THAT(from("postgres://u:PLANTED@localhost"), says("needs its database"));
  CHECK_THAT(from("postgres://u@localhost:1/d?password=a&PLANTED=b"), says("database: d"));
  CHECK_THAT(from("postgres://localhost:1/d;user=u;password=PLANTED"), says("runs on into other settings"));
  CHECK_THAT(from("postgres://localhost:1/d?user=u;password=PLANTED"), says("runs on into other settings"));
  CHECK_THAT(from("postgres://localhost:1/d?password=a@localhost:1/PLANTED"), says("as %40"));
  CHECK_THAT(from("oracle://u:PLANTED@localhost/d"), says("no engine for oracle://"));
  CHECK_THAT(from("host=localhost password=PLANTED"), says("needs an address"));
  CHECK_THAT(from("sqlite:///app.db%00.old"), says("has a NUL character"));
  CHECK_THAT(from("sqlite:///" + std::string(300, 'a')), says(": File name too long") && !says("filesystem error"));
  run_sqlite(*this, "app.db", "CREATE TABLE t (n INT); INSERT INTO t VALUES (1), (2)");
  CHECK_THAT(from("sqlite:///" + folder.path("app.db")), says("app.db"));
  CHECK(eval().json["run"]["engine"] == "sqlite");
}

}  // namespace datacharter::test
