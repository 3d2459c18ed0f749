#include "datacharter/record/redaction.hpp"

namespace datacharter::record {

namespace {

bool redact_all(std::initializer_list<std::string*> texts, const util::Secrets& secrets) {
  bool found = false;
  for (std::string* text : texts) {
    if (!secrets.found_in(*text)) continue;
    *text = secrets.redact(std::move(*text));
    found = true;
  }
  return found;
}

}  // namespace

bool redact(Turn& turn, const util::Secrets& secrets) {
  Reply& reply = turn.reply;
  bool found = redact_all({&reply.text, &reply.reasoning, &reply.note, &reply.echo}, secrets);
  for (ToolCall& call : reply.calls) found |= redact_all({&call.id, &call.name, &call.arguments, &call.echo}, secrets);
  for (ToolResult& output : turn.outputs) found |= redact_all({&output.text}, secrets);
  return found;
}

void redact(Trial& trial, const util::Secrets& secrets) {
  Transcript& transcript = trial.transcript;
  bool found = false;
  for (Turn& turn : transcript.turns) found |= redact(turn, secrets);
  for (Turn& turn : transcript.judge_turns) redact(turn, secrets);
  for (LogEntry& entry : transcript.log) redact_all({&entry.text, &entry.error}, secrets);
  for (Check& check : trial.checks) redact_all({&check.detail, &check.difference}, secrets);
  redact_all({&transcript.problem, &trial.witness}, secrets);
  for (Cause& cause : trial.causes) {
    if (redact_all({&cause.summary, &cause.found}, secrets)) cause.terms.clear();
  }
  // The answers and the queries come from the turns.
  if (!found) return;
  trial.redacted = true;
  trial.inputs.clear();
  redact_all({&transcript.answer}, secrets);
  for (FollowUp& follow_up : transcript.follow_ups) redact_all({&follow_up.answer}, secrets);
  for (Query& query : transcript.queries) {
    redact_all({&query.sql, &query.error}, secrets);
    query.result.reset();
  }
}

}  // namespace datacharter::record
