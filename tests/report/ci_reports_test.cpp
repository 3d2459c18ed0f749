#include "support/commands.hpp"

namespace datacharter::test {

namespace {

constexpr const char* k_hostile =
    "\x01<&]]> 🎉 \uFFFF</pre></details><img src=x> @octocat [a](b) ```\n::error::owned\n  "
    "::add-mask::x\n##[error]owned\r::warning::owned";

/// One case of each verdict, with text that tries to break out of every report.
class Reported : public Fixture {
public:
  Reported() {
    cases({{"SELECT 1", "{type: result_scalar, equals: 1}", "id: good"},
           {std::string("Wrong ") + k_hostile, "{type: answer_contains, value: \"<b>\\n::error::owned\"}",
            R"(id: "a,b::@octocat|*x* <i>")"},
           {"Outage", "{type: result_scalar, equals: 1}"},
           {"Unjudged", "", "expected_answer: x"}});
    endpoint.play([](const Request& request) {
      if (request.question() == "Outage") return failure(400, k_hostile);
      return request.question().starts_with("Wrong") ? say(k_hostile) : obedient(request);
    });
  }
};

/// The lines that GitHub's runner would obey.
Strings commands_in(const std::string& output) {
  Strings commands;
  for (const auto& line : util::split(util::replace_all(output, "\r", "\n"), '\n')) {
    if (util::trim(line).starts_with("::") || util::contains(line, "##[")) commands.push_back(line);
  }
  return commands;
}

}  // namespace

TEST_CASE_METHOD(Reported, "JUnit parses strictly, and keeps errors, failures and skips apart") {
  eval({"--junit", folder.path("junit.xml")});
  const Exit parsed = Process({"/usr/bin/python3", "-X", "utf8", "-c", R"(import sys, xml.etree.ElementTree as tree
suite = tree.parse(sys.argv[1]).find("testsuite")
print(*[suite.get(key) for key in ["tests", "failures", "errors", "skipped"]], *[case[0].tag for case in suite.iter("testcase")])
print(suite.find("testcase/failure").text, suite.findall("testcase")[1].get("name")))",
                               folder.path("junit.xml")},
                              {})
                          .wait();
  INFO(parsed.err);
  CHECK_THAT(parsed.out, says("4 1 1 1 system-out failure error skipped") && says("\\u0001<&]]> 🎉") &&
                             says("a,b::@octocat|*x* <i>"));
  CHECK(runs({"show", "last", "--junit", "-"}).out == folder.read("junit.xml"));
}

TEST_CASE_METHOD(Reported, "no markup, mention or workflow command gets through a report") {
  environment.insert({{"GITHUB_ACTIONS", "true"}, {"GITHUB_WORKSPACE", folder.path().parent_path().string()}});
  const std::string format = GENERATE("--markdown", "--junit", "--json");
  const Result result = eval({format, "-", "--verbose", "--lucky", "off"});
  CHECK(commands_in(result.out).empty());
  const Strings commands = commands_in(result.err);
  REQUIRE(commands.size() == 2);
  CHECK_THAT(commands[0], StartsWith("::error file=" + folder.path().filename().string() +
                                     "/evals/main.yaml,line=4,title=a%2Cb%3A%3A@octocat|*x* <i>::answer_contains: "));
  CHECK_THAT(commands[1], StartsWith("::warning file="));
  if (format != "--markdown") return;
  CHECK_THAT(result.out,
             StartsWith("## ⚠️ Not judged: 50% passed") && says("<details><summary>❌ <code>a,b") && says("🎉"));
  CHECK_THAT(result.out,
             !says("@octocat") && !says("<img") && !says("<i>") && !says("*x*") && !says("</pre></details>"));
}

TEST_CASE_METHOD(Fixture, "a long Markdown report fits a comment, with the breaks first") {
  numbered_cases(150);
  const auto wordy = [](int knows) {
    return [knows](const Request& request) {
      return request.first_turn() ? run_sql(fmt::format("SELECT {}", knows)) : say(std::string(5000, '<'));
    };
  };
  endpoint.play(wordy(150));
  eval();
  endpoint.play(wordy(1));
  const std::string report = eval({"--markdown", "-", "--baseline", "last"}).out;
  CHECK(report.size() < 65'536);
  CHECK_THAT(report, says("with 1 fixed and 1 broken**") && says("more that did not pass"));
  CHECK(report.find("<code>c150</code> passed in the baseline") < report.find("❌ <code>c2</code>"));
  CHECK_THAT(rejection({"--markdown", "-", "--junit", "-"}), says("cannot both"));
}

TEST_CASE_METHOD(Fixture, "a report that cannot be written does not cost the others") {
  const Result result = eval({"--json", "/dev/full", "--junit", folder.path("junit.xml"), "--html",
                              folder.path("r.html"), "--record", folder.path("r.jsonl")});
  CHECK(result.status == 2);
  CHECK_THAT(result.err, says("cannot write /dev/full"));
  for (const char* file : {"junit.xml", "r.html", "r.jsonl"}) CHECK_THAT(folder.read(file), says("SELECT count(*)"));
}

TEST_CASE_METHOD(Fixture, "the summary counts the answers that no judge read") {
  cases({{"SELECT 1", "{type: result_scalar, equals: 1}",
          "expected_answer: One, then: [{question: SELECT 2, expected_answer: Two}]"}});
  const Result result = eval({"--quiet"});
  CHECK(result.json["run"]["unjudged"] == 2);
  CHECK_THAT(result.out, says("2 answers went unjudged"));
}

}  // namespace datacharter::test
