#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "datacharter/util/text.hpp"

namespace datacharter::workspace {

struct DbtModel {
  std::string name;
  std::string layer;          ///< staging, intermediate, marts or other.
  std::string schema;         ///< Empty when only the model's file is known.
  std::string table;          ///< Its alias, or else its name.
  util::Strings raw_schemas;  ///< Where the manifest has a source table of that name, in lower case.
};

/// A dbt project's own models, from its manifest or else from its model files. Each version of a model is an entry.
/// None when the folder holds no project.
std::vector<DbtModel> load_dbt_models(const std::filesystem::path& project);

}  // namespace datacharter::workspace
