#pragma once

#include "support/fixture.hpp"

namespace datacharter::test {

/// `datacharter COMMAND WORKSPACE FLAGS...`
inline Exit run_command(const Fixture& fixture, const std::string& command, Strings flags = {}) {
  flags.insert(flags.begin(), {DATACHARTER_BINARY, command, fixture.folder.path().string()});
  Exit exit = Process(flags, fixture.environment).wait();
  UNSCOPED_INFO(exit.out + exit.err);
  return exit;
}

/// All that left the process: its output, its requests, its report and what it stored.
inline std::string everything_told(const Fixture& fixture, const Exit& exit) {
  std::string told =
      exit.out + exit.err + fixture.folder.read("out/report.json") + fixture.folder.read_all(".datacharter");
  for (const Request& request : fixture.endpoint.requests()) told += util::dump(request.body);
  return told;
}

inline std::string fingerprint_of(const Fixture& fixture) {
  return fixture.eval().json.at("run").at("fingerprint");
}

}  // namespace datacharter::test
