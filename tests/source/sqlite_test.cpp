#include "support/commands.hpp"
#include "support/sqlite_file.hpp"

namespace datacharter::test {

namespace {

class SqliteSource : public Fixture {
public:
  void database(const std::string& sql, const std::string& rules = "") const {
    run_sqlite(*this, "shop.db", sql);
    charter("sources:\n  shop: {type: sqlite, path: shop.db, " + rules + "}\n");
  }
};

}  // namespace

TEST_CASE_METHOD(SqliteSource, "a SQLite file answers a case by each of its tables' names") {
  database(
      R"(CREATE TABLE "Größe der Läden" ("prix été" REAL, "a ""b" TEXT); INSERT INTO "Größe der Läden" VALUES (1.5, 'x'), (2, 'y');
              CREATE TABLE orders (id INTEGER PRIMARY KEY AUTOINCREMENT, n INT); INSERT INTO orders (n) VALUES (4), (5);
              CREATE VIEW big AS SELECT [n] FROM orders WHERE n > 4; CREATE VIEW broken AS SELECT * FROM gone)");
  cases({{R"(SELECT sum("prix été") FROM shop."Größe der Läden" WHERE "a ""b" <> 'z')",
          "{type: result_scalar, equals: 3.5}"},
         {"SELECT sum(n) FROM (FROM orders UNION ALL FROM shop__orders UNION ALL FROM shop.main.orders)",
          "{type: result_scalar, equals: 27}"},
         {"SELECT n FROM shop.big", "{type: result_scalar, equals: 5}"}});
  const std::string before = folder.read("shop.db");
  const Result result = eval();
  CHECK(result.verdicts() == "pass pass pass");
  CHECK_THAT(result.err, says("'broken' is hidden"));
  CHECK_THAT(endpoint.requests()[0].system(), !says("sqlite_sequence"));
  CHECK(folder.read("shop.db") == before);
}

TEST_CASE_METHOD(SqliteSource, "a SQLite cell keeps its value whatever its column declares") {
  const auto [type, values, rows] = GENERATE(table<std::string, std::string, std::string>({
      {"INTEGER", "(1), (1.6)", "[[1.0],[1.6]]"},
      {"INTEGER", "(1), ('n/a')", R"([["1"],["n/a"]])"},
      {"INTEGER", "(1), ('')", "[[1],[null]]"},
      {"INTEGER", "(9007199254740993), (0.5)", "[[9007199254740993.0],[0.5]]"},
      {"REAL", "(0.1 + 0.2), (1.125), (1e300)", "[[0.30000000000000004],[1.125],[1e+300]]"},
      {"TEXT", "('007'), ('12'), ('')", R"([["007"],["12"],[""]])"},
      {"TEXT", "(CAST(x'41E942' AS TEXT))", R"([["A\\xE9B"]])"},
      {"BLOB", "(x'00FF')", R"([["\\x00\\xFF"]])"},
      {"DATE", "('2024-01-05'), ('soon')", R"([["2024-01-05"],["soon"]])"},
      {"", "(5), (6)", "[[5],[6]]"},
  }));
  database(fmt::format("CREATE TABLE t (v {}); INSERT INTO t VALUES {}", type, values));
  CHECK(rows_of(ask({"FROM t"})[0]) == rows);
}

TEST_CASE_METHOD(SqliteSource, "SQLite's dates, collations and empty tables keep their meaning") {
  database(
      "CREATE TABLE t (day TEXT, at DATETIME, tag TEXT COLLATE NOCASE); INSERT INTO t VALUES ('2024-03-05', "
      "'2024-03-05 10:00:00', 'Red');"
      "CREATE TABLE none (amount REAL)");
  const Strings outputs =
      ask({"SELECT month(day), hour(\"at\") FROM t WHERE tag = 'RED'", "SELECT sum(amount) FROM none"});
  CHECK(rows_of(outputs[0]) == "[[3,10]]");
  CHECK(rows_of(outputs[1]) == "[[null]]");
}

TEST_CASE_METHOD(SqliteSource, "a SQLite view or full-text index is no way round a mask") {
  database(
      "CREATE TABLE t (id INT, code TEXT); INSERT INTO t VALUES (1, 'PLANTED'), (2, 'PLANTED');"
      "CREATE VIEW v AS SELECT code AS c FROM t; CREATE VIRTUAL TABLE f USING fts5(code, content=t);"
      "CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('PLANTED'); CREATE VIRTUAL TABLE words "
      "USING fts5vocab(notes, 'row'); CREATE VIEW kept AS SELECT * FROM notes_content; CREATE VIEW again AS SELECT * "
      "FROM kept",
      "pii: {t: [code], notes: [body]}, row_filters: {t: id = 1}");
  const Strings outputs = ask({"FROM t", "FROM v", "FROM f", "FROM notes", "FROM notes_content", "FROM kept",
                               "FROM again", "SELECT upper(term) FROM words"});
  CHECK(rows_of(outputs[0]) == R"([[1,"•••"]])");
  CHECK_THAT(util::join(outputs), !says("PLANTED"));
}

TEST_CASE_METHOD(SqliteSource, "what needs its application's modules is hidden, with its content, and the rest opens") {
  database(
      "CREATE TABLE t (a, b); CREATE VIEW stale (x, y) AS SELECT * FROM t; CREATE TABLE g (a, b AS (abs(a)));"
      "CREATE VIRTUAL TABLE f USING fts5(body); INSERT INTO f VALUES ('PLANTED');"
      "PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = replace(replace(replace(sql, 'fts5', 'vec0'), "
      "'abs', 'mine'), '(a, b)', '(a)')");
  const Strings outputs = ask({"SELECT count(*) FROM t", "FROM f_content"});
  CHECK(rows_of(outputs[0]) == "[[0]]");
  CHECK_THAT(util::join(outputs), !says("PLANTED"));
}

TEST_CASE_METHOD(SqliteSource, "rows still in SQLite's log are read, and change the fingerprint") {
  database("PRAGMA journal_mode = WAL; CREATE TABLE orders (n INT); INSERT INTO orders VALUES (1), (2)");
  store::SqliteFile writer(folder.path("shop.db"));
  const Result before = eval();
  writer.execute_script("INSERT INTO orders VALUES (3)");
  const Result after = eval();
  CHECK(before.verdicts() + " " + after.verdicts() == "fail pass");
  CHECK(before.json["run"]["fingerprint"] != after.json["run"]["fingerprint"]);
}

TEST_CASE_METHOD(SqliteSource, "a file that is not SQLite is refused with the cause") {
  charter("sources:\n  shop: {type: sqlite, path: orders.csv}\n");
  CHECK_THAT(rejection(), says("cannot read orders.csv: file is not a database"));
}

TEST_CASE_METHOD(SqliteSource, "a row filter and a view compare by a SQLite column's collation") {
  database(
      "CREATE TABLE t (region TEXT COLLATE NOCASE); INSERT INTO t VALUES ('eu'), ('test'), ('TEST');"
      "CREATE TABLE u (state TEXT COLLATE NOCASE, code TEXT); INSERT INTO u VALUES ('paid', 'a'), ('PAID', 'A');"
      "CREATE VIEW v AS SELECT state AS s, code FROM u",
      "row_filters: {t: region <> 'test'}");
  const Strings outputs = ask({"FROM t", "SELECT count_if(s = 'paid'), count_if(code = 'a') FROM v"});
  CHECK(rows_of(outputs[0]) == R"([["eu"]])");
  CHECK(rows_of(outputs[1]) == "[[2,1]]");
}

TEST_CASE_METHOD(SqliteSource, "a column that is generated from a masked one is masked however it is spelt") {
  const std::string column = GENERATE(
      "-- yearly, as (n)\n x INT AS (pay * 12)", "x INT CHECK (x > 0) AS (pay * 12) STORED", "'x' INT AS (pay * 12)",
      "\"x\"AS(pay*12)", "x AS (':)' || pay)", "x AS (y + 0), y AS (pay * 12)", "[a,b] AS (n), x AS (pay * 12)");
  database("CREATE TABLE t (n INT, pay INT, " + column + "); INSERT INTO t (n, pay) VALUES (1, 5)", "pii: {t: [pay]}");
  CAPTURE(column);
  CHECK(rows_of(ask({"SELECT n, x FROM t"})[0]) == R"([[1,"•••"]])");
}

TEST_CASE_METHOD(SqliteSource, "a column that is generated from open ones is shown") {
  database(
      "CREATE TABLE t (pay INT, [zip code] TEXT CHECK ([zip code] GLOB '[0-9]*'), `n` INT, x AS (n * 2));"
      "INSERT INTO t VALUES (5, '1', 3)",
      "pii: {t: [pay]}");
  CHECK(rows_of(ask({"SELECT x FROM t"})[0]) == "[[6]]");
}

TEST_CASE_METHOD(SqliteSource, "the log of a database that is a link is part of the data") {
  run_sqlite(*this, "real.db", "PRAGMA journal_mode = WAL; CREATE TABLE t (x INT); INSERT INTO t VALUES (3)");
  std::filesystem::create_symlink(folder.path("real.db"), folder.path("a 100%?.db"));
  charter("sources:\n  shop: {type: sqlite, path: 'a 100%?.db'}\n");
  store::SqliteFile writer(folder.path("real.db"));
  CHECK(rows_of(ask({"SELECT sum(x) FROM t"})[0]) == "[[3]]");
  writer.execute_script("INSERT INTO t VALUES (1.6)");
  CHECK(rows_of(ask({"SELECT sum(x) FROM t"})[0]) == "[[4.6]]");
}

TEST_CASE_METHOD(SqliteSource, "blobs stay apart in a UTF-16 file, and a view that fails on its rows is hidden") {
  database(
      "PRAGMA encoding = 'UTF-16'; CREATE TABLE t (b BLOB); INSERT INTO t VALUES (x'01'), (x'02'), (x'00D8'), "
      "(x'01D8');"
      "CREATE VIEW broken AS SELECT json('{' || rowid) AS j FROM t");
  CHECK(rows_of(ask({"SELECT count(DISTINCT b) FROM t"})[0]) == "[[4]]");
  CHECK_THAT(run_command(*this, "check").err, says("'broken' is hidden") && says("malformed JSON"));
}

}  // namespace datacharter::test
