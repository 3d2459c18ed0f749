#pragma once

#include <filesystem>
#include <map>

#include "datacharter/data/governed_data.hpp"

namespace datacharter::agent {

/// How a command agent is started, so that it finds its own files and is told nothing of the workspace's.
class Launch {
public:
  /// `scratch` holds a folder for each trial.
  Launch(const std::string& command, bool sandbox, const data::GovernedData& data, std::filesystem::path scratch);

  util::Strings command_in(const std::filesystem::path& trial_folder) const;
  const std::map<std::string, std::string>& environment() const { return m_environment; }
  /// The files that the command names.
  const util::Strings& files() const { return m_files; }
  /// The command without what may be a credential.
  const std::string& shown() const { return m_shown; }
  /// The same words on any machine, and none that is a credential.
  const util::Strings& words() const { return m_words; }
  std::string redacted(std::string text) const;
  /// It is graded afterwards, so only what is surely a credential is taken out.
  std::string redacted_answer(std::string text) const;

private:
  void read_command(const std::string& command, const std::filesystem::path& root);
  void add_secret(std::string_view name, const std::string& value);
  void filter_environment(const workspace::Charter& charter, const std::string& root);
  void plan_sandbox(const data::GovernedData& data, const std::filesystem::path& root);

  std::filesystem::path m_scratch;
  std::string m_command;
  std::string m_shown;
  util::Strings m_words;
  util::Strings m_files;
  util::Strings m_folders;
  util::Strings m_secrets;
  util::Strings m_sure_secrets;
  util::Strings m_sandbox;
  std::map<std::string, std::string> m_environment;
};

}  // namespace datacharter::agent
