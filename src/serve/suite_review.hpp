#pragma once

#include "datacharter/engine/engine.hpp"
#include "datacharter/report/redactor.hpp"

namespace datacharter::serve {

/// What `check` would say of a suite, each finding with its file and line.
struct SuiteReview {
  size_t cases = 0;
  util::Strings errors;
  util::Strings warnings;
};

/// Checks suites that are not in the workspace against its data. Their SQL is untrusted, and so runs as an agent's
/// does.
class SuiteReviewer {
public:
  /// Throws if the charter, the settings, a guide or the data does not load. The workspace's own suites may be broken.
  explicit SuiteReviewer(const std::filesystem::path& root);

  /// Findings call the file `shown`.
  SuiteReview review(const std::filesystem::path& file, const std::string& shown);

private:
  report::Redactor m_redactor;
  workspace::Workspace m_workspace;
  std::unique_ptr<engine::Dataset> m_data;
};

}  // namespace datacharter::serve
