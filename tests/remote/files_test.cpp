#include "datacharter/util/files.hpp"

#include "remote/remote_fixture.hpp"

namespace datacharter::test {

namespace {

class RemoteFile : public Remote {
public:
  /// `rows` and `more` are Python, for openpyxl.
  void workbook(const std::string& rows, const std::string& options = "", const std::string& more = "") const {
    run({"/usr/bin/python3", "-c",
         fmt::format("import openpyxl; from datetime import *\nbook = openpyxl.Workbook(); sheet = "
                     "book.active\n{}\nfor row in {}: sheet.append(row)\nbook.save('{}')",
                     more, rows, folder.path("t.xlsx"))});
    charter("sources:\n  t: {type: excel, path: t.xlsx, options: {" + options + "}}\n");
  }

  /// Puts the orders where the file server has them, in the bucket `shop`.
  void publish(const std::string& file) const {
    prepare(
        fmt::format("COPY (SELECT *, 'ann@example.com' AS email FROM '{{}}/orders.csv') TO '{0}/shop/personal-{1}'; "
                    "COPY (FROM '{{}}/orders.csv') TO '{0}/shop/{1}'",
                    util::environment("REMOTE_FILES"), file));
  }
};

}  // namespace

TEST_CASE_METHOD(RemoteFile, "a workbook as people save it reads like a clean one", "[.remote]") {
  workbook(
      "[['Quarterly report'], [], ['id', 'code', 'total', 'day', 'ok', 'at'], [1, '007', 1.125, None, True, "
      "datetime(2024, 1, 5, 10, 30, 1)], [], [2, 8, 2, date(2024, 2, 29), False, datetime(2024, 1, 6)]]",
      "", GENERATE("", "book.epoch = datetime(1904, 1, 1)"));
  const Strings outputs = ask({"FROM t", "SELECT typeof(day) FROM t LIMIT 1"});
  CHECK(rows_of(outputs[0]) ==
        R"([[1,"007",1.125,null,true,"2024-01-05 10:30:01"],[2,"8",2.0,"2024-02-29",false,"2024-01-06 00:00:00"]])");
  CHECK(rows_of(outputs[1]) == R"([["DATE"]])");
}

TEST_CASE_METHOD(RemoteFile, "a workbook's totals, amounts, gaps and typed dates read as a CSV file's do",
                 "[.remote]") {
  workbook(
      "[['id', 'n', 'price', 'at', 'n'], [1, 1.125, '85.186,35 €', '1/15/2026 9:05', '#N/A'], ['  '], "
      "[2, 'N/A', '(500,00 €)', '1/16/26', 4], ['Total', 1.125, '84.686,35 €', None, 4]]");
  CHECK(ask({"FROM t"})[0] ==
        R"({"columns":["id","n","price","at","n_2"],"rows":[)"
        R"([1,1.125,85186.35,"2026-01-15 09:05:00",null],[2,null,-500.0,"2026-01-16 00:00:00",4]]})");
  CHECK_THAT(run_command(*this, "check").err, says("the last row is left out") && says("read as NULL"));
}

TEST_CASE_METHOD(RemoteFile, "a workbook's hidden first sheet, and its text cells such as 1.251, have notes",
                 "[.remote]") {
  const std::string rows = "[['item', 'n'], ['a', '1.251'], ['b', '980']]";
  workbook(rows, "", "book.create_sheet('shown'); book.active = 1; sheet.sheet_state = 'hidden'");
  CHECK_THAT(run_command(*this, "check").err, says("though it is hidden") && says("the point could mark thousands"));
  workbook(rows, "decimal_mark: ','");
  CHECK(rows_of(ask({"SELECT sum(n) FROM t"})[0]) == "[[2231]]");
}

TEST_CASE_METHOD(RemoteFile, "a remote CSV file is read like a local one, or by DuckDB if it is large", "[.remote]") {
  const auto read_remote = [&](const std::string& content, const std::string& options) {
    util::write_file(util::environment("REMOTE_FILES") + "/shop/saved.csv", content);
    charter(fmt::format("sources:\n  t: {{type: csv, path: 'https://127.0.0.1:{}/shop/saved.csv', options: {{{}}}}}\n",
                        util::environment("REMOTE_HTTPS_PORT"), options));
    return rows_of(ask({"SELECT sum(n), count(*) FROM t"})[0]);
  };
  environment["SSL_CERT_FILE"] = util::environment("REMOTE_CERTIFICATE");
  CHECK(read_remote("item,n\r\nth\xE9,5 \x80\n  \npot,2 \x80\rTotal,7 \x80", "encoding: windows-1252") == "[[7,2]]");
  std::string large = "item,n\n";
  for (int i = 0; i < 7'000; ++i) large += fmt::format("{},$1\n", std::string(10'000, ' '));
  CHECK(read_remote(large, "") == "[[7000,7000]]");
}

TEST_CASE_METHOD(RemoteFile, "a workbook's late text, sheets and faults", "[.remote]") {
  workbook("[['id', 'v']] + [[i, i] for i in range(3000)] + [[-1, 'soon']]");
  CHECK(rows_of(ask({"SELECT v FROM t WHERE id = -1"})[0]) == R"([["soon"]])");
  workbook("[['id']] + [[i] for i in range(300)] + [[-1, 'late']]");
  CHECK(rows_of(ask({"FROM t WHERE id = -1"})[0]) == R"([[-1,"late"]])");
  workbook("[['v'], [timedelta(hours=12)], [timedelta(hours=36)]]");
  CHECK(rows_of(ask({"FROM t"})[0]) == "[[0.5],[1.5]]");
  workbook(GENERATE("[['v'], [date(2024, 1, 5)], [30]]", "[['v'], [0], [date(2024, 1, 5)]]"));
  CHECK_THAT(rejection(), says("column A mixes dates with plain numbers"));
  workbook("[['v', 'w']]");
  CHECK(rows_of(ask({"SELECT count(w) FROM t"})[0]) == "[[0]]");
  workbook("[['v'], [5]]", "sheet: Data", "sheet = book.create_sheet('Data')");
  CHECK(rows_of(ask({"FROM t"})[0]) == "[[5]]");
  charter("sources:\n  t: {type: excel, path: t.xlsx}\n");
  CHECK_THAT(rejection(), says("the sheet is empty"));
  charter("sources:\n  t: {type: excel, path: t.xlsx, options: {sheet: Dat}}\n");
  CHECK_THAT(rejection(), says("\"Dat\" not found"));
  charter("sources:\n  t: {type: excel, path: orders.csv}\n");
  CHECK_THAT(rejection(), says("not an .xlsx workbook"));
}

TEST_CASE_METHOD(RemoteFile, "a file over HTTPS answers a case, and its address's key is never shown", "[.remote]") {
  const std::string type = GENERATE("csv", "parquet", "json");
  publish("orders." + type);
  environment["KEY"] = "PLANTED";
  const auto source = [&](const std::string& file) {
    charter(fmt::format("sources:\n  orders: {{type: {0}, path: 'https://127.0.0.1:{1}/shop/{2}.{0}?key=${{KEY}}'}}\n",
                        type, util::environment("REMOTE_HTTPS_PORT"), file));
  };
  source("orders");
  CHECK_THAT(rejection(), says("cannot read https://127.0.0.1") && !says("PLANTED"));
  environment["SSL_CERT_FILE"] = util::environment("REMOTE_CERTIFICATE");
  const Result result = eval();
  CHECK(result.verdicts() == "pass");
  CHECK_THAT(everything_told(*this, result), !says("PLANTED"));
  source("missing");
  CHECK_THAT(rejection(), says("404") && !says("PLANTED"));
  source("personal-orders");
  CHECK(rows_of(ask({"SELECT email FROM orders LIMIT 1"})[0]) == R"([["•••"]])");
}

TEST_CASE_METHOD(RemoteFile, "a pattern in a bucket answers a case, with signed requests", "[.remote]") {
  const std::string type = GENERATE("csv", "parquet");
  publish("part." + type);
  write(".env", "KEY_ID=PLANTED-id\nSECRET=PLANTED-secret\n");
  charter(
      fmt::format("sources:\n  orders: {{type: {0}, path: 's3://shop/part*.{0}', credentials: {{key_id: '${{KEY_ID}}', "
                  "secret: '${{SECRET}}', region: eu-west-1, endpoint: 'http://127.0.0.1:{1}'}}}}\n",
                  type, util::environment("REMOTE_S3_PORT")));
  const Result result = eval();
  CHECK(result.verdicts() == "pass");
  CHECK_THAT(everything_told(*this, result), !says("PLANTED"));
  environment["SECRET"] = "PLANTED-wrong";
  CHECK_THAT(rejection(), says("403") && !says("PLANTED"));
}

}  // namespace datacharter::test
