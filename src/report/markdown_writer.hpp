#pragma once

#include "datacharter/analysis/scorecard.hpp"
#include "datacharter/report/redactor.hpp"

namespace datacharter::report {

/// Sets untrusted text in Markdown, without secrets or personal values, and keeps lists and tables within their room.
class MarkdownWriter {
public:
  explicit MarkdownWriter(const Redactor& redactor) : m_redactor(redactor) {}

  // As in markup.hpp.
  std::string code(const std::string& text) const;
  std::string text(const std::string& sentence) const;
  std::string block(const std::string& text, std::string_view language = "") const;
  /// The first few as code, and how many more there are.
  std::string names(const util::Strings& all) const;

  // These take Markdown.
  static std::string row(const util::Strings& cells);
  static std::string folded(const std::string& summary, const std::string& body);
  /// The items that fit in `bytes`, under `head`, and how many more `what` there are. Empty without items.
  static std::string fit(const std::string& head, const util::Strings& items, size_t bytes, std::string_view what,
                         size_t left_out = 0);

private:
  const Redactor& m_redactor;
};

// The sections of the Markdown report, each empty when it has nothing to say.

/// The inputs that differ from the baseline's, and the expected values that moved.
std::string changes_section(const record::BaselineChange& change, const MarkdownWriter& write);
/// The cases that were fixed, broken, added and removed.
std::string baseline_cases_section(const record::BaselineChange& change, const MarkdownWriter& write);
/// The causes of the failures, and the lucky passes.
std::string diagnosis_sections(const analysis::Scorecard& card, const MarkdownWriter& write);
/// Each case that did not pass, folded, for as long as `bytes` last.
std::string failures_section(const record::Run& run, const analysis::Scorecard& card, const MarkdownWriter& write,
                             size_t bytes);

std::string emoji_of(record::Verdict verdict);

}  // namespace datacharter::report
