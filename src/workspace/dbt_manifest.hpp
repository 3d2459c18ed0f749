#pragma once

#include "datacharter/workspace/charter.hpp"
#include "datacharter/workspace/dbt.hpp"

namespace datacharter::workspace {

struct DbtManifest {
  DbtProject project;
  std::vector<DataTest> tests;
  std::vector<Metric> metrics;
};

/// Throws an Error when the file is not a manifest.
DbtManifest read_dbt_manifest(const std::filesystem::path& path);

/// By the outermost folder that names a layer, or else by the prefix of the model's name.
std::string dbt_layer_of(const std::string& file, const std::string& name);
/// Sorts the nodes, and gives each its label and its call.
void name_dbt_nodes(std::vector<DbtNode>& nodes);

/// What dbt calls the database that the source reads. Empty for a file of one table.
std::string database_of(const Source& source);

/// Keys of `meta`, and tags, that mark personal data.
inline const util::Strings k_personal_marks = {"pii",           "is_pii",           "has_pii",
                                               "contains_pii",  "pii_type",         "pii_category",
                                               "phi",           "contains_phi",     "personal",
                                               "personal_data", "is_personal_data", "contains_personal_data",
                                               "sensitive",     "is_sensitive",     "contains_sensitive_data",
                                               "masking_policy"};
/// Keys whose value may be one of those marks, or one of the levels.
inline const util::Strings k_classifying_keys = {
    "classification",   "data_classification", "data_class",      "sensitivity",
    "data_sensitivity", "sensitivity_level",   "confidentiality", "privacy"};
inline const util::Strings k_sensitive_levels = {
    "restricted", "confidential", "highly_confidential", "highly_sensitive", "secret", "private", "high"};

}  // namespace datacharter::workspace
