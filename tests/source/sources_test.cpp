#include "source/one_file.hpp"

namespace datacharter::test {

namespace {

std::string numbers_then(const std::string& last) {
  std::string text = "id,v\n";
  for (int i = 0; i < 50'000; ++i) text += fmt::format("{},{}\n", i, i % 97);
  return text + last + "\n";
}

}  // namespace

TEST_CASE_METHOD(OneFile, "a late odd value in a column of integers keeps its value") {
  const auto [value, shown] = GENERATE(table<std::string, std::string>({
      {"1.6", "[[1.6]]"},
      {"01234", R"([["01234"]])"},
      {"n/a", "[[null]]"},
      {"soon", R"([["soon"]])"},
      {"+15550100", R"([["+15550100"]])"},
      {"9007199254740993", "[[9007199254740993]]"},
      {"12345678901234567890.5", "[[12345678901234567890.5]]"},
  }));
  csv(numbers_then("-1," + value));
  const Strings outputs = ask({"SELECT v FROM t WHERE id = -1", "SELECT count(*) FROM t"});
  CHECK(rows_of(outputs[0]) == shown);
  CHECK(rows_of(outputs[1]) == "[[50001]]");
}

TEST_CASE_METHOD(OneFile, "a ragged or broken row is an error with its line") {
  csv(numbers_then(GENERATE("1,2,3", "1", "1,\"open")));
  CHECK_THAT(rejection(), says("charter.yaml:3: cannot read t.csv: line 50002"));
}

TEST_CASE_METHOD(OneFile, "a type is adopted only when it loses nothing") {
  csv("country,flag,yes,code,zip,n,x,sci,day,at,zoned,clock,odd\n"
      "NO,true,t,12E3,02134,-3,0.30000000000000004,1e-05,2024-02-29,2024-01-02 "
      "03:04:05.25,2024-01-02T03:04:05+02:00,03:04:05,2024-02-28\n"
      "NO,FALSE,f,1E5,10001, 4 ,.5,1.5E3,2024/3/1,2024-01-03,2024-01-02T00:00:00Z,23:59:59,2024-02-30\n");
  CHECK(
      rows_of(whole()) ==
      R"([["NO",true,"t","12E3","02134",-3,0.30000000000000004,1e-05,"2024-02-29","2024-01-02 03:04:05.25","2024-01-02 01:04:05+00","03:04:05","2024-02-28"],)"
      R"(["NO",false,"f","1E5","10001",4,0.5,1500.0,"2024-03-01","2024-01-03 00:00:00","2024-01-02 00:00:00+00","23:59:59","2024-02-30"]])");
}

TEST_CASE_METHOD(OneFile, "a CSV file as people save it reads like the clean one") {
  const auto [content, options] = GENERATE(table<std::string, std::string>({
      {"item,price,sold\nthé,1250.5,2026-01-31\npot,3,2026-02-01\n", ""},
      {"\uFEFFitem,price,sold\r\nthé,1250.5,2026-01-31\r\npot,3,2026-02-01", ""},
      {"Title,,\n,,\nitem,price,sold\nthé,1250.5,2026-01-31\n\n,,\npot,3,2026-02-01\n", ""},
      {"\"Sales, by\nitem\"\n\n item , price,sold,,\nthé,\"1,250.50\",01/31/2026,,\npot,3,2/1/2026,,\n", ""},
      {"sep=;\nitem;price;sold\nthé;1.250,50;31.01.2026\npot;3;01.02.2026\n", ""},
      {"item\tprice\tsold\nthé\t1250,5\t31 Jan 2026\npot\t3\t1 Feb 2026\n",
       "decimal_mark: ',', date_format: '%d %b %Y'"},
      {"\"item\"|\"price\"|\"sold\"\n\"th\xE9\"|\"1250.5\"|\"2026-01-31\"\n\"pot\"|\"3\"|\"2026-02-01\"\n",
       "encoding: latin-1"},
      {"item, price, sold\nthé, 1250.5, 2026-01-31\npot, 3, 2026-02-01\n", ""},
      {"made,by,hand\nitem,price,sold\nthé,1250.5,2026-01-31\npot,3,2026-02-01\n", "header_line: 2"},
  }));
  CAPTURE(content);
  csv(content, options);
  CHECK(whole() ==
        R"({"columns":["item","price","sold"],"rows":[["thé",1250.5,"2026-01-31"],["pot",3.0,"2026-02-01"]]})");
}

TEST_CASE_METHOD(OneFile, "what a CSV file leaves open is never guessed") {
  csv("a;b\n1.250;1,50\n");
  CHECK(rows_of(whole()) == "[[1250,1.5]]");
  csv("a;b\n1.250;x\n");
  CHECK_THAT(rejection(), says("column 'a'") && says("decimal_mark"));
  csv("a;b\n1.250;x\n", "decimal_mark: '.'");
  CHECK(rows_of(whole()) == R"([[1.25,"x"]])");

  csv("1,tea\n2,pot\n");
  CHECK_THAT(rejection(), says("line 1 could be column names or data"));
  csv("1,tea\n2,pot\n", "header_line: 0");
  CHECK(rows_of(whole()) == R"([[1,"tea"],[2,"pot"]])");

  csv("day,ids,n\n01/02/2024,\"1,2\",-\n03/04/2024,\"3,4\",5\n");
  CHECK(rows_of(whole()) == R"([["01/02/2024","1,2","-"],["03/04/2024","3,4","5"]])");
  CHECK_THAT(notes(), says("date_format") && says("decimal_mark") && says("null_values"));
  csv("id,n\n1,-\n2,5\n", "null_values: ['-']");
  CHECK(rows_of(whole()) == "[[1,null],[2,5]]");

  csv("id,price,version\n1,$5,1.10\nTotal,$5,1.1\n", "text_columns: [id, price, version]");
  CHECK(rows_of(whole()) == R"([["1","$5","1.10"],["Total","$5","1.1"]])");
  CHECK_THAT(notes(), !says("note:"));
  csv("region, city\nnorth, Oslo\n");
  CHECK(rows_of(whole()) == R"([["north","Oslo"]])");

  csv("Exported,2024-01-31,by finance\nregion,amount,n\nN,1,2\nS,2,3\n");
  CHECK_THAT(rejection(), says("line 1 or line 2"));
  csv("tags\nred;blue\ngreen;red\nblack;white\n");
  CHECK_THAT(rejection(), says("header_line"));
  csv("at\n01/02/2024 10:00\n");
  CHECK_THAT(notes(), says("date_format: '%d/%m/%Y %H:%M'"));

  csv("a,b\n1,caf\xE9\n");
  CHECK_THAT(rejection(), says("line 2") && says("encoding: windows-1252"));
}

TEST_CASE_METHOD(OneFile, "the files of a pattern are matched by column name") {
  write("parts/1.csv", "a,b\n1,x\n");
  write("parts/2.csv", "B;A\ny;2.5\n");
  charter("sources:\n  t: {type: csv, path: 'parts/*.csv'}\n");
  CHECK(rows_of(whole()) == R"([[1.0,"x"],[2.5,"y"]])");
  write("parts/3.csv", "a,c\n3,z\n");
  CHECK_THAT(rejection(), says("in 3.csv, its columns are not those"));
}

TEST_CASE_METHOD(OneFile, "a file whose name looks like a pattern is that file") {
  const std::string type = GENERATE("csv", "json", "parquet");
  prepare(fmt::format("COPY (SELECT 1 AS n) TO '{{}}/s1.{0}'; COPY (SELECT 2 AS n) TO '{{}}/s[1].{0}'", type));
  charter(fmt::format("sources:\n  t: {{type: {0}, path: 's[1].{0}'}}\n", type));
  CHECK(rows_of(whole()) == "[[2]]");
}

TEST_CASE_METHOD(OneFile, "JSON with mixed values or a byte-order mark is not misread") {
  charter("sources:\n  t: {type: json, path: t.json}\n");
  write("t.json", R"([{"a": "x"}, {"a": 5}])");
  CHECK(rows_of(whole()) == R"([["x"],["5"]])");
  write("t.json", "\uFEFF[{\"a\": 1}, {\"a\": 2}]");
  CHECK(rows_of(whole()) == "[[1],[2]]");
}

TEST_CASE_METHOD(OneFile, "JSON keeps late keys and ambiguous dates") {
  std::string lines;
  for (int i = 0; i < 30'000; ++i)
    lines += R"({"n": 1, "code": "007", "day": "01-02-2024", "at": "2024-01-02T03:04:05Z"})"
             "\n";
  write("t.json", lines + R"({"n": 1.5, "late": {"x": [1]}})");
  charter("sources:\n  t: {type: json, path: t.json}\n");
  CHECK(rows_of(ask({"SELECT sum(n), min(code), min(day), hour(min(\"at\")), max(late.x[1]) FROM t"})[0]) ==
        R"([[30001.5,"007","01-02-2024",3,1]])");
  write("t.json", "[{\"n\": 1},\n{\"n\": }]");
  CHECK_THAT(rejection(), says("charter.yaml:3: cannot read t.json"));
}

TEST_CASE_METHOD(OneFile, "a DuckDB file's tables answer to each of their names, in place or copied") {
  prepare(
      "ATTACH '{}/dev.duckdb'; USE dev; CREATE SCHEMA marts; CREATE TABLE sales AS SELECT 1 AS n; CREATE TABLE "
      "marts.\"Top Ten\" AS SELECT 2 AS n;"
      "CREATE TABLE twin AS SELECT 3 AS n; CREATE TABLE marts.twin AS SELECT 4 AS n; CREATE VIEW doubled AS SELECT n * "
      "2 AS n FROM dev.main.sales");
  if (GENERATE(false, true)) prepare("ATTACH '{}/dev.duckdb'; CREATE VIEW dev.outside AS FROM '{}/orders.csv'");
  charter("sources:\n  wh: {type: duckdb, path: dev.duckdb}\n");
  const Strings outputs =
      ask({"FROM wh.sales", "FROM WH__Sales", "FROM sales", "FROM wh.main.sales", "FROM wh.marts.\"Top Ten\"",
           "FROM \"top ten\"", "FROM wh.marts.twin", "FROM doubled", "FROM twin"});
  CHECK(util::map(outputs, rows_of) == Strings{"[[1]]", "[[1]]", "[[1]]", "[[1]]", "[[2]]", "[[2]]", "[[4]]", "[[2]]",
                                               "Error: Write the table 'twin' as wh.twin or wh.marts.twin."});
}

TEST_CASE_METHOD(OneFile, "views that name their own file, as DuckDB 1 wrote them, still run") {
  prepare(
      "ATTACH '{}/dev.duckdb' AS made; ATTACH ':memory:' AS dev; CREATE TABLE made.t AS SELECT 1 AS n; CREATE TABLE "
      "dev.t (n INTEGER);"
      "CREATE TABLE dev.staged (n INTEGER); CREATE VIEW made.staged AS SELECT n + 1 AS n FROM dev.main.t;"
      "CREATE VIEW made.mart AS SELECT n * 10 AS n FROM dev.main.staged");
  charter("sources:\n  wh: {type: duckdb, path: dev.duckdb}\n");
  CHECK(rows_of(ask({"FROM wh.mart"})[0]) == "[[20]]");
}

TEST_CASE_METHOD(OneFile, "an unreadable source is named with its line") {
  const std::string type = GENERATE("csv", "json", "parquet", "duckdb");
  charter(fmt::format("sources:\n  t:\n    type: {}\n    path: data.bin\n", type));
  CHECK_THAT(rejection(), says("charter.yaml:5: cannot read data.bin: no such file"));
  write("data.bin", "\xFF\xFE\x01 this is nothing \xC3");
  CHECK_THAT(rejection(), says("charter.yaml:5: cannot read data.bin"));
}

TEST_CASE_METHOD(Fixture, "every type of value reaches the model as its exact text") {
  const Strings outputs =
      ask({"SELECT -170141183460469231731687303715884105727::HUGEINT, -0.05, 1.50::DECIMAL(30, 2), 0.1::FLOAT, "
           "255::UTINYINT, 'nan'::DOUBLE, NULL, "
           "'a\"b', [1, 2], {'k': 'v'}, INTERVAL 2 DAY, 'x'::ENUM('x'), '\\xFF'::BLOB, 'infinity'::DATE, TIMESTAMPTZ "
           "'2024-01-01 12:00:00+02'"});
  CHECK(
      rows_of(outputs[0]) ==
      R"([[-170141183460469231731687303715884105727,-0.05,1.50,0.1,255,"nan",null,"a\"b","[1, 2]","{'k': v}","2 days","x","\\xFF","infinity","2024-01-01 10:00:00+00"]])");
  environment["TZ"] = "Asia/Tokyo";
  CHECK(rows_of(ask({"SELECT TIMESTAMPTZ '2024-01-01 23:00:00+00'::DATE"})[0]) == R"([["2024-01-01"]])");
}

TEST_CASE_METHOD(OneFile, "dates with a month's name are dates, and other spellings are named") {
  csv("a,b\n5 Jan 2024,\"January 5, 2024\"\n29-FEB-2024,Mar 1 2024\n");
  CHECK(rows_of(whole()) == R"([["2024-01-05","2024-01-05"],["2024-02-29","2024-03-01"]])");
  csv("a,b\n1/5/24,2024-01-05\n2/5/24,5 Jan 2024\n");
  CHECK_THAT(eval().err, says("'a' stays text: the dates could be day first or month first") &&
                             says("'b' stays text: the dates are not all written the same way"));
}

TEST_CASE_METHOD(OneFile, "column_types is obeyed only where it loses nothing") {
  csv("code,total,flag\n007,1.10,1\n12,2.25,0\n",
      "column_types: {code: integer, total: 'decimal(9, 2)', flag: boolean}");
  CHECK(rows_of(whole()) == "[[7,1.10,true],[12,2.25,false]]");
  csv("v,d\n1.65,2024-01-05 10:00:00\n2,2024-01-06\n",
      GENERATE("column_types: {v: integer}", "column_types: {v: 'decimal(9,1)'}", "column_types: {d: date}"));
  CHECK_THAT(rejection(), says("1 of the values") && says("without loss"));
  csv("v\n1\n", "column_types: {v: 'INT) FROM x --'}");
  CHECK_THAT(rejection(), says("must be text, integer"));
}

}  // namespace datacharter::test
