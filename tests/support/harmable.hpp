#pragma once

#include "support/fixture.hpp"

namespace datacharter::test {

inline bool told(const Request& request, const char* text) {
  return util::contains(request.system(), text);
}

/// Eight numbered cases and one guide. The agent gets the first `harmed` of them wrong whenever it is told "HARM".
class Harmable : public Fixture {
public:
  Harmable() {
    numbered_cases(8);
    write("guides/terms.md", "Revenue is net.\nA year is a calendar year.");
    harm(7);
  }

  void harm(int harmed) {
    endpoint.play(knowing([harmed](int n, const Request& request) { return n > harmed || !told(request, "HARM"); }));
  }
  void spoil_guide() const { write("guides/terms.md", "Revenue is HARM.\nA year is a calendar year."); }
};

inline std::string id_of(const Result& result) {
  return result.json.at("run").at("id");
}

}  // namespace datacharter::test
