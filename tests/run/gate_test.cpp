#include <atomic>
#include <random>

#include "datacharter/analysis/baseline.hpp"
#include "support/commands.hpp"

namespace datacharter::test {

namespace {

class Gated : public Fixture {
public:
  Gated() {
    numbered_cases(3);
    write("guides/a.md", "Good.");
    write("base.json", util::dump(eval().json));
  }

  Result gate(const std::function<bool(int, const Request&)>& knows, Strings flags = {}) {
    endpoint.play(knowing(knows));
    flags.insert(flags.end(), {"--baseline", folder.path("base.json"), "--fail-on-regression"});
    return eval(flags);
  }
};

/// Ten coin-flip cases and ten that always pass, of which one may have broken.
class Simulation {
public:
  bool gate_fails(bool broke, bool reruns_baseline) {
    // The chance of passing, in halves, of each case that passed in the baseline and fails now.
    std::vector<std::pair<int, int>> broken(broke ? 1 : 0, {2, 0});
    for (int i = 0; i < 10; ++i) {
      if (flip() && !flip()) broken.emplace_back(1, 1);
    }
    return std::ranges::any_of(broken, [&](const auto& chances) {
      const int samples = analysis::samples_to_confirm(broken.size());
      const record::Break one{.now = sample(chances.second, samples),
                              .before = reruns_baseline ? std::optional(sample(chances.first, samples)) : std::nullopt};
      return analysis::is_confirmed(one, broken.size());
    });
  }

  bool threshold_fails(bool broke, size_t needed) { return sample(1, 10).passed + (broke ? 9 : 10) < needed; }

private:
  bool flip() { return m_random() % 2 == 0; }

  record::Tally sample(int halves, int count) {
    record::Tally tally;
    for (int i = 0; i < count; ++i)
      tally.add(halves == 2 || (halves == 1 && flip()) ? record::Verdict::pass : record::Verdict::fail);
    return tally;
  }

  std::mt19937 m_random{1};
};

double percent_of(const std::function<bool()>& happens) {
  constexpr int k_runs = 10'000;
  int count = 0;
  for (int run = 0; run < k_runs; ++run) count += happens() ? 1 : 0;
  return count * 100.0 / k_runs;
}

/// Without what differs between any two runs.
Json comparable(Json report) {
  for (const char* key : {"id", "started", "seconds"}) report["run"].erase(key);
  for (Json& variant : report["variants"]) variant.erase("median_seconds");
  for (Json& suite : report["suites"]) {
    for (Json& one : suite["cases"]) {
      for (Json& trial : one["trials"]) trial.erase("seconds");
    }
  }
  return report;
}

class Sharded : public Fixture {
public:
  Sharded() {
    numbered_cases(13);
    numbered_cases(2, "small");
    write("guides/a.md", "Knows.");
    endpoint.play(knowing([](int number, const Request& request) {
      return number % 3 != 0 && (number < 8 || util::contains(request.system(), "Knows"));
    }));
  }

  std::string shard(const std::string& which, Strings flags = {}) const {
    const std::string file = util::replace_all(which, "/", "-") + util::join(flags, "") + ".json";
    flags.insert(flags.end(), {"--shard", which, "--compare-guides"});
    write(file, util::dump(eval(flags).json));
    return folder.path(file);
  }
};

}  // namespace

TEST_CASE("the gate's false alarms and catches are as the manual gives them") {
  const std::string page = read_bytes(DATACHARTER_SOURCE_DIR "/docs/ci.md");
  const std::string manual = page.substr(page.find("| Gate |"), 400);
  Simulation simulation;
  for (const bool reruns : {false, true}) {
    const double alarms = percent_of([&] { return simulation.gate_fails(false, reruns); });
    const double catches = percent_of([&] { return simulation.gate_fails(true, reruns); });
    CHECK(alarms < 5);
    CHECK(catches >= 95);
    CHECK_THAT(manual, says(fmt::format("| {:.1f}% | {:.1f}% |", alarms, catches)));
  }
  for (const size_t needed : {12, 14, 15}) {
    const double alarms = percent_of([&] { return simulation.threshold_fails(false, needed); });
    const double catches = percent_of([&] { return simulation.threshold_fails(true, needed); });
    CHECK_THAT(manual, says(fmt::format("`--threshold {}%` | {:.1f}% | {:.1f}% |", needed * 5, alarms, catches)));
  }
}

TEST_CASE_METHOD(Gated, "only a break that fresh samples confirm fails the gate") {
  CHECK(gate([](int, const Request&) { return true; }).status == 0);
  CHECK(calls() == 6);

  std::atomic<int> asked = 0;
  const Result flaky = gate([&](int number, const Request&) { return number != 2 || ++asked == 5; });
  CHECK(flaky.status == 0);
  CHECK_THAT(flaky.out, says("not confirmed: main/c2 passed 1 of 7 fresh samples") && says("Gate held"));

  const Result broken = gate([](int number, const Request&) { return number != 2; }, {"--reuse", "--max-turns", "5"});
  CHECK(broken.status == 1);
  CHECK(calls() == 2 * (3 + 7));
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
  CHECK_THAT(caused.out, says("passed 0 of 7 fresh samples, and 7 of 7 with the baseline's"));
  CHECK(gate([](int number, const Request&) { return number != 2; }, flags).status == 0);
}

TEST_CASE_METHOD(Gated, "a gate that cannot tell does not hold") {
  const Script wrong = knowing([](int number, const Request&) { return number != 2; });
  endpoint.play([&](const Request& request) { return request.number > 6 ? failure(400, "down") : wrong(request); });
  const Result outage = eval({"--baseline", "last", "--fail-on-regression"});
  CHECK(outage.status == 2);
  CHECK_THAT(outage.out, says("cannot be judged"));

  cases({{"SELECT 9", "{type: result_scalar, equals: 9}", "id: c1"}});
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

TEST_CASE_METHOD(Sharded, "four merged shards equal one whole run") {
  const Result whole = eval({"--compare-guides", "--threshold", "0.9"});
  Strings command = {"merge", shard("3/4"), shard("1/4"), shard("4/4"), shard("2/4")};
  Strings sizes;
  for (const auto& file : std::span(command).subspan(1))
    sizes.push_back(std::to_string(Json::parse(read_bytes(file))["shard"]["trials"].size() / 2));
  CHECK(util::join(sizes) == "4, 4, 3, 4");

  // Where the reports are gathered, there need be no data and no endpoint.
  const Fixture elsewhere;
  command.insert(command.end(), {"--threshold", "0.9", "--json", "-"});
  const Exit merged = elsewhere.runs(command);
  CHECK(merged.status == 1);
  CHECK(comparable(Json::parse(merged.out)) == comparable(whole.json));
  CHECK_THAT(elsewhere.runs({"show", "last", "c5"}).out, says("query │ SELECT 5"));
  CHECK(elsewhere.eval({"--history"}).json["history"].size() == 2);
  CHECK(eval({"--history"}).json["history"].size() == 2);
}

TEST_CASE_METHOD(Sharded, "shards that are missing, repeated or mismatched are refused") {
  const std::string first = shard("1/2");
  const auto refusal = [&](const std::string& other) {
    const Fixture elsewhere;
    const Exit exit = elsewhere.runs(other.empty() ? Strings{"merge", first} : Strings{"merge", first, other});
    CHECK(exit.status == 2);
    CHECK_FALSE(std::filesystem::exists(elsewhere.folder.path(".datacharter/history.db")));
    return exit.err;
  };
  CHECK_THAT(refusal(""), says("a shard is missing: 2/2"));
  CHECK_THAT(refusal(first), says("both shard 1/2"));
  CHECK_THAT(refusal(shard("2/3")), says("the number of shards"));
  CHECK_THAT(refusal(shard("2/2", {"--model", "other"})), says("their models"));
  CHECK_THAT(refusal(shard("2/2", {"--suite", "main"})), says("the cases selected"));
  CHECK_THAT(refusal(folder.path("orders.csv")), says("not the --json report of a run with --shard"));
  write("guides/a.md", "Knows more.");
  CHECK_THAT(refusal(shard("2/2")), says("their guides"));
  write("orders.csv", "id\n1\n");
  CHECK_THAT(refusal(shard("2/2")), says("their data"));
  for (const char* wrong : {"0/2", "3/2", "2", "1/99"}) CHECK_THAT(rejection({"--shard", wrong}), says("--shard"));
}

}  // namespace datacharter::test
