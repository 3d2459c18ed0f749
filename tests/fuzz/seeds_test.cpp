#include "fuzz/parsers.hpp"
#include "support/catch.hpp"

namespace datacharter::test {

TEST_CASE("the fuzzers' seeds, and every beginning of one, keep their parser's properties") {
  for (const auto& parser : fuzzed_parsers()) {
    for (const auto& seed : parser.seeds) {
      for (size_t length = 0; length <= seed.size(); ++length) {
        const std::string input = seed.substr(0, length);
        CAPTURE(parser.name, input);
        REQUIRE_NOTHROW(parser.feed(input));
      }
    }
  }
}

}  // namespace datacharter::test
