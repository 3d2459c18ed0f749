#include "bench/scenes.hpp"

#include <fmt/core.h>

#include "datacharter/store/sqlite.hpp"

namespace datacharter::test {

namespace {

/// `pattern` for each number from 1, which replaces every '@'.
std::string repeated(const std::string& pattern, size_t count) {
  std::string text;
  for (size_t n = 1; n <= count; ++n) text += util::replace_all(pattern, "@", std::to_string(n));
  return text;
}

std::string visits(size_t rows) {
  return "visit,clinic,minutes,note\n" + repeated("@,ward @,@.5,\"seen, and sent home\"\n", rows);
}

void write_base(const Folder& folder, size_t rows = 500) {
  folder.write("visits.csv", visits(rows));
  folder.write("charter.yaml",
               "version: 1\nsources:\n  visits: {type: csv, path: visits.csv, pii: {visits: [note]}}\n"
               "tests:\n  once: {type: unique, relation: visits, column: visit}\n");
}

/// The scripted model runs each question as SQL. That is the reference too, unless one is given.
void write_cases(const Folder& folder, const std::string& sql, size_t count, const std::string& reference = "") {
  const std::string one =
      fmt::format("  - id: c@\n    question: {}\n    expect:\n      - type: result_matches\n        sql: {}\n", sql,
                  reference.empty() ? sql : reference);
  folder.write("evals/main.yaml", "version: 1\ncases:\n" + repeated(one, count));
}

void many_cases(const Folder& folder, size_t size) {
  write_base(folder);
  write_cases(folder, "SELECT visit % 3, max(minutes) + @ FROM visits GROUP BY 1", size);
  folder.write("sheet.csv", "question,sql\n" + repeated("How long was visit @?,SELECT @\n", size));
}

void many_tables(const Folder& folder, size_t size) {
  for (size_t n = 1; n <= size; ++n) folder.write(fmt::format("data/t{}.csv", n), visits(50));
  write_cases(folder, "SELECT count(*) FROM t@", 5);
}

void many_rows(const Folder& folder, size_t size) {
  write_base(folder, size);
  write_cases(folder, "SELECT sum(minutes) FROM visits WHERE visit % @ = 0", 5);
}

void json_rows(const Folder& folder, size_t size) {
  folder.write("visits.jsonl", repeated("{\"visit\": @, \"clinic\": {\"ward\": \"w@\"}, \"minutes\": @.5}\n", size));
  folder.write("charter.yaml", "version: 1\nsources:\n  visits: {type: json, path: visits.jsonl}\n");
  write_cases(folder, "SELECT sum(minutes) FROM visits WHERE visit % @ = 0", 5);
}

void long_result(const Folder& folder, size_t size) {
  write_base(folder, size);
  write_cases(folder, "SELECT visit, clinic, minutes * @ FROM visits", 3);
}

void wide_result(const Folder& folder, size_t size) {
  write_base(folder);
  write_cases(folder, "SELECT " + repeated("visit % @, ", size) + "@ FROM visits", 3);
}

void long_transcript(const Folder& folder, size_t size) {
  write_base(folder);
  folder.write("evals/main.yaml",
               "version: 1\ncases:\n  - id: c1\n    question: SELECT 0\n    expect: [{type: result_scalar, equals: "
               "0}]\n    then:\n" +
                   repeated("      - {question: SELECT @, expect: [{type: result_scalar, equals: @}]}\n", size));
}

void many_guides(const Folder& folder, size_t size) {
  write_base(folder);
  write_cases(folder, "SELECT @", 10);
  for (size_t n = 1; n <= size; ++n)
    folder.write(fmt::format("guides/{}.md", n), repeated("Ward @ closes early.\n", 50));
}

void write_cases_that_write(const Folder& folder, size_t size) {
  write_base(folder);
  folder.write("evals/main.yaml",
               "version: 1\ncases:\n" +
                   repeated("  - question: CREATE TABLE t@ AS SELECT visit FROM visits\n    class: write\n    "
                            "expect: [{type: table_built, table: t@, row_count: 500}]\n",
                            size));
}

void tool_calls(const Folder& folder, size_t size) {
  write_base(folder);
  folder.write(
      "calls",
      repeated(
          R"({"jsonrpc": "2.0", "id": @, "method": "tools/call", "params": {"name": "query", "arguments": {"sql": "SELECT max(minutes) + @ FROM visits"}}})"
          "\n",
          size));
}

void agent_trials(const Folder& folder, size_t size) {
  write_base(folder);
  write_cases(folder, "SELECT @", size);
  folder.write("agent.sh", R"sh(curl -sf "$DATACHARTER_MCP_URL" -H 'Content-Type: application/json' -d \
  '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "query", "arguments": {"sql": "'"$(cat)"'"}}}')sh");
}

void many_columns(const Folder& folder, size_t size) {
  folder.write("wide.csv",
               "id" + repeated(",c@", size - 1) + "\n" +
                   repeated("@" + repeated(",1.5", size / 2) + repeated(",ward", (size / 2) - 1) + "\n", 20));
  folder.write("charter.yaml", "version: 1\nsources:\n  wide: {type: csv, path: wide.csv}\n");
  write_cases(folder, "SELECT sum(c@) FROM wide", 5);
}

void long_guide(const Folder& folder, size_t size) {
  write_base(folder);
  write_cases(folder, "SELECT @", 200);
  folder.write("guides/wards.md", repeated("Ward @ closes early, so its visits count for the day before.\n", size));
}

void sqlite_tables(const Folder& folder, size_t size, const std::string& settings) {
  store::SqliteFile(folder.path("shop.sqlite"))
      .execute_script("BEGIN;" +
                      repeated("CREATE TABLE t@ (id INTEGER PRIMARY KEY, label TEXT, amount REAL, made_on TEXT);"
                               "INSERT INTO t@ VALUES (1, 'a', 1.5, '2026-01-05'), (2, 'b', @.5, '2026-02-05');",
                               size) +
                      "COMMIT");
  folder.write("charter.yaml", settings + "\nversion: 1\nsources:\n  shop: {type: sqlite, path: shop.sqlite}\n");
  write_cases(folder, "SELECT count(*) FROM t@", 5);
}

void dbt_models(const Folder& folder, size_t size) {
  sqlite_tables(folder, size, "engine: duckdb\ndbt_project: .");
  std::string nodes = repeated(
      R"("model.shop.t@": {"resource_type": "model", "package_name": "shop", "name": "t@", "database": "shop", "schema": "main", )"
      R"("path": "t@.sql", "description": "Sales of shop @.", "raw_code": "select id, label, amount, made_on from {{ ref('t1') }}", )"
      R"("columns": {"label": {"name": "label", "description": "Who bought.", "meta": {"pii": true}}}},)",
      size);
  nodes.pop_back();
  folder.write("dbt_project.yml", "name: shop\n");
  folder.write("target/manifest.json",
               R"({"metadata": {"project_name": "shop", "adapter_type": "duckdb"}, "nodes": {)" + nodes + "}}");
}

constexpr const char* k_filtered = "SELECT sum(minutes) + @ FROM visits WHERE visit > 100 AND clinic <> 'ward 300'";

/// Each pass is right and is not the reference's SQL, so that it is tested for luck in full.
void reworded_passes(const Folder& folder, size_t cases, size_t rows) {
  write_base(folder, rows);
  write_cases(folder, "SELECT sum(if(visit > 100, minutes, NULL)) + @ FROM visits WHERE clinic NOT IN ('ward 300')",
              cases, k_filtered);
}

void failures(const Folder& folder, size_t cases, size_t rows) {
  write_base(folder, rows);
  write_cases(folder, "SELECT sum(minutes) + @ FROM visits WHERE visit > 100", cases, k_filtered);
}

void small_suite(const Folder& folder, size_t /*size*/) {
  write_base(folder);
  write_cases(folder, "SELECT @", 20);
}

}  // namespace

const std::vector<Scene>& scenes() {
  // The gate makes a wrong answer a failed measurement.
  static const Scene::Step eval = {"eval", "eval --threshold 1"};
  static const Scene::Step eval_again = {"eval again", eval.command};
  static const Scene::Step no_luck = {"eval --lucky off", "eval --lucky off --threshold 1"};
  static const Scene::Step with_luck = {"eval --lucky fail", "eval --lucky fail --threshold 1"};
  static const Scene::Step no_causes = {"eval --causes off", "eval --causes off"};
  static const std::vector<Scene> all = {
      {"cases",
       500,
       many_cases,
       {{"eval --record", "eval --threshold 1 --record r.jsonl"},
        {"eval --replay", "eval --threshold 1 --replay r.jsonl"},
        {"eval --reuse --baseline", "eval --reuse --baseline last --fail-on-regression"},
        {"check", "check"},
        {"runs show, 4 reports", "runs show last --json a --junit b --markdown c --html d"},
        {"runs diff", "runs diff last last"},
        {"runs export", "runs export last -o run.zip"},
        {"eval --shard", "eval --shard 1/1 --json shard.json"},
        {"runs merge", "runs merge shard.json --threshold 1"},
        {"API: a run, to its end", "/runs /runs/last/events"},
        {"API: that run's page", "/runs/last"},
        {"import", "import sheet.csv"}}},
      {"tables",
       100,
       many_tables,
       {{"init", "init"}, {"eval", "eval --suite main --threshold 1"}, {"drift", "drift"}, {"draft", "draft"}}},
      {"columns", 1000, many_columns, {eval, eval_again}},
      {"guide-lines", 3200, long_guide, {eval}},
      {"sqlite-tables",
       500,
       [](const Folder& folder, size_t size) { sqlite_tables(folder, size, "engine: shop"); },
       {eval, eval_again}},
      {"sqlite-in-duckdb",
       500,
       [](const Folder& folder, size_t size) { sqlite_tables(folder, size, "engine: duckdb"); },
       {eval, eval_again}},
      {"dbt-models", 200, dbt_models, {eval, {"eval --compare-docs", "eval --compare-docs --threshold 1"}}},
      {"passes",
       100,
       [](const Folder& folder, size_t size) { reworded_passes(folder, size, 500); },
       {no_luck, with_luck, {"API: a run, to its end", "/runs /runs/last/events"}}},
      {"rows-passed",
       200'000,
       [](const Folder& folder, size_t size) { reworded_passes(folder, 100, size); },
       {{"check", "check --no-weak-cases"}, no_luck, with_luck}},
      {"failures",
       100,
       [](const Folder& folder, size_t size) { failures(folder, size, 500); },
       {no_causes,
        {"eval", "eval"},
        {"eval --baseline --markdown", "eval --reuse --baseline last --markdown a"},
        {"API: that run's page", "/runs/last"},
        {"improve", "improve"}}},
      {"rows-failed",
       200'000,
       [](const Folder& folder, size_t size) { failures(folder, 100, size); },
       {{"check", "check --no-weak-cases"}, no_causes, {"eval", "eval"}}},
      {"rows", 200'000, many_rows, {eval, eval_again, {"test", "test"}}},
      {"json-rows", 100'000, json_rows, {eval, eval_again}},
      {"result-rows", 15'000, long_result, {eval}},
      {"result-columns", 50, wide_result, {eval}},
      {"follow-ups", 10, long_transcript, {eval, {"API: the transcript", "/runs/last/tasks/c1/transcript"}}},
      {"guides",
       5,
       many_guides,
       {{"eval --compare-guides", "eval --compare-guides --threshold 1"},
        {"eval --ablate", "eval --ablate --threshold 1"}}},
      {"write-cases", 20, write_cases_that_write, {eval}},
      {"mcp-calls", 300, tool_calls, {{"mcp", "mcp <calls"}}},
      {"agent-trials", 30, agent_trials, {{"eval --agent", "eval --agent 'sh agent.sh' --threshold 1"}}},
      {"runs",
       100,
       small_suite,
       {eval,
        eval_again,
        {"eval --history", "eval --history"},
        {"runs list", "runs list"},
        {"API: the first view", "/availability /config /tasks /runs?limit=20 /accuracy /runs/last"}},
       true},
  };
  return all;
}

}  // namespace datacharter::test
