#include "datacharter/record/json.hpp"

#include <nlohmann/json.hpp>

#include <array>
#include <type_traits>

#include "datacharter/util/error.hpp"

namespace datacharter::record {

namespace {

// Each list is in the order of its enum.
constexpr auto names(Verdict /*tag*/) {
  return std::array{"pass", "fail", "error", "skipped"};
}
constexpr auto names(Status /*tag*/) {
  return std::array{"running", "complete", "incomplete", "interrupted"};
}
constexpr auto names(ValueKind /*tag*/) {
  return std::array{"exact_number", "float_number", "boolean", "temporal", "text"};
}
constexpr auto names(Ending /*tag*/) {
  return std::array{"answered",    "turn_limit",     "cut_off", "context_overflow", "refused",
                    "empty_reply", "malformed_call", "error",   "unfinished"};
}

void write(Json& json, const char* key, const std::vector<Cell>& cells) {
  for (const Cell& cell : cells) json[key].push_back(cell ? Json(*cell) : Json());
}

void read(const Json& json, const char* key, std::vector<Cell>& cells) {
  for (const Json& cell : util::member(json, key))
    cells.push_back(cell.is_null() ? Cell() : Cell(cell.get<std::string>()));
}

void write(Json& json, const char* key, const std::shared_ptr<const Table>& table) {
  constexpr size_t k_most_cells = 16;
  constexpr size_t k_longest_cell = 200;
  const auto is_short = [](const Cell& cell) { return !cell || cell->size() <= k_longest_cell; };
  if (table && !table->capped && table->cells.size() <= k_most_cells && std::ranges::all_of(table->cells, is_short))
    json[key] = *table;
}

void read(const Json& json, const char* key, std::shared_ptr<const Table>& table) {
  if (json.contains(key)) table = std::make_shared<const Table>(json[key].get<Table>());
}

template <typename Value>
void write(Json& json, const char* key, const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    json[key] = names(value).at(static_cast<size_t>(value));
  } else if constexpr (requires { value.has_value(); }) {
    if (value) json[key] = *value;
  } else if constexpr (requires { value.empty(); }) {
    if (!value.empty()) json[key] = value;
  } else {
    json[key] = value;
  }
}

template <typename Value>
void read(const Json& json, const char* key, Value& value) {
  const Json& stored = util::member(json, key);
  if (stored.is_null()) return;
  if constexpr (std::is_enum_v<Value>) {
    const auto known = names(value);
    const auto found = std::find(known.begin(), known.end(), stored.get<std::string>());
    if (found == known.end()) throw Error("'{}' has the unknown value {}", key, util::dump(stored));
    value = static_cast<Value>(found - known.begin());
  } else if constexpr (requires { value.has_value(); }) {
    value = stored.get<typename Value::value_type>();
  } else {
    stored.get_to(value);
  }
}

}  // namespace

std::string name_of(Verdict verdict) {
  return names(verdict).at(static_cast<size_t>(verdict));
}
std::string name_of(Status status) {
  return names(status).at(static_cast<size_t>(status));
}
std::string name_of(Ending ending) {
  return names(ending).at(static_cast<size_t>(ending));
}

// nlohmann's own macros serve neither ordered objects nor optional members.
#define WRITE_MEMBER(member) write(json, #member, value.member);
#define READ_MEMBER(member) read(json, #member, value.member);
// NOLINTBEGIN(bugprone-macro-parentheses,misc-use-internal-linkage)
#define STORED(Type, ...)                                                \
  void to_json(Json& json, const Type& value) {                          \
    json = Json::object();                                               \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(WRITE_MEMBER, __VA_ARGS__)) \
  }                                                                      \
  void from_json(const Json& json, Type& value) {                        \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(READ_MEMBER, __VA_ARGS__))  \
  }

STORED(Usage, input, cached, output, cost)
STORED(ToolCall, id, name, arguments, echo)
STORED(Reply, text, reasoning, calls, ending, note, echo, usage, seconds)
STORED(Turn, reply, outputs)
STORED(Column, name, kind)
STORED(Table, columns, cells)
STORED(Query, sql, error, tables, result)
STORED(Transcript, queries, ending, answer, problem, judge_inputs)
STORED(Check, type, verdict, detail)
STORED(Trial, suite, case_id, variant, sample, verdict, checks, transcript, usage, seconds, reused, inputs)
STORED(Variant::Guide, name, text)
STORED(Variant, name, model, guides, system_prompt, inputs)
STORED(Contrast, subject, with, without)
STORED(PlannedCase, id, question, location, expected_answer, skipped)
STORED(PlannedSuite, name, ref, cases)
STORED(Plan, suites, variants, contrasts, samples, threshold, judge_model, tables, flags)
STORED(RunHeader, id, status, trigger, model, fingerprint, commit, started, seconds, filtered, replay_of, stop_reason,
       notes)
STORED(Tally, passed, failed, errors, skipped)
STORED(SuiteSummary, suite, ref, tally, lift)
// NOLINTEND(bugprone-macro-parentheses,misc-use-internal-linkage)

}  // namespace datacharter::record
