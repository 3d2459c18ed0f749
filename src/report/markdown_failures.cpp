#include <fmt/core.h>

#include "datacharter/analysis/causes.hpp"
#include "datacharter/govern/sharing.hpp"
#include "datacharter/report/reports.hpp"
#include "datacharter/terminal/terminal.hpp"
#include "markdown_writer.hpp"

namespace datacharter::report {

using record::Verdict;

namespace {

std::string labelled_block(std::string_view label, const std::string& block) {
  return fmt::format("**{}**\n\n{}", label, block);
}

std::string conversation_of(const record::Transcript& transcript, const MarkdownWriter& write) {
  std::string text;
  for (size_t question = 0; question <= transcript.follow_ups.size(); ++question) {
    if (question > 0) text += fmt::format("**Then:** {}\n\n", write.text(transcript.follow_ups[question - 1].question));
    if (const auto queries = transcript.queries_for(question); !queries.empty() && !queries.back().given) {
      // The query that was graded need not be the very last, since a look at the catalog may follow it.
      constexpr size_t k_queries_shown = 3;
      for (size_t i = queries.size() - std::min(queries.size(), k_queries_shown); i < queries.size(); ++i) {
        if (queries[i].given) continue;
        text += labelled_block(queries.size() == 1 ? "Query" : fmt::format("Query {} of {}", i + 1, queries.size()),
                               write.block(queries[i].sql, "sql"));
      }
      if (!queries.back().succeeded()) text += labelled_block("It failed", write.block(queries.back().error));
    }
    if (const std::string& answer = transcript.answer_to(question); !answer.empty())
      text += labelled_block("Answer", write.block(answer));
  }
  return text;
}

std::string trial_account(const record::Trial& trial, const MarkdownWriter& write) {
  constexpr size_t k_log_end_bytes = 500;
  std::string text = conversation_of(trial.transcript, write);
  for (const record::LogEntry& entry : trial.transcript.log) {
    if (!entry.error.empty())
      text += fmt::format("**A step failed:** {}\n\n{}", write.code(entry.stage), write.block(entry.error));
    // An agent's log says most at its end, and most when it gave no answer.
    if (entry.stage != "agent" || trial.transcript.ending == record::Ending::answered) continue;
    const size_t start =
        entry.text.size() <= k_log_end_bytes ? 0 : entry.text.rfind('\n', entry.text.size() - k_log_end_bytes) + 1;
    text += labelled_block("The agent's log", write.block(entry.text.substr(start)));
  }
  for (const record::Check& check : trial.checks) {
    if (check.verdict == Verdict::pass) continue;
    text += fmt::format("{} {}: {}\n\n", emoji_of(check.verdict), write.code(check.type), write.text(check.detail));
    if (!check.difference.empty()) text += write.block(check.difference);
  }
  for (const record::Cause& cause : trial.causes) {
    if (cause.confirmed) text += fmt::format("**Cause:** the agent {}.\n\n", write.text(cause.summary));
  }
  return text;
}

std::string case_account(const analysis::CaseScore& one, const MarkdownWriter& write) {
  std::string text = fmt::format("**Question:** {}\n\n", write.text(one.planned->question));
  const record::Trial* trial = telling_trial(one);
  text += trial ? trial_account(govern::for_sharing(*trial), write) : "The run stopped before it was finished.\n\n";
  if (one.main().trials.size() > 1)
    text += fmt::format("{} of {} samples passed. ", one.main().samples.passed, one.main().trials.size());
  return text + fmt::format("The case is at {}.\n\n", write.code(one.planned->location.text()));
}

bool is_break(const record::Run& run, const std::string& suite, const std::string& id) {
  return run.header.baseline && std::ranges::any_of(run.header.baseline->broken, [&](const auto& one) {
           return one.suite == suite && one.id == id;
         });
}

}  // namespace

std::string diagnosis_sections(const analysis::Scorecard& card, const MarkdownWriter& write) {
  std::vector<analysis::CauseGroup> groups = analysis::group_causes(card, govern::for_sharing);
  if (!groups.empty() && groups[0].cause.kind == record::Cause::Kind::unknown) groups.clear();
  const auto cause_row = [&](const analysis::CauseGroup& group) {
    return MarkdownWriter::row({util::with_commas(group.cases.size()), write.text(group.cause.summary),
                                write.text(terminal::guide_remark(group)), write.names(group.cases)});
  };
  const auto lucky_item = [&](const analysis::LuckyCase& one) {
    return fmt::format("- {}: {}\n", write.code(one.name), write.text(one.witness));
  };
  return MarkdownWriter::fit("### Why cases failed\n\n| Count | The agent | Guides | Cases |\n|--:|---|---|---|\n",
                             util::map(groups, cause_row), 5000, "causes") +
         MarkdownWriter::fit("### Right only by luck\n\n",
                             util::map(analysis::lucky_cases(card, govern::for_sharing), lucky_item), 3500,
                             "lucky passes");
}

std::string failures_section(const record::Run& run, const analysis::Scorecard& card, const MarkdownWriter& write,
                             size_t bytes) {
  struct Failure {
    std::string name;
    const analysis::CaseScore* score;
    bool broke;
  };
  std::vector<Failure> failures;
  for (const analysis::SuiteScore& suite : card.suites) {
    for (const analysis::CaseScore& one : suite.cases) {
      const Verdict verdict = one.main().verdict;
      if (verdict != Verdict::fail && verdict != Verdict::error) continue;
      failures.push_back({analysis::case_name(card.suites.size(), suite, one), &one,
                          verdict == Verdict::fail && is_break(run, suite.planned->name, one.planned->id)});
    }
  }
  // Those that broke since the baseline come first, so that they are the last to be left out.
  std::ranges::stable_partition(failures, &Failure::broke);
  util::Strings items;
  for (size_t written = 0; items.size() < failures.size() && written < bytes; written += items.back().size()) {
    const auto& [name, score, broke] = failures[items.size()];
    const std::string title = fmt::format("{} {}{}", emoji_of(score->main().verdict), write.code(name),
                                          broke ? " passed in the baseline" : "");
    items.push_back(MarkdownWriter::folded(title, case_account(*score, write)));
  }
  return MarkdownWriter::fit("### Cases that did not pass\n\n", items, bytes, "that did not pass",
                             failures.size() - items.size());
}

}  // namespace datacharter::report
