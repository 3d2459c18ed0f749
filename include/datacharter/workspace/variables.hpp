#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "datacharter/util/text.hpp"

namespace datacharter::workspace {

/// The values of `${NAME}`: from the environment, or else the workspace's `.env`, or else as in `${NAME:-default}`.
class Variables {
public:
  explicit Variables(const std::filesystem::path& root) : m_file(root / ".env") {}

  /// Throws when a name is not set, or is one of datacharter's own secrets.
  /// The values that it put in are added to `used`.
  std::string expand(std::string_view text, util::Strings& used);
  /// Those that were asked for.
  const util::Strings& names() const { return m_names; }

private:
  std::string value_of(const std::string& written);

  std::filesystem::path m_file;
  util::Strings m_names;
  std::optional<std::map<std::string, std::string>> m_from_file;
};

}  // namespace datacharter::workspace
