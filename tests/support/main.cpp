#define CATCH_CONFIG_RUNNER
#include <csignal>

#include "support/catch.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  std::signal(SIGPIPE, SIG_IGN);
  return Catch::Session().run(argc, argv);
}
