#include "model_cases.hpp"

#include "datacharter/author/review.hpp"
#include "datacharter/draft/protected_text.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::draft {

void add_model_case(Batch& batch, author::DraftScreen& screen, const Json& reply, const std::string& sql,
                    const std::string& origin) {
  constexpr size_t k_longest_question = 600;
  constexpr ptrdiff_t k_fewest_characters = 8;
  const std::string question = plain_sentence(util::text_of(reply, "question"), k_longest_question);
  if (std::ssize(util::slug(question)) < k_fewest_characters || util::contains(question, "SELECT ") ||
      analysis::quotes_sql(question, sql)) {
    screen.drop(author::DraftFlaw::bad_reply);
    return;
  }
  if (may_quote_masked_value(question, screen.data())) {
    screen.drop(author::DraftFlaw::protected_data);
    return;
  }
  author::CaseDraft draft{.question = question, .tags = {"model-written", util::printable(origin)}, .sql = {sql}};
  draft.ordered = author::asks_for_order(question) && sql::mentions(util::fold(sql), "order by");
  if (screen.admits_question(draft)) batch.cases.push_back(std::move(draft));
}

std::string guides_section(const workspace::Workspace& workspace) {
  if (workspace.guides.empty()) return "";
  return "\n\n# The team's guides\n" + util::join(util::map(workspace.guides, &workspace::Guide::text), "\n\n");
}

}  // namespace datacharter::draft
