#pragma once

#include <map>
#include <vector>

#include "datacharter/record/run.hpp"
#include "datacharter/sql/catalog.hpp"
#include "datacharter/workspace/workspace.hpp"

namespace datacharter::run {

/// Ties a dbt project's models, if the workspace has one, to its tables and to the names that cases declare.
class CoveragePlan {
public:
  CoveragePlan(const workspace::Workspace& workspace, const sql::Catalog& catalog);

  const std::vector<record::CountedModel>& models() const { return m_models; }
  /// What the case covers and builds, by the names that coverage counts. Reports a `covers` that matches nothing.
  util::Strings declared_by(const workspace::Case& eval_case, workspace::Diagnostics& diagnostics) const;

private:
  /// Nothing when the name is unknown, and "" for a table that no model builds.
  std::optional<std::string> counted_name(const std::string& written) const;

  const sql::Catalog& m_catalog;
  std::vector<record::CountedModel> m_models;
  std::map<std::string, std::string> m_model_by_name;  ///< By its name or alias, in lower case.
};

}  // namespace datacharter::run
