#include "support/fixture.hpp"

namespace datacharter::test {

namespace {

class Guided : public Fixture {
public:
  Guided() { write("guides/g.md", "THE GUIDE"); }

  static bool guided(const Request& request) { return util::contains(request.system(), "THE GUIDE"); }
};

}  // namespace

TEST_CASE_METHOD(Fixture, "a case needs more than half of its samples, and errors count only while they could matter") {
  const auto [samples, verdict, status] = GENERATE(table<std::string, std::string, int>({
      {"pf", "fail", 0},
      {"ppe", "pass", 0},
      {"pep", "pass", 0},
      {"epp", "pass", 0},
      {"pfe", "error", 2},
      {"ffe", "fail", 0},
      {"fe", "fail", 0},
      {"pe", "error", 2},
  }));
  cases({{"q", "{type: answer_contains, value: right}"}});
  std::vector<Response> replies;
  for (const char sample : samples)
    replies.push_back(sample == 'e' ? failure(500, "boom") : say(sample == 'p' ? "right" : "wrong"));
  endpoint.play(in_order(replies));
  const Result result = eval({"--samples", std::to_string(samples.size()), "--jobs", "1", "--retries", "0"});
  CAPTURE(samples);
  CHECK(result.verdicts() == verdict);
  CHECK(result.status == status);
  CHECK(result.suite()["cases"][0]["trials"].size() == samples.size());
  CHECK(util::contains(result.out, "boom") == util::has(samples, 'e'));
}

TEST_CASE_METHOD(Fixture, "the pass rate leaves errors out, and has its interval") {
  numbered_cases(21);
  endpoint.play([](const Request& request) {
    return number_in(request) == 21 ? failure(500, "boom")
                                    : knowing([](int n, const Request&) { return n <= 17; })(request);
  });
  const Result result = eval({"--retries", "0", "--threshold", "0.99"});
  CHECK(result.suite()["pass_rate"] == 0.85);
  CHECK_THAT(result.out, says("85% passed") && says("17 of 20 graded cases (95% interval 64.0–94.8%) · 1 error"));
  CHECK(result.run_status() == "incomplete");
  CHECK(result.status == 2);
}

TEST_CASE_METHOD(Fixture, "the threshold applies to each suite") {
  numbered_cases(5, "main");
  numbered_cases(4, "small");
  endpoint.play(knowing([](int n, const Request&) { return n != 1; }));
  CHECK(eval().status == 0);
  CHECK(eval({"--threshold", "75%"}).status == 0);
  CHECK(eval({"--threshold", "0.8", "--suite", "main"}).status == 0);
  const Result failed = eval({"--threshold", "0.76"});
  CHECK(failed.status == 1);
  CHECK_THAT(failed.out, says("Gate failed: small passed 3 of 4") && says("Gate held: main"));
}

TEST_CASE_METHOD(Guided, "the lift of the guides is the line that people quote") {
  numbered_cases(5);
  endpoint.play(knowing([](int n, const Request& request) { return n <= 2 || guided(request); }));
  const Result result = eval({"--compare-guides", "--threshold", "1"});
  CHECK_THAT(result.out, says("\n100% passed  (guides off: 40%  →  lift: +60%)\n"));
  CHECK(result.status == 0);
  const Json& comparison = result.suite()["comparisons"][0];
  CHECK(comparison["subject"] == "guides");
  CHECK(comparison["effect"] == 0.6);
  CHECK(comparison["gained"] == Json{"c3", "c4", "c5"});

  endpoint.play(knowing([](int n, const Request& request) { return n != 2 || !guided(request); }));
  CHECK_THAT(eval({"--compare-guides"}).out, says("lift: -20%") && says("Broken by the guides: c2"));
}

TEST_CASE_METHOD(Guided, "five cases fixed of twenty are too few to tell, and six are not") {
  numbered_cases(20);
  endpoint.play(knowing([](int n, const Request& request) { return n > 5 || guided(request); }));
  CHECK_THAT(eval({"--compare-guides"}).out, says("p = 0.0625): too few to tell"));
  endpoint.play(knowing([](int n, const Request& request) { return n > 6 || guided(request); }));
  CHECK_THAT(eval({"--compare-guides"}).out, says("p = 0.031)") && !says("too few"));
}

TEST_CASE_METHOD(Guided, "an outage on the guides-off side claims no lift") {
  numbered_cases(4);
  const int working = GENERATE(0, 2);
  endpoint.play([working](const Request& request) {
    return guided(request) || number_in(request) <= working ? obedient(request) : failure(500, "down");
  });
  const Result result = eval({"--compare-guides", "--retries", "0"});
  CHECK(result.verdicts() == "pass pass pass pass");
  CHECK(result.status == 2);
  CHECK_THAT(result.out, !says("lift:"));
  CHECK(result.suite()["comparisons"][0]["gained"].empty());
  CHECK(result.suite()["comparisons"][0]["effect"] == (working == 0 ? Json() : Json(0)));
}

TEST_CASE_METHOD(Fixture, "the flag --compare-guides is refused with no guides") {
  write("guides/template.md", "<!-- Write here. -->\n");
  CHECK_THAT(rejection({"--compare-guides"}), says("any lift would be noise"));
}

TEST_CASE_METHOD(Fixture, "coverage is the share of tables that the agent read") {
  charter("sources:\n  orders: {type: csv, path: orders.csv}\n  other: {type: csv, path: orders.csv}\n");
  const Json coverage = eval().json["coverage"];
  CHECK(coverage["fraction"] == 0.5);
  CHECK(coverage["uncovered"] == Json{"other"});
}

}  // namespace datacharter::test
