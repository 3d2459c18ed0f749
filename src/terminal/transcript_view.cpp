#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "datacharter/terminal/terminal.hpp"
#include "datacharter/util/json.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::terminal {

using record::Verdict;

namespace {

constexpr std::string_view k_turn_indent = "  ";

std::string call_lines(const record::ToolCall& call, const Style& style) {
  const Json arguments = util::parse_json(call.arguments);
  if (const std::string& sql = util::text_of(arguments, "sql");
      util::is_one_of(call.name, {"query", "execute"}) && !sql.empty())
    return style.quoted(k_turn_indent, call.name, sql);
  return style.quoted(k_turn_indent, "call", fmt::format("{} {}", call.name, call.arguments));
}

std::string turn_lines(const record::Turn& turn, const std::string& title, std::string_view reply_label,
                       const Style& style) {
  const record::Reply& reply = turn.reply;
  const bool measured = reply.usage.input + reply.usage.output > 0;
  std::string text = fmt::format(
      "{}{}\n", k_turn_indent,
      style.dim(measured ? fmt::format("{} · {} · {}", title, duration(reply.seconds), describe_usage(reply.usage))
                         : title));
  if (!util::trim(reply.reasoning).empty()) text += style.quoted(k_turn_indent, "thinks", reply.reasoning);
  if (!util::trim(reply.text).empty()) text += style.quoted(k_turn_indent, "says", reply.text);
  for (size_t i = 0; i < std::max(reply.calls.size(), turn.outputs.size()); ++i) {
    if (i < reply.calls.size()) text += call_lines(reply.calls[i], style);
    if (i < turn.outputs.size())
      text += style.quoted(k_turn_indent, reply.calls.empty() ? reply_label : "gets",
                           util::replace_all(turn.outputs[i].text, "],[", "],\n["));
  }
  return text;
}

}  // namespace

std::string clip(const std::string& text, bool whole) {
  constexpr size_t k_excerpt_bytes = 700;
  return whole ? text : util::excerpt(text, k_excerpt_bytes);
}

static std::string failure_line(const std::string& error, const Style& style, std::string_view indent, bool whole) {
  return error.empty() ? "" : style.quoted(indent, "failed", clip(error.substr(0, error.find('\n')), whole));
}

std::string log_lines(const record::Transcript& transcript, bool before, const Style& style, std::string_view indent,
                      bool whole) {
  std::string text;
  for (const record::LogEntry& entry : transcript.log) {
    // An agent's log says most at its end, and most when it gave no answer.
    if (entry.stage == "agent" && !before && !whole && transcript.ending != record::Ending::answered) {
      const size_t start = entry.text.size() - std::min<size_t>(entry.text.size(), 500);
      text +=
          style.quoted(indent, "stderr", start == 0 ? entry.text : entry.text.substr(entry.text.find('\n', start) + 1));
    }
    if ((entry.stage == "setup") != before || (!whole && entry.error.empty())) continue;
    text +=
        style.quoted(indent, entry.stage, clip(entry.text, whole)) + failure_line(entry.error, style, indent, whole);
  }
  if (before) return text;
  for (const record::CapturedTable& table : transcript.captures) {
    text += style.quoted(
        indent, "capture",
        fmt::format("{}: {}, fingerprint {}, {} kept in {}", table.table, util::count_of(table.rows, "row"),
                    table.fingerprint.substr(0, 12), util::with_commas(table.rows_kept), table.file));
  }
  return text;
}

std::string trial_lines(const record::Trial& trial, const Style& style, std::string_view indent, bool whole) {
  constexpr size_t k_queries_shown = 3;
  const record::Transcript& transcript = trial.transcript;
  std::string text = log_lines(transcript, true, style, indent, whole);
  for (size_t question = 0; question <= transcript.follow_ups.size(); ++question) {
    if (question > 0) text += style.quoted(indent, "then", clip(transcript.follow_ups[question - 1].question, whole));
    const auto queries = transcript.queries_for(question);
    for (size_t i = whole ? 0 : queries.size() - std::min(queries.size(), k_queries_shown); i < queries.size(); ++i) {
      if (queries[i].given) continue;
      text +=
          style.quoted(indent, queries.size() == 1 ? "sql" : fmt::format("sql {}", i + 1), clip(queries[i].sql, whole));
      text += failure_line(queries[i].error, style, indent, whole);
    }
    if (const std::string& answer = transcript.answer_to(question); !answer.empty())
      text += style.quoted(indent, "answer", clip(answer, whole));
  }
  return text + log_lines(transcript, false, style, indent, whole) + check_lines(trial, style, indent, whole) +
         diagnosis_lines(trial, style, indent);
}

std::string check_lines(const record::Trial& trial, const Style& style, std::string_view indent, bool all) {
  std::string text;
  for (const record::Check& check : trial.checks) {
    if (!all && check.verdict == Verdict::pass) continue;
    text += fmt::format("{}{} {}: {}\n", indent, style.mark(check.verdict), style.by_verdict(check.verdict, check.type),
                        plain(check.detail));
    if (!check.difference.empty()) text += style.quoted(indent, "", check.difference);
    if (all && !check.reference.empty()) text += style.quoted(indent, "expected", check.reference);
  }
  return text;
}

std::string transcript_view(const record::Run& run, const record::Trial& trial, const std::string& question,
                            const Style& style, bool with_prompt) {
  std::string text =
      fmt::format("{} {}  {}\n", style.mark(trial.verdict), style.bold(plain(trial.suite + "/" + trial.case_id)),
                  style.dim(fmt::format("{} · sample {} · {}{}", trial.variant, trial.sample,
                                        trial.is_finished() ? name_of(trial.verdict) : "unfinished",
                                        trial.reused ? " · reused" : "")));
  for (const auto& variant : run.plan.variants) {
    if (with_prompt && variant.name == trial.variant)
      text += style.quoted(k_turn_indent, "system", variant.system_prompt);
  }
  text += log_lines(trial.transcript, true, style, k_turn_indent, true);
  text += style.quoted(k_turn_indent, "question", question);
  int number = 0;
  for (const auto& turn : trial.transcript.turns)
    text += turn_lines(turn, fmt::format("turn {}", ++number), "then", style);
  for (const auto& turn : trial.transcript.judge_turns) text += turn_lines(turn, "judge", "gets", style);
  text += log_lines(trial.transcript, false, style, k_turn_indent, true);
  return text + check_lines(trial, style, k_turn_indent, true) + "\n";
}

}  // namespace datacharter::terminal
