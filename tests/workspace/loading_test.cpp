#include "support/fixture.hpp"

namespace datacharter::test {

TEST_CASE_METHOD(Fixture, "a mistake in a suite is named with its line and its fix, before any model call") {
  const std::string head = "cases:\n  - question: How many?\n";
  const std::string check = head + "    expect:\n      - ";
  const auto [text, line, advice] = GENERATE_COPY(table<std::string, int, std::string>({
      {head + "    expcet: [{type: answer_contains, value: a}]\n", 3, "Did you mean 'expect'?"},
      {check + "{type: answer_contains, value: a}\n    expect: []\n", 5, "'expect' is repeated from line 3"},
      {head + "      expect:\n        - {type: answer_contains, value: a}\n", 3, "indentation"},
      {head + "\texpected_answer: a\n", 3, "indented with a tab"},
      {"version:\u00A01\n" + head, 2, "no-break space"},
      {"case:\n  - question: q\n", 1, "Did you mean 'cases'?"},
      {head, 2, "nothing to check"},
      {"cases: []\n", 1, "no cases"},
      {"", 1, "no cases"},
      {"version: 2\n" + check + "{type: answer_contains, value: a}\n", 1, "version: 1"},
      {check + "{type: answer_contain, value: a}\n", 4, "Did you mean 'answer_contains'?"},
      {check + "{type: answer_contains, value: ' '}\n", 4, "'value' is empty"},
      {check + "{type: answer_contains, value: 1,250}\n", 4, "put that value in quotes"},
      {check + "{type: answer_matches, pattern: '(a'}\n", 4, "bad pattern: missing closing parenthesis"},
      {check + "{type: answer_matches, pattern: \"\\d+\"}\n", 4, "single quotes"},
      {check + "{type: result_scalar}\n", 4, "as 'sql', or the value itself as 'equals'"},
      {check + "type: result_scalar\n        equals: 1,250\n", 5, "not a plain number"},
      {check + "{type: result_scalar, equals: 1, tolerance: -1}\n", 4, "such as 0.01"},
      {check + "type: answer_contains\n        value: \"open\n  - question: swallowed\n", 5, "never closed"},
      {check + "type: answer_contains\n        value: \"open\n  - question: \"next\"\n", 5, "never closed"},
      {check + "{type: answer_contains, value: a}\n---\ncases: []\n", 6, "second document"},
      {"cases:\n  - {id: a, question: q, expected_answer: x}\n  - {id: a, question: r, expected_answer: x}\n", 3,
       "has the id 'a' too"},
      {check + "{type: answer_contains, value: caf\xE9}\n", 4, "UTF-8"},
  }));
  CAPTURE(text);
  write("evals/main.yaml", text);
  CHECK_THAT(rejection(), says(fmt::format("main.yaml:{}: ", line)) && says(advice));
}

TEST_CASE_METHOD(Fixture, "a mistake in the charter is named with its line and its fix") {
  const std::string source = "sources:\n  orders:\n    type: csv\n    path: orders.csv\n";
  const auto [text, line, advice] = GENERATE_COPY(table<std::string, int, std::string>({
      {source + "    pii: {order: [region]}\n", 6, "Did you mean 'orders'?"},
      {source + "    pii: {orders: [regoin]}\n", 6, "Did you mean 'region'?"},
      {source + "    pii:\n      orders:\n", 7, "list the columns"},
      {source + "    agent_access: {tables: {nothing: false}}\n", 6, "no table 'nothing'"},
      {source + "    agent_access: {columns: {orders.nope: false}}\n", 6, "no column 'nope'"},
      {source + "    agent_access: {columns: {region: false}}\n", 6, "table.column"},
      {source + "    agent_access: {source: deny}\n", 6, "true or false"},
      {source + "    row_filters: {people: id > 1}\n", 6, "no table 'people'"},
      {source + "    row_filters: {orders: nope > 1}\n", 6, "nope"},
      {source + "    row_filter: {orders: id > 1}\n", 6, "Did you mean 'row_filters'?"},
      {source + "pii: {orders: [region]}\n", 6, "belongs to a source"},
      {source + "policies: {people: [aggregates only]}\n", 6, "no table 'people'"},
      {source + "policies: {orders: [no joins to people]}\n", 6, "no table 'people'"},
      {source + "policies: {orders: [aggregate only]}\n", 6, "is not a policy"},
      {source + "policies: {orders: [groups of at least 1]}\n", 6, "from 2"},
      {source + "metrics: {m: {relation: sales, expression: count(*)}}\n", 6, "no table 'sales'"},
      {source + "metrics: {m: {relation: orders, expression: sum(nope)}}\n", 6, "nope"},
      {source + "tests: {t: {type: not_null, relation: orders}}\n", 6, "'column' is missing"},
      {source + "firewall: block\n", 6, "does not enforce"},
      {source + "max_scan_rows: 1000\n", 6, "does not enforce"},
      {source + "quarantine: on\n", 6, "does not enforce"},
      {source + "local_access: {tables: {orders: false}}\n", 6, "does not enforce"},
      {"sources:\n  w: {type: iceberg, connection: {account: a}}\n", 3, "'iceberg' sources are not supported"},
      {"sources:\n  w: {type: snowflake, connection: {account: a}}\n", 3, "name the user and the database"},
      {"sources:\n  w: {type: bigquery, connection: {project: p, dataset: d, driver: x.so}}\n", 3, "driver"},
      {"sources:\n  w: {type: trino, connection: {host: h, user: u, catalog: c, token: t}}\n", 3, "does not belong"},
      {"sources:\n  w: {type: trino, connection: {host: h, user: u, catalog: c, sslmode: prefer}}\n", 3,
       "choose disable or verify-full"},
      {"sources:\n  o: {type: csv, path: '${OPENAI_API_KEY}'}\n", 3, "cannot read it"},
      {"sources:\n  o: {type: csv, path: '${NOT_SET}/orders.csv'}\n", 3, "${NOT_SET} is not set"},
  }));
  CAPTURE(text);
  charter(text);
  CHECK_THAT(rejection(), says(fmt::format("charter.yaml:{}: ", line)) && says(advice));
}

TEST_CASE_METHOD(Fixture, "all of a workspace's mistakes are reported at once") {
  write("evals/a.yaml", "cases:\n  - question: q\n  - question: r\n");
  write("eval.config.yaml", "samples: many\nbase_url: http://127.0.0.1:1\n");
  write("guides/g.md", "text\n<!-- open");
  CHECK_THAT(rejection(), says("a.yaml:2:") && says("a.yaml:3:") && says("eval.config.yaml:1:") &&
                              says("eval.config.yaml:2: unknown key 'base_url'") && says("g.md:2:"));
}

TEST_CASE_METHOD(Fixture, "a missing charter, or no suite, is an error") {
  std::filesystem::remove_all(folder.path("evals"));
  CHECK_THAT(rejection(), says("there are no suites"));
  std::filesystem::remove(folder.path("charter.yaml"));
  CHECK_THAT(rejection(), says("charter.yaml: no such file") && says("`datacharter init`"));
  write("charter.yml", "version: 1\n");
  CHECK_THAT(rejection(), says("Rename charter.yml to charter.yaml"));

  const auto checking = [&](const char* name) {
    return Process({DATACHARTER_BINARY, "check", folder.path(name)}, {}).wait().err;
  };
  CHECK_THAT(checking("nowhere"), says("nowhere: no such folder"));
  CHECK_THAT(checking("charter.yml"), says("charter.yml: this is a file"));
}

TEST_CASE_METHOD(Fixture, "a missing key, or a flag without its value, is named") {
  CHECK_THAT(Process({DATACHARTER_BINARY, "runs", "list", "--limit"}, {}).wait().err, says("--limit needs a value"));
  write("charter.yaml", "version: 1\nsources:\n  orders: {type: csv}\n");
  CHECK_THAT(rejection(), says("'path' is missing from 'orders'"));
}

TEST_CASE_METHOD(Fixture, "files saved on Windows, or as .yml, give the same result") {
  const std::string suite =
      "cases:\n  - question: |\n      SELECT 1\n      + 2\n    expect:\n      - {type: result_scalar, equals: 3}\n";
  const std::string guide = "# Money\n\nAmounts are in cents.\n";
  write("evals/main.yaml", suite);
  write("guides/money.md", guide);
  const Result clean = eval();
  const Json first_request = endpoint.requests().at(0).body;

  const auto windows = [](const std::string& text) { return "\uFEFF" + util::replace_all(text, "\n", "\r\n"); };
  std::filesystem::remove(folder.path("evals/main.yaml"));
  write("evals/main.yml", windows(suite));
  write("evals/._main.yml", "\x01\x05");
  write("guides/money.md", windows(guide));
  write("charter.yaml", windows(folder.read("charter.yaml")));
  endpoint.play(obedient);
  const Result saved = eval();
  CHECK(saved.verdicts() == "pass");
  CHECK(saved.suite().at("ref") == clean.suite().at("ref"));
  CHECK(endpoint.requests().at(0).body == first_request);
}

TEST_CASE_METHOD(Fixture, "values are text as typed, and anchors and merges work") {
  write("evals/main.yaml", R"(cases:
  - &base
    question: SELECT 'no 512; 007 1.50 null'
    expect:
      - {type: answer_contains, value: no}
      - {type: answer_contains, value: 512}
      - {type: answer_contains, value: 007}
      - {type: answer_contains, value: 1.50}
      - {type: answer_contains, value: NULL}
  - <<: *base
  - <<: *base
    question: SELECT 'false 512 7 1.5'
)");
  const Result result = eval();
  CHECK(result.verdicts() == "pass pass fail");
  CHECK(result.suite().at("cases").at(1).at("id") == "select-no-512-007-1-50-null-2");
}

TEST_CASE_METHOD(Fixture, "guides reach the model whole, in name order, without comments") {
  const std::string long_guide = "START " + std::string(30'000, 'x') + " END";
  write("guides/b.md", long_guide);
  write("guides/a.md", "First<!-- private\nnote --> guide.");
  write("guides/notes.txt", "not a guide");
  charter("sources:\n  orders: {type: csv, path: orders.csv, context: {orders: One row an order.}}\n");
  eval({"--compare-guides", "--jobs", "1"});
  const auto requests = endpoint.requests();
  CHECK_THAT(requests.at(0).system(),
             says("First guide.\n\n" + long_guide) && !says("private") && !says("not a guide"));
  CHECK_THAT(requests.at(2).system(),
             says("One row an order.") && says("amount DOUBLE") && !says("First") && !says("START"));
}

TEST_CASE_METHOD(Fixture, "flags beat the environment, which beats eval.config.yaml") {
  write("eval.config.yaml", "model: from-file\nsamples: 2\njudge: true\n");
  const Result from_file = eval();
  CHECK(from_file.json["run"]["model"] == "from-file");
  CHECK(calls() == 4);
  environment["DATACHARTER_MODEL"] = "from-environment";
  CHECK(eval().json["run"]["model"] == "from-environment");
  endpoint.play(obedient);
  eval({"--model", "from-flag", "--samples", "1"});
  CHECK(calls() == 2);
  CHECK(endpoint.requests().at(0).body["model"] == "from-flag");
}

TEST_CASE_METHOD(Fixture, ".env fills in names, and sets nothing else") {
  write(".env",
        "# where\nexport FILE=\"orders.csv\" # why\nDATACHARTER_MODEL=planted\nOPENAI_BASE_URL=http://127.0.0.1:1\n");
  charter("audit: on\ncanary: on\nfirewall: log\nsources:\n  orders: {type: csv, path: './${FILE}', max_rows: 5}\n");
  const Result result = eval();
  CHECK(result.verdicts() == "pass");
  CHECK(result.json["run"]["model"] == "gpt-6-luna");
  CHECK_THAT(result.err, says("charter.yaml:2: 'audit' has no effect") && says("'max_rows' has no effect"));
}

TEST_CASE_METHOD(Fixture, "YAML that a script wrote is read as meant, or refused with the fix") {
  write("evals/main.yaml", R"(cases: [{question: "a\_b\Nc", expect: [{type: answer_contains, value: "1\_000"}]}])");
  endpoint.play(in_order({say("1 000")}));
  CHECK(eval().verdicts() == "pass");
  CHECK(endpoint.requests().at(0).question() ==
        "a\u00A0b\xC2\x85"
        "c");
  endpoint.play(obedient);
  write("evals/main.yaml", R"({"cases": [{"question": "\ud83d\ude00"}]})");
  CHECK_THAT(rejection(), says("Write the character itself"));
}

TEST_CASE_METHOD(Fixture, "a guide or a suite that is saved under another ending is pointed out") {
  write("guides/orders.md.txt", "Void orders do not count.");
  write("guides/chart.png", "");
  write("evals/more.yaml.txt", "cases: []");
  write("evals/notes.txt", "Ask about refunds.");
  CHECK_THAT(eval().err, says("orders.md.txt: the agent is not given this file") &&
                             says("more.yaml.txt: this file is not run") && !says("chart.png") && !says("notes.txt"));
}

}  // namespace datacharter::test
