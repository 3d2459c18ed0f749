#include "datacharter/sniff/personal_phrases.hpp"
#include "support/own_agent.hpp"

namespace datacharter::test {

namespace {

constexpr const char* k_answer = "The top buyer is Zbigniew Okonkwo, Hauptstraße 5, with 26 orders.";

/// A workspace whose customers an outside agent knows by a connection of its own.
class Shared : public OwnAgent {
public:
  Shared() {
    write("customers.csv",
          "id,name,address,born,pay,memo\n"
          "1,Zbigniew Okonkwo,\"Hauptstraße 5, 10115 Berlin\",1985-03-12,52000.5,owes the florist for last spring\n"
          "2,김민수,北京市朝阳区建国路88号,1990-01-02,61000,wolfeschlegelsteinhausenbergerdorff\n");
    charter(
        "sources:\n  orders: {type: csv, path: orders.csv}\n  customers: {type: csv, path: customers.csv, pii: "
        "{customers: [pay, memo]}, row_filters: {customers: id = 1}}\n");
    cases({{"Who buys most?", "{type: answer_contains, value: nobody}", "id: top"}});
  }

  void reply(const Json& body) { endpoint.play(in_order({Response{200, util::dump(body)}})); }
  Strings service(Strings flags = {}) const {
    flags.insert(flags.end(), {"--agent", endpoint.address()});
    return flags;
  }
  Strings with_reports(Strings flags) const {
    for (const std::string kind : {"markdown", "junit", "html"})
      flags.insert(flags.end(), {"--" + kind, home.path("report." + kind)});
    return flags;
  }
  /// Takes the three reports away, so that a later command must write its own.
  Strings reports() const {
    return util::map(Strings{"report.markdown", "report.junit", "report.html"}, [&](const std::string& name) {
      std::string text = home.read(name);
      std::filesystem::remove(home.path(name));
      return text;
    });
  }
  static void check_redacted(const Strings& texts) {
    for (const auto& text : texts)
      CHECK_THAT(text, says("The top buyer is •••, •••, with 26 orders.") && !says("Okonkwo") && !says("Hauptstra"));
  }
};

}  // namespace

TEST_CASE_METHOD(Shared, "sharing: neither a check's account nor another spelling gives a value away") {
  cases({{"How many?", "{type: answer_number, equals: 5}"}});
  const auto [answer, part] = GENERATE(table<std::string, std::string>({{"Call +1 212 867 5309", "867"},
                                                                        {"Born 1985-03-12T00:00:00", "1985"},
                                                                        {"Born March 12th, 1985", "1985"},
                                                                        {"Born 2 Jan 1990", "1990"}}));
  reply({{"answer", answer}});
  const std::string markdown = eval(service({"--markdown", "-"})).out;
  CHECK_THAT(markdown.substr(markdown.find("<details")), says("•••") && !says(part));
}

TEST_CASE_METHOD(Shared, "sharing: reports redact a service's answer, and grading and the evidence do not") {
  cases({{"Who buys most?", "{type: answer_contains, value: nobody}", "id: top"},
         {"Who else?", "{type: answer_contains, value: Okonkwo}"}});
  reply({{"answer", k_answer}, {"sql", {"SELECT 'Zbigniew Okonkwo'"}}});
  const Result result = eval(with_reports(service()));
  CHECK(result.verdicts() == "fail pass");
  check_redacted(reports());
  CHECK(result.trial()["answer"] == k_answer);
  CHECK_THAT(result.out, says(k_answer));

  std::filesystem::remove(folder.path("customers.csv"));
  runs(with_reports({"show", "last"}));
  check_redacted(reports());
  environment["CI"] = "true";
  check_redacted({runs({"show", "last", "--verbose"}).out, runs({"show", "last", "top"}).out});
}

TEST_CASE_METHOD(Shared, "sharing: a CI log and its annotations are redacted") {
  environment[GENERATE("CI", "GITHUB_ACTIONS")] = "true";
  cases({{"Who buys most?", "{type: result_scalar, equals: nobody}"}});
  reply({{"answer", k_answer}, {"sql", {"SELECT 'Zbigniew Okonkwo'"}}});
  const Result result = eval(service());
  check_redacted({result.all_output()});
  CHECK(util::contains(result.out, "::error file=") == environment.contains("GITHUB_ACTIONS"));
}

TEST_CASE_METHOD(Shared, "sharing: merged shards are redacted without the data, and so is a replay") {
  reply({{"answer", k_answer}});
  eval(service({"--record", home.path("recording.jsonl")}));
  eval(with_reports({"--replay", home.path("recording.jsonl")}));
  check_redacted(reports());

  eval(service({"--shard", "1/1", "--json", home.path("shard.json")}));
  std::filesystem::remove(folder.path("customers.csv"));
  std::filesystem::remove_all(folder.path(".datacharter"));
  runs(with_reports({"merge", home.path("shard.json")}));
  check_redacted(reports());
}

TEST_CASE_METHOD(Shared, "sharing: a value is found however it is written") {
  const std::vector<std::pair<std::string, std::string>> answers = {
      {"**OKONKWO**, Zbigniew", "**•••**, •••"},
      {"to zbigniew okonkwo of hauptstrasse 5", "to ••• of •••"},
      {R"(log \nHauptstra\u00dfe 5)", R"(log \n•••)"},
      {"고객은 김민수입니다", "고객은 •••입니다"},
      {"地址是北京市朝阳区建国路88号。", "地址是•••。"},
      {"born on 12 March 1985, paid 52,000.50 or 61000", "born on •••, paid ••• or •••"},
      {"he still owes the florist for that", "he still ••• that"},
      {"write to a.b@example.org or +44 20 7946 0958", "write to ••• or •••"},
      {"pay DE89 3704 0044 0532 0130 00 for Maria Garcia at 12 Elm Street", "pay ••• for ••• at •••"},
      {"In 2026 the north had 1 order of 10.5", "In 2026 the north had 1 order of 10.5"},
  };
  std::vector<Case> all;
  while (all.size() < answers.size())
    all.push_back({std::to_string(all.size()), "{type: answer_contains, value: nobody}"});
  cases(all);
  endpoint.play([&](const Request& request) {
    return Response{200,
                    util::dump({{"answer", answers.at(std::stoul(util::text_of(request.body, "question"))).first}})};
  });
  const std::string markdown = eval(service({"--markdown", "-"})).out;
  for (const auto& [answer, shown] : answers) CHECK_THAT(markdown, says("\n" + shown + "\n"));
}

TEST_CASE_METHOD(Shared, "sharing: a table of differences is redacted, where it cuts a cell short too") {
  cases({{"Who buys most?", "{type: result_matches, sql: \"SELECT 'a', 'b'\"}"}});
  reply({{"answer", "See the rows."},
         {"sql", {"SELECT 'Zbigniew Okonkwo' AS a, 'wolfeschlegelsteinhausenbergerdorff' AS b"}}});
  CHECK_THAT(eval(with_reports(service())).out, says("wolfeschlegelsteinhausenber…"));
  for (const auto& text : reports()) CHECK_THAT(text, says("•••…") && !says("Okonkwo") && !says("wolfeschlegel"));
}

TEST_CASE_METHOD(Shared, "sharing: a judge sees the answer, and its reason is redacted") {
  cases({{"Who buys most?", "", "expected_answer: nobody"}});
  endpoint.play([](const Request& request) {
    if (request.body.contains("question")) return Response{200, util::dump({{"answer", k_answer}})};
    return say(R"({"verdict": "fail", "reason": "It names Okonkwo."})");
  });
  CHECK(eval(with_reports(service({"--judge"}))).verdicts() == "fail");
  CHECK_THAT(util::dump(endpoint.requests().back().body), says("Zbigniew Okonkwo"));
  for (const auto& text : reports()) CHECK_THAT(text, says("It names •••.") && !says("Okonkwo"));
}

TEST_CASE_METHOD(Shared, "sharing: an agent's log is redacted, also as the reason why a run stopped") {
  environment["CI"] = "1";
  numbered_cases(30);
  const Result result =
      eval(with_reports({"--agent", "/bin/sh -c 'echo no row for $0$1 >&2; exit 3' Okon kwo", "--jobs", "1"}));
  CHECK_THAT(result.err, says("in a row") && says("no row for •••"));
  CHECK_THAT(result.all_output(), !says("for Okonkwo"));
  for (const auto& text : reports()) CHECK_THAT(text, says("no row for •••") && !says("for Okonkwo"));
}

TEST_CASE_METHOD(Shared, "sharing: texts are withheld when there are too many values to search for") {
  prepare("COPY (SELECT i + 10000 AS pay FROM range(2000100) t(i)) TO '{}/big.parquet'");
  charter("sources:\n  big: {type: parquet, path: big.parquet, pii: {big: [pay]}}\n");
  reply({{"answer", "It is 2010099."}});
  CHECK(eval(with_reports(service())).verdicts() == "fail");
  for (const auto& text : reports())
    CHECK_THAT(text, says("withheld: not checked for personal data") && !says("2010099"));

  // The built-in agent never sees a masked value, so none is read for it.
  endpoint.play(in_order({say("It is 2010099, says ann@example.com.")}));
  eval(with_reports({}));
  for (const auto& text : reports()) CHECK_THAT(text, says("It is 2010099, says •••."));
}

TEST_CASE("sharing: a stored phrase's key keeps its meaning") {
  CHECK(sniff::PhraseSet({154890174777411}).find_in("Zbigniew Okonkwo").size() == 1);
}

}  // namespace datacharter::test
