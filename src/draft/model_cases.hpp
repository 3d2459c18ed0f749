#pragma once

#include "datacharter/author/case_drafts.hpp"
#include "datacharter/author/saved_queries.hpp"
#include "datacharter/draft/drafting_model.hpp"
#include "datacharter/draft/guide_text.hpp"

namespace datacharter::draft {

/// About the most that a model is shown of the tables.
constexpr size_t k_tables_bytes = 12'000;

/// Where cases go as they are kept, so that a stop loses none.
struct Batch {
  std::string name;
  std::string description;
  size_t most = 0;
  std::vector<author::CaseDraft> cases;

  size_t room() const { return most - cases.size(); }
};

/// Adds the case that a model's question and some SQL make, if the question is fit. The SQL has been admitted.
void add_model_case(Batch& batch, author::DraftScreen& screen, const Json& reply, const std::string& sql,
                    const std::string& origin);
/// The guides, for the end of a model's instructions.
std::string guides_section(const workspace::Workspace& workspace);

/// Has the model word a question for each query that is worth one.
void draft_from_queries(Batch& batch, const std::vector<author::SavedQuery>& queries, author::DraftScreen& screen,
                        DraftingModel& model);

/// A name, a value or a piece of SQL in a guide that no reference uses.
struct UntestedRule {
  std::string guide;
  std::string text;
  std::string code;  ///< Empty when the rule has only prose.
  Terms terms;
};

std::vector<UntestedRule> find_untested_rules(const engine::Dataset& data,
                                              const std::vector<workspace::Suite>& drafted);
/// Has the model write a question and its reference for each.
void draft_from_rules(Batch& batch, const std::vector<UntestedRule>& rules, author::DraftScreen& screen,
                      DraftingModel& model);

}  // namespace datacharter::draft
