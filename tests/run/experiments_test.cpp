#include <atomic>

#include "support/harmable.hpp"

namespace datacharter::test {

TEST_CASE_METHOD(Harmable, "ablation and blame both name the one harmful guide among several changes") {
  write("guides/old.md", "To be removed.");
  write("guides/useful.md", "HELP");
  endpoint.play(
      knowing([](int n, const Request& request) { return n == 8 ? told(request, "HELP") : !told(request, "HARM"); }));
  eval({"--model", "first"});

  spoil_guide();
  std::filesystem::remove(folder.path("guides/old.md"));
  write("guides/new.md", "Harmless.");
  const Result broken = eval({"--model", "second", "--param", "temperature=0", "--ablate"});
  const Json& regression = broken.json["regressions"].at(0);
  CHECK(regression["attribution"] == "coincided");
  CHECK(regression["changes"].size() == 5);

  const Json& harmful = broken.suite()["comparisons"].at(1);
  CHECK(harmful["subject"] == "terms.md");
  CHECK(harmful["effect"] == -0.875);
  CHECK(harmful["raw_p_value"] == 0.015625);
  CHECK(harmful["p_value"] == 3 * 0.015625);
  CHECK_THAT(broken.out, says("p = 0.047       harms") && says("changes no verdict") && says("may help") &&
                             says("Depend on useful.md: c8") && says("Broken by terms.md: c1, c2"));
  CHECK(broken.out.find("\n  useful.md") < broken.out.find("\n  new.md"));
  CHECK(broken.out.find("\n  new.md") < broken.out.find("\n  terms.md"));

  // Blame takes the guides from the two runs, whatever is on disk by now.
  std::filesystem::remove_all(folder.path("guides"));
  const size_t before = calls();
  const Exit blamed = runs({"blame", "last"});
  CHECK(blamed.status == 0);
  CHECK_THAT(blamed.out,
             says("At fault: guide terms.md was edited. Undoing that mends: c1, c2, c3, c4, c5, c6, c7\n") &&
                 says("- Revenue is net.") && says("+ Revenue is HARM.") && !says("calendar"));
  CHECK(blamed.out.find("At fault") == blamed.out.rfind("At fault"));
  CHECK(calls() - before == 7 * 7 * 6 * 2);
  CHECK(eval({"--history"}).json["history"].size() == 2);
  CHECK_THAT(runs({"show", "last"}).out, says("run " + id_of(broken)));
}

TEST_CASE_METHOD(Harmable, "blame tells a model, a parameter, a combination, a flaky case and an outside cause apart") {
  numbered_cases(5);
  endpoint.play(obedient);
  eval({"--model", "old"});
  write("guides/a.md", "FIRST");
  write("guides/b.md", "SECOND");
  const auto tries = std::make_shared<std::atomic<int>>();
  endpoint.play(knowing([tries](int n, const Request& request) {
    if (n == 1) return request.body["model"] == "old";
    if (n == 2) return !request.body.contains("seed");
    if (n == 3) return !told(request, "FIRST") && !told(request, "SECOND");
    return n == 4 && (*tries)++ % 2 == 1;
  }));
  eval({"--model", "new", "--param", "seed=1"});
  CHECK_THAT(runs({"blame", "last", "--jobs", "1"}).out,
             says("the model went from old to new. Undoing that mends: c1\n") &&
                 says("the parameters went from none to seed=1. Undoing that mends: c2\n") && says("together: c3\n") &&
                 says("with nothing undone: c4\n") && says("guides and model too: c5\n"));
}

TEST_CASE_METHOD(Harmable, "blame asks no model when it has nothing to go on, or the inputs have moved") {
  const std::string good = id_of(eval());
  CHECK_THAT(runs({"blame", "last"}).err, says("--against"));
  eval();
  CHECK_THAT(runs({"blame", "last"}).out, says("No case broke"));
  spoil_guide();
  eval();
  const size_t before = calls();
  SECTION("data") {
    write("orders.csv", "id\n1\n");
    CHECK_THAT(runs({"blame", "last"}).err, says("the data changed since"));
  }
  SECTION("suite") {
    numbered_cases(9);
    CHECK_THAT(runs({"blame", "last", "--against", good}).err, says("suite main changed since"));
  }
  CHECK(calls() == before);
}

TEST_CASE_METHOD(Harmable, "a proposed guide is scored against the workspace's, and changes nothing") {
  eval();
  write("draft/terms.md", "HARM");
  write("draft/extra.md", "More.");
  const Result one = eval({"--with-guide", folder.path("draft/terms.md"), "--threshold", "1"});
  CHECK(one.status == 1);
  CHECK(one.json["run"]["trigger"] == "proposal");
  CHECK(one.json["run"]["guides"].size() == 1);
  CHECK(one.json["regressions"].empty());
  CHECK(one.suite()["comparisons"][0]["subject"] == "terms.md");
  CHECK_THAT(one.out,
             says("(without the proposal: 100%  →  lift: -88%)") && says("Broken by the proposed terms.md: c1"));
  CHECK_THAT(eval({"--history"}).out, says("1 complete run") && says("proposal") && !says("regressed"));

  const Json two = eval({"--with-guide", folder.path("draft/terms.md"), "--with-guide", folder.path("draft/extra.md")})
                       .json["comparisons"];
  REQUIRE(two.size() == 3);
  CHECK(two[1]["effect"] == -0.875);
  CHECK(two[2]["effect"] == 0);
  CHECK_THAT(rejection({"--failed"}), says("no case failed"));
  CHECK_THAT(rejection({"--with-guide", folder.path("guides/terms.md")}), says("changes nothing"));
  CHECK_THAT(rejection({"--with-guide", folder.path("absent.md")}), says("absent.md: cannot be read"));
}

TEST_CASE_METHOD(Harmable, "variants with the same guides are asked once, and an experiment resumes") {
  write("draft.md", "More.");
  const Strings flags = {"--with-guide", folder.path("draft.md"), "--ablate", "--model", "a", "--model", "b"};
  Strings limited = flags;
  limited.insert(limited.end(), {"--max-tokens", "1000"});
  CHECK(eval(limited).run_status() == "incomplete");
  const Result resumed = eval({"--resume"});
  CHECK(resumed.status == 0);
  CHECK(resumed.json["comparisons"].size() == 4);
  CHECK(calls() == 4 * 8 * 2);
}

TEST_CASE_METHOD(Fixture, "ablation needs a guide, and a comparison of models needs two") {
  CHECK_THAT(rejection({"--ablate"}), says("--ablate needs a guide"));
  CHECK_THAT(rejection({"--model", "a", "--model", "a"}), says("named twice"));
}

TEST_CASE_METHOD(Fixture, "models are compared side by side, and each replays its own replies") {
  numbered_cases(8);
  write("eval.config.yaml",
        "model: [x, y, z]\nprices: {small: {input: 1, output: 1}, large: {input: 10, output: 10}}\n");
  endpoint.play(knowing([](int n, const Request& request) { return n > 6 || request.body["model"] == "large"; }));
  const Result result = eval({"--model", "small", "--model", "large", "--record", folder.path("replies.jsonl")});
  CHECK(result.suite()["pass_rate"] == 0.25);
  const Json comparison = result.suite()["comparisons"].at(0);
  CHECK(comparison["subject"] == "large");
  CHECK(comparison["effect"] == 0.75);
  CHECK(comparison["p_value"] == 0.03125);
  CHECK_THAT(result.out, says("small  25% (2/8)") && says("0.001760") && says("large  100% (8/8)") && says("0.0176"));
  const Result replayed = eval({"--model", "small", "--model", "large", "--replay", folder.path("replies.jsonl")});
  CHECK(replayed.suite()["comparisons"].at(0) == comparison);
}

TEST_CASE_METHOD(Fixture, "three passes in four samples are flaky, with pass@2 of 1 and pass^2 of a half") {
  cases({{"q", "{type: answer_contains, value: right}", "id: q"}});
  const Script script = in_order({say("right"), say("wrong"), say("right")});
  endpoint.play(script);
  const Result result = eval({"--samples", "4", "--jobs", "1"});
  CHECK(result.suite()["pass_at_k"] == Json{0.75, 1, 1, 1});
  CHECK(result.suite()["pass_hat_k"] == Json{0.75, 0.5, 0.25, 0});
  CHECK(result.suite()["cases"][0]["flaky"] == true);
  CHECK_THAT(result.out, says("3 of 4 samples  flaky") && says("pass@4 100%") && says("pass^4 0%") && says("Flaky: q"));

  endpoint.play(script);
  CHECK(eval({"--samples", "5", "--jobs", "1", "--stop-early"}).suite()["pass_at_k"].empty());
}

TEST_CASE_METHOD(Harmable, "an effect too small to tell says how many cases would") {
  spoil_guide();
  harm(2);
  CHECK_THAT(eval({"--compare-guides"}).out,
             says("too few to tell") && says("takes about 33 cases to show, and there are 8"));
}

}  // namespace datacharter::test
