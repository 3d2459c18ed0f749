#pragma once

#include <filesystem>

#include "datacharter/workspace/suite.hpp"

namespace datacharter::serve {

/// A suite's file, cut into its cases, so that they can be moved to another with their comments and their layout.
class SuiteText {
public:
  struct Part {
    workspace::Case loaded;
    std::string text;
  };

  /// Rejects a text that does not load, or whose cases do not each start a line with a dash.
  SuiteText(std::filesystem::path root, std::filesystem::path shown, const std::string& text);

  const std::vector<Part>& parts() const { return m_parts; }
  /// Removes the cases with these ids, and gives them. Rejects an id that is not here.
  std::vector<Part> take(const util::Strings& ids);
  /// They take this file's indentation and line ends. Rejects an id that is here already.
  void append(std::vector<Part> parts);
  /// Rejects a text in which a case no longer says what it did, as when it leans on another's anchor.
  std::string text() const;

private:
  workspace::Suite load(const std::string& text) const;
  [[noreturn]] void refuse_layout() const;

  std::filesystem::path m_root;
  std::filesystem::path m_shown;
  std::string m_head;
  std::vector<Part> m_parts;
  std::string m_tail;
  size_t m_indent = 0;  ///< Of the cases' dashes.
};

}  // namespace datacharter::serve
