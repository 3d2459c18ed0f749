#include "datacharter/record/json.hpp"
#include "datacharter/store/sqlite.hpp"
#include "datacharter/util/files.hpp"
#include "support/fixture.hpp"

namespace datacharter::test {

namespace {

namespace fs = std::filesystem;

/// Whether `whole` has all that `part` has, and perhaps more keys.
bool includes(const Json& whole, const Json& part) {
  if (!part.is_structured()) return whole == part;
  if (whole.type() != part.type() || (part.is_array() && whole.size() != part.size())) return false;
  size_t index = 0;
  for (const auto& [key, value] : part.items()) {
    if (!includes(part.is_array() ? whole[index++] : util::member(whole, key), value)) return false;
  }
  return true;
}

}  // namespace

TEST_CASE_METHOD(Fixture, "a history that the first release wrote opens whole, and takes new runs") {
  const fs::path release = DATACHARTER_SOURCE_DIR "/tests/store/release_0_1";
  write(k_history, util::read_bytes(release / "history.db", 1));
  CHECK(eval().status == 0);
  for (const char* name : {"complete.json", "incomplete.json"}) {
    const Json report = Json::parse(util::read_bytes(release / name, 1));
    const std::string id = report["run"]["id"];
    CHECK(includes(Json::parse(runs({"show", id, "--json", "-"}).out), report));
    CHECK_THAT(runs({"show", id, "count", "-v"}).out, says("Amounts are in euros.") && says("turn 2") && says("[[3]]"));
    CHECK_THAT(runs({"diff", id, "last"}).out, says("guide money.md was removed") && says("not recorded"));
  }
  CHECK(eval({"--history"}).json["history"].size() == 3);
}

TEST_CASE_METHOD(Fixture, "a history, a recording and a report that 0.2 wrote open whole") {
  const fs::path release = DATACHARTER_SOURCE_DIR "/tests/store/release_0_2";
  write(k_history, util::read_bytes(release / "history.db", 1));
  write("evals/main.yaml", util::read_bytes(release / "main.yaml", 1));
  write("guides/money.md", "Amounts are in euros.");
  const Result replayed = eval({"--replay", release / "recording.jsonl", "--baseline", release / "gated.json"});
  CHECK(replayed.verdicts() == "pass pass pass");
  CHECK(replayed.json["baseline"]["fixed"] == Json{"main/totals"});

  Json report;
  for (const char* name : {"pruned.json", "gated.json", "complete.json"}) {
    report = Json::parse(util::read_bytes(release / name, 1));
    CHECK(includes(Json::parse(runs({"show", report["run"]["id"], "--json", "-"}).out), report));
  }
  CHECK(replayed.json["run"]["fingerprint"] == report["run"]["fingerprint"]);
  CHECK_THAT(runs({"show", report["run"]["id"], "count"}).out, says("then │ SELECT max(id)") && says("turn 4"));
  CHECK_THAT(runs({"show", report["run"]["id"], "build"}).out, says("capture │ t: 3 rows"));
}

TEST_CASE_METHOD(Fixture, "what 0.3 wrote opens whole, and its trials are still reused") {
  const fs::path release = k_root / "tests/store/release_0_3";
  write(k_history, util::read_bytes(release / "history.db", 1));
  write("evals/main.yaml", util::read_bytes(release / "main.yaml", 1));
  write("guides/money.md", "Amounts are in euros.");
  for (const char* name : {"gated.json", "complete.json"}) {
    const Json report = Json::parse(util::read_bytes(release / name, 1));
    CHECK(includes(Json::parse(runs({"show", report["run"]["id"], "--json", "-"}).out), report));
  }
  const Result replayed = eval({"--replay", release / "recording.jsonl", "--baseline", release / "gated.json"});
  CHECK(replayed.verdicts() == "pass pass pass pass");
  CHECK(replayed.json["baseline"]["fixed"] == Json{"main/totals"});

  // A trial's identity includes the address that it was asked at. Nothing is sent there.
  environment["OPENAI_BASE_URL"] = "http://127.0.0.1:18303/v1";
  const Result reused = eval({"--reuse", "--model", "gpt-4o-mini"});
  CHECK(reused.verdicts() == "pass pass pass pass");
  for (size_t i = 0; i < 4; ++i) CHECK(reused.trial(i).at("reused") == true);
}

TEST_CASE_METHOD(Fixture, "what 0.4 wrote opens whole, and its trials are still reused") {
  const fs::path release = k_root / "tests/store/release_0_4";
  const auto report = [&](const char* name) { return Json::parse(util::read_bytes(release / name, 1)); };
  write(k_history, util::read_bytes(release / "history.db", 1));
  write("charter.yaml", util::read_bytes(release / "charter.yaml", 1));
  write("evals/main.yaml", util::read_bytes(release / "main.yaml", 1));
  write("guides/money.md", "Amounts are in euros.");
  Strings ids;
  for (const char* name : {"complete.json", "gated.json"}) {
    ids.push_back(report(name)["run"]["id"]);
    CHECK(includes(Json::parse(runs({"show", ids.back(), "--json", "-"}).out), report(name)));
    CHECK_THAT(runs({"show", ids.back()}).out,
               says("leaves out `NOT orders.refunded`") && says("leaves out `orders.region = 'north'`"));
  }
  const auto names_the_edit = says("the description of orders was edited");
  const auto names_the_move = says("41.25 → 40.75");
  CHECK_THAT(runs({"diff", ids[0], ids[1]}).out, names_the_edit && names_the_move);
  CHECK_THAT(runs({"list"}).out, says(report("improve.json")["run"]["id"].get<std::string>()) && says("improve"));

  // A trial's identity includes the address that it was asked at. Nothing is sent there.
  environment["OPENAI_BASE_URL"] = "http://127.0.0.1:18304/v1";
  Strings command = eval_command({"--reuse", "--model", "gpt-6-luna", "--hold-out", "0"});
  command[1] = "improve";
  Process improving(command, environment);
  const Result improved = finish(improving);
  CHECK(includes(improved.json.at("findings"), report("improve.json")["findings"]));
  CHECK(improved.json.at("usage").at("input") == 0);

  const Result reused = eval({"--reuse", "--model", "gpt-6-luna"});
  CHECK(reused.verdicts() == "pass fail pass pass");
  for (size_t i = 0; i < 4; ++i) CHECK(reused.trial(i).at("reused") == true);

  for (const char* baseline : {"baseline.json", "complete.json"}) {
    const Result replayed = eval({"--replay", release / "recording.jsonl", "--baseline", release / baseline});
    CHECK(replayed.verdicts() == "pass fail pass pass");
    CHECK_THAT(replayed.out, says("on 4 cases, with 0 fixed and 0 broken") && names_the_edit && names_the_move);
  }
}

TEST_CASE("what earlier releases stored only in words is read as a value") {
  const auto trial = Json::parse(R"({"suite": "s", "case_id": "b", "transcript": {"captures": [{"table": "t"}]},
    "checks": [{"type": "table_built", "detail": "grain: t: it is off"}, {"type": "judge", "detail": "rows: 3"}]})")
                         .get<record::Trial>();
  CHECK(util::map(trial.checks, &record::Check::part) == Strings{"grain", ""});

  const auto header = Json::parse(R"({"regressions": [{"changes": ["the data changed"]},
    {"changes": ["guide a.md was edited", "the parameters went from none to seed=1"]}]})")
                          .get<record::RunHeader>();
  CHECK_FALSE(header.regressions.at(0).parameters_change.has_value());
  CHECK(header.regressions.at(1).parameters_change.value() == 1);

  const auto plan =
      Json::parse(R"({"suites": [{"name": "s", "cases": [{"id": "a", "location": "a:b.yaml:7"}, {"id": "b"}]}],
    "contrasts": [{"kind": "change", "subject": "the parameters went from none to seed=1"}]})")
          .get<record::Plan>();
  CHECK(plan.contrasts.at(0).quotes_parameters);
  record::Run run{header, plan, {trial}};
  record::upgrade(run);
  const auto& cases = run.plan.suites.at(0).cases;
  CHECK(cases.at(0).location.file == "a:b.yaml");
  CHECK(cases.at(0).location.line == 7);
  CHECK_FALSE(cases.at(0).writes);
  CHECK(cases.at(1).writes);
}

TEST_CASE_METHOD(Fixture, "a trial that 0.3 asked without a refused parameter is not reused") {
  write(k_history, util::read_bytes(k_root / "tests/store/release_0_3/history.db", 1));
  const auto reusable = [&] {
    return store::SqliteFile(folder.path(k_history)).integer("SELECT count(*) FROM trials WHERE inputs <> ''");
  };
  REQUIRE(reusable() > 0);
  store::SqliteFile(folder.path(k_history))
      .execute_script(
          "UPDATE runs SET header = json_set(header, '$.notes', json_array('gpt-4o-mini refused the request as asked, "
          "so reasoning_effort was set to none.'))");
  CHECK(runs({"list"}).status == 0);
  CHECK(reusable() == 0);
}

}  // namespace datacharter::test
