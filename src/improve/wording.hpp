#pragma once

#include "datacharter/draft/guide_text.hpp"
#include "rule.hpp"

namespace datacharter::improve {

/// Causes that one rule would mend, and the cases that have them.
struct Mistake {
  std::string key;
  std::vector<record::Cause> causes;
  std::vector<const Example*> examples;
};

/// As whole words, whatever their case and punctuation.
bool has_words(const std::string& text, const std::string& words);

/// Words rules from causes, with no model.
class Wording {
public:
  Wording(const std::vector<Example>& examples, const sql::Catalog& catalog, const draft::Vocabulary& vocabulary)
      : m_examples(examples), m_catalog(catalog), m_vocabulary(vocabulary) {}

  /// The same for causes that share a rule.
  std::string key_of(const record::Cause& cause, const Example& example) const;
  /// Empty when all that could be said is how to answer these questions.
  std::string rule_for(const Mistake& mistake) const;
  /// Whether the text has a value that only the questions' own conditions need, such as a name or a date.
  bool has_own_condition(const std::string& text, const std::vector<const Example*>& examples) const;

  /// Whether the text has a query with all the tables, columns, values and aggregates of some example's reference.
  bool has_whole_reference(const std::string& text) const;
  /// Whether the text has a constant that neither several references have, nor a cause of several cases.
  bool has_lone_constant(const std::string& text, const Mistake& mistake) const;

private:
  std::string filter_rule(const Mistake& mistake) const;
  std::string scale_rule(const Mistake& mistake) const;
  std::string join_rule(const Mistake& mistake) const;
  std::string expression_rule(const Mistake& mistake) const;
  /// The words by which the mistake's questions differ from all whose references lack its SQL, or "".
  std::string term_of(const Mistake& mistake) const;
  /// Of the cases that read the mistake's tables, the share whose references have its SQL.
  double share_of(const Mistake& mistake) const;
  draft::Terms terms_of(const Example& example) const;

  const std::vector<Example>& m_examples;
  const sql::Catalog& m_catalog;
  const draft::Vocabulary& m_vocabulary;
};

}  // namespace datacharter::improve
