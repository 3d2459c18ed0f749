#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "datacharter/author/scaffold.hpp"

namespace datacharter::author {

/// A database, as a new charter will name it. No secret's value is in `connection` or `credentials`.
struct NewSource {
  using Settings = std::vector<std::pair<std::string, std::string>>;

  std::string name = "warehouse";
  std::string type;
  std::string path;
  Settings connection;
  Settings credentials;
  std::vector<Scaffold::Variable> variables;  ///< Those that the user has yet to set.
  std::map<std::string, std::string> lent;    ///< Values for some of them, which serve `init` alone.
  std::string variable_stem;                  ///< Tells our variables from those of another database.
  util::Strings notices;
  std::string dbt_target;
  std::string dbt_adapter;
  std::string dbt_schema;

  /// Puts a variable of our naming in the setting's place. `holds` says what it is to be set to.
  void add_secret(const std::string& key, const std::string& holds, const std::optional<std::string>& value);
  /// A path that starts from `base` is made to start from the workspace.
  void set_file(const std::filesystem::path& file, const std::filesystem::path& base,
                const std::filesystem::path& workspace);
};

NewSource source_from_url(const std::string& url, const std::filesystem::path& workspace);
NewSource source_from_profile(const DbtChoice& dbt, const std::filesystem::path& workspace);

}  // namespace datacharter::author
