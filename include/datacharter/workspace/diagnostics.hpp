#pragma once

#include <string>
#include <string_view>

#include "datacharter/util/text.hpp"

namespace datacharter::workspace {

struct Location {
  std::string file;
  int line = 0;  ///< From 1; 0 for the file as a whole.

  /// "file:line: message"
  std::string say(std::string_view message) const;
};

/// Collects what is wrong with a workspace, so that one attempt reports all of it.
class Diagnostics {
public:
  void error(std::string message) { m_errors.push_back(std::move(message)); }
  void error(const Location& where, std::string_view message) { error(where.say(message)); }
  void notice(const Location& where, std::string_view message) { m_notices.push_back(where.say(message)); }

  size_t error_count() const { return m_errors.size(); }
  const util::Strings& errors() const { return m_errors; }
  const util::Strings& notices() const { return m_notices; }
  /// Throws one Error with a line for each problem.
  void throw_if_errors() const;

private:
  util::Strings m_errors;
  util::Strings m_notices;
};

}  // namespace datacharter::workspace
