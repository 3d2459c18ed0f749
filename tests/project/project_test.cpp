#include "datacharter/util/regex.hpp"
#include "datacharter/workspace/workspace.hpp"
#include "support/fixture.hpp"

namespace datacharter::test {

namespace {

namespace fs = std::filesystem;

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
      const auto own = std::ranges::find(rooms, entry.path().lexically_relative(k_root / tree).begin()->string());
      REQUIRE(own != rooms.end());
      for (const auto& room : matches_in(read_bytes(entry.path()), R"(^#include "datacharter/(\w+)/)"))
        CHECK(std::ranges::find(rooms, room) <= own);
    }
  }
}

TEST_CASE("no room has over 18 source files") {
  for (const auto& room : fs::directory_iterator(k_root / "src")) {
    CAPTURE(room.path().string());
    const auto is_source = [](const fs::directory_entry& file) { return file.path().extension() == ".cpp"; };
    CHECK(std::ranges::count_if(fs::recursive_directory_iterator(room), is_source) <= 18);
  }
}

TEST_CASE("each source file that the architecture names is there") {
  const std::string text = util::replace_all(read_bytes(k_root / "docs/architecture.md"), "`", "\n");
  const Strings files = matches_in(text, R"(^(\w+/\w+\.[ch]pp)$)");
  CHECK(files.size() > 12);
  for (const auto& file : files) {
    CAPTURE(file);
    CHECK((fs::exists(k_root / "src" / file) || fs::exists(k_root / "include/datacharter" / file)));
  }
}

TEST_CASE("the rooms that grade and run trials include nothing of DuckDB's, even by way of another header") {
  std::vector<fs::path> pending;
  for (const char* room : {"agent", "grade", "run"}) {
    for (const char* tree : {"src", "include/datacharter"})
      pending.insert(pending.end(), fs::directory_iterator(k_root / tree / room), {});
  }
  std::set<std::string> reached;
  for (size_t i = 0; i < pending.size(); ++i) {
    CAPTURE(pending[i].string());
    for (const auto& header : matches_in(read_bytes(pending[i]), R"(^#include ["<](datacharter/[\w/.]+|duckdb))")) {
      CHECK(matches_in(header, "^(duckdb|datacharter/(?:duck|worker|source)/)").empty());
      if (reached.insert(header).second) pending.push_back(k_root / "include" / header);
    }
  }
  CHECK(reached.contains("datacharter/sql/tree.hpp"));
}

TEST_CASE("the manual has every command, flag and type of check") {
  const std::string manual = read_bytes(k_root / "docs/cli.md") + read_bytes(k_root / "docs/serve.md");
  std::vector<Strings> commands = {{DATACHARTER_BINARY}};
  size_t flags = 0;
  for (size_t i = 0; i < commands.size(); ++i) {
    Strings asking = commands[i];
    asking.emplace_back("--help");
    const std::string help = Process(asking, {}).wait().out;
    CHECK_THAT(help, !says("Excludes:") && !says("Needs:") && !says("{false}"));
    for (const auto& flag : matches_in(help, R"(^  (?:-\w, ?)?(--(?!version)[\w-]+))")) {
      CHECK_THAT(manual, says("`" + flag));
      ++flags;
    }
    const size_t listed = std::min({help.find("Subcommands:"), help.find("SUBCOMMANDS:"), help.size()});
    for (const auto& name : matches_in(help.substr(listed), R"(^  ([a-z]+)  )")) {
      asking.back() = name;
      CHECK_THAT(manual, says("`" + util::join({asking.begin() + 1, asking.end()}, " ")));
      commands.push_back(asking);
    }
  }
  CHECK(commands.size() > 12);
  CHECK(flags > 60);

  Fixture fixture;
  fixture.cases({{"?", "{type: unheard-of-type}"}});
  const Strings types = util::split(matches_in(fixture.rejection(), R"(Choose from: (.*)\.)").at(0), ',');
  CHECK(types.size() > 10);
  for (const auto& type : types)
    CHECK_THAT(read_bytes(k_root / "docs/suites.md"), says(fmt::format("`{}`", util::trim(type))));
}

TEST_CASE_METHOD(Fixture, "the example's recording covers it, and its personal data is masked") {
  fs::remove_all(folder.path());
  fs::copy(k_root / "examples/ecommerce", folder.path(), fs::copy_options::recursive);
  fs::remove_all(folder.path(".datacharter"));
  CHECK(Process({DATACHARTER_BINARY, "check", folder.path().string(), "--strict"}, {}).wait().status == 0);
  const Result replayed = eval({"--replay", folder.path("recording.jsonl"), "--compare-guides"});
  CHECK(replayed.run_status() == "complete");
  CHECK(replayed.suite()["cases"].size() >= 15);
  const Strings quoted = matches_in(replayed.out, "^(.*lift: .*)$");
  REQUIRE(quoted.size() == 1);
  CHECK_THAT(read_bytes(k_root / "README.md"), says(quoted[0]));

  fs::remove_all(folder.path("evals"));
  CHECK_THAT(ask({"SELECT name, email FROM customers LIMIT 1"})[0], says(R"(["•••","•••"])"));
}

TEST_CASE("a sanitizer's report from a child is noticed, however the child ends") {
  const std::string line =
      GENERATE("==7==ERROR: AddressSanitizer: heap-use-after-free", "WARNING: ThreadSanitizer: data race",
               "a.cpp:1:2: runtime error: signed integer overflow");
  Strings noticed;
  const auto failing =
      std::exchange(Process::on_sanitizer_report, [&](const std::string& text) { noticed.push_back(text); });
  Process({"sh", "-c", R"(echo fine; echo "$0" >&2)", line}, {}).wait();
  Process({"sh", "-c", R"(echo "$0" >&2; exec sleep 60)", line}, {}).await("\n", 1);
  Process::on_sanitizer_report = failing;
  CHECK(failing);
  CHECK(noticed == Strings(2, line + "\n"));
}

TEST_CASE_METHOD(Fixture, "no library is loaded from the folder that the program is run in") {
  for (const char* name : {"libstdc++.so.6", "libduckdb.so"}) write(name, std::string(5000, 'x'));
  const Exit exit =
      Process({"sh", "-c", R"(cd "$1" && "$0" --version)", DATACHARTER_BINARY, folder.path().string()}, {}).wait();
  CHECK_THAT(exit.out + exit.err, says("datacharter 0."));
}

}  // namespace datacharter::test
