#include "datacharter/util/regex.hpp"
#include "datacharter/workspace/workspace.hpp"
#include "support/fixture.hpp"

namespace datacharter::test {

namespace {

namespace fs = std::filesystem;

const fs::path k_root = DATACHARTER_SOURCE_DIR;

/// The first group of the pattern, in each line that has it.
Strings matches_in(const std::string& text, const std::string& pattern) {
  const util::Regex regex(pattern);
  Strings found;
  for (const auto& line : util::split(text, '\n')) {
    if (const auto match = regex.search(line)) found.push_back((*match)[1]);
  }
  return found;
}

}  // namespace

TEST_CASE("a room includes only the rooms above it in the architecture's table") {
  const Strings rooms = matches_in(read_bytes(k_root / "docs/architecture.md"), R"(^\| `(\w+)` \|)");
  for (const char* tree : {"src", "include/datacharter"}) {
    for (const auto& entry : fs::recursive_directory_iterator(k_root / tree)) {
      if (!entry.is_regular_file()) continue;
      CAPTURE(entry.path().string());
      const auto own = std::ranges::find(rooms, entry.path().parent_path().filename().string());
      REQUIRE(own != rooms.end());
      for (const auto& room : matches_in(read_bytes(entry.path()), R"(^#include "datacharter/(\w+)/)"))
        CHECK(std::ranges::find(rooms, room) <= own);
    }
  }
}

TEST_CASE("the manual has every flag") {
  const std::string manual = read_bytes(k_root / "docs/cli.md");
  Strings command = GENERATE(Strings{"eval"}, Strings{"runs", "list"}, Strings{"runs", "show"},
                             Strings{"runs", "blame"}, Strings{"runs", "export"});
  command.insert(command.begin(), DATACHARTER_BINARY);
  command.emplace_back("--help");
  const Strings flags = matches_in(Process(command, {}).wait().out, R"(^  (?:-\w, ?)?(--[\w-]+))");
  CHECK(flags.size() >= 3);
  for (const auto& flag : flags) CHECK_THAT(manual, says("`" + flag));
}

TEST_CASE_METHOD(Fixture, "the example's recording covers it, and its personal data is masked") {
  fs::remove_all(folder.path());
  fs::copy(k_root / "examples/ecommerce", folder.path(), fs::copy_options::recursive);
  fs::remove_all(folder.path(".datacharter"));
  const Result replayed = eval({"--replay", folder.path("recording.jsonl"), "--compare-guides"});
  CHECK(replayed.run_status() == "complete");
  CHECK(replayed.suite()["cases"].size() >= 15);
  const Strings quoted = matches_in(replayed.out, "^(.*lift: .*)$");
  REQUIRE(quoted.size() == 1);
  CHECK_THAT(read_bytes(k_root / "README.md"), says(quoted[0]));

  fs::remove_all(folder.path("evals"));
  CHECK_THAT(ask({"SELECT name, email FROM customers LIMIT 1"})[0], says(R"(["•••","•••"])"));
}

}  // namespace datacharter::test
