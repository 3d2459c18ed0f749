#pragma once

#include "datacharter/record/trial.hpp"

namespace datacharter::record {

/// Calls `visit` with each text that an agent or a judge wrote, or that may quote one of them or the data. The
/// suite's own questions and references are not among them.
template <typename Visit>
void each_text(Trial& trial, Visit visit) {
  const auto visit_all = [&](auto&... texts) { (visit(texts), ...); };
  Transcript& transcript = trial.transcript;
  visit_all(transcript.answer, transcript.problem);
  for (Check& check : trial.checks) visit_all(check.detail, check.difference);
  visit(trial.witness);
  for (Cause& cause : trial.causes) {
    visit_all(cause.summary, cause.wanted, cause.found);
    for (std::string& term : cause.terms) visit(term);
  }
  for (Query& query : transcript.queries) visit_all(query.sql, query.error);
  for (FollowUp& follow_up : transcript.follow_ups) visit(follow_up.answer);
  for (LogEntry& entry : transcript.log) visit_all(entry.text, entry.error);
  for (auto* turns : {&transcript.turns, &transcript.judge_turns}) {
    for (Turn& turn : *turns) {
      visit_all(turn.reply.text, turn.reply.reasoning, turn.reply.note);
      for (ToolCall& call : turn.reply.calls) visit_all(call.name, call.arguments);
      for (ToolResult& output : turn.outputs) visit(output.text);
    }
  }
}

}  // namespace datacharter::record
