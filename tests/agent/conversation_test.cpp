#include "support/grading.hpp"

namespace datacharter::test {

namespace {

class Conversation : public Grading {
public:
  Conversation() {
    ask_then("SELECT 2", "{type: result_scalar, equals: 2}");
    endpoint.play(obeying("query"));
  }

  void ask_then(const std::string& question, const std::string& checks, const std::string& more = "") const {
    cases({{"SELECT 1", "{type: result_scalar, equals: 1}",
            fmt::format("id: c, then: [{{question: {}, expect: [{}], {}}}]", question, checks, more)}});
  }
};

}  // namespace

TEST_CASE_METHOD(Conversation, "a follow-up is asked in the same conversation, with turns of its own") {
  const Result result = eval({"--max-turns", "2"});
  CHECK(result.verdicts() == "pass");
  REQUIRE(calls() == 4);
  CHECK(endpoint.requests()[2].messages() == 6);
  CHECK(endpoint.requests()[2].last() == "SELECT 2");
  CHECK(result.trial()["queries"].size() == 2);
  CHECK_THAT(util::text_of(result.trial()["follow_ups"][0], "answer"), says("[[2]]"));
  CHECK_THAT(runs({"show", "last", "c"}).out, says("then │ SELECT 2"));
}

TEST_CASE_METHOD(Conversation, "each question is graded on its own turn only") {
  for (const char* check : {"{type: result_scalar, equals: 1, query: any}", "{type: answer_contains, value: '[[1]]'}",
                            "{type: sql_contains, value: SELECT 1}"}) {
    ask_then("SELECT 2", check);
    const Result result = eval();
    CHECK(result.verdicts() == "fail");
    CHECK_THAT(result.out, says("follow-up 1: expected"));
  }
  ask_then("SELECT 2", "{type: result_scalar, equals: 1}");
  endpoint.play(in_order({run_sql("SELECT 1"), say("1"), say("Still 1.")}));
  CHECK_THAT(eval().out, says("no query was run"));
  endpoint.play(in_order({run_sql("SELECT 1"), say("1"), say("")}));
  CHECK(eval().verdicts() == "fail");
}

TEST_CASE_METHOD(Conversation, "a case is skipped only when none of its questions has a check") {
  cases({{"SELECT 1", "", "then: [{question: SELECT 2, expect: {type: result_scalar, equals: 2}}]"},
         {"SELECT 3", "", "then: [{question: SELECT 4, expected_answer: x}]"}});
  CHECK(eval().verdicts() == "pass skipped");
}

TEST_CASE_METHOD(Conversation, "a conversation resumes at the turn where it broke off") {
  endpoint.play(
      [](const Request& request) { return request.number < 4 ? obeying("query")(request) : failure(400, "no"); });
  CHECK(eval().verdicts() == "error");
  endpoint.play(obeying("query"));
  CHECK(eval({"--resume"}).verdicts() == "pass");
  CHECK(calls() == 1);
}

TEST_CASE_METHOD(Conversation, "a conversation and its rulings are reused and replayed, until a follow-up changes") {
  const Script script = [](const Request& request) {
    return request.from_judge() ? say("pass") : obeying("query")(request);
  };
  ask_then("SELECT 2", "", "expected_answer: Two.");
  endpoint.play(script);
  const std::string recording = folder.path("recording.jsonl");
  CHECK(eval({"--judge", "--record", recording}).verdicts() == "pass");
  CHECK_THAT(endpoint.requests().back().question(), says("Question:\nSELECT 2") && says("[[2]]") && !says("[[1]]"));
  endpoint.play(script);
  CHECK(eval({"--judge", "--reuse"}).verdicts() == "pass");
  CHECK(eval({"--judge", "--replay", recording}).verdicts() == "pass");
  CHECK(calls() == 0);

  ask_then("SELECT 3", "{type: result_scalar, equals: 3}");
  CHECK(eval({"--replay", recording}).verdicts() == "error");
  CHECK(eval({"--reuse"}).verdicts() == "pass");
  CHECK(calls() == 4);
}

}  // namespace datacharter::test
