// libFuzzer's entry points. DATACHARTER_FUZZ names the parser, and DATACHARTER_FUZZ_CORPUS the folder to seed.
// Without a name, it lists the parsers.
#include <fmt/core.h>

#include <fstream>

#include "datacharter/util/process.hpp"
#include "datacharter/worker/worker.hpp"
#include "fuzz/parsers.hpp"

namespace {

using namespace datacharter;

const test::FuzzedParser& chosen() {
  static const test::FuzzedParser& parser = []() -> const test::FuzzedParser& {
    for (const auto& one : test::fuzzed_parsers()) {
      if (one.name == util::environment("DATACHARTER_FUZZ")) return one;
    }
    throw std::invalid_argument("DATACHARTER_FUZZ names no parser");
  }();
  return parser;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chooses the names.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  worker::serve_if_worker(*argc, *argv);
  if (util::environment("DATACHARTER_FUZZ").empty()) {
    for (const auto& parser : test::fuzzed_parsers()) fmt::print("{}\n", parser.name);
    std::exit(0);
  }
  size_t number = 0;
  for (const auto& seed : chosen().seeds)
    std::ofstream(fmt::format("{}/seed-{}", util::environment("DATACHARTER_FUZZ_CORPUS"), ++number)) << seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  chosen().feed({data, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
