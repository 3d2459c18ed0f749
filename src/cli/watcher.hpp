#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "datacharter/util/text.hpp"

namespace datacharter::cli {

/// Notices when a workspace's definitions or local data change. It polls, which works on every file system.
class Watcher {
public:
  /// Changes count from now. `also` are further files to watch, and `ignored` those that the caller writes.
  Watcher(std::filesystem::path root, util::Strings also, const util::Strings& ignored);

  /// The files that differ from the last time, once they have been left alone for a moment. Throws Cancelled.
  util::Strings next_change();

private:
  using Stamps = std::map<std::string, std::string>;

  Stamps scan();
  /// The paths of the sources and of dbt's manifest, from as much of the charter as can be read.
  const util::Strings& data_patterns();

  std::filesystem::path m_root;
  util::Strings m_also;
  util::Strings m_ignored;
  std::string m_charter_stamp;
  util::Strings m_data_patterns;
  Stamps m_seen;
};

}  // namespace datacharter::cli
