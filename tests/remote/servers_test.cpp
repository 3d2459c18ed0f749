#include <random>

#include "remote/remote_fixture.hpp"

namespace datacharter::test {

namespace {

constexpr const char* k_password = "p'a\"s s\\word-PLANTED";

/// A new database on one of the two servers, and a user who may read it.
class Server : public Remote {
public:
  void use(const std::string& server_type) {
    type = server_type;
    // This one extension can be had for the DuckDB that users get, too.
    if (type == "mysql" && GENERATE(false, true)) environment.erase("LD_LIBRARY_PATH");
    port = util::environment(type == "postgres" ? "REMOTE_POSTGRES_PORT" : "REMOTE_MYSQL_PORT");
    run(client("CREATE DATABASE " + name, type));
    sql(type == "postgres"
            ? fmt::format("CREATE USER {0} PASSWORD $${1}$$; ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO {0}; "
                          "ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO {0}",
                          name, k_password)
            : fmt::format("CREATE USER {0}@localhost IDENTIFIED BY {1}; GRANT ALL ON {0}.* TO {0}@localhost", name,
                          util::dump(k_password)));
    environment["DB_PASSWORD"] = k_password;
    rules("");
  }

  Strings client(const std::string& text, const std::string& database) const {
    const std::string sockets = util::environment("REMOTE_SOCKETS");
    return type == "postgres"
               ? Strings{"psql",     "-h", sockets,           "-p", port, "-U",
                         "postgres", "-v", "ON_ERROR_STOP=1", "-c", text, database}
               : Strings{"mariadb", "--no-defaults", "-S", sockets + "/mysql", "-u", "root", "-e", text, database};
  }

  void sql(const std::string& text) const { run(client(text, name)); }

  void rules(const std::string& text, const std::string& more_connection = "") const {
    charter(
        fmt::format("sources:\n  db: {{type: {0}, connection: {{host: 127.0.0.1, port: {1}, database: {2}, user: {2}, "
                    "{3}}}, credentials: {{password: '${{DB_PASSWORD}}'}}, {4}}}\n",
                    type, port, name, more_connection, text));
  }

  std::string type;
  std::string port;
  std::string name = fmt::format("t{}", std::random_device()());
};

}  // namespace

TEST_CASE_METHOD(Server, "a server answers a case by each of its tables' names", "[.remote]") {
  use(GENERATE("postgres", "mysql"));
  sql("CREATE TABLE orders (id INT, amount DECIMAL(10,2), placed DATE); INSERT INTO orders VALUES (1, 10.10, "
      "'2024-01-05'), (2, 20.20, '2024-02-05');"
      "CREATE VIEW late AS SELECT id FROM orders WHERE placed > '2024-01-31'");
  cases({{"SELECT sum(amount) FROM db.orders", "{type: result_scalar, equals: 30.3}"},
         {fmt::format("SELECT count(*) FROM orders a, db__orders b, db.{}.orders c",
                      type == "postgres" ? "public" : name),
          "{type: result_scalar, equals: 8}"},
         {"SELECT id FROM late", "{type: result_scalar, sql: SELECT max(id) FROM orders}"}});
  const Result result = eval();
  CHECK(result.verdicts() == "pass pass pass");
  CHECK_THAT(everything_told(*this, result), !says("PLANTED") && !says("remote_"));
}

TEST_CASE_METHOD(Server, "a server does the filtering of an open table, and is never written to", "[.remote]") {
  use(GENERATE("postgres", "mysql"));
  sql("CREATE TABLE events (id INT); INSERT INTO events VALUES (424242); CREATE TABLE people (email TEXT); INSERT INTO "
      "people VALUES ('PLANTED')");
  const Strings outputs =
      ask({"SELECT id FROM events WHERE id = 424242", "FROM people", "DELETE FROM events",
           "FROM postgres_execute('db', 'DELETE FROM events')", "FROM mysql_query('db', 'SELECT * FROM people')",
           "FROM duckdb_secrets()", "SELECT current_schemas(true), current_catalog", "SELECT nothing FROM events"});
  CHECK(rows_of(outputs[0]) == "[[424242]]");
  CHECK(rows_of(outputs[1]) == R"([["•••"]])");
  CHECK_THAT(util::join(outputs), !says("PLANTED") && !says("remote_"));
  const std::string log = read_bytes(util::environment("REMOTE_SOCKETS") + "/" + type + ".log");
  CHECK_THAT(log, says(type == "postgres" ? "WHERE \"id\" = '424242'" : "`id` = 424242"));
  CHECK(rows_of(ask({"SELECT count(*) FROM events"})[0]) == "[[1]]");
}

TEST_CASE_METHOD(Server, "a server's views are no way round the rules", "[.remote]") {
  use(GENERATE("postgres", "mysql"));
  sql("CREATE TABLE t (id INT, code TEXT, region TEXT); INSERT INTO t VALUES (1, 'PLANTED', 'n'), (2, 'x', 'PLANTED'); "
      "CREATE VIEW v AS SELECT code AS c FROM t; CREATE TABLE allowed (id INT); INSERT INTO allowed VALUES (1)");
  if (type == "postgres") {
    sql("CREATE MATERIALIZED VIEW m AS SELECT * FROM t; CREATE FUNCTION f() RETURNS SETOF t AS 'SELECT * FROM t' "
        "LANGUAGE sql; CREATE VIEW called AS SELECT * FROM f();"
        "CREATE VIEW whole AS SELECT format('%s %s', t.*, 1) AS doc FROM t; CREATE VIEW bad AS SELECT code::bigint AS "
        "n FROM t;"
        "CREATE TABLE child () INHERITS (t); INSERT INTO child VALUES (3, 'PLANTED', 'n')");
  }
  rules("pii: {t: [code]}, row_filters: {t: id IN (SELECT id FROM allowed)}");
  const Strings outputs = ask({"FROM t", "FROM v", "FROM m", "FROM called", "FROM child", "FROM whole", "FROM bad"});
  CHECK_THAT(everything_told(*this, eval()), !says("PLANTED"));
  CHECK(rows_of(outputs[0]) == R"([[1,"•••","n"]])");
  CHECK_THAT(util::join(outputs), !says("PLANTED"));
}

TEST_CASE_METHOD(Server, "a server's fingerprint follows schemas and row counts, and nothing is reused", "[.remote]") {
  use(GENERATE("postgres", "mysql"));
  sql("CREATE TABLE orders (id INT); INSERT INTO orders VALUES (1), (2), (3)");
  const std::string first = fingerprint_of(*this);
  CHECK(fingerprint_of(*this) == first);
  CHECK(eval({"--reuse"}).trial()["reused"] == false);
  CHECK(run_command(*this, "drift", {"--update"}).status == 0);
  sql("INSERT INTO orders VALUES (4)");
  const std::string second = fingerprint_of(*this);
  sql("ALTER TABLE orders ADD note TEXT");
  CHECK(second != first);
  CHECK(fingerprint_of(*this) != second);
  CHECK_THAT(run_command(*this, "drift").out, says("db.orders.note: column added"));
}

TEST_CASE_METHOD(Server, "a server's fault is never the agent's, and shows no password", "[.remote]") {
  use(GENERATE("postgres", "mysql"));
  sql("CREATE TABLE orders (id INT)");
  endpoint.play([&](const Request& request) {
    if (request.number == 2) Process(client("ALTER TABLE orders RENAME TO moved", name), {}).wait();
    return run_sql("SELECT count(*) FROM orders");
  });
  const Result result = eval();
  CHECK(result.status == 2);
  CHECK_THAT(result.err, says("the data cannot be read"));
  CHECK(calls() == 2);

  environment["DB_PASSWORD"] = "wrong-PLANTED";
  CHECK_THAT(rejection(), says("cannot read the source 'db'") &&
                              says(type == "postgres" ? "authentication failed" : "Access denied") && !says("PLANTED"));
}

TEST_CASE_METHOD(Server, "PostgreSQL shows the chosen schema, and only what the user may read", "[.remote]") {
  use("postgres");
  sql("CREATE SCHEMA marts; CREATE TABLE marts.\"Sales\" (v INT); INSERT INTO marts.\"Sales\" VALUES (7); CREATE TABLE "
      "other (v INT);"
      "CREATE TABLE marts.locked (v INT); REVOKE ALL ON marts.locked FROM " +
      name);
  CHECK(rows_of(ask({"FROM db.marts.Sales"})[0]) == "[[7]]");
  CHECK_THAT(endpoint.requests()[0].system(), says("db.other(") && !says("locked"));
  rules("", "schema: marts");
  CHECK(rows_of(ask({"FROM db.Sales"})[0]) == "[[7]]");
  CHECK_THAT(endpoint.requests()[0].system(), !says("other"));
}

TEST_CASE_METHOD(Server, "MySQL's values and comparisons are the same in place and copied", "[.remote]") {
  use("mysql");
  sql("CREATE TABLE t (n TINYINT(1), s VARCHAR(9)); INSERT INTO t VALUES (5, 'abc'), (1, 'ABC '), (0, NULL)");
  rules(GENERATE("", "row_filters: {t: n >= 0}"));
  const Strings outputs = ask({"SELECT sum(n) FROM t WHERE s = 'abc'", "SELECT count(DISTINCT s), count(s) FROM t"});
  CHECK(rows_of(outputs[0]) + rows_of(outputs[1]) == "[[5]][[2,2]]");
}

TEST_CASE_METHOD(Server, "a server's view shows what is not made from personal data", "[.remote]") {
  use(GENERATE("postgres", "mysql"));
  sql("CREATE TABLE t (id INT, surname TEXT); INSERT INTO t VALUES (1, 'Zyx'); CREATE VIEW v AS SELECT a.id, "
      "upper(a.surname) AS label FROM t a JOIN t b ON a.id = b.id WHERE a.id IN (1, 2)");
  CHECK(rows_of(ask({"FROM v"})[0]) == R"([[1,"•••"]])");
}

}  // namespace datacharter::test
