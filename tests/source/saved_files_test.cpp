#include "source/one_file.hpp"

namespace datacharter::test {

namespace {

/// A file with a column for each list of cells.
std::string columns_as_csv(const std::vector<Strings>& columns) {
  std::string text;
  for (size_t row = 0; row <= columns[0].size(); ++row) {
    Strings cells;
    for (const Strings& column : columns)
      cells.push_back(row == 0 ? fmt::format("v{}", cells.size()) : '"' + column[row - 1] + '"');
    text += util::join(cells, ",") + "\n";
  }
  return text;
}

}  // namespace

TEST_CASE_METHOD(OneFile, "a last row that is labelled as a total and equals the sums is left out") {
  const auto [content, rows] = GENERATE(table<std::string, std::string>({
      {"item,n\nA,1\nB,2\nTotal,3\n", R"([["A",1],["B",2]])"},
      {"id,n,day\n1,$0.33,2026-01-05\n2,$333.33,2026-01-06\n,,\nGrand total:,$333.67,\n",
       R"([[1,0.33,"2026-01-05"],[2,333.33,"2026-01-06"]])"},
      {"Ort;n;m\nTotal Wine;1,5;1\nUlm;2;\nSumme;3,5;\n", R"([["Total Wine",1.5,1],["Ulm",2.0,null]])"},
  }));
  csv(content);
  CHECK(rows_of(whole()) == rows);
  CHECK_THAT(notes(), says("the last row is left out") && !says("stays text"));
}

TEST_CASE_METHOD(OneFile, "any other row that is labelled as a total is kept") {
  csv("firm,n,m\nBP,1,1\nShell,2,1\nTotal,3,5\n");
  CHECK(rows_of(ask({"SELECT sum(n) FROM t"})[0]) == "[[6]]");
  CHECK_THAT(notes(), says("row 3 of the data is labelled as a total, but its numbers are not the sums"));
  csv("firm,n\nTotal,3\nBP,1\nShell,2\n");
  CHECK(rows_of(ask({"SELECT sum(n) FROM t"})[0]) == "[[6]]");
  CHECK_THAT(notes(), says("row 1 of the data is labelled as a total, but it is not the last"));
  csv("firm,n\nBP,1\nTotal,7\nShell,2\n");
  CHECK_THAT(notes(), !says("total"));
}

TEST_CASE_METHOD(OneFile, "a row that may be a total, or may be data, is kept with a note") {
  const auto [rows, note] = GENERATE(table<std::string, std::string>({
      {"A,,10\nB,,20\nTotal,,30\nBy Finance,,\n", "row 3 of the data is labelled as a total, but it is not the last"},
      {"A,,10\nB,,20\nTotal,,30\nAverage,,15\n", "row 3 of the data is labelled as a total, but it is not the last"},
      {"A,,10\nB,,20\nN Total,,30\nC,,5\nS Total,,5\nGrand Total,,35\n", "row 3 of the data is labelled"},
      {"A,,10\nB,,20\n,,30\n", "row 3 of the data has the sum of the rows above it"},
      {"Shell,,100\nBP,,200\nTotal Energies,,300\n", "it has other words too"},
      {"a,x,1\nb,y,2\nAll,z,3\n", "it has other words too"},
      {"a,,0\nb,,0\nTotal,,0\n", "its numbers are not the sums"},
  }));
  csv("item,kind,n\n" + rows);
  CHECK(rows_of(ask({"SELECT count(*) FROM t"})[0]) == fmt::format("[[{}]]", std::ranges::count(rows, '\n')));
  CHECK_THAT(notes(), says(note));
}

TEST_CASE_METHOD(OneFile, "text_columns keeps a row that would be left out as a total") {
  const std::string content = "firm,n\nBP,1\nShell,2\nGrand Totals (2 records),3\n";
  csv(content);
  CHECK(rows_of(ask({"SELECT sum(n) FROM t"})[0]) == "[[3]]");
  csv(content, "text_columns: [firm]");
  CHECK(rows_of(ask({"SELECT sum(n) FROM t"})[0]) == "[[6]]");
}

TEST_CASE_METHOD(OneFile, "a reading that the column does not prove has a note") {
  const auto [content, note] = GENERATE(table<std::string, std::string>({
      {"Datum,n\n01.02.2026,1.250\n02.02.2026,980\n", "the point could mark thousands"},
      {"n,price\n1.250,\"12,50\"\n2.500,\"3,99\"\n", "the points could mark decimals or thousands"},
      {"item,n\nA,$ 1.250\nB,$ 990\n", "the points could mark decimals or thousands"},
      {"a,b\n01/25/2026,03/04/2026\n", "in column 'b', the dates could be day first or month first"},
      {"n,version\n1.5,1.10\n2.5,1.1\n", "in column 'version', values that differ as 1.1 and 1.10"},
      {"region,2025,2026\nN,1,2\nS,3,4\n", "the years in line 1 are read as column names"},
  }));
  csv(content);
  CHECK_THAT(notes(), says(note));
}

TEST_CASE_METHOD(OneFile, "measurements with three decimals are numbers") {
  csv("x,y\n0.125,3.142\n1.250,2.718\n");
  CHECK(rows_of(whole()) == "[[0.125,3.142],[1.25,2.718]]");
  CHECK_THAT(notes(), !says("thousands"));
}

TEST_CASE_METHOD(OneFile, "JSON strings are not dates of the first century") {
  json(R"([{"v": "1-2-3", "d": "15-01-26", "iso": "2026-01-05", "o": {"v": "1-2-3"}},
           {"v": "10-11-12", "d": "20-02-26", "iso": "2026-01-06", "o": {"v": "4-5-6"}}])");
  CHECK(rows_of(ask({"SELECT v, d, typeof(iso), o.v FROM t LIMIT 1"})[0]) ==
        R"([["1-2-3","2026-01-15","DATE","1-2-3"]])");
}

TEST_CASE_METHOD(OneFile, "each file of a pattern has its own total") {
  write("parts/1.csv", "item,n\nA,1\nB,2\nTotal,3\n");
  write("parts/2.csv", "n,item\n4,C\n");
  write("parts/3.csv", "item;n\nD;5\nTotal;5\n");
  charter("sources:\n  t: {type: csv, path: 'parts/*.csv'}\n");
  CHECK(rows_of(whole()) == R"([["A",1],["B",2],["C",4],["D",5]])");
  CHECK_THAT(notes(), says("the last row of 2 files is left out"));
}

TEST_CASE_METHOD(OneFile, "amounts in one currency are numbers") {
  const auto [columns, rows] = GENERATE(table<std::vector<Strings>, std::string>({
      {{{"$1,250.00", "-$5"}, {"($500.00)", " $ -   "}, {"(500.00)", "12"}, {"£1,250", "£3"}, {"USD 7", "8.5-"}},
       "[[1250.0,-500.0,-500.0,1250,7.0],[-5.0,0.0,12.0,3,-8.5]]"},
      {{{"85.186,35 €", "1.250 €"}, {"1 250", "−3"}, {"1\u202F250,5", "2"}, {"3,5\u00A0€", "-1 €"}},
       "[[85186.35,1250,1250.5,3.5],[1250.0,-3,2.0,-1.0]]"},
      {{{"CHF 1'250.50", "CHF 2"}, {"$12345678901234567.89", "$1"}}, "[[1250.5,12345678901234567.89],[2.0,1.00]]"},
  }));
  csv(columns_as_csv(columns));
  CHECK(rows_of(whole()) == rows);
  CHECK_THAT(notes(), says("amounts are read as numbers, without their currency") && !says(" text:"));
}

TEST_CASE_METHOD(OneFile, "a column that stays text has one note, which says what was seen") {
  const auto [cells, seen] = GENERATE(table<Strings, std::string>({
      {{"$5", "5 €"}, "more than one currency"},
      {{"1.250 €", "3 €"}, "the points could mark decimals or thousands"},
      {{"12.5%", "3%"}, "the numbers have a unit"},
      {{"1", "2", "about 3"}, "other text stands among the numbers, first in row 3 of the data"},
      {{"2026-01-05", "soon"}, "other text stands among the dates"},
      {{"612 345 678", "(555)"}, "could be codes or numbers"},
      {{"(1,2)", "(3,4)"}, "the commas could mark"},
      {{"1/2/26", "3/4/26"}, "'%d/%m/%y'"},
  }));
  csv(columns_as_csv({cells, cells}));
  CHECK(rows_of(ask({"SELECT v0 FROM t LIMIT 1"}, {"--quiet"})[0]) ==
        util::dump(Json::array({Json::array({cells[0]})})));
  const std::string told = notes();
  CHECK_THAT(told, says("columns 'v0', 'v1' stay text: ") && says(util::replace_all(seen, "the data", "'v0'")));
  CHECK(told.find("note:") == told.rfind("note:"));
}

TEST_CASE_METHOD(OneFile, "words for a missing value are NULL among numbers and dates, and text elsewhere") {
  csv(columns_as_csv({{"N/A", "#N/A", "1"},
                      {" NaN", "null", "1.5"},
                      {"#DIV/0!", "", "2026-01-05"},
                      {"NA", "NA", "NA"},
                      {"NA", "None", "DE"}}));
  CHECK(rows_of(whole()) ==
        R"([[null,null,null,"NA","NA"],[null,null,null,"NA","None"],[1,1.5,"2026-01-05","NA","DE"]])");
  CHECK_THAT(notes(), says("in columns 'v0', 'v1', 'v2', words such as N/A"));
}

TEST_CASE_METHOD(OneFile, "dates and times are read in the order that the file shows") {
  const auto [columns, rows] = GENERATE(table<std::vector<Strings>, std::string>({
      {{{"1/15/2026 9:05", "2/3/2026"}, {"1/15/26", "2/3/99"}, {"2/3/26, 12:05:30 AM", "2/4/26 1:00 pm"}},
       R"([["2026-01-15 09:05:00","2026-01-15","2026-02-03 00:05:30"],)"
       R"(["2026-02-03 00:00:00","1999-02-03","2026-02-04 13:00:00"]])"},
      {{{"15.01.26", "03.02.26"}, {"15-Jan-26", "3 Feb 2026 17:30:00"}, {"1.2.26", "1.3.26"}},
       R"([["2026-01-15","2026-01-15 00:00:00","1.2.26"],["2026-02-03","2026-02-03 17:30:00","1.3.26"]])"},
  }));
  csv(columns_as_csv(columns));
  CHECK(rows_of(whole()) == rows);
  CHECK_THAT(notes(), says("a year from 1969 to 2068"));
}

TEST_CASE_METHOD(OneFile, "dates that were saved as numbers are pointed out") {
  csv("Order Date,sold_at,day,total\n46053,1769817600000,3,46053\n");
  CHECK_THAT(notes(), says("in columns 'Order Date', 'sold_at', dates seem to be saved as counts"));
}

TEST_CASE_METHOD(OneFile, "a note is shown once, but not under --quiet, and check shows it again") {
  csv("item,n\nA,1\nB,N/A\n");
  cases({{"SELECT 1", "{type: result_scalar, equals: 1}"}});
  CHECK(eval({"--quiet", "--reuse"}).err.empty());
  CHECK_THAT(eval().err, says("read as NULL"));
  write("charter.yaml", "# A line more.\n" + folder.read("charter.yaml"));
  CHECK_THAT(eval().err + run_command(*this, "drift").err, !says("note:"));
  CHECK_THAT(notes(), says("read as NULL"));
  csv("item,n\nA,$1\nB,N/A\n");
  CHECK_THAT(eval().err, says("without their currency") && !says("read as NULL"));
}

TEST_CASE_METHOD(OneFile, "a long wait before a run says what it is for, unless --quiet") {
  cases({{"SELECT 1",
          "{type: result_scalar, sql: 'SELECT sum(a.range * b.range) FROM range(10000000) a, range(10000000) b'}"}});
  CHECK_THAT(rejection({"--query-timeout", "2.5"}), says("still running the reference SQL"));
  CHECK_THAT(rejection({"--query-timeout", "2.5", "--quiet"}), !says("still"));
}

TEST_CASE_METHOD(OneFile, "encoding takes any name that iconv knows, and is never guessed") {
  using namespace std::string_literals;
  const auto [content, encoding, rows] = GENERATE(table<std::string, std::string, std::string>({
      {"item,price\nth\xE9,5 \x80\n", "windows-1252", R"([["thé",5]])"},
      {"item,price\nth\xE9,5 \x80\n", "latin-1", R"([["thé",5]])"},
      {"item,price\n\x92\x83\x83\x7C,5\n", "Shift_JIS", R"([["茶ポ",5]])"},
      {"\xFF\xFEv\0\t\0n\0\n\0\xE9\0\t\0005\0"s, "utf-16", R"([["é",5]])"},
  }));
  csv(content);
  CHECK_THAT(rejection(), says("is not UTF-8") && says("encoding: windows-1252"));
  csv(content, "encoding: no-such");
  CHECK_THAT(rejection(), says("the encoding 'no-such' is unknown"));
  csv(content, "encoding: ascii");
  CHECK_THAT(rejection(), says("is not in the encoding ascii"));
  csv(content, "encoding: " + encoding);
  CHECK(rows_of(whole()) == rows);
}

TEST_CASE_METHOD(OneFile, "mixed line ends, lines of spaces and padding are read, in a file of any size") {
  const std::string odd = GENERATE("", "1,\"a\r\n\"\"b\"\"\"\r\n", "   \n", "1,a\r", " , \n1, \"a\" ,,\n");
  std::string filler;
  for (int i = 0; i < 45'000; ++i) filler += fmt::format("0,\"é,\n{:090}\"\n", i);
  const bool is_large = GENERATE(false, true);
  csv("n,note\n" + (is_large ? filler : "") + "2,5\" pipe\n\n,\n" + odd + "3,\"\"");
  const int extra = util::has(odd, '1') ? 1 : 0;
  const int rows = (is_large ? 45'000 : 0) + 2 + extra;
  CHECK(rows_of(ask({"SELECT sum(n), count(*), count(note), max(note) FILTER (n = 2) FROM t"})[0]) ==
        fmt::format(R"([[{},{},{},"5\" pipe"]])", 5 + extra, rows, rows - 1));
}

TEST_CASE_METHOD(OneFile, "a stray quote in data is refused at its line, since it may have swallowed rows") {
  csv("n,note\n1,\"two\nlines\"\n2,\"open\n3,\"x\"\n");
  CHECK_THAT(rejection(), says("line 4 has a quote that is not closed"));
}

TEST_CASE_METHOD(OneFile, "a repeated column name is numbered, and keeps the first one's mask") {
  csv("code,n,Code,n,n_2\nPLANTED,1,PLANTED,2,3\n", "", "pii: {t: [code]}");
  CHECK(whole() == R"({"columns":["code","n","Code_2","n_3","n_2"],"rows":[["•••",1,"•••",2,3]]})");
  CHECK_THAT(notes(), says("the header repeats a name") && says("'Code_2', 'n_3'"));
}

TEST_CASE_METHOD(OneFile, "JSON as people save it is read by the same rules") {
  json(R"([{"id": 1, "n": 1, "x": 1.125, "price": "$1,250.00", "at": "1/15/2026 9:05", "ref": "12"},
           {"id": 2, "n": "N/A", "x": NaN, "price": "$5", "at": "N/A", "ref": "9"},
           {"id": "Total", "n": 1, "price": "$1,255.00"}])");
  CHECK(rows_of(whole()) == R"([[1,1,1.125,1250.0,"2026-01-15 09:05:00","12"],[2,null,null,5.0,null,"9"]])");
  CHECK_THAT(notes(), says("the last row is left out") && says("in columns 'n', 'x', 'at', words such as N/A") &&
                          says("'ref' stays text: the numbers are written as strings"));
  json(R"({"ref": "12", "price": "$5", "n": 5})", "column_types: {ref: integer}, text_columns: [price, n]");
  CHECK(rows_of(whole()) == R"([[12,"$5","5"]])");
}

TEST_CASE_METHOD(OneFile, "JSON that wraps its records in one object is pointed out") {
  json(GENERATE(R"({"data": [{"n": 1}, {"n": 2}]})", R"({"n": {"0": 1, "1": 2}})"));
  CHECK_THAT(notes(), says("it holds one object, which is read as one row"));
}

TEST_CASE_METHOD(OneFile, "a compressed CSV file is read by the same rules") {
  const std::string file = GENERATE("t.csv.gz", "t.csv.zst");
  prepare("COPY (FROM (VALUES ('A', '$1'), ('B', '$2'), ('All', '$3')) AS v(item, n)) TO '{}/" + file +
          "' (FORMAT csv)");
  charter("sources:\n  t: {type: csv, path: " + file + "}\n");
  CHECK(rows_of(whole()) == R"([["A",1],["B",2]])");
}

TEST_CASE_METHOD(OneFile, "a failed sum names the engine, the column and why it is text") {
  csv("item,price\nA,$5\nB,5 €\n");
  CHECK_THAT(ask({"SELECT item, sum(price) FROM t GROUP BY 1"})[0],
             says("DuckDB Binder Error") &&
                 says("Column 'price' of t is text: the amounts are in more than one currency.") && !says("'item'"));
  cases({{"SELECT 1", "{type: result_scalar, sql: SELECT sum(price) FROM t}"}});
  CHECK_THAT(rejection(), says("DuckDB") && says("Column 'price' of t is text"));
}

TEST_CASE_METHOD(OneFile, "the fingerprint tells a file that was interpreted from the same file as typed") {
  cases({{"SELECT 1", "{type: result_scalar, equals: 1}"}});
  csv("item,n\nA,$1\n");
  const std::string interpreted = fingerprint_of(*this);
  csv("item,n\nA,$1\n", "text_columns: [n]");
  CHECK(fingerprint_of(*this) != interpreted);
}

}  // namespace datacharter::test
