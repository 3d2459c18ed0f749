#include "datacharter/sniff/personal_names.hpp"
#include "datacharter/sniff/personal_values.hpp"
#include "support/commands.hpp"
#include "support/sqlite_file.hpp"

namespace datacharter::test {

namespace {

class Undeclared : public Fixture {
public:
  void source(const std::string& name, const std::string& content, const std::string& rules = "") const {
    write("t.csv", content);
    charter(fmt::format("sources:\n  {}: {{type: csv, path: t.csv, {}}}\n", name, rules));
  }

  bool masks(const std::string& column, const Strings& values, const std::string& name = "t") {
    source(name, fmt::format("k,{}\n{}\n", column,
                             util::join(util::map(values,
                                                  [](const auto& value) {
                                                    return fmt::format("1,\"{}\"",
                                                                       util::replace_all(value, "\"", "\"\""));
                                                  }),
                                        "\n")));
    return util::contains(ask({"FROM " + name})[0], "•••");
  }
};

}  // namespace

TEST_CASE("column names are judged by whole words") {
  for (const char* name : {"email",         "E-Mail",    "sbCustEmail",    "email_address", "phone_number",
                           "Mobile",        "SSN",       "first_name",     "lastname",      "authorname",
                           "customer_name", "Full Name", "address_line_2", "addr_street",   "billing_address",
                           "date_of_birth", "DOB",       "card_number",    "passport_no",   "phone_home"}) {
    CAPTURE(name);
    CHECK_FALSE(sniff::clue_in(name, sniff::RowSubject::unknown).kind.empty());
  }
  for (const char* name : {"email_opt_in",
                           "email_verified_at",
                           "product_name",
                           "name",
                           "filename",
                           "company_name",
                           "amount",
                           "order_date",
                           "has_email",
                           "email_count",
                           "phone_model",
                           "hotel",
                           "shipping",
                           "zip",
                           "mac_address",
                           "addr_city",
                           "customer_id",
                           "adobe",
                           "",
                           "_"}) {
    CAPTURE(name);
    CHECK(sniff::clue_in(name, sniff::RowSubject::unknown).kind.empty());
  }
  CHECK(sniff::clue_in("name", sniff::subject_of("raw_customers_2024")).kind == "name");
  CHECK(sniff::clue_in("name", sniff::subject_of("customer_segments")).kind.empty());
}

TEST_CASE("one value is enough only where it cannot be chance") {
  for (const char* value : {"ann@example.com", "write to ann.b+x@mail.example.org.", "+44 20 7946 0958", "+14155550100",
                            "call (415) 555-0100 today", "ticket 12 415-555-0100", "1-415-555-0100", "078-05-1120",
                            "paid with 4111 1111 1111 1111."}) {
    CAPTURE(value);
    CHECK(sniff::trait::unmistakable_in(value) != 0);
  }
  for (const char* value :
       {"2024-01-05", "2024-01-05 10:30:00+0100", "12345.67", "+1234567.891", "1 234 567 890", "+40.7127760",
        "logo@2x.png", "left-pad@1.3.0", "@home", "git@example.com:a/b", "550e8400-e29b-41d4-a716-446655440000",
        "INV-415-555-0100", "1234 5678 9012 3456", "978-3-16-148410-0", "192.168.100.200", ""}) {
    CAPTURE(value);
    CHECK(sniff::trait::unmistakable_in(value) == 0);
  }
}

TEST_CASE_METHOD(Undeclared, "values give away a column with an innocent name") {
  CHECK(masks("c", {"020 7946 0958", "020 7946 0959"}));
  CHECK(masks("c", {"4111111111111111", "5500005555555559"}));
  CHECK(masks("c", {"DE89 3704 0044 0532 0130 00", "GB82WEST12345698765432"}));
  CHECK(masks("c", {"12 Elm Street", "Hauptstraße 5"}));
  CHECK(masks("c", {"Maria Garcia", "Smith, John", "Oluwaseun Adeyemi"}));
  CHECK(masks("c", {R"({"first_name": "Xy"})"}));
  CHECK(masks("phone", {"4155550100", "4155550101"}));
  CHECK(masks("name", {"Oluwaseun"}, "customers_final"));
  CHECK(masks("salesperson", {"Oluwaseun Adeyemi"}));
  CHECK_FALSE(masks("customer", {"C-17", "Acme Ltd"}));
  CHECK_FALSE(masks("sent_email", {"yes", "no"}));
  CHECK_FALSE(masks("mobile", {"2500000", "3100000"}));
}

TEST_CASE_METHOD(Undeclared, "amounts, dates, products and flags are not personal") {
  source("t",
         "amount,day,product_name,email_opt_in,mobile,email,order_no,city,size\n"
         "12345.67,2024-01-05,Mary Jane shoes,yes,120,3,1704067200000,San Francisco,12 inch drive belt\n"
         "1234567.89,2024-11-15,Frank sausages,no,95,0,4000000000000001,Charlotte,2 way radio\n");
  const Result result = eval();
  CHECK_THAT(result.err, !says("masked"));
  CHECK_THAT(endpoint.requests()[0].system(), !says("MASKED"));
}

TEST_CASE_METHOD(Undeclared, "one address far down a column is found, in each kind of local source") {
  const std::string type = GENERATE("csv", "parquet", "json", "duckdb");
  const std::string rows =
      "SELECT i, if(i = 29000, 'from ann@example.com', 'fine') AS note, if(i > 9000, 'Maria Garcia', NULL) AS late "
      "FROM range(30000) t(i)";
  prepare(type == "duckdb" ? "ATTACH '{}/t.duckdb' AS d; CREATE TABLE d.t AS " + rows
                           : "COPY (" + rows + ") TO '{}/t." + type + "'");
  charter(fmt::format("sources:\n  s: {{type: {0}, path: t.{0}}}\n", type));
  CHECK(rows_of(ask({fmt::format("FROM {} WHERE i = 29000", type == "duckdb" ? "t" : "s")})[0]) ==
        R"([[29000,"•••","•••"]])");
}

TEST_CASE_METHOD(Undeclared, "detection is announced once, and the charter has the last word") {
  const std::string content = "id,email,phone\n1,ann@example.com,415-555-0100\n";
  cases({{"FROM t", "{type: answer_contains, value: ann@}"}, {"SELECT 1", "{type: result_scalar, equals: 1}"}});
  source("t", content);
  const Result detected = eval();
  CHECK(detected.verdicts() == "fail pass");
  CHECK(detected.err.find("note:") == detected.err.rfind("note:"));
  CHECK_THAT(eval().err, !says("note:"));
  CHECK_THAT(detected.err, says("t.email (email), t.phone (phone)") && says("agent_access"));
  CHECK_THAT(everything_told(*this, detected), !says("example.com") && !says("555-0100"));

  source("t", content,
         GENERATE("agent_access: {source: true}", "agent_access: {tables: {t: true}}",
                  "agent_access: {columns: {t.email: true}}, pii: {t: [phone]}"));
  const Result ruled = eval();
  CHECK(ruled.verdicts() == "pass pass");
  CHECK_THAT(ruled.err + run_command(*this, "check").err, !says("note:"));
}

TEST_CASE_METHOD(Undeclared, "a view's columns that are made from detected ones are masked, or the view is hidden") {
  prepare(
      "ATTACH '{}/w.duckdb' AS w; USE w; CREATE TABLE people AS SELECT 1 AS id, 'Zyx' AS last_name;"
      "CREATE TABLE sales AS SELECT 1 AS id, 5 AS n");
  const auto [select, rows] = GENERATE(table<std::string, std::string>({
      {"SELECT id FROM people WHERE last_name <> ''", "[[1]]"},
      {"WITH p AS (SELECT * FROM people), s AS (SELECT * FROM sales) SELECT p.id, sum(n)::DECIMAL(9,1) AS n FROM p "
       "JOIN s ON p.id = s.id GROUP BY 1",
       "[[1,5.0]]"},
      {"SELECT id, last_name, upper(last_name) AS label, lower(last_name) FROM people", R"([[1,"•••","•••","•••"]])"},
      {"WITH a AS (SELECT id, last_name AS x FROM people) SELECT id, CASE WHEN id IS DISTINCT FROM 0 THEN x END AS y "
       "FROM a",
       R"([[1,"•••"]])"},
      {"SELECT n, (SELECT max(last_name) FROM people) AS top FROM sales", R"([[5,"•••"]])"},
      {"SELECT count(DISTINCT last_name), max(last_name) IS NULL, 'last_name' AS a FROM people UNION ALL SELECT 0, "
       "true, '' WHERE false",
       R"([[1,false,"last_name"]])"},
      {"SELECT row_number() OVER (PARTITION BY last_name) AS a, lag(last_name) OVER () AS b FROM people",
       R"([[1,"•••"]])"},
      {"SELECT * FROM sales JOIN people USING (id)", R"([[1,5,"•••"]])"},
      {"SELECT concat_ws(' ', p) AS j FROM people p", R"([["•••"]])"},
      {"SELECT b FROM people AS p(a, b)", R"([["•••"]])"},
      {"WITH p(a, b) AS (FROM people) SELECT b FROM p", R"([["•••"]])"},
      {"SELECT 0 AS a, '' AS b WHERE false UNION ALL SELECT * FROM people", R"([[1,"•••"]])"},
      {"SELECT x.b FROM people, (VALUES (last_name)) x(b)", R"([["•••"]])"},
      {"SELECT last_name_1 AS b FROM (SELECT * FROM people, people AS again)", R"([["•••"]])"},
      {"SELECT last_name.lower() AS b FROM people", R"([["•••"]])"},
      {"SELECT #2 AS b FROM people", "hidden"},
      {"SELECT * EXCLUDE (last_name) REPLACE (last_name AS id) FROM people", "hidden"},
      {"SELECT max FROM (SUMMARIZE people)", "hidden"},
      {"SELECT b FROM query('SELECT last_name AS b FROM w.people')", "hidden"},
  }));
  prepare("ATTACH '{}/w.duckdb' AS w; USE w; CREATE VIEW v AS " + select + "; CREATE VIEW above AS SELECT * FROM v");
  charter(fmt::format("sources:\n  w: {{type: duckdb, path: w.duckdb, {}}}\n", GENERATE("", "tables: [v, above]")));
  for (const auto& output : ask({"FROM v", "FROM above"}))
    CHECK((output.starts_with("Error: There is no table") ? "hidden" : rows_of(output)) == rows);
}

TEST_CASE_METHOD(Undeclared, "a generated column that is made from a masked one is masked") {
  const std::string type = GENERATE("sqlite", "duckdb");
  const std::string sql =
      "CREATE TABLE t (n INT, surname TEXT, sort_key TEXT AS (lower(trim(surname))), twice INT AS (n * 2)); INSERT "
      "INTO t VALUES (1, 'Zyx')";
  type == "sqlite" ? run_sqlite(*this, "d.db", sql) : prepare("ATTACH '{}/d.db' AS d; USE d;" + sql);
  charter("sources:\n  d: {type: " + type + ", path: d.db}\n");
  CHECK(rows_of(ask({"FROM t"})[0]) == R"([[1,"•••","•••",2]])");
}

}  // namespace datacharter::test
