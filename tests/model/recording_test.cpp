#include "support/fixture.hpp"

namespace datacharter::test {

namespace {

class Recorded : public Fixture {
public:
  Recorded() {
    write("guides/g.md", "THE GUIDE");
    cases({{"SELECT count(*) FROM orders", "{type: result_scalar, equals: 3}", "expected_answer: three"}});
    endpoint.play([](const Request& request) {
      if (request.from_judge()) return say("pass");
      return util::contains(request.system(), "THE GUIDE") ? obedient(request) : say("No idea.");
    });
    REQUIRE(eval({"--record", file, "--compare-guides", "--samples", "2", "--judge", "--model", "the-model"}).status ==
            0);
    endpoint.play(obedient);
    environment.clear();
  }

  std::string file = folder.path("replies.jsonl");
};

}  // namespace

TEST_CASE_METHOD(Recorded, "a replay needs no endpoint, and says what produced it") {
  const Result result = eval({"--replay", file, "--compare-guides", "--samples", "2", "--judge"});
  CHECK_THAT(result.out, says("lift: +100%") && says("no model was asked") && says("the-model"));
  CHECK(result.status == 0);
  CHECK(calls() == 0);
}

TEST_CASE_METHOD(Recorded, "a replay runs the SQL afresh, and survives a change to the prompt") {
  charter("sources:\n  orders: {type: csv, path: orders.csv}\n  more: {type: csv, path: orders.csv}\n");
  write("guides/g.md", "THE GUIDE<!-- a new comment -->\n");
  CHECK(eval({"--replay", file}).verdicts() == "pass");
  write("orders.csv", "id\n1\n");
  CHECK_THAT(eval({"--replay", file}).out, says("expected 3, got 1"));
}

TEST_CASE_METHOD(Recorded, "a reply that was not recorded is an error") {
  CHECK(eval({"--replay", file, "--samples", "5"}).verdicts() == "error");
  write("guides/g.md", "THE GUIDE, edited");
  const Result result = eval({"--replay", file});
  CHECK(result.verdicts() == "error");
  CHECK(result.status == 2);
  CHECK_THAT(result.out, says("the recording has no reply"));
}

TEST_CASE_METHOD(Recorded, "a damaged recording is named with its line") {
  write("replies.jsonl", folder.read("replies.jsonl").substr(0, 200));
  CHECK_THAT(rejection({"--replay", file}), says("replies.jsonl:2: this line of the recording is damaged"));
}

TEST_CASE_METHOD(Fixture, "a replay stops at the turn limit that it was recorded with") {
  endpoint.play(in_order({run_sql("SELECT 3")}));
  eval({"--record", folder.path("r.jsonl"), "--max-turns", "2"});
  CHECK(eval({"--replay", folder.path("r.jsonl")}).trial()["ending"] == "turn_limit");
}

TEST_CASE_METHOD(Fixture, "recording some cases keeps the others") {
  numbered_cases(3);
  eval({"--record", folder.path("r.jsonl")});
  endpoint.play(in_order({say("Wrong.")}));
  eval({"--record", folder.path("r.jsonl"), "--case", "c2"});
  CHECK(eval({"--replay", folder.path("r.jsonl")}).verdicts() == "pass fail pass");
}

TEST_CASE_METHOD(Recorded, "a run that breaks does not overwrite a recording") {
  const std::string before = folder.read("replies.jsonl");
  environment["OPENAI_BASE_URL"] = endpoint.address();
  endpoint.play(in_order({failure(401, "bad key")}));
  CHECK_THAT(eval({"--record", file}).err, says("was kept"));
  CHECK(folder.read("replies.jsonl") == before);
}

}  // namespace datacharter::test
