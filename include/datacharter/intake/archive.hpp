#pragma once

#include <filesystem>

#include "datacharter/intake/refusal.hpp"
#include "datacharter/util/text.hpp"

namespace datacharter::intake {

/// What an eval set's zip holds. Only its suites are ever expanded, so nothing else in it can come into use.
struct Archive {
  struct Suite {
    std::string name;  ///< Its file's path below `evals/`.
    std::string text;
  };

  std::vector<Suite> suites;
  util::Strings other_files;
};

/// Refuses a zip that is damaged, has no suite, has a link or a path that leaves its folder, or passes a limit.
Archive read_archive(const std::filesystem::path& zip);

}  // namespace datacharter::intake
