#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "datacharter/util/files.hpp"
#include "datacharter/util/text.hpp"

namespace datacharter::author {

constexpr std::string_view k_starter_suite = "evals/starter.yaml";

struct DbtChoice {
  std::filesystem::path project;
  std::string target;        ///< Empty for the profile's own.
  std::string profiles_dir;  ///< Empty to look where dbt does.
};

/// What a new charter is made from. With neither, it is the folder's data files.
struct Origin {
  std::optional<DbtChoice> dbt;
  std::string url;
};

struct Scaffold {
  /// One that a new charter needs, and that is not set.
  struct Variable {
    std::string name;
    std::string holds;
  };

  util::Strings written;
  util::Strings kept;      ///< What was there already.
  util::Strings masked;    ///< The personal columns.
  util::Strings problems;  ///< Why files were left out of a new charter.
  util::Strings notices;
  std::vector<Variable> variables;
  std::string failure;  ///< Why the data cannot be opened yet. What follows is then unknown.

  size_t tables = 0;
  size_t descriptions = 0;
  size_t tests = 0;
  size_t metrics = 0;
  size_t cases = 0;        ///< In a new starter suite.
  util::Strings left_out;  ///< Of a dbt project, each with the reason.
};

/// Makes a workspace of a folder. It overwrites nothing.
Scaffold scaffold(const std::filesystem::path& folder, const Origin& origin = {});

/// The files of examples/ecommerce, as they were at the build.
const std::vector<util::EmbeddedFile>& demo_files();
/// Throws, having written nothing, if one of those files is there with other content.
Scaffold scaffold_demo(const std::filesystem::path& folder);

}  // namespace datacharter::author
