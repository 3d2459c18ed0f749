#include "datacharter/record/stored.hpp"

namespace datacharter::record {

NAMED(Verdict, "pass", "fail", "error", "skipped")
NAMED(Cause::Kind, "filter", "scale", "join", "distinct", "aggregate", "column", "table", "grouping", "order",
      "no_answer", "unknown")
NAMED(ValueKind, "exact_number", "float_number", "boolean", "temporal", "text", "single_float", "list", "structure",
      "map", "json")
NAMED(Ending, "answered", "turn_limit", "cut_off", "context_overflow", "refused", "empty_reply", "malformed_call",
      "error", "unfinished")

static void write(Json& json, const char* key, const std::vector<Cell>& cells) {
  for (const Cell& cell : cells) json[key].push_back(cell ? Json(*cell) : Json());
}

static void read(const Json& json, const char* key, std::vector<Cell>& cells) {
  for (const Json& cell : util::member(json, key))
    cells.push_back(cell.is_null() ? Cell() : Cell(cell.get<std::string>()));
}

static void write(Json& json, const char* key, const std::shared_ptr<const Table>& table) {
  constexpr size_t k_most_cells = 16;
  constexpr size_t k_longest_cell = 200;
  const auto is_short = [](const Cell& cell) { return !cell || cell->size() <= k_longest_cell; };
  if (table && !table->capped && table->cells.size() <= k_most_cells && std::ranges::all_of(table->cells, is_short))
    json[key] = *table;
}

static void read(const Json& json, const char* key, std::shared_ptr<const Table>& table) {
  if (json.contains(key)) table = std::make_shared<const Table>(json[key].get<Table>());
}

static void write(Json& json, const char* key, const std::vector<ToolResult>& results) {
  for (const ToolResult& result : results) {
    json[key].push_back(result.text);
    if (result.is_error) json["failed"].push_back(&result - results.data());
  }
}

static void read(const Json& json, const char* key, std::vector<ToolResult>& results) {
  // Until 0.4.0, only its first word said that a result was an error.
  for (const std::string text : util::member(json, key))
    results.push_back(
        {text, json.contains("failed") ? util::has(json["failed"], results.size()) : text.starts_with("Error: ")});
}

STORED(Usage, input, cached, output, cost, cache_writes, cache_saving)
STORED(ToolCall, id, name, arguments, echo, reported)
STORED(Reply, text, reasoning, calls, ending, note, echo, usage, seconds)
STORED(Turn, reply, outputs, question)
STORED(Column, name, kind, parts)
STORED(Table, columns, cells)
STORED(Query, sql, error, tables, result, writes, turn, reported, given, unparsed)
STORED(FollowUp, question, first_query, answer, judge_inputs)
STORED(LogEntry, stage, text, error)
STORED(CapturedTable, table, rows, fingerprint, rows_kept, file)
STORED(Transcript, queries, ending, answer, problem, judge_inputs, follow_ups, log, captures, sent)
STORED(Check, type, verdict, detail, difference, reference, part, question)
STORED(Cause, kind, summary, confirmed, tables, wanted, found, terms)
STORED(Trial, suite, case_id, variant, sample, verdict, checks, transcript, usage, seconds, reused, inputs, under_way,
       redacted, personal_phrases, personal_unknown, causes, witness)

Json whole_json(const Trial& trial) {
  Json json = trial;
  json.update({{"turns", trial.transcript.turns}, {"judge_turns", trial.transcript.judge_turns}});
  return json;
}

}  // namespace datacharter::record
