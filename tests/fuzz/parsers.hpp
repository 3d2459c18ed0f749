#pragma once

#include <string>
#include <vector>

#include "datacharter/util/error.hpp"
#include "datacharter/util/text.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::test {

struct FuzzedParser {
  std::string name;
  /// Throws, or crashes, when the input shows a fault.
  void (*feed)(const std::string& input);
  /// Where the fuzzer starts, with each input that once showed a fault.
  util::Strings seeds;
};

const std::vector<FuzzedParser>& fuzzed_parsers();
/// Those of them that read what a person hands over: an upload, a dbt project, an address or saved queries.
std::vector<FuzzedParser> file_parsers();

inline void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

/// An Error is how a parser turns its input down. Any other exception is a fault.
void may_refuse(const auto& parse) {
  try {
    parse();
  } catch (const Error& refusal) {
    require(*refusal.what() != '\0', "a refusal gives a reason");
  }
}

/// UTF-8 without a NUL.
inline bool is_text(const std::string& input) {
  return util::first_invalid_utf8(input) == std::string::npos && !util::has(input, '\0');
}

}  // namespace datacharter::test
