#pragma once

#include "datacharter/util/process.hpp"
#include "support/commands.hpp"

namespace datacharter::test {

/// A workspace whose binary runs on the DuckDB that the extensions were signed for. scripts/test-remote.sh starts the
/// servers, and says in the environment where everything is.
class Remote : public Fixture {
public:
  Remote() {
    REQUIRE_FALSE(util::environment("REMOTE_HOME").empty());
    environment["HOME"] = util::environment("REMOTE_HOME");
    environment["LD_LIBRARY_PATH"] = util::environment("REMOTE_DUCKDB");
    environment["DATACHARTER_EXTENSIONS"] = util::environment("REMOTE_EXTENSIONS");
  }

  static void run(const Strings& command) {
    const Exit exit = Process(command, {}).wait();
    INFO(exit.err);
    REQUIRE(exit.status == 0);
  }
};

}  // namespace datacharter::test
