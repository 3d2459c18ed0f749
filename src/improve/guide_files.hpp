#pragma once

#include <filesystem>

#include "rule.hpp"

namespace datacharter::improve {

/// The guides' files with rules added, in which nothing else changes.
class GuideFiles {
public:
  explicit GuideFiles(std::filesystem::path root) : m_root(std::move(root)) {}

  std::vector<analysis::GuideEdit> edits_for(const Rules& rules);
  /// The variant as it would be once those edits were made.
  record::Variant with_rules(record::Variant variant, const Rules& rules);

private:
  std::filesystem::path m_root;
  std::map<std::string, std::string> m_originals;
};

}  // namespace datacharter::improve
