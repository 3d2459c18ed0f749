#include <atomic>

#include "support/commands.hpp"
#include "support/own_agent.hpp"

namespace datacharter::test {

namespace {

class Gated : public Fixture {
public:
  Gated() {
    numbered_cases(3);
    write("guides/a.md", "Good.");
    write("base.json", util::dump(eval().json));
  }

  void save_baseline(Strings flags = {}) const {
    flags.insert(flags.end(), {"--save-baseline", folder.path("base.json")});
    eval(flags);
  }

  Result gate(const std::function<bool(int, const Request&)>& knows, Strings flags = {}) {
    endpoint.play(knowing(knows));
    flags.insert(flags.end(), {"--baseline", folder.path("base.json"), "--fail-on-regression"});
    return eval(flags);
  }
};

}  // namespace

TEST_CASE_METHOD(Gated, "only a break that fresh samples confirm fails the gate") {
  CHECK(gate([](int, const Request&) { return true; }).status == 0);
  CHECK(calls() == 6);

  std::atomic<int> asked = 0;
  const Result flaky = gate([&](int number, const Request&) { return number != 2 || ++asked == 5; });
  CHECK(flaky.status == 0);
  CHECK_THAT(flaky.out, says("not confirmed: main/c2 passed 1 of 4 fresh samples") && says("Gate held"));

  const Result broken = gate([](int number, const Request&) { return number != 2; }, {"--reuse", "--max-turns", "5"});
  CHECK(broken.status == 1);
  CHECK(calls() == 2 * (3 + 20));
  CHECK(broken.json["baseline"]["broken"][0]["confirmed"] == true);
  CHECK_THAT(runs({"show", "last"}).out,
             says("100% → 67% (-33%) on 3 cases, with 0 fixed and 1 broken") && says("Gate failed: 1 break confirmed"));
  CHECK(eval({"--history"}).json["history"].size() == 4);
}

TEST_CASE_METHOD(Gated, "where the guides or the model differ, the baseline's must do better") {
  const bool by_model = GENERATE(false, true);
  const Strings flags = by_model ? Strings{"--model", "new"} : Strings();
  if (!by_model) write("guides/a.md", "Bad.");
  const Result caused = gate(
      [](int number, const Request& request) {
        return number != 2 || (util::contains(request.system(), "Good") && request.body["model"] != "new");
      },
      flags);
  CHECK(caused.status == 1);
  CHECK_THAT(caused.out, says("passed 0 of 8 fresh samples, and 8 of 8 with the baseline's"));

  // A case that still passes now and then is confirmed only by the baseline's doing better.
  std::atomic<int> asked = 0;
  const Result rarely = gate(
      [&](int number, const Request& request) {
        return number != 2 || (util::contains(request.system(), "Good") && request.body["model"] != "new") ||
               ++asked == 3;
      },
      flags);
  CHECK(rarely.status == 1);
  CHECK_THAT(rarely.out, says("confirmed: main/c2 passed 1 of 8 fresh samples, and 8 of 8"));
}

TEST_CASE_METHOD(Gated, "a baseline that fails when it is run again excuses nothing") {
  write("guides/a.md", "Good..");
  CHECK(gate([](int, const Request&) { return true; }, {"--max-turns", "1"}).status == 1);
  CHECK(gate([](int, const Request&) { return false; }).status == 1);
  CHECK(gate([](int number, const Request&) { return number != 2; }).status == 1);

  // Its model may no longer be served at all.
  const Script wrong = knowing([](int number, const Request&) { return number != 2; });
  endpoint.play([&](const Request& request) {
    return request.body["model"] == "new" ? wrong(request) : failure(404, "The model does not exist");
  });
  CHECK(eval({"--model", "new", "--baseline", folder.path("base.json"), "--fail-on-regression"}).status == 1);
}

TEST_CASE_METHOD(Gated, "a broad drop fails the gate, though no case stops passing") {
  numbered_cases(100);
  save_baseline();
  std::atomic<int> asked = 0;
  const auto half = [&](int, const Request&) { return ++asked % 2 == 0; };
  const Result result = gate(half);
  CHECK(result.status == 1);
  CHECK(calls() == 200);
  CHECK(result.json["baseline"]["dropped"] == true);
  CHECK_THAT(result.out,
             says("Gate failed: since the baseline, 50 samples went from pass to fail and 0 the other way"));
}

TEST_CASE_METHOD(Gated, "cases are paired though their suite is renamed, or their question or their id changes") {
  numbered_cases(11);
  save_baseline();
  const auto [suite, wording, prefix] =
      GENERATE(table<std::string, std::string, std::string>({{"moved/renamed", "", "c"},
                                                             {"main", " -- reworded", "c"},
                                                             {"renamed", " -- reworded", "c"},
                                                             {"main", "", "new"}}));
  std::filesystem::remove(folder.path("evals/main.yaml"));
  std::vector<Case> changed;
  for (int n = 1; n <= 11; ++n)
    changed.push_back({fmt::format("SELECT {}{}", n, wording), fmt::format("{{type: result_scalar, equals: {}}}", n),
                       fmt::format("id: {}{}", prefix, n)});
  cases(changed, suite);
  const Result result = gate([](int number, const Request&) { return number == 1; });
  CHECK(result.status == 1);
  CHECK_THAT(result.out, says("100% → 9% (-91%) on 11 cases"));
}

TEST_CASE_METHOD(Gated, "a case of another suite is not taken for a renamed one") {
  numbered_cases(2, "other");
  const Result result = gate([](int, const Request&) { return false; }, {"--suite", "other"});
  CHECK(result.status == 2);
  CHECK_THAT(result.out, says("2 cases unpaired, which the baseline lacks: other/c1, other/c2") &&
                             says("This run left out 3 cases of the baseline"));
}

TEST_CASE_METHOD(Gated, "a failing case that the baseline did not grade cannot be judged") {
  SECTION("it had an error there") {
    endpoint.play(
        [](const Request& request) { return number_in(request) == 2 ? failure(400, "down") : obedient(request); });
    write("base.json", util::dump(eval().json));
  }
  SECTION("the baseline is one shard") {
    for (const char* shard : {"1/2", "2/2"}) {
      if (const Json report = eval({"--shard", shard}).json; !util::contains(report["suites"].dump(), R"("c2")"))
        write("base.json", util::dump(report));
    }
    numbered_cases(4);
  }
  SECTION("the baseline took some cases") {
    std::filesystem::remove(folder.path("base.json"));
    save_baseline({"--case", "c1"});
    numbered_cases(4);
  }
  SECTION("the baseline took another suite") {
    numbered_cases(1, "other");
    std::filesystem::remove(folder.path("base.json"));
    save_baseline({"--suite", "other"});
  }
  const Result passing = gate([](int, const Request&) { return true; });
  CHECK(passing.status == 0);
  CHECK_THAT(passing.out, says("unpaired") && says("main/c2"));
  const Result failing = gate([](int number, const Request&) { return number != 2; });
  CHECK(failing.status == 2);
  CHECK(failing.json["baseline"]["unjudged"] == Json::array({"main/c2"}));
  CHECK_THAT(failing.out, says("cannot be judged: the baseline has no verdict for 1 failing case"));
}

TEST_CASE_METHOD(Gated,
                 "removed and new cases are named, and a new one may fail unless it could be an old one reworded") {
  const Case kept = {"SELECT 1", "{type: result_scalar, equals: 1}", "id: c1"};
  const auto only_first = [](int number, const Request&) { return number == 1; };
  cases({kept, {"SELECT 9", "{type: result_scalar, equals: 9}", "id: hard"}});
  CHECK(gate(only_first).status == 2);
  const Result result = gate([](int, const Request&) { return true; });
  CHECK(result.status == 0);
  CHECK_THAT(result.out, says("2 cases removed since the baseline: main/c2, main/c3") && says("lacks: main/hard"));
  numbered_cases(4);
  CHECK(gate([](int number, const Request&) { return number != 4; }).status == 0);
}

TEST_CASE_METHOD(Gated, "the gate's fresh samples spend from the run's budget, and are reported") {
  const auto never = [](int number, const Request&) { return number != 2; };
  const auto reported = [](const Result& result) {
    return result.json["run"]["usage"]["input_tokens"].get<size_t>() +
           result.json["run"]["usage"]["output_tokens"].get<size_t>();
  };
  const Result stopped = gate(never, {"--max-tokens", "700"});
  CHECK(stopped.status == 2);
  CHECK(calls() == 8);
  CHECK(reported(stopped) == 880);
  CHECK_THAT(stopped.all_output(), says("220 of them for the gate's fresh samples") && says("is spent"));
  const Result resumed = gate(never, {"--resume"});
  CHECK(resumed.status == 1);
  CHECK(reported(resumed) == 880 + (calls() * 110));
}

TEST_CASE_METHOD(Gated, "the last run is no baseline when it was a replay or a try-out, or regressed") {
  numbered_cases(4);
  const std::string good = eval().json["run"]["id"];
  const Script wrong = knowing([](int number, const Request&) { return number != 2; });
  SECTION("a replay") {
    eval({"--record", folder.path("r.jsonl"), "--model", "other"});
    eval({"--replay", folder.path("r.jsonl")});
  }
  SECTION("another model") {
    eval({"--model", "other"});
  }
  SECTION("other parameters") {
    eval({"--param", "temperature=1"});
  }
  SECTION("a plain run that regressed") {
    endpoint.play(wrong);
    eval();
  }
  endpoint.play(wrong);
  const Result result = eval({"--baseline", "last", "--fail-on-regression"});
  CHECK(result.json["baseline"]["run"] == good);
  CHECK(result.status == 1);
}

TEST_CASE_METHOD(Gated,
                 "plain runs that regressed are not the last baseline, however small the fall or many the runs") {
  const auto [count, broken, plain_runs] = GENERATE(table<size_t, int, int>({{100, 9, 1}, {20, 1, 1}, {11, 10, 4}}));
  numbered_cases(count);
  const std::string good = eval().json["run"]["id"];
  write("orders.csv", "id\n1\n");
  endpoint.play(knowing([broken](int number, const Request&) { return number > broken; }));
  for (int i = 0; i < plain_runs; ++i) eval();
  const Result result = eval({"--baseline", "last", "--fail-on-regression"});
  CHECK(result.json["baseline"]["run"] == good);
  CHECK(result.status == 1);
}

TEST_CASE_METHOD(Gated, "a flaky case does not hold the last baseline back") {
  std::string latest;
  for (const bool knows : {false, true, false}) {
    endpoint.play(knowing([knows](int number, const Request&) { return number != 2 || knows; }));
    latest = eval().json["run"]["id"];
  }
  CHECK(eval({"--baseline", "last"}).json["baseline"]["run"] == latest);
}

TEST_CASE_METHOD(Gated, "a gate that failed does not replace its baseline") {
  for (int attempt = 0; attempt < 2; ++attempt)
    CHECK(gate([](int n, const Request&) { return n != 2; }, {"--save-baseline", folder.path("base.json")}).status ==
          1);
}

TEST_CASE_METHOD(Gated, "shards share the gate's false alarms, and their merge tests all the cases at once") {
  numbered_cases(40);
  save_baseline();
  const auto merged = [&](const std::function<bool(int, const Request&)>& knows, int worst) {
    Strings command = {"merge", "--json", "-"};
    int status = 0;
    for (int shard = 1; shard <= 4; ++shard) {
      const Result result = gate(knows, {"--shard", fmt::format("{}/4", shard)});
      status = std::max(status, result.status);
      write(std::to_string(shard), util::dump(result.json));
      command.push_back(folder.path(std::to_string(shard)));
    }
    CHECK(status == worst);
    const Exit exit = runs(command);
    CHECK(exit.status == 1);
    return Json::parse(exit.out)["baseline"];
  };
  // One break takes the samples that four would take in a whole run.
  CHECK(merged([](int number, const Request&) { return number != 2; }, 1)["broken"][0]["samples_graded"] == 42);
  std::array<std::atomic<int>, 41> asked{};
  const Json change = merged([&](int number, const Request&) { return number > 8 || ++asked.at(number) > 1; }, 0);
  CHECK(change["dropped"] == true);
  CHECK(change["left_out"] == 0);
}

TEST_CASE_METHOD(Gated, "a threshold on some of the cases is called partial") {
  endpoint.play(knowing([](int number, const Request&) { return number != 2; }));
  eval();
  endpoint.play(obedient);
  const Result result = eval({"--failed", "--threshold", "0.9"});
  CHECK(result.json["run"]["partial"] == true);
  CHECK_THAT(result.out, says("Threshold met on a partial run") && !says("Gate held"));
}

TEST_CASE_METHOD(OwnAgent, "an edited guide does not excuse an outside agent's break") {
  eval(obedient_agent());
  write("guides/a.md", "New.");
  CHECK(eval(agent("print('no')", {"--baseline", "last", "--fail-on-regression"})).status == 1);
}

TEST_CASE_METHOD(Gated, "the last run is no baseline when it was a part, or its gate did not hold") {
  numbered_cases(1, "other");
  eval({"--suite", "other"});
  eval({"--case", "c1"});
  eval({"--shard", "1/4"});
  endpoint.play(knowing([](int number, const Request&) { return number != 2; }));
  for (int attempt = 0; attempt < 2; ++attempt)
    CHECK(eval({"--suite", "main", "--baseline", "last", "--fail-on-regression"}).status == 1);
}

TEST_CASE_METHOD(Gated, "a shard of new cases leaves the gate to the merge") {
  numbered_cases(4);
  for (const char* shard : {"1/4", "2/4", "3/4", "4/4"})
    CHECK(gate([](int, const Request&) { return true; }, {"--shard", shard}).status == 0);
}

TEST_CASE_METHOD(Gated, "a gate that cannot tell does not hold") {
  const Script wrong = knowing([](int number, const Request&) { return number != 2; });
  endpoint.play([&](const Request& request) { return request.number > 6 ? failure(400, "down") : wrong(request); });
  const Result outage = eval({"--baseline", "last", "--fail-on-regression"});
  CHECK(outage.status == 2);
  CHECK_THAT(outage.out, says("cannot be judged"));

  cases({{"SELECT 9", "{type: result_scalar, equals: 9}", "id: c9"}});
  CHECK(gate([](int, const Request&) { return true; }).status == 2);
  CHECK_THAT(rejection({"--baseline", folder.path("orders.csv")}), says("not a report"));
  CHECK_THAT(rejection({"--baseline", "ffffffffff"}), says("there is no run"));
  CHECK_THAT(rejection({"--fail-on-regression"}), says("--baseline"));
}

TEST_CASE_METHOD(Gated, "a baseline alone shows the change, and a replay's break needs no samples") {
  endpoint.play(knowing([](int number, const Request&) { return number != 2; }));
  const Result shown = eval({"--baseline", "last", "--record", folder.path("r.jsonl")});
  CHECK(shown.status == 0);
  CHECK(calls() == 6);
  CHECK_THAT(shown.out, says("broke: main/c2"));
  CHECK(gate(nullptr, {"--replay", folder.path("r.jsonl")}).status == 1);
}

}  // namespace datacharter::test
