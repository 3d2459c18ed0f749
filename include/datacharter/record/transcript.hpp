#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "datacharter/record/table.hpp"
#include "datacharter/util/text.hpp"

namespace datacharter::record {

struct Usage {
  int64_t input = 0;
  int64_t cached = 0;  ///< The part of `input` that the endpoint had cached.
  int64_t output = 0;
  std::optional<double> cost;          ///< By the endpoint's own figure or the configured prices.
  int64_t cache_writes = 0;            ///< The part of `input` that it wrote to its cache, which may cost more.
  std::optional<double> cache_saving;  ///< What the reads saved less what the writes added, at the configured prices.

  bool lacks_cost() const { return !cost && input + output > 0; }

  /// A part without a cost leaves the whole without one.
  Usage& operator+=(const Usage& other) {
    if (lacks_cost() || other.lacks_cost()) {
      cost.reset();
    } else if (other.cost) {
      cost = cost.value_or(0) + *other.cost;
    }
    input += other.input;
    cached += other.cached;
    cache_writes += other.cache_writes;
    if (other.cache_saving) cache_saving = cache_saving.value_or(0) + *other.cache_saving;
    output += other.output;
    return *this;
  }
};

/// Why an agent stopped. Anything but `answered`, `error` and `unfinished` is its own doing, and fails the trial.
enum class Ending : uint8_t {
  answered,
  turn_limit,
  cut_off,
  context_overflow,
  refused,
  empty_reply,
  malformed_call,
  error,
  unfinished  ///< The run stopped first. The turns are kept only so that resuming can go on from them.
};

struct ToolCall {
  std::string id;
  std::string name;
  std::string arguments;  ///< As the model wrote them, which may not be JSON.
  std::string echo;       ///< A JSON object of fields that the server wants back with this call.
  bool reported = false;  ///< As in Query.
};

/// One message of a model.
struct Reply {
  std::string text;
  std::string reasoning;
  std::vector<ToolCall> calls;
  Ending ending = Ending::answered;  ///< Anything else ends the conversation without an answer.
  std::string note;                  ///< What the server said of that ending.
  std::string echo;                  ///< What the provider wants back, as its own JSON: fields, or its items in order.
  Usage usage;
  double seconds = 0;
  std::string sent;  ///< As in Transcript, which alone stores it.
};

struct ToolResult {
  std::string text;
  bool is_error = false;

  static ToolResult error(const std::string& why) { return {"Error: " + why, true}; }
};

struct Turn {
  Reply reply;
  std::vector<ToolResult>
      outputs;          ///< What each of the reply's calls returned, or one message to a reply without calls.
  size_t question = 0;  ///< Which of the conversation's questions it is about; 1 is the first follow-up.
};

struct Query {
  std::string sql;
  std::string error;     ///< Empty when it succeeded.
  util::Strings tables;  ///< The relations that it read.
  /// Stored only when it is small. A larger one is had again by running the SQL.
  std::shared_ptr<const Table> result;
  bool writes = false;  ///< It went to a write case's `execute`, and has no result to grade.
  /// An outside agent ran it on a connection of its own, so that a failure to run it here is no fault of the agent's.
  bool reported = false;
  bool given = false;  ///< It has no SQL, and its result is the rows that a service returned.
  std::function<std::shared_ptr<const Table>()> read_back;  ///< In place of `result`, while that is on disk.
  size_t turn = 0;  ///< Which of the model's messages sent it, from 1. It is 0 when that is not known.

  bool unparsed = false;  ///< We could not parse or govern it, though the server might run it.

  bool succeeded() const { return error.empty(); }
  /// Whether we cannot know what it did.
  bool is_unverified() const { return (reported || unparsed) && !succeeded(); }
  bool has_result() const { return result || read_back; }
  std::shared_ptr<const Table> table() const { return read_back ? read_back() : result; }
};

struct FollowUp {
  std::string question;
  size_t first_query = 0;
  std::string answer;
  std::string judge_inputs;
};

/// One step of preparing a write case's copy or of finishing with it, or an outside agent's standard error.
struct LogEntry {
  std::string stage;  ///< setup, agent, capture or teardown.
  std::string text;
  std::string error;  ///< Empty when it succeeded.
};

/// What was kept of a table that a write case built.
struct CapturedTable {
  std::string table;
  size_t rows = 0;
  std::string fingerprint;  ///< Of its columns and rows, in any order of rows.
  size_t rows_kept = 0;
  std::string file;  ///< From the workspace's folder.
};

struct Transcript {
  std::vector<Turn> turns;
  std::vector<Query> queries;
  Ending ending = Ending::answered;  ///< Of the last question that was asked.
  std::string answer;                ///< To the first question.
  std::string problem;               ///< Says why there is no answer.
  std::vector<Turn> judge_turns;
  std::string judge_inputs;          ///< A hash of the judge and of all that it was shown.
  std::vector<FollowUp> follow_ups;  ///< Those that were asked.
  std::vector<LogEntry> log;
  std::vector<CapturedTable> captures;
  /// JSON: the API and the parameters that the agent's model was really asked with, without credentials.
  std::string sent;

  // A question is given by its place in the conversation, as in Turn.
  const std::string& answer_to(size_t question) const { return question ? follow_ups.at(question - 1).answer : answer; }
  bool is_answered(size_t question) const {
    return question < follow_ups.size() || (question == follow_ups.size() && ending == Ending::answered);
  }
  size_t first_query(size_t question) const {
    if (question > follow_ups.size()) return queries.size();
    return question ? follow_ups[question - 1].first_query : 0;
  }
  std::span<const Query> queries_for(size_t question) const {
    return std::span(queries).first(first_query(question + 1)).subspan(first_query(question));
  }

  /// Whether the agent came to an end of its own, with an answer or without.
  bool has_ended() const { return ending != Ending::error && ending != Ending::unfinished; }
};

}  // namespace datacharter::record
