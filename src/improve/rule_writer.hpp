#pragma once

#include "datacharter/draft/drafting_model.hpp"
#include "wording.hpp"

namespace datacharter::improve {

/// Turns failures into rules that are fit to be tried. It is given no workspace, session or run, so it cannot learn of
/// any case but its examples.
class RuleWriter {
public:
  struct Materials {
    std::vector<Example> examples;
    std::vector<record::Variant::Guide> guides;
    const sql::Catalog& catalog;
    /// Whether a text states a value that one of the examples expects.
    std::function<bool(const std::string& text)> gives_away;
    /// The text without the masked values that it quotes.
    std::function<std::string(const std::string& text)> screened = std::identity();
    draft::DraftingModel* model = nullptr;
  };
  using Failures = std::map<std::string, Attempt>;

  explicit RuleWriter(Materials materials);
  RuleWriter(const RuleWriter&) = delete;
  RuleWriter& operator=(const RuleWriter&) = delete;

  const std::vector<Example>& examples() const { return m_materials.examples; }

  /// Rules for the causes that it has not met, and new words for a rule that now covers more. Once there are none, the
  /// model's tries at the other failures.
  Rules draft(const Failures& failures);
  /// For each cause whose rule the model worded in vain, the cause's own wording. Each is given once.
  Rules in_own_words(const Rules& kept);
  /// Whether the attempt has the mistake that the rule is for. One without a cause lasts as long as the case fails.
  bool repeats(const Rule& rule, const std::string& name, const Attempt& attempt) const;

  analysis::RuleFinding& finding(const std::string& key) { return m_findings.at(key); }
  std::vector<analysis::RuleFinding> findings() const;

private:
  const Example& example(const std::string& name) const;
  /// Whether the mistake has no rule yet, or needs another.
  bool note(const record::Cause& cause, const Example& example);
  /// Whether a guide has the rule or its opposite. That is then a finding.
  bool is_in_guides(const record::Cause& cause, const Example& example);
  Rules from_causes(const Failures& failures);
  Rules from_model(const Failures& failures);
  /// Gives what is wrong with the text as a rule, if anything.
  std::optional<analysis::RuleFinding::Fate> flaw_in(const std::string& text, const Mistake& mistake) const;
  /// A model's text may also have no constant that the references do not bear out.
  std::optional<analysis::RuleFinding::Fate> flaw_in_reply(const std::string& text, const Mistake& mistake) const;
  bool quotes_masked_value(const std::string& text, const Mistake& mistake) const;
  /// The model's rule for each, or "".
  util::Strings ask_model(const std::vector<const Mistake*>& mistakes, const Failures& failures);
  Rule placed(const Mistake& mistake, const std::string& text, bool model_written);

  Materials m_materials;
  draft::Vocabulary m_vocabulary;
  Wording m_wording;
  std::map<std::string, Mistake> m_mistakes;
  std::map<std::string, std::string> m_own_words;  ///< By key, the cause's wording, while the model's stands in for it.
  std::set<std::string> m_worded_in_vain;
  std::map<std::string, analysis::RuleFinding> m_findings;
};

}  // namespace datacharter::improve
