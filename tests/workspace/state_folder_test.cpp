#include "datacharter/util/parallel.hpp"
#include "datacharter/workspace/workspace.hpp"
#include "support/fixture.hpp"

namespace datacharter::test {

// The history and the cache each create it, on threads of their own.
TEST_CASE("several threads can create the state folder at once") {
  constexpr size_t k_threads = 8;
  for (int round = 0; round < 100; ++round) {
    const Folder folder;
    util::in_parallel(k_threads, [&](size_t) { workspace::create_state_folder(folder.path()); }, k_threads);
    REQUIRE(folder.read(".datacharter/.gitignore") == "*\n!schema.json\n");
    REQUIRE(std::distance(std::filesystem::directory_iterator(folder.path(".datacharter")), {}) == 1);
  }
}

}  // namespace datacharter::test
