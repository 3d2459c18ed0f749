#include "datacharter/run/coverage_plan.hpp"

#include "datacharter/util/error.hpp"
#include "datacharter/workspace/dbt.hpp"

namespace datacharter::run {

namespace {

bool is_counted(const workspace::DbtNode* node) {
  return node && node->kind == workspace::DbtNode::Kind::model && node->is_own;
}

}  // namespace

CoveragePlan::CoveragePlan(const workspace::Workspace& workspace, const sql::Catalog& catalog) : m_catalog(catalog) {
  if (!workspace.charter.dbt) return;
  std::map<std::string, util::Strings> tables;
  for (const auto& relation : catalog.relations()) {
    if (is_counted(relation.dbt)) tables[relation.dbt->name].push_back(relation.name());
  }
  for (const auto& model : workspace.charter.dbt->nodes) {
    if (!is_counted(&model)) continue;
    m_model_by_name.emplace(util::lower(model.table), model.name);
    m_model_by_name[util::lower(model.name)] = model.name;
    if (m_models.empty() || m_models.back().name != model.name)
      m_models.push_back({model.name, model.layer, tables[model.name]});
  }
}

std::optional<std::string> CoveragePlan::counted_name(const std::string& written) const {
  if (const auto model = m_model_by_name.find(util::lower(written)); model != m_model_by_name.end())
    return model->second;
  const sql::Relation* relation = m_catalog.find_written(written);
  if (!relation) return std::nullopt;
  if (m_models.empty()) return relation->name();
  return is_counted(relation->dbt) ? relation->dbt->name : "";
}

util::Strings CoveragePlan::declared_by(const workspace::Case& eval_case, workspace::Diagnostics& diagnostics) const {
  util::Strings declared;
  for (const util::Strings* names : {&eval_case.covers, &eval_case.builds}) {
    for (const auto& written : *names) {
      const auto name = counted_name(written);
      if (name && !name->empty()) declared.push_back(*name);
      // What a case builds may be new.
      if (name || util::has(eval_case.builds, written)) continue;
      const util::Strings known = m_models.empty() ? util::map(m_catalog.relations(), &sql::Relation::name)
                                                   : util::map(m_models, &record::CountedModel::name);
      diagnostics.error(eval_case.where, fmt::format("'covers': there is no {} '{}'. {}",
                                                     m_models.empty() ? "table" : "dbt model or table", written,
                                                     util::suggest(written, known)));
    }
  }
  return declared;
}

}  // namespace datacharter::run
