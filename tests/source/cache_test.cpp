#include "support/commands.hpp"
#include "support/sqlite_file.hpp"

namespace datacharter::test {

namespace {

namespace fs = std::filesystem;

/// A CSV file large enough to be cached.
class Large : public Fixture {
public:
  Large() {
    std::string text = "id,code,v\n";
    for (int i = 0; i < 60'000; ++i) text += fmt::format("{},PLANTED-{:060},1\n", i, i);
    write("big.csv", text);
    rules("");
    cases({{"SELECT sum(v) FROM big", "{type: result_scalar, equals: 60000}"}});
  }

  void rules(const std::string& text) const {
    charter("sources:\n  orders: {type: csv, path: orders.csv}\n  big: {type: csv, path: big.csv, " + text + "}\n");
  }

  std::vector<fs::path> entries(const std::string& extension = ".duckdb") const {
    std::vector<fs::path> found;
    for (const auto& entry : fs::directory_iterator(folder.path(".datacharter/cache"))) {
      if (entry.path().extension() == extension) found.push_back(entry.path());
    }
    return found;
  }
};

}  // namespace

TEST_CASE_METHOD(Large, "a large table is loaded once, and only when a query needs it") {
  ask({"FROM orders"});
  CHECK(entries().empty());
  CHECK(rows_of(ask({"SELECT sum(v) FROM big"})[0]) == "[[60000]]");
  REQUIRE(entries().size() == 1);
  const auto written = fs::last_write_time(entries()[0]);
  write("big.csv", folder.read("big.csv"));
  CHECK(rows_of(ask({"SELECT max(id) FROM big"})[0]) == "[[59999]]");
  CHECK(fs::last_write_time(entries().at(0)) == written);
}

TEST_CASE_METHOD(Large, "a large file's blank rows are left out, as a small one's are") {
  write("big.csv", folder.read("big.csv") + GENERATE(",,\n", "\n", "") + ",last,\n");
  CHECK(rows_of(ask({"SELECT count(*) FROM big"})[0]) == "[[60001]]");
}

TEST_CASE_METHOD(Large, "the cache follows a change that keeps the file's size and time") {
  const std::string before = fingerprint_of(*this);
  const auto time = fs::last_write_time(folder.path("big.csv"));
  std::string text = folder.read("big.csv");
  text[text.size() - 2] = '7';
  write("big.csv", text);
  fs::last_write_time(folder.path("big.csv"), time);
  CHECK(fingerprint_of(*this) != before);
  CHECK(rows_of(ask({"SELECT sum(v) FROM big"})[0]) == "[[60006]]");
  CHECK(entries().size() == 1);
  CHECK(entries(".scans").size() == 2);
}

TEST_CASE_METHOD(Large, "a stricter rule removes the copy that was made without it") {
  eval();
  const fs::path open = entries().at(0);
  rules("pii: {big: [code]}, row_filters: {big: id IN (SELECT id FROM orders)}");
  CHECK(rows_of(ask({"SELECT code, sum(v) OVER () FROM big LIMIT 1"})[0]) == R"([["•••",3]])");
  CHECK_FALSE(fs::exists(open));
  CHECK_THAT(folder.read_all(".datacharter/cache"), !says("PLANTED"));

  write("orders.csv", "id\n1\n");
  CHECK(rows_of(ask({"SELECT count(*) FROM big"})[0]) == "[[1]]");
}

TEST_CASE_METHOD(Large, "a policy holds on a cached table") {
  rules("}\npolicies: {big: [groups of at least 5]");
  const Strings outputs =
      ask({"SELECT count(*) FROM big JOIN orders ON big.id = orders.id", "SELECT count(*) FROM big"});
  CHECK(rows_of(outputs[0]) + rows_of(outputs[1]) == "[][[60000]]");
}

TEST_CASE_METHOD(Large, "runs that start together share the cache, and a damaged entry is made again") {
  std::vector<std::unique_ptr<Process>> runs;
  for (int i = 0; i < 3; ++i)
    runs.push_back(std::make_unique<Process>(eval_command({"--json", "-", "--threshold", "1"}), environment));
  for (const auto& run : runs) CHECK(run->wait().status == 0);
  REQUIRE(entries().size() == 1);

  fs::resize_file(entries()[0], GENERATE(100, 20'000));
  for (const auto& scans : entries(".scans")) fs::resize_file(scans, 60);
  CHECK(eval().verdicts() == "pass");
}

TEST_CASE_METHOD(Large, "damage inside a cache entry is never scored, and the next run mends it") {
  cases({{"SELECT count(DISTINCT code) + sum(id - id) FROM big", "{type: result_scalar, equals: 60000}"}});
  REQUIRE(eval().verdicts() == "pass");
  const std::string entry = entries().at(0).lexically_relative(folder.path());
  std::string bytes = folder.read(entry);
  write(entry, bytes.replace(bytes.size() / 2, 4096, 4096, 'x'));
  endpoint.play(obedient);
  const Result damaged = eval();
  CHECK(damaged.verdicts() == "error");
  CHECK_THAT(damaged.err, says("Data Corruption") && says("Run again"));
  CHECK(calls() == 1);
  CHECK(eval().verdicts() == "pass");
}

TEST_CASE_METHOD(Fixture, "an open Parquet or DuckDB file is not copied, and a change to it stops the run") {
  const std::string type = GENERATE("parquet", "duckdb");
  const std::string rows = "SELECT hash(i) // 2 AS v, i / 3 AS w FROM range(700000) t(i)";
  prepare(type == "duckdb" ? "ATTACH '{}/t.duckdb' AS d; CREATE TABLE d.orders AS " + rows
                           : "COPY (" + rows + ") TO '{}/t.parquet'");
  charter(fmt::format("sources:\n  {1}: {{type: {0}, path: t.{0}}}\n", type, type == "duckdb" ? "d" : "orders"));
  CHECK(rows_of(ask({"SELECT count(v) FROM orders"})[0]) == "[[700000]]");
  CHECK(folder.read_all(".datacharter/cache").size() < 10'000);

  endpoint.play([&](const Request& request) {
    fs::last_write_time(folder.path("t." + type), fs::file_time_type::clock::now());
    return obedient(request);
  });
  const Result result = eval();
  CHECK(result.status == 2);
  CHECK_THAT(result.err, says("changed during the run"));
}

TEST_CASE_METHOD(Fixture, "a query larger than the memory limit spills to disk") {
  environment["DATACHARTER_MEMORY"] = "60MB";
  const Strings outputs =
      ask({"SELECT count(*) FROM (SELECT DISTINCT i, repeat('x', 60) || i FROM range(1500000) t(i))"});
  CHECK(rows_of(outputs[0]) == "[[1500000]]");
  environment["DATACHARTER_MEMORY"] = "plenty";
  CHECK_THAT(rejection(), says("DATACHARTER_MEMORY"));
}

TEST_CASE("a database's fingerprint is of its values, not of how it was built") {
  const std::string type = GENERATE("sqlite", "duckdb");
  const auto fingerprint = [&](const std::string& sql) {
    const Fixture fixture;
    const std::string all = "CREATE TABLE orders (a INT, b TEXT);" + sql;
    type == "sqlite" ? run_sqlite(fixture, "d.db", all) : fixture.prepare("ATTACH '{}/d.db' AS d; USE d;" + all);
    fixture.charter("sources:\n  d: {type: " + type + ", path: d.db}\n");
    return fingerprint_of(fixture);
  };
  const std::string plain = fingerprint("INSERT INTO orders VALUES (1, 'x'), (2, '')");
  CHECK(plain ==
        fingerprint("INSERT INTO orders VALUES (2, ''), (9, 'gone'), (1, 'x'); DELETE FROM orders WHERE a = 9"));
  CHECK(plain != fingerprint("INSERT INTO orders VALUES (1, 'x'), (2, NULL)"));
  CHECK(plain != fingerprint("INSERT INTO orders VALUES (2, 'x'), (1, '')"));
}

TEST_CASE_METHOD(Fixture, "a table whose columns have different collations has a fingerprint") {
  prepare("ATTACH '{}/d.db' AS d; CREATE TABLE d.orders (a TEXT COLLATE nocase, b TEXT COLLATE noaccent)");
  charter("sources:\n  d: {type: duckdb, path: d.db}\n");
  const std::string empty = fingerprint_of(*this);
  prepare("ATTACH '{}/d.db' AS d; INSERT INTO d.orders VALUES ('A', 'é')");
  CHECK(fingerprint_of(*this) != empty);
}

TEST_CASE_METHOD(Fixture, "a suite that pins a fingerprint refuses other data, and shows both") {
  const std::string pinned = fingerprint_of(*this);
  CHECK(pinned == fingerprint_of(Fixture()));
  write("evals/main.yaml", "fingerprint: " + pinned + "\n" + folder.read("evals/main.yaml"));
  CHECK(eval().verdicts() == "pass");

  Fixture changed;
  changed.write("orders.csv", "id\n1\n");
  write("orders.csv", "id\n1\n");
  CHECK_THAT(rejection(), says("main.yaml:1") && says(pinned) && says(fingerprint_of(changed)));
}

TEST_CASE_METHOD(Fixture, "a thousand tables leave the prompt small") {
  std::string sql = "BEGIN;";
  for (int i = 0; i < 1000; ++i)
    sql += fmt::format("CREATE TABLE monthly_report_{0} (v INT); INSERT INTO monthly_report_{0} VALUES ({0});", i);
  run_sqlite(*this, "many.db", sql + "COMMIT");
  charter("sources:\n  many: {type: sqlite, path: many.db}\n");
  CHECK(rows_of(ask({"FROM monthly_report_777"})[0]) == "[[777]]");
  CHECK(endpoint.requests()[0].system().size() < 2000);
}

TEST_CASE_METHOD(Fixture, "a view is read as it now is, and the files that it names are part of the data") {
  prepare(
      "ATTACH '{}/d.duckdb' AS d; USE d; CREATE TABLE b AS SELECT 1 AS v; CREATE VIEW orders AS SELECT * FROM b; "
      "CREATE TABLE u AS SELECT 'x' AS email;"
      "CREATE VIEW outside AS FROM read_csv('{}/orders.csv')");
  prepare("ATTACH '{}/d.duckdb' AS d; CREATE OR REPLACE TABLE d.b AS SELECT 1.5 AS v, 3 AS z");
  charter("sources:\n  d: {type: duckdb, path: d.duckdb}\n");
  CHECK(rows_of(ask({"FROM orders"})[0]) == "[[1.5,3]]");
  const std::string before = fingerprint_of(*this);
  write("orders.csv", folder.read("orders.csv") + "4,west,1,false,2026-03-01\n");
  CHECK(fingerprint_of(*this) != before);
}

}  // namespace datacharter::test
