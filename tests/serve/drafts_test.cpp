#include "serve/served.hpp"

namespace datacharter::test {

namespace {

Reply decide(const Served& served, const std::string& draft, const std::string& verb, Json choice) {
  choice["version"] = served.get("/drafts/" + draft)["version"];
  return served.call("POST", fmt::format("/drafts/{}/{}", draft, verb), choice);
}

std::string drafted_case(const std::string& indent, const std::string& id, const std::string& sql = "SELECT 1") {
  return fmt::format(
      "{0}# On {1}\n{0}- id: {1}\n{0}  question: Is it {1}?\n{0}  expect:\n{0}    - type: result_scalar\n"
      "{0}      sql: |\n{0}        {2}\n",
      indent, id, sql);
}

}  // namespace

TEST_CASE_METHOD(Fixture, "drafts: a guide's is accepted only as it was shown, over the guide that was shown") {
  write("guides/finance/terms.md", "One.\n");
  write("guides/drafts/finance/terms.md", "One.\nTwo.\n");
  write("guides/drafts/finance/terms.md.old", "Older.\n");
  const Served served(*this);
  CHECK(served.get("/drafts")["drafts"].size() == 1);
  const std::string route = "/drafts/guides/finance/terms.md";
  const Json shown = served.get(route);
  CHECK(shown["on_disk"]["diff"] == "+ Two.\n");
  const Json choice = {{"version", shown["version"]}, {"replaces", shown["on_disk"]["version"]}};

  for (const char* file : {"guides/finance/terms.md", "guides/drafts/finance/terms.md"}) {
    const std::string before = folder.read(file);
    write(file, "Unseen.\n");
    CHECK(served.call("POST", route + "/accept", choice).status == 409);
    CHECK(folder.read(file) == "Unseen.\n");
    write(file, before);
  }
  CHECK(served.call("POST", route + "/drop").status == 400);
  CHECK(served.call("POST", route + "/accept", choice).status == 200);
  CHECK(folder.read("guides/finance/terms.md") == "One.\nTwo.\n");
  CHECK(served.get("/drafts")["drafts"].empty());
  CHECK(served.call("POST", route + "/accept", choice).status == 404);
  CHECK(served.call("GET", "/drafts/guides/..%2Ffinance%2Fterms.md").status == 400);
}

TEST_CASE_METHOD(Fixture, "drafts: cases are moved or dropped one by one, with their comments") {
  const std::string head = "version: 1\ncases:\n";
  const std::string tail = "description: Drafted.\n";
  const std::string broken = drafted_case("  ", "c", "SELECT nope");
  write("evals/drafts/more.yaml",
        head + drafted_case("  ", "a") + drafted_case("  ", "b") + broken + drafted_case("  ", "d") + tail);
  const Served served(*this);
  const auto on = [&](const std::string& verb, const Strings& ids) {
    return decide(served, "evals/more.yaml", verb, {{"cases", ids}}).status;
  };
  CHECK(on("accept", {"b"}) == 200);
  CHECK(folder.read("evals/more.yaml") == head + drafted_case("  ", "b") + tail);
  CHECK(on("accept", {"b"}) == 404);
  CHECK(on("accept", {}) == 400);
  CHECK(on("accept", {"a", "c"}) == 422);
  CHECK(folder.read("evals/drafts/more.yaml") ==
        head + drafted_case("  ", "a") + broken + drafted_case("  ", "d") + tail);

  write("evals/more.yaml", head + drafted_case("", "b") + tail);
  CHECK(on("accept", {"d", "a"}) == 200);
  CHECK(folder.read("evals/more.yaml") ==
        head + drafted_case("", "b") + drafted_case("", "a") + drafted_case("", "d") + tail);
  CHECK(on("drop", {"c"}) == 200);
  CHECK(served.get("/drafts")["drafts"].empty());
}

TEST_CASE_METHOD(Fixture, "drafts: a file that cannot be cut into its cases is left alone") {
  const Served served(*this);
  write("evals/drafts/a.yaml", "cases: [{id: a, question: q, expected_answer: x}]\n");
  CHECK_THAT(served.call("GET", "/drafts/evals/a.yaml").body, says("cannot be moved one by one"));

  const std::string anchored =
      "cases:\n- {id: a, question: p, expected_answer: &x one}\n- {id: b, question: q, expected_answer: &x two}\n"
      "- {id: c, question: r, expected_answer: *x}\n";
  write("evals/drafts/a.yaml", anchored);
  CHECK_THAT(decide(served, "evals/a.yaml", "drop", {{"cases", {"b"}}}).body, says("cannot be moved one by one"));
  CHECK(folder.read("evals/drafts/a.yaml") == anchored);
}

TEST_CASE_METHOD(Fixture, "drafts: a case takes its suite's line ends, and one that the suite has is named") {
  const std::string head = "version: 1\ncases:\n" + drafted_case("  ", "a");
  const std::string both = head + drafted_case("  ", "b");
  write("evals/more.yaml", util::replace_all(head, "\n", "\r\n"));
  write("evals/drafts/more.yaml", both);
  const Served served(*this);
  CHECK_THAT(decide(served, "evals/more.yaml", "accept", {{"cases", {"a"}}}).body, says("has a case 'a' already"));
  CHECK(decide(served, "evals/more.yaml", "accept", {{"cases", {"b"}}}).status == 200);
  CHECK(folder.read("evals/more.yaml") == util::replace_all(both, "\n", "\r\n"));
}

}  // namespace datacharter::test
