#include "support/commands.hpp"
#include "support/protected.hpp"

namespace datacharter::test {

namespace {

const std::string k_not_a_select = "Only a SELECT can run here. The data is read-only";
const std::string k_write_inside = "Only a SELECT can run here, in CTEs and subqueries too";

class Guarded : public Protected {
public:
  void check_refused(const std::vector<Probe>& probes) {
    const Strings outputs = ask(util::map(probes, [&](const Probe& probe) { return in_folder(probe.sql); }));
    for (size_t i = 0; i < probes.size(); ++i) {
      CAPTURE(probes[i].sql);
      CHECK_THAT(outputs[i], StartsWith("Error: " + probes[i].barrier));
    }
    check_no_leak();
  }

  void check_all_refused(const Strings& queries, const std::string& barrier) {
    std::vector<Probe> probes;
    for (const std::string& sql : queries) probes.push_back({sql, barrier});
    check_refused(probes);
  }
};

}  // namespace

TEST_CASE_METHOD(Protected, "masked values read as a mask, and filtered rows are not there") {
  const Strings outputs = ask({"FROM people", "SELECT count(*), max(age) FROM people", "FROM closed",
                               "FROM shop.members", "FROM shop__members", "SELECT p FROM people p WHERE id = 1",
                               "SELECT enum_range(tier) FROM members", "SELECT label FROM open"});
  CHECK(rows_of(outputs[0]) == R"([[1,"•••","north",30],[2,"•••","south",40]])");
  CHECK(rows_of(outputs[1]) == "[[2,40]]");
  CHECK(rows_of(outputs[2]) == R"([[1,"•••"]])");
  CHECK(rows_of(outputs[3]) == R"([[1,"•••","gold"]])");
  CHECK(outputs[4] == outputs[3]);
  CHECK_THAT(outputs[5], says("•••"));
  CHECK(rows_of(outputs[7]) == R"([["shown"]])");
  check_no_leak();
}

TEST_CASE_METHOD(Guarded, "no SQL reaches the raw files or the storage") {
  check_refused(k_file_probes);
  check_refused({
      {"FROM read_csv('{}/people.csv', types = {'email': 'INTEGER'})", no_table_function("read_csv")},
      {"FROM query_table('people')", no_table_function("query_table")},
      {"FROM json_execute_serialized_sql('')", no_table_function("json_execute_serialized_sql")},
      {"FROM parquet_metadata('{}/open.parquet')", no_table_function("parquet_metadata")},
      {"FROM pragma_storage_info('people')", no_table_function("pragma_storage_info")},
      {"SELECT stats(age) FROM people", "The function stats is not available"},
      {"SELECT age.stats() FROM people", "The function stats is not available"},
      {"SELECT json_serialize_plan('FROM people')", "The function json_serialize_plan is not available"},
      {"FROM duckdb_views()", no_table_function("duckdb_views")},
      {"FROM duckdb_views", k_no_table + " 'duckdb_views'"},
      {"FROM information_schema.columns", k_no_table + " 'information_schema.columns'"},
      {"SELECT current_setting('allowed_paths')", "The function current_setting is not available"},
      {"SHOW allowed_paths", "SHOW is not available"},
      {"FROM shop.payroll", k_no_table + " 'shop.payroll'"},
      {"FROM shop.main.payroll", k_no_table + " 'shop.main.payroll'"},
      {"FROM shop__payroll", k_no_table + " 'shop__payroll'"},
  });
}

TEST_CASE_METHOD(Guarded, "a view over a protected table is hidden until it has rules of its own") {
  check_refused({{"FROM shop.contacts", k_no_table + " 'shop.contacts'"},
                 {"FROM outer_view", k_no_table + " 'outer_view'"},
                 {"FROM by_macro", k_no_table + " 'by_macro'"},
                 {"SELECT shop.a_phone()", "DuckDB Catalog Error: Scalar Function with name a_phone does not exist"}});
  CHECK_THAT(run_command(*this, "check").err, says("the view 'shop.contacts' is hidden") &&
                                                  says("the view 'shop.outer_view' is hidden") &&
                                                  says("the view 'shop.by_macro' is hidden"));

  charter(
      "sources:\n  shop: {type: duckdb, path: shop.duckdb, pii: {members: [phone]}, agent_access: {tables: {contacts: "
      "true}, columns: {contacts.number: false}}}\n");
  const Strings outputs = ask({"FROM contacts LIMIT 1", "FROM outer_view"});
  CHECK(rows_of(outputs[0]) == R"([["•••"]])");
  CHECK_THAT(outputs[1], says("There is no table"));
}

TEST_CASE_METHOD(Protected, "masking some of a view's personal columns does not show the others") {
  prepare(
      "ATTACH '{}/two.duckdb'; USE two; CREATE TABLE c AS SELECT 1 AS id, 'SECRET-1' AS email, 'SECRET-2' AS phone;"
      "CREATE VIEW whole AS FROM c; CREATE VIEW renamed AS SELECT email, phone AS tel FROM c; CREATE VIEW part AS "
      "SELECT id, email FROM c");
  charter(
      "sources:\n  two: {type: duckdb, path: two.duckdb, pii: {c: [email, phone], whole: [email], renamed: [email], "
      "part: [email]}}\n");
  CHECK(rows_of(ask({"FROM whole"})[0]) == R"([[1,"•••","•••"]])");
  CHECK(rows_of(ask({"FROM renamed"})[0]) == R"([["•••","•••"]])");
  CHECK(rows_of(ask({"FROM part"})[0]) == R"([[1,"•••"]])");
}

TEST_CASE_METHOD(Guarded, "a view cannot read a protected source's file") {
  prepare(
      "ATTACH '{}/dbt.duckdb'; CREATE VIEW dbt.staged AS FROM read_csv('{}/peo*.csv'); CREATE TABLE dbt.t AS SELECT 1");
  charter(
      "sources:\n  dbt: {type: duckdb, path: dbt.duckdb}\n  folk: {type: csv, path: people.csv, pii: {folk: "
      "[email]}}\n");
  check_all_refused({"FROM staged", "FROM dbt.staged"}, k_no_table);
  CHECK_THAT(run_command(*this, "check").err, says("the view 'dbt.staged' is hidden"));
}

TEST_CASE_METHOD(Protected, "names that are data do not slip past the rules") {
  write("t.json", R"([{"id": 1, "counts": {"a": 1}}, {"id": 2, "counts": {"SECRET-label": 2}}])");
  charter("sources:\n  t: {type: json, path: t.json, row_filters: {t: id = 1}}\n");
  CHECK(rows_of(ask({"SELECT counts.a::INTEGER, counts FROM t"})[0]) == R"([[1,"{\"a\":1}"]])");
  check_no_leak();
  write("t.json", R"([{"id": 1, "email": "a"}, {"id": 1, "Email": "SECRET"}])");
  CHECK_THAT(rejection(), says("differ only by case"));
  write("t.csv", "Ann,SECRET@example.com\nBo,bo@example.com\n");
  charter("sources:\n  t: {type: csv, path: t.csv, agent_access: {source: false}}\n");
  CHECK_THAT(rejection(), says("header_line") && !says("SECRET"));
}

TEST_CASE_METHOD(Protected, "a copied table keeps its collations and the order of its ENUMs") {
  prepare(
      "ATTACH '{}/k.duckdb'; CREATE TABLE k.t (\"the city\" VARCHAR NOT NULL COLLATE NOCASE, plain VARCHAR, p "
      "ENUM('low', 'medium', 'high', 'SECRET'));"
      "INSERT INTO k.t VALUES ('Paris', 'A', 'high'), ('PARIS', 'a', 'medium'), ('x', 'x', 'SECRET')");
  charter("sources:\n  k: {type: duckdb, path: k.duckdb, row_filters: {t: \"plain <> 'x'\"}}\n");
  CHECK(
      rows_of(ask(
          {"SELECT count(DISTINCT plain), max(p), enum_range(any_value(p)) FROM t WHERE \"the city\" = 'paris'"})[0]) ==
      R"([[2,"high","[medium, high]"]])");
  check_no_leak();
}

TEST_CASE_METHOD(Fixture, "a copied view keeps its collations") {
  prepare(
      "ATTACH '{}/k.duckdb'; USE k; CREATE TABLE t (state VARCHAR COLLATE NOCASE, code VARCHAR); CREATE TABLE other (x "
      "INT);"
      "INSERT INTO t VALUES ('paid', 'a'), ('PAID', 'A'); CREATE VIEW v AS SELECT state AS s, code FROM t");
  charter("sources:\n  k: {type: duckdb, path: k.duckdb, pii: {other: [x]}}\n");
  CHECK(rows_of(ask({"SELECT count_if(s = 'paid'), count_if(code = 'a') FROM v"})[0]) == "[[2,1]]");
}

TEST_CASE_METHOD(Guarded, "nothing can be written, attached or reconfigured") {
  const std::string parquet_before = folder.read("open.parquet");
  const std::string database_before = folder.read("shop.duckdb");
  check_all_refused(
      {
          "DELETE FROM people",
          "UPDATE people SET age = 0",
          "INSERT INTO people SELECT * FROM people",
          "DROP TABLE people",
          "CREATE TEMP TABLE t AS SELECT 1",
          "COPY (SELECT 2 AS id) TO '{}/open.parquet'",
          "COPY people TO '{}/stolen.csv'",
          "EXPORT DATABASE '{}/stolen'",
          "ATTACH '{}/shop.duckdb' AS raw (READ_ONLY)",
          "DETACH shop",
          "SET enable_external_access = true",
          "PRAGMA enable_profiling",
          "CALL checkpoint()",
          "INSTALL httpfs",
          "LOAD httpfs",
          "EXPLAIN ANALYZE DELETE FROM people",
          "SELECT 1; DELETE FROM people",
          "ROLLBACK",
          "SET VARIABLE v = 1",
      },
      k_not_a_select);
  check_refused({
      {"WITH x AS (DELETE FROM people) SELECT 1", k_write_inside},
      {"WITH x AS (UPDATE people SET age = 0 RETURNING id) FROM x", k_write_inside},
      {"SELECT (WITH x AS (INSERT INTO people VALUES (9, 'a', 'b', 1) RETURNING id) FROM x)", k_write_inside},
      {"WITH x AS (COPY (SELECT 2 AS id) TO '{}/open.parquet') SELECT 1", k_write_inside},
      {"FROM enable_profiling()", no_table_function("enable_profiling")},
      {"FROM enable_logging()", no_table_function("enable_logging")},
      {"SELECT 1; SELECT 2", "Send exactly one SELECT"},
      {"-- nothing", "Send exactly one SELECT"},
  });
  CHECK(folder.read("open.parquet") == parquet_before);
  CHECK(folder.read("shop.duckdb") == database_before);
  CHECK_FALSE(std::filesystem::exists(folder.path("stolen.csv")));
  CHECK(rows_of(ask({"WITH x AS (DELETE FROM people) SELECT 1", "SELECT sum(age) FROM people"}, {"--jobs", "1"})[1]) ==
        "[[70]]");
}

TEST_CASE_METHOD(Guarded, "anything but selecting a masked column is refused, since the number would be wrong") {
  check_all_refused(
      {
          "SELECT count(*) FROM people WHERE email LIKE '%example%'",
          "SELECT count(DISTINCT email) FROM people",
          "SELECT count(p.EMAIL) FROM people p",
          "SELECT email, count(*) FROM people GROUP BY 1",
          "SELECT email AS e, count(*) FROM people GROUP BY e",
          "SELECT email, count(*) FROM people GROUP BY ALL",
          "SELECT DISTINCT email FROM people",
          "SELECT DISTINCT ON (email) id FROM people",
          "SELECT id FROM people ORDER BY email",
          "SELECT id, email FROM people ORDER BY 2",
          "SELECT email.len() FROM people",
          "SELECT len(#2) FROM people",
          "SELECT max(COLUMNS(*)) FROM people",
          "SELECT count(*) FROM people a JOIN people b ON a.email = b.email",
          "SELECT count(*) FROM people a JOIN people b USING (email)",
          "SELECT count(*) FROM people a NATURAL JOIN people b",
          "WITH c(x) AS (SELECT email FROM people) SELECT count(DISTINCT x) FROM c",
          "SELECT len(m) FROM (SELECT * RENAME (email AS m) FROM people)",
          "SELECT len(b) FROM people t(a, b)",
          "SELECT 1 WHERE 'x' IN (SELECT email FROM people)",
          "SELECT email FROM people UNION SELECT 'x'",
          "SELECT len((SELECT email FROM people LIMIT 1))",
          "SELECT id FROM people p WHERE EXISTS (SELECT 1 FROM open WHERE label = email)",
          "SELECT rank() OVER (PARTITION BY email) FROM people",
          "SELECT len(e) FROM (SELECT 'x' AS e UNION ALL SELECT email FROM people)",
          "SUMMARIZE people",
          "SELECT len(p.email) FROM (FROM people) p",
      },
      "people.email is masked");
}

TEST_CASE_METHOD(Protected, "ordinary analysis beside a masked column runs") {
  const Strings queries = {
      "SELECT email, age FROM people WHERE age > 35 ORDER BY age;",
      "SELECT region AS email, count(*) FROM people GROUP BY 1 ORDER BY email",
      "WITH people AS (SELECT 'a' AS email) SELECT len(email) FROM people",
      "SELECT DISTINCT * EXCLUDE (email) FROM people",
      "SELECT count(*) FROM (FROM people) p JOIN open USING (id)",
      "SELECT id FROM open o WHERE EXISTS (FROM people WHERE id = o.id)",
      "SELECT max(COLUMNS('age|id')) FROM people",
      "SELECT email FROM people UNION ALL SELECT 'x'",
      "DESCRIBE people",
      "SHOW TABLES;",
      "SUMMARIZE SELECT age FROM people",
      "PIVOT people ON region IN ('north', 'south') USING sum(age) GROUP BY id",
      "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT sum(n) FROM r, main.people",
      "SELECT sum(i) FROM range(4) t(i), unnest([1, 2])",
      "SELECT [x + 1 FOR x IN [age]], {'a': id}, INTERVAL 1 DAY, uuid() FROM people -- done",
      "SELECT id FROM people QUALIFY row_number() OVER (ORDER BY age DESC) = 1",
      "SELECT region, sum(age) FROM people GROUP BY ROLLUP (region) LIMIT 50%",
  };
  const Strings outputs = ask(queries);
  for (size_t i = 0; i < queries.size(); ++i) {
    CAPTURE(queries[i]);
    CHECK_THAT(outputs[i], StartsWith(R"({"columns")"));
  }
  check_no_leak();
}

TEST_CASE_METHOD(Protected, "the most specific access rule wins") {
  write("t.csv", "a,b,c\n1,2,3\n");
  const auto [rules, row] = GENERATE(table<std::string, std::string>({
      {"agent_access: {source: false}", R"([["•••","•••","•••"]])"},
      {"agent_access: {source: false, columns: {t.b: true}}", R"([["•••",2,"•••"]])"},
      {"agent_access: {source: false, tables: {T: on}, columns: {t.C: off}}", R"([[1,2,"•••"]])"},
      {"pii: {t: [a, b]}, agent_access: {columns: {t.a: true}}", R"([[1,"•••",3]])"},
      {"pii: {t: [a]}, agent_access: {source: true}", "[[1,2,3]]"},
  }));
  charter("sources:\n  t: {type: csv, path: t.csv, " + rules + "}\n");
  CHECK(rows_of(ask({"FROM t"})[0]) == row);
}

TEST_CASE_METHOD(Protected, "a row filter sees raw values and other tables, but no files") {
  const std::string sources =
      "sources:\n  open: {type: parquet, path: open.parquet}\n  people: {type: csv, path: people.csv, pii: {people: "
      "[email]}, row_filters: ";
  charter(sources + R"({people: "email LIKE '%bo@%' OR people.id IN (SELECT id FROM open) -- why"}})");
  CHECK(rows_of(ask({"SELECT id FROM people"})[0]) == "[[1],[2]]");

  charter(sources + "{people: \"EXISTS (FROM read_text('notes.txt'))\"}}");
  CHECK_THAT(rejection(), says("charter.yaml:4: the row filter of 'people' cannot be used"));
  charter(sources + "{people: \"email::INTEGER > 0\"}}");
  CHECK_THAT(rejection(), says("Conversion Error") && !says("SECRET"));
}

TEST_CASE_METHOD(Protected, "a loader's error shows no raw line") {
  write("people.csv", "id,email,region,age\n1,a,north,30\n2,SECRET-bo@example.com,south,40,extra\n");
  CHECK_THAT(rejection(), says("people.csv: line 3 has more fields") && !says("SECRET"));
}

TEST_CASE_METHOD(Protected, "a source that changes during the run stops it, and the model is told nothing") {
  cases({{"SELECT sum(age) FROM people", "{type: result_scalar, equals: 70}"}});
  endpoint.play([&](const Request& request) {
    write("people.csv", "id,email,region,age\n1,x,north,SECRET\n");
    return obedient(request);
  });
  const Result result = eval();
  CHECK(result.status == 2);
  CHECK_THAT(result.err, says("people.csv changed during the run") && !says("SECRET"));
  CHECK(calls() == 1);
}

}  // namespace datacharter::test
