#include "datacharter/run/preflight.hpp"

#include <nlohmann/json.hpp>

#include "datacharter/grade/references.hpp"
#include "datacharter/model/parameters.hpp"
#include "datacharter/run/models.hpp"
#include "datacharter/run/variants.hpp"
#include "datacharter/workspace/dbt.hpp"

namespace datacharter::run {

CoveragePlan check_selection(const engine::Dataset& data, const std::vector<SelectedSuite>& selection,
                             workspace::Diagnostics& diagnostics) {
  CoveragePlan coverage(data.workspace(), data.catalog());
  std::string fingerprint;
  for (const auto& [suite, cases] : selection) {
    for (const workspace::Case* eval_case : cases) coverage.declared_by(*eval_case, diagnostics);
    if (suite->fingerprint.empty()) continue;
    if (fingerprint.empty()) fingerprint = data.fingerprint();
    if (suite->fingerprint == fingerprint) continue;
    diagnostics.error(suite->fingerprint_where,
                      fmt::format("this suite pins the data {}, and the data is now {}. Restore the data, or check the "
                                  "suite's expected values and pin the new fingerprint.",
                                  suite->fingerprint, fingerprint));
  }
  return coverage;
}

void check_settings(const workspace::Workspace& workspace, const util::Strings& proposals) {
  model::parameter_object(workspace.settings.params);
  design_variants(workspace, proposals, {""});
}

void check_suite(const std::filesystem::path& root, const std::filesystem::path& file) {
  workspace::Diagnostics diagnostics;
  workspace::Workspace workspace{.root = root, .suites = {workspace::load_suite(file, diagnostics)}};
  diagnostics.throw_if_errors();
  workspace.charter = workspace::load_charter(root, diagnostics);
  workspace.settings = workspace::load_settings(root, diagnostics);
  workspace::resolve_refs(workspace.suites[0], workspace.charter, diagnostics);
  diagnostics.throw_if_errors();

  const auto data = engine::open_dataset(workspace);
  const auto selection = select_cases(workspace, {});
  check_selection(*data, selection, diagnostics);
  const grade::References references(selection[0].cases, *data, diagnostics);
  diagnostics.throw_if_errors();
}

util::Strings foresee_obstacles(const workspace::Workspace& workspace) {
  const workspace::Settings& settings = workspace.settings;
  const workspace::Location config{workspace.root / "eval.config.yaml"};
  size_t graded = 0;
  size_t skipped = 0;
  for (const workspace::Suite& suite : workspace.suites) {
    for (const workspace::Case& one : suite.cases) ++(one.needs_judge() && !settings.judge ? skipped : graded);
  }
  util::Strings warnings;
  if (skipped > 0 && (graded == 0 || settings.threshold)) {
    warnings.push_back(config.say(fmt::format(
        "only a judge can grade {}, so {}. Set 'judge: true', or give --judge.", util::count_of(skipped, "case"),
        graded == 0 ? "a run would grade nothing" : "'threshold' cannot be judged")));
  }
  if (settings.max_cost &&
      (settings.models.empty() ? settings.prices.empty() : !price_of(settings, settings.models[0]))) {
    warnings.push_back(
        config.say("'max_cost' stops a run after one trial unless the endpoint reports costs. Give the model's price "
                   "under 'prices'."));
  }
  return warnings;
}

}  // namespace datacharter::run
