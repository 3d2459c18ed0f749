#include "fuzz/parsers.hpp"

#include <nlohmann/json.hpp>

#include <bit>

#include "../../src/client/postgres_values.hpp"
#include "../../src/client/trino_values.hpp"
#include "datacharter/agent/mcp.hpp"
#include "datacharter/answer/answer.hpp"
#include "datacharter/author/question_import.hpp"
#include "datacharter/diagnose/diagnoser.hpp"
#include "datacharter/draft/drafting_model.hpp"
#include "datacharter/draft/guide_text.hpp"
#include "datacharter/duck/dialect.hpp"
#include "datacharter/engine/engine.hpp"
#include "datacharter/govern/mask_guard.hpp"
#include "datacharter/grade/judge.hpp"
#include "datacharter/model/final_text.hpp"
#include "datacharter/model/provider.hpp"
#include "datacharter/model/text_call.hpp"
#include "datacharter/sniff/csv_layout.hpp"
#include "datacharter/sniff/csv_reader.hpp"
#include "datacharter/sniff/personal_names.hpp"
#include "datacharter/sniff/personal_values.hpp"
#include "datacharter/sniff/value_shape.hpp"
#include "datacharter/sql/constraints.hpp"
#include "datacharter/sql/lineage.hpp"
#include "datacharter/sql/outline.hpp"
#include "datacharter/sql/output_columns.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/sql/write_statement.hpp"
#include "datacharter/store/sqlite.hpp"
#include "datacharter/util/unicode.hpp"
#include "datacharter/warehouse/governed_sql.hpp"
#include "support/folder.hpp"

namespace datacharter::test {

namespace {

void feed_reply(const std::string& body) {
  for (const model::Provider* provider :
       {&model::chat_completions(), &model::ollama_chat(), &model::openai_responses(), &model::anthropic_messages()}) {
    for (const long status : {400, 429})
      require(std::holds_alternative<model::ProviderError>(provider->read({status, {}, body})),
              "a refusal is no reply");
    const model::Provider::Outcome outcome = provider->read({200, {}, body});
    const auto* reply = std::get_if<record::Reply>(&outcome);
    if (!reply) continue;
    require(reply->usage.input >= 0 && reply->usage.output >= 0 && reply->usage.cost.value_or(0) >= 0,
            "usage is not negative");
    const record::Turn turn{*reply, {reply->calls.size(), record::ToolResult()}};
    provider->request({provider, "m", Json::object(), true}, {"system", "question", {&turn, 1}});
    record::Usage sum = reply->usage;
    sum += reply->usage;
    require(model::final_text(reply->text).size() <= reply->text.size(), "the final text is part of the message");
  }
}

void feed_sql(const std::string& sql) {
  // It comes out of JSON or a checked file, and so is UTF-8.
  if (Json::parse(util::dump(sql)) != sql) return;
  const std::string plain = sql::without_comments(sql);
  require(sql::without_comments(plain) == plain, "no comment is left");
  sql::may_vary(sql);
  sql::reads_files(sql);
  sql::words_in(sql);
  if (sql.find('\0') == std::string::npos) {
    require(sql::tokens_of(sql::quote_text(sql)).size() == 1, "quoted text is one token");
    require(sql::tokens_of(sql::quote_name(sql)).size() == 1, "a quoted name is one token");
  }
  may_refuse([&] {
    for (const auto& statement : sql::split_statements(sql)) {
      if (sql::begins_as_query(statement)) continue;
      sql::check_write(statement);
      sql::reading_part(statement);
      sql::with_target_resolved(statement, [](const util::Strings& path) { return path; });
    }
    author::alternatives_in(sql, true);
  });
}

void feed_tree(const std::string& text) {
  static duck::Instance instance("");
  static duck::Connection connection(instance);
  static const workspace::Source source{.name = "s"};
  static const sql::Catalog catalog({{.source = &source, .table = "t", .columns = {{"a"}, {"b", "VARCHAR", true}}}});
  const duck::Dialect dialect(connection);
  may_refuse([&] {
    sql::trace_view(dialect, text, [](const util::Strings& path) { return catalog.find(path); });
    const sql::Query query = sql::guard(dialect.parse(text), dialect, catalog);
    const sql::Resolution names(query);
    for (const sql::Field& field : names.fields()) {
      for (const sql::Field* input : field.inputs) require(input->index < field.index, "a field follows its inputs");
    }
    sql::output_columns(query, {{"a"}});
    sql::break_ties(query.tree, dialect, sql::Ties::every_limit, 1, true);
    sql::Outline(text, query, dialect).text_of({});
    govern::check_masks(query);
  });
}

/// Whatever is sent must parse again, and read the protected table only through its governed SELECT.
void feed_server_sql(const std::string& text) {
  static const workspace::Source source{.name = "s"};
  static const sql::Catalog catalog({{.source = &source,
                                      .schema = "x",
                                      .table = "t",
                                      .columns = {{.name = "a", .in_key = true}, {"b", "VARCHAR", true}},
                                      .raw = "x.t",
                                      .server_path = {"", "x", "t"},
                                      .in_search_path = true}});
  using enum workspace::SourceType;
  for (const auto type : {sqlite, postgres, mysql, trino, snowflake, bigquery, mssql}) {
    const warehouse::ServerDialect dialect(type, [](const sql::Node&) { return true; });
    dialect.split_statements(text);
    try {
      const sql::Query query = sql::guard(dialect.parse(text), dialect, catalog);
      sql::column_reads(query);
      sql::break_ties(query.tree, dialect, sql::Ties::every_limit, 1, true);
      const sql::Query sent = sql::guard(
          dialect.parse(warehouse::sql_to_send(query, dialect, warehouse::Rules::applied)), dialect, catalog);
      require(sent.reads.size() == query.reads.size(), "each table is read as often as it was named");
      require(govern::check_masks(sent).empty(), "what is sent selects no masked column");
    } catch (const sql::Refusal& refusal) {
      require(dynamic_cast<const govern::MaskRefusal*>(&refusal) == nullptr, "what is sent uses no masked column");
    }
  }
}

/// The first line is a reference, and the rest is an agent's query.
void feed_diagnosis(const std::string& text) {
  static const Folder folder;
  static const workspace::Workspace workspace = [] {
    store::SqliteFile(folder.path("s.db"))
        .execute_script(
            "CREATE TABLE t (id INTEGER PRIMARY KEY, a TEXT UNIQUE, d DATE); CREATE TABLE u (t INTEGER, n REAL);"
            "INSERT INTO t VALUES (1, 'x', '2026-01-31'), (2, 'y', NULL); INSERT INTO u VALUES (1, 1.5), (1, -2), (2, "
            "4)");
    folder.write("charter.yaml", "version: 1\nengine: s\nsources:\n  s: {type: sqlite, path: s.db}\n");
    folder.write("eval.config.yaml", "query_timeout: 1\n");
    folder.write("evals/e.yaml", "cases: [{question: q, expect: [{type: answer_contains, value: some}]}]");
    return workspace::load_workspace(folder.path());
  }();
  static const auto data = engine::open_dataset(workspace);
  if (Json::parse(util::dump(text)) != text) return;
  sql::constraints_in({text}, data->dialect());
  const size_t line_end = std::min(text.find('\n'), text.size());
  workspace::Case eval_case;
  eval_case.expect = {{"result_matches", workspace::ResultMatches{.sql = {text.substr(0, line_end)}, .ordered = true}}};
  workspace::Diagnostics diagnostics;
  const grade::References references({&eval_case}, *data, diagnostics);
  if (diagnostics.error_count() > 0) return;
  const record::Transcript transcript{.queries = {data->query(text.substr(line_end)).query}};
  const grade::Evidence evidence{"", "", transcript.queries, eval_case, references, *data};
  diagnose::Diagnoser diagnoser(*data);
  diagnoser.find_luck(eval_case, evidence, transcript, false);
  require(!diagnoser.find_causes(eval_case, evidence, true).empty(), "a failure has a cause");
  size_t queries = 10;
  diagnose::find_weak_spots(eval_case, eval_case.expect[0], references, *data, queries);
}

void feed_numbers(const std::string& prose) {
  for (const auto& number : answer::numbers_in(prose)) {
    require(answer::states(number, compare::written_scalar({number.text()}), std::nullopt), "a number states itself");
    answer::states(number, compare::written_scalar({"1234.5"}), workspace::Tolerance{"1", true});
  }
}

/// The first line is the question, and the rest the answer.
void feed_answer(const std::string& text) {
  if (util::first_invalid_utf8(text) != std::string::npos) return;
  const std::string question = text.substr(0, text.find('\n'));
  const std::string answer = text.substr(question.size());
  const compare::Scalar expected = compare::written_scalar({"26"});
  const auto is_expected = [&](answer::StatedNumber number) {
    number.negative = false;
    return answer::states(number, expected, std::nullopt);
  };
  if (answer::find_number(question, answer, expected, std::nullopt).role)
    require(std::ranges::any_of(answer::numbers_in(answer), is_expected), "a number is never made up");
  answer::find_number(question, answer, compare::written_scalar({"0"}), std::nullopt);
  answer::has_text(answer, question);
  require(answer::has_text(answer + " north ", "North"), "no markup hides a word from answer_excludes");
}

void feed_message(const std::string& message) {
  if (model::find_text_call(message, {"query"}) == model::TextCall::sound)
    require(util::contains_any(model::final_text(message) + message, {"query", "\\u"}), "a sound call names a tool");
  const std::string text = model::final_text("<think>\x01</think>" + util::replace_all(message, "\x01", ""));
  require(!util::has(text, '\x01'), "reasoning stays out of the final text, whatever follows it");
}

void feed_csv(const std::string& text) {
  // The file's reader has checked the encoding.
  if (util::first_invalid_utf8(text) != std::string::npos) return;
  for (const auto& value : util::split(text, ';')) {
    const sniff::shape::Bits shape = sniff::shape::of(value);
    require(std::has_single_bit(shape & sniff::shape::k_shapes), "a value has one shape");
    require(shape != sniff::shape::k_integer || util::parse_integer(util::trim(value)), "an integer is one");
    sniff::trait::of(value);
    sniff::trait::spans_in(value);
    sniff::clue_in(value, sniff::RowSubject::people);
  }
  // The search for a layout reads only the first records.
  sniff::CsvReader reader(text, ';');
  while (reader.next()) {
    const auto quoted = [](std::string_view field) { return '"' + util::replace_all(field, "\"", "\"\"") + '"'; };
    const std::string written = util::join(util::map(reader.fields(), quoted), ";");
    sniff::CsvReader again(written, ';');
    require(again.next() && again.fields() == reader.fields() && !again.next(), "a record can be written and read");
  }
  require(reader.bytes_passed() == text.size(), "every byte is in a record");
  const size_t whole = sniff::whole_records_in(text.substr(0, text.size() / 2), ';');
  sniff::CsvReader head(text, ';');
  while (head.bytes_passed() < whole) head.next();
  require(head.bytes_passed() == whole, "a file is cut into blocks only between records");
  may_refuse(
      [&] { require(!sniff::find_csv_layout(text, text.size() % 2 == 0, {}).names.empty(), "a table has a column"); });
}

void feed_cells(const std::string& text) {
  if (util::first_invalid_utf8(text) != std::string::npos) return;
  const util::Strings values = util::split(text, ';');
  for (const record::ValueKind kind :
       {record::ValueKind::text, record::ValueKind::temporal, record::ValueKind::list, record::ValueKind::json}) {
    const compare::Scalar first{kind, values.front()};
    const compare::Scalar last = compare::written_scalar({values.back()});
    require(compare::same_scalar(first, first, {}), "a value equals itself");
    require(compare::same_scalar(first, last, {}) == compare::same_scalar(last, first, {}),
            "equality has no direction");
  }
}

void feed_ruling(const std::string& reply) {
  const auto ruling = grade::read_ruling(reply);
  if (ruling && ruling->passed)
    require(util::contains_any(util::lower(reply), {"pass", "\\u"}), "a pass is never made up");
}

class RepeatingModel : public model::Model {
public:
  record::Reply reply(const model::Conversation& conversation, model::TrialContext& /*context*/) override {
    return {.text = std::string(conversation.question)};
  }
  std::string identity() const override { return "repeating"; }
};

/// As the reply of a model that drafts cases and rules, and as a guide that they are drafted from.
void feed_draft(const std::string& text) {
  if (util::first_invalid_utf8(text) != std::string::npos) return;
  static const Folder folder;
  static const workspace::Source source{.name = "s"};
  static const draft::Vocabulary vocabulary(sql::Catalog({{.source = &source, .table = "t", .columns = {{"a"}}}}));
  const workspace::Settings settings;
  run::Budget budget;
  draft::DraftingModel model({"m", std::make_shared<RepeatingModel>(), {}, folder.path("replies.json")}, settings,
                             budget);
  const Json reply = model.ask("", {text}).at(0);
  require(reply.is_null() || reply.is_object(), "a reply is an object or nothing");
  const std::string question = draft::plain_sentence(util::text_of(reply, "question"), 600);
  require(!util::contains_any(question, {"\n", "\r", "\x1b", "<!--"}), "a drafted question hides nothing");
  vocabulary.in_sql(util::text_of(reply, "sql"));
  analysis::quotes_sql(question, util::text_of(reply, "sql"));
  for (const std::string& rule : analysis::rules_of(text)) {
    vocabulary.in_prose(rule);
    for (const std::string& code : draft::code_in(rule)) vocabulary.in_sql(code);
  }
}

/// As PostgreSQL's text of each type that is spelt anew, and as Trino's `[typeSignature, value]`.
void feed_server_values(const std::string& text) {
  if (!is_text(text)) return;
  // By OID: bytea, money, timestamptz, interval, and arrays of text and of intervals.
  static const client::PostgresValues postgres{.items = {{1009, 25}, {1187, 1186}}};
  for (const unsigned type : {17U, 790U, 1184U, 1186U, 1009U, 1187U}) may_refuse([&] { postgres.spell(text, type); });
  static client::TrinoValues trino;
  const Json pair = util::parse_json(text);
  if (pair.is_array() && pair.size() == 2) may_refuse([&] { trino.spell(pair[1], client::TrinoType(pair[0])); });
}

void feed_suite(const std::string& text) {
  static const Folder folder;
  folder.write("suite.yaml", text);
  workspace::Diagnostics diagnostics;
  const workspace::Suite suite = workspace::load_suite(folder.path("suite.yaml"), diagnostics);
  if (diagnostics.error_count() > 0) return;
  for (const auto& one : suite.cases) {
    require(!one.id.empty() && !one.question.empty(), "a case that loads has an id and a question");
    const auto is_graded = [](const auto* ask) { return !ask->expect.empty() || !ask->expected_answer.empty(); };
    require(std::ranges::any_of(one.asks(), is_graded), "a case that loads can be graded");
  }
}

struct Served {
  static workspace::Workspace load(const Folder& folder) {
    folder.write("t.csv", "n\n1\n");
    folder.write("charter.yaml", "version: 1\nsources:\n  t: {type: csv, path: t.csv}\n");
    return workspace::load_workspace(folder.path());
  }

  Folder folder;
  workspace::Workspace workspace = load(folder);
  std::unique_ptr<engine::Dataset> data = engine::open_dataset(workspace);
  agent::Tools tools{*data};
  // No SQL is run: the fuzzer would find slow queries, and nothing of ours.
  agent::McpServer server{tools, "A guide.",
                          [](const record::ToolCall& call) { return record::ToolResult{call.arguments}; }};
};

void feed_mcp(const std::string& message) {
  static const Served served;
  const agent::McpServer::Headers none = [](const std::string&) { return ""; };
  for (const auto& headers : {agent::McpServer::Headers(), none}) {
    const std::string reply = served.server.handle(message, headers).text;
    require(reply.empty() || (Json::accept(reply) && !util::contains(reply, "\n")), "a reply is one line of JSON");
  }
}

std::vector<FuzzedParser> text_parsers() {
  return {
      {"reply",
       feed_reply,
       {R"({"choices":[{"finish_reason":"tool_calls","message":{"content":"<think>a</think>b","reasoning":"r","refusal":null,"tool_calls":[{"id":"1","function":{"name":"query","arguments":"{}"}}]}}],"usage":{"prompt_tokens":9,"completion_tokens":2,"cost":0.1,"prompt_tokens_details":{"cached_tokens":1}}})",
        "data: "
        "{\"choices\":[{\"index\":0,\"delta\":{\"content\":\"a\",\"tool_calls\":[{\"index\":0,\"id\":\"1\","
        "\"function\":{\"name\":\"q\",\"arguments\":\"{\"}}]}}]}\n\n: ping\r\ndata: "
        "{\"choices\":[{\"delta\":{\"content\":[{\"type\":\"text\",\"text\":\"b\"}]},\"finish_reason\":\"stop\"}],"
        "\"usage\":{\"prompt_tokens\":1}}\n\ndata: [DONE]\n\n",
        (R"({"message":{"content":"a","thinking":"t","tool_calls":[{"function":{"name":"q","arguments":{"sql":"x"}}}]},"done":false})"
         "\n"
         R"({"message":{"content":""},"done":true,"done_reason":"length","prompt_eval_count":3,"eval_count":4})"),
        R"({"status":"completed","output":[{"type":"reasoning","summary":[{"text":"r"}]},{"type":"message","phase":"commentary","content":[{"text":"a"}]},{"type":"function_call","call_id":"1","name":"q","arguments":"{}"}],"usage":{"input_tokens":9,"total_tokens":12,"cost":1,"cost_details":{"upstream_inference_cost":2}}})",
        (R"(data: {"type":"response.output_item.done","item":{"type":"function_call","name":"q"}})"
         "\n"
         R"(data: {"type":"response.completed","response":{"status":"completed","output":[]}})"),
        (R"(data: {"type":"message_start","message":{"usage":{"input_tokens":3}}})"
         "\n"
         R"(data: {"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"1","name":"q","input":{}}})"
         "\n"
         R"(data: {"type":"content_block_delta","index":0,"delta":{"partial_json":"{}"}})"
         "\n"
         R"(data: {"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":4}})"
         "\n"
         R"(data: {"type":"message_stop"})"),
        R"({"error":{"message":"maximum context length is 90 tokens. You requested 60 output tokens. Retry in 3s.","details":[{"retryDelay":"3s"}]}})",
        R"([{"error":{"message":"maximum context length","code":429,"type":"insufficient_quota"}}])"}},
      {"sql",
       feed_sql,
       {"CREATE OR REPLACE TABLE a.\"b c\" AS WITH w AS (SELECT E'\\'', $x$;$x$ /* /* */ */) FROM w; -- now()\n",
        "UPDATE t SET a = 'x''y' FROM u WHERE random() > 0; DELETE FROM t USING u; INSERT INTO t (a) VALUES (1) "
        "RETURNING *",
        "MERGE INTO t USING u ON a WHEN MATCHED THEN DELETE; ALTER TABLE t RENAME TO v; DROP VIEW IF EXISTS v",
        "SELECT {a, b}, `c` FROM 'f.csv' WHERE d = \"e\" GROUP BY {}"}},
      {"tree",
       feed_tree,
       {"WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL FROM c) SELECT b, arg_max(a, x)::DECIMAL(9, 2) FROM t, c LIMIT 1",
        "SELECT * EXCLUDE (a) REPLACE (b.lower() AS b), #1 FROM t JOIN (VALUES (1)) v(a) USING (a) ORDER BY ALL",
        "FROM (PIVOT t ON a IN (1) USING count(*) GROUP BY b) UNION BY NAME FROM range(3) WHERE 1 IN (FROM t)"}},
      {"server-sql",
       feed_server_sql,
       {"WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n FROM c) SELECT x.t.b, row_number() OVER (ORDER BY n) FROM "
        "x.t, c LIMIT 1",
        "(SELECT a, t.* FROM t GROUP BY a /*! , b */) UNION (SELECT 'it\\'s', $$q$$ FROM (SELECT * FROM t) u) ORDER BY "
        "1 -- end"}},
      {"diagnosis",
       feed_diagnosis,
       {"SELECT a, sum(n) / 100 FROM t LEFT JOIN u ON id = t WHERE d BETWEEN '2026' AND '2027' GROUP BY 1 HAVING "
        "count(*) > 1 ORDER BY 2 DESC LIMIT 3\n"
        "WITH c AS (SELECT DISTINCT * FROM u) SELECT a, 2 * avg(n) x FROM c, t WHERE NOT a LIKE 'x%' AND id IN (SELECT "
        "t FROM u) GROUP BY a ORDER BY x",
        "SELECT count(*) FROM t JOIN (SELECT t AS id FROM u) USING (id) UNION SELECT 1\nSELECT count(CASE WHEN n IS "
        "NULL THEN 1 END) FROM u"}},
      {"numbers",
       feed_numbers,
       {"1. In Q3 (2026-01-05, March 5, 10:30) it was $1,250.00, or −7, minus 3.4 million, 35%, 1.25e3, (12), .5 and "
        "350m.\n```\n4\n```",
        "1 250 000, 1'250.5, 1.234,50 €, 12,50,000, 3 lakh, 1.2 × 10⁶, ２６, half a million, two hundred and six point "
        "five",
        R"($\boxed{1{,}250}$ \(\frac{1}{2}\) <b>7</b> [8](x) `LIMIT 9` SELECT 1; U.S. &amp;)"}},
      {"answer",
       feed_answer,
       {"How many customers in the last 30 days?\nNot 21 but **26**, up from 20 (12 + 14 = 26). 26? No, 28 or more.",
        "By how much did it fall?\nBetween 24 and 26, maybe 25, 26 or 27; a 26% drop in 2026. None of them.",
        "Revenue in the north?\n| North | $26 |\n| South | 14 |\n| Total | 40 |\nThe answer is ~~26~~ twenty-six."}},
      {"message",
       feed_message,
       {R"(<|channel|>analysis<|message|>a<|end|><|channel|>commentary to=functions.query <|message|>{"sql": "x"})",
        R"(a</think>[THINK]b[/THINK]◁think▷c◁/think▷[query(sql="x"), query()])",
        R"(Let me see. <tool_call>{"function": {"name": "query", "arguments": {}}}</tool_call>assistantfinal)"}},
      {"csv",
       feed_csv,
       {"Title;;\n\nid;\"first\nname\";when\n1.250,5;Dr. Ann Lee;5 Jan 2024\n-7;a@b.org +44 20 7946 "
        "0958;2024-01-31T10:00:00.5+01\n",
        "1,234.5;1.5e-7;31/01/24;$5;GB82 WEST 1234 5698 7654 32;4111 1111 1111 1111;12 Elm Street;sbCustEmail"}},
      {"cells",
       feed_cells,
       {"1 year 2 months -3 days 04:05:06.7;2026-01-05T10:00:00.50+01:30", "[[1.0, NULL], [0.30000000000000004]];1e-7",
        "[.0e-7000000000201001129994459484;0e99999999999"}},
      {"ruling",
       feed_ruling,
       {"<think>fail</think>So:\n```json\n{\"reason\": \"a } b\", \"verdict\": \"pass\"}\n```", "**FAIL**."}},
      {"draft",
       feed_draft,
       {"<think>{a}</think>Here:\n```json\n{\"question\": \"How many\\nare 'x'?\", \"sql\": \"SELECT 1.5, \\\"a\\\" "
        "FROM t "
        "WHERE t.a = 'x''y' -- z\"}\n```",
        "# T\n\n- Leave out `a = 'x'`.\n  1. In t:\n\n```sql\nsum(a) / 100\n```"}},
      {"server-values",
       feed_server_values,
       {R"([0:1]={{1,NULL},{"a \"b\"","-1 years +2 mons 3 days -04:05:06.70"}})", "1 year 2 mons -3 days +04:05:06",
        "2026-01-31 23:00:00.50-05:30 BC", "\\x00ff", "($1,250.00)", "9223372036854775807 years",
        R"([{"rawType":"map","arguments":[{"kind":"TYPE","value":{}}]},{"a":1}])",
        R"([{"rawType":"row","arguments":[{"kind":"NAMED_TYPE","value":{"fieldName":{"name":"a"},"typeSignature":{"rawType":"interval year to month"}}}]},["-1-2"]])",
        R"([{"rawType":"map","arguments":[{"kind":"TYPE","value":{"rawType":"varbinary"}},{"kind":"TYPE","value":{"rawType":"timestamp with time zone"}}]},{"YQ==":"2026-01-31 10:00:00.000 +01:00"}])"}},
      {"suite",
       feed_suite,
       {"\uFEFFversion: 1\r\nfingerprint: x\ncases:\n  - &a\n    question: |\n      Q\n    tags: [t]\n    expect:\n"
        "      - {type: result_matches, rows: [[1, null]], ordered: true, tolerance: 1%}\n"
        "      - {type: answer_matches, pattern: '(?i)a+'}\n      - {type: reads, column: a.b}\n"
        "    then:\n      - {question: R, expect: [{type: answer_number, equals: 1e3}]}\n"
        "  - <<: *a\n    id: b\n    expected_answer: !!str c\n",
        "cases:\n- question: W\n  class: write\n  setup: DROP TABLE t\n  capture: full\n  expect:\n"
        "  - {type: table_built, table: t, row_count: 1, grain: [a]}\n  - {type: result_scalar, sql: SELECT 1}\n"}},
      {"mcp",
       feed_mcp,
       {R"({"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}})",
        R"([{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"query","arguments":{"sql":"x"}}},{"jsonrpc":"2.0","method":"ping"}])",
        R"({"jsonrpc":"2.0","id":2,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}})"}},
  };
}

}  // namespace

const std::vector<FuzzedParser>& fuzzed_parsers() {
  static const std::vector<FuzzedParser> parsers = [] {
    std::vector<FuzzedParser> all = text_parsers();
    std::ranges::move(file_parsers(), std::back_inserter(all));
    return all;
  }();
  return parsers;
}

}  // namespace datacharter::test
