#pragma once

#include <string>
#include <vector>

#include "datacharter/util/text.hpp"

namespace datacharter::test {

struct FuzzedParser {
  std::string name;
  /// Throws, or crashes, when the input shows a fault.
  void (*feed)(const std::string& input);
  /// Where the fuzzer starts, with each input that once showed a fault.
  util::Strings seeds;
};

const std::vector<FuzzedParser>& fuzzed_parsers();

}  // namespace datacharter::test
