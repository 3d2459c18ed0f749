#include "suite_review.hpp"

#include "datacharter/author/review.hpp"
#include "datacharter/run/preflight.hpp"
#include "datacharter/workspace/dbt.hpp"
#include "editor.hpp"

namespace datacharter::serve {

SuiteReviewer::SuiteReviewer(const std::filesystem::path& root)
    : m_redactor(root),
      m_workspace{
          .root = root, .charter = workspace::load_charter_alone(root), .settings = workspace::load_settings(root)} {
  for (const auto& name : file_names(root, "guides"))
    m_workspace.guides.push_back({name, workspace::load_guide(root / "guides" / name).text});
  m_data = engine::open_dataset(m_workspace);
}

SuiteReview SuiteReviewer::review(const std::filesystem::path& file, const std::string& shown) {
  SuiteReview review;
  try {
    workspace::Diagnostics diagnostics;
    m_workspace.suites = {workspace::load_suite(file, diagnostics)};
    workspace::resolve_refs(m_workspace.suites[0], m_workspace.charter, diagnostics);
    review.cases = m_workspace.suites[0].cases.size();
    diagnostics.throw_if_errors();
    run::check_selection(*m_data, run::select_cases(m_workspace, {}), diagnostics);
    review.warnings = author::review_cases(*m_data, diagnostics, !m_workspace.charter.runs_on_server());
    diagnostics.throw_if_errors();
  } catch (const workspace::Invalid& invalid) {
    review.errors = util::map(invalid.problems(), &workspace::Diagnostic::text);
  } catch (const Error& error) {
    review.errors = {error.what()};
  }
  for (util::Strings* findings : {&review.errors, &review.warnings}) {
    for (std::string& finding : *findings)
      finding = m_redactor.redact(util::replace_all(finding, file.string(), shown));
  }
  return review;
}

}  // namespace datacharter::serve
