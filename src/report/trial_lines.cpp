#include "datacharter/report/trial_lines.hpp"

#include <fmt/core.h>

#include "datacharter/util/unicode.hpp"

namespace datacharter::report {

using record::Verdict;

std::string clip(const std::string& text, bool whole) {
  constexpr size_t k_excerpt_bytes = 700;
  return whole ? text : util::excerpt(text, k_excerpt_bytes);
}

std::string trial_lines(const record::Trial& trial, const Style& style, std::string_view indent, bool whole) {
  constexpr size_t k_queries_shown = 3;
  std::string text;
  const auto& queries = trial.transcript.queries;
  for (size_t i = whole ? 0 : queries.size() - std::min(queries.size(), k_queries_shown); i < queries.size(); ++i) {
    text +=
        style.quoted(indent, queries.size() == 1 ? "sql" : fmt::format("sql {}", i + 1), clip(queries[i].sql, whole));
    if (!queries[i].succeeded())
      text += style.quoted(indent, "failed", clip(queries[i].error.substr(0, queries[i].error.find('\n')), whole));
  }
  if (!trial.transcript.answer.empty()) text += style.quoted(indent, "answer", clip(trial.transcript.answer, whole));
  return text + check_lines(trial, style, indent, whole);
}

std::string check_lines(const record::Trial& trial, const Style& style, std::string_view indent, bool all) {
  std::string text;
  for (const record::Check& check : trial.checks) {
    if (!all && check.verdict == Verdict::pass) continue;
    text += fmt::format("{}{} {}: {}\n", indent, style.mark(check.verdict), style.by_verdict(check.verdict, check.type),
                        plain(check.detail));
  }
  return text;
}

}  // namespace datacharter::report
