#include "datacharter/util/regex.hpp"
#include "support/fixture.hpp"

namespace datacharter::test {

namespace {

/// The lines of a page's `console` blocks: each command after its `$ `, and then what it prints.
std::string console_blocks(const std::string& page) {
  std::string session;
  bool inside = false;
  for (const auto& line : util::split(page, '\n')) {
    if (line.starts_with("```"))
      inside = line == "```console";
    else if (inside)
      session += line + "\n";
  }
  return session;
}

/// A script that shows each command of the session and runs it. Showing one leaves `$?` as it was.
std::string script_of(const std::string& session) {
  std::string script = "show() { local status=$?; printf '%s\\n' \"$1\"; return $status; }\n";
  for (const auto& line : util::split(session, '\n')) {
    if (line.starts_with("$ ")) script += fmt::format("show {}\n{}\n", util::shell_word(line), line.substr(2));
  }
  return script;
}

/// The lines without what differs from run to run, which is ids and times.
Strings steady_lines(const std::string& session) {
  const util::Regex run_id(R"(run [0-9a-f]{10}\b)");
  Strings lines;
  for (auto& line : util::split(session, '\n')) {
    if (line.empty() || line.ends_with(" a trial)")) continue;
    while (const auto id = run_id.search(line)) line = util::replace_all(line, id->front(), "run ID");
    lines.push_back(line);
  }
  return lines;
}

}  // namespace

TEST_CASE("the tutorial's commands print what it shows") {
  const std::string session = console_blocks(read_bytes(k_root / "docs/tutorial.md"));
  REQUIRE_THAT(session, says("Gate failed"));

  const Folder home;
  const std::string start =
      fmt::format("cd {}\nPATH={}:$PATH\n", util::shell_word(k_root.string()),
                  util::shell_word(std::filesystem::path(DATACHARTER_BINARY).parent_path().string()));
  const Exit exit = Process({"bash", "-c", start + script_of(session)}, {{"HOME", home.path().string()}}).wait();
  CAPTURE(exit.out, exit.err);

  const Strings shown = steady_lines(session);
  const Strings printed = steady_lines(exit.out);
  for (size_t i = 0; i < std::min(shown.size(), printed.size()); ++i) REQUIRE(printed[i] == shown[i]);
  CHECK(printed.size() == shown.size());
}

}  // namespace datacharter::test
