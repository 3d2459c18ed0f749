#include <csignal>

#include "datacharter/util/hash.hpp"
#include "support/own_agent.hpp"

namespace datacharter::test {

namespace {

namespace fs = std::filesystem;

/// Each question asks for a sum over the sales that are not void, above some id. The agent must be told of those.
class Improving : public OwnAgent {
public:
  Improving() {
    std::string rows = "id,status,amount,buyer,branch\n";
    for (int id = 1; id <= 60; ++id) {
      rows += fmt::format("{},{},{},Zelazny,{}\n", id, id % 4 == 0 ? "void" : "paid", 1000 + (id * 13),
                          id == 7 ? "skunkworks" : "high street");
    }
    write("sales.csv", rows);
    charter(
        "sources:\n  sales: {type: csv, path: sales.csv, pii: {sales: [buyer]}, "
        "row_filters: {sales: \"branch <> 'skunkworks'\"}}\n");
    ask_about(3, 2);
    endpoint.play(std::bind_front(&Improving::answer, this));
  }

  /// Those that are held out say so in their questions.
  void ask_about(size_t drafting, size_t held_out) const {
    std::vector<Case> all;
    for (int number = 11; drafting + held_out > 0; ++number) {
      const std::string id = fmt::format("c{}", number);
      const bool is_held = util::hash_number(id) % 3 == 0;
      if (size_t& left = is_held ? held_out : drafting; left > 0) {
        --left;
        all.push_back({fmt::format("{} is the id to sum above{}", number, is_held ? ", in private" : ""),
                       fmt::format("{{type: result_scalar, sql: \"{}\"}}", sum_above(number, true)), "id: " + id});
      }
    }
    cases(all);
  }

  /// A case whose reference does or does not leave out the void sales.
  static Case case_of(const std::string& id, int above, bool knows, const std::string& remark = "") {
    return {fmt::format("{} is the id to sum above{}", above, remark),
            fmt::format("{{type: result_scalar, sql: \"{}\"}}", sum_above(above, knows)), "id: " + id};
  }

  static Strings ids_that_are(bool held_out, size_t count) {
    Strings ids;
    for (int number = 0; ids.size() < count; ++number) {
      const std::string id = fmt::format("c{}", number);
      if ((util::hash_number(id) % 3 == 0) == held_out) ids.push_back(id);
    }
    return ids;
  }

  static std::string sum_above(int id, bool knows) {
    return fmt::format("SELECT sum(amount) FROM sales WHERE id > {}{}", id, knows ? " AND status <> 'void'" : "");
  }

  Response answer(const Request& request) const {
    if (request.from_judge()) return writer(request);
    if (!request.first_turn()) return say(rows_of(request.last()));
    const bool knows = util::contains(request.system(), "void");
    return run_sql(knows || !is_lost ? sum_above(std::stoi(request.question()), knows) : "SELECT 1");
  }

  Strings improve_command(const Strings& flags) const {
    Strings command = eval_command(flags);
    command[1] = "improve";
    return command;
  }

  Result improve(const Strings& flags = {}) const {
    Process process(improve_command(flags), environment);
    return finish(process);
  }

  std::string told_to_writer() const {
    std::string told;
    for (const Request& request : endpoint.requests()) told += request.from_judge() ? util::dump(request.body) : "";
    return told;
  }

  Script writer = [](const Request&) { return say(R"({"rule": "A sale with `status = 'void'` never counts."})"); };
  bool is_lost = false;  ///< Its failures then have no cause.
};

}  // namespace

TEST_CASE_METHOD(Improving, "a proven rule is a small edit in a draft of the guide where it belongs") {
  const std::string before =
      "# Sales\r\n\r\nEach of `sales` has a `status`.\r\n\r\nBe brief. <!-- for the team -->\r\n";
  write("guides/shop/data.md", before);
  write("guides/tone.md", "Be kind.");
  write("guides/drafts/shop/data.md", "Someone's work.");
  ask_about(2, 6);
  const Result result = improve({"--markdown", folder.path("out/account.md")});
  CHECK(result.status == 0);
  const std::string rule = result.json["findings"][0]["rule"];
  CHECK_THAT(rule, says("`sales.status <> 'void'`"));
  const std::string after = util::replace_all(before, "Be brief", rule + "\r\n\r\nBe brief");
  CHECK(folder.read("guides/drafts/shop/data.md") == after);
  CHECK(folder.read("guides/drafts/shop/data.md.old") == "Someone's work.");
  CHECK(folder.read("guides/shop/data.md") == before);
  CHECK(result.json["held_out"]["gain_shown"] == true);
  CHECK_THAT(result.out, says("1 rule: a gain of +100% on 6 held-out cases") && says("95% interval"));
  CHECK_THAT(folder.read("out/account.md"), says("### Guides: 1 rule") && says("status &#60;&#62; &#39;void&#39;"));

  const size_t paid = calls();
  CHECK(improve({"--apply", "--reuse"}).json["trials"] == 0);
  CHECK(folder.read("guides/shop/data.md") == after);
  CHECK_FALSE(fs::exists(folder.path("guides/drafts/shop/data.md")));
  // The prompt that was proven is the one that the edited guides give.
  CHECK_THAT(improve({"--hold-out", "0", "--case", result.json["findings"][0]["cases"][0]}).out,
             says("1 of 1 drafting case pass"));
  CHECK(calls() == paid);
}

TEST_CASE_METHOD(Improving, "improve starts from the latest run, and asks the held-out cases afresh") {
  eval();
  endpoint.play(std::bind_front(&Improving::answer, this));
  CHECK(improve({"--failed"}).status == 0);
  std::map<bool, size_t> without_rules;
  for (const Request& request : endpoint.requests()) {
    if (request.first_turn() && !util::contains(request.system(), "void"))
      ++without_rules[util::contains(request.question(), "private")];
  }
  CHECK(without_rules[true] == 2);
  // Only the rule's witness.
  CHECK(without_rules[false] == 1);
}

TEST_CASE_METHOD(Improving,
                 "a drafting model words rules and tries failures with no cause, and sees no held-out case") {
  is_lost = GENERATE(false, true);
  const Result result = improve({"--draft-model", "writer"});
  CHECK(result.json["findings"][0]["fate"] == "proven");
  CHECK(result.json["findings"][0]["model_written"] == true);
  CHECK(result.json["findings"][0]["causes"].empty() == is_lost);
  CHECK(folder.read("guides/drafts/sales.md") == "A sale with `status = 'void'` never counts.\n");
  CHECK_THAT(told_to_writer(), says("is the id to sum above") && !says("private"));
}

TEST_CASE_METHOD(Improving, "a model's rule is refused if it gives an answer away or serves one case") {
  ask_about(1, 0);
  const int id = std::stoi(util::text_of(eval().suite()["cases"][0], "question"));
  int total = 0;
  for (int row = id + 1; row <= 60; ++row) total += row % 4 == 0 ? 0 : 1000 + (row * 13);
  const std::vector<std::pair<std::string, std::string>> replies = {
      {fmt::format("Without void sales the total is {}.", total), "gives_away"},
      {fmt::format("Run `{}`.", sum_above(id, true)), "gives_away"},
      {fmt::format("Above {}, leave out void sales.", id), "one_case_only"},
      {fmt::format("Run `SELECT sum(s.amount) AS x FROM sales s WHERE s.status <> 'void' AND s.id > {}`.", id),
       "gives_away"},
      {"Add up the sales with `id IN (57, 58, 59)`.", "one_case_only"},
      {"Skip void sales, as Zelazny asked.", "protected_data"},
      {"Skip void sales. <!-- and", "no_rule"},
      {"", "no_rule"}};
  for (const auto& [rule, fate] : replies) {
    CAPTURE(rule);
    writer = [text = rule](const Request&) { return say(util::dump({{"rule", text}})); };
    is_lost = true;
    fs::remove_all(folder.path(".datacharter"));
    const Result refused = improve({"--draft-model", "writer"});
    CHECK(refused.json["findings"][0]["fate"] == fate);
    CHECK(refused.json["guides"].empty());
  }
  // Where there is a cause, its own words stand in.
  is_lost = false;
  fs::remove_all(folder.path(".datacharter"));
  const Json finding = improve({"--draft-model", "writer"}).json["findings"][0];
  CHECK(finding["fate"] == "proven");
  CHECK(finding["model_written"] == false);
}

TEST_CASE_METHOD(Improving, "a rule may not break a case that was not selected") {
  const Strings flags = GENERATE(Strings{"--failed"}, Strings{"--case", "live"});
  cases({case_of("live", 11, true), case_of(ids_that_are(true, 1)[0], 12, false)});
  eval();
  Strings all = {"--apply", "--hold-out", "0"};
  all.insert(all.end(), flags.begin(), flags.end());
  const Json account = improve(all).json;
  CHECK(account["drafting"]["cases"] == 1);
  CHECK(account["findings"][0]["fate"] == "breaks_cases");
  CHECK_FALSE(fs::exists(folder.path("guides")));
}

TEST_CASE_METHOD(Improving, "no rule is proven or applied while a case cannot be graded") {
  cases({case_of("live", 11, true), {"12 is how good?", "", "id: tone, expected_answer: Very."}});
  const Json account = improve({"--apply", "--hold-out", "0", "--case", "live"}).json;
  CHECK(account["skipped"] == Json{"tone"});
  CHECK(account["findings"][0]["fate"] == "in_doubt");
  CHECK(account["guides"][0]["file"] == "guides/drafts/sales.md");
}

TEST_CASE_METHOD(Improving, "rules that lose on the held-out cases are not proven or applied") {
  std::vector<Case> all = {case_of(ids_that_are(false, 1)[0], 11, true)};
  for (int above = 20; const std::string& id : ids_that_are(true, 6)) all.push_back(case_of(id, ++above, false));
  cases(all);
  const Result result = improve({"--apply"});
  CHECK(result.json["findings"][0]["fate"] == "in_doubt");
  CHECK(result.json["guides"][0]["file"] == "guides/drafts/sales.md");
  CHECK_THAT(result.out, says("1 unproven rule: a loss") && !says("Proven"));
  CHECK_THAT(result.err, says("the held-out cases do worse"));
}

TEST_CASE_METHOD(Improving, "copies of a question stay on one side, and count once") {
  std::vector<Case> all = {case_of(ids_that_are(false, 1)[0], 11, true)};
  for (const std::string& id : ids_that_are(true, 3)) all.push_back(case_of("z" + id, 11, true));
  for (int copy = 0; copy < 9; ++copy)
    all.push_back(case_of(fmt::format("z{}", copy), 11, true, fmt::format(", take {}", copy)));
  cases(all);
  const Json account = improve().json;
  CHECK(account["drafting"]["cases"] == 1);
  CHECK(account["held_out"]["cases"] == 0);
}

TEST_CASE_METHOD(Improving, "a masked value in a case reaches neither the drafting model nor a guide") {
  std::vector<Case> all;
  for (const int above : {11, 12}) {
    all.push_back({fmt::format("{} is the id to sum above, asks Zelazny", above),
                   fmt::format("{{type: result_scalar, sql: \"{} -- no skunkworks\"}}", sum_above(above, true))});
  }
  cases(all);
  writer = [](const Request&) { return say(R"({"rule": "For zelazny, use `status <> 'void'`."})"); };
  CHECK(improve({"--draft-model", "writer", "--hold-out", "0"}).json["findings"][0]["fate"] == "proven");
  CHECK_THAT(told_to_writer() + folder.read_all("guides"), says("sum above") && !says("elazny") && !says("skunkworks"));
}

TEST_CASE_METHOD(Improving, "with --reuse, --apply takes only the wording that was shown") {
  const Strings applying = {"--draft-model", "writer", "--apply", "--reuse"};
  const Result unseen = improve(applying);
  CHECK_THAT(unseen.err, says("nothing is applied"));
  const std::string reviewed = folder.read("guides/drafts/sales.md");
  writer = [](const Request&) { return say(R"({"rule": "Quite other words: `status <> 'void'`."})"); };
  const size_t paid = calls();
  improve(applying);
  CHECK(calls() == paid);
  CHECK(folder.read("guides/sales.md") == reviewed);
}

TEST_CASE_METHOD(Improving, "the cause's own wording is tried when the model's does not help") {
  writer = [](const Request&) { return say(R"({"rule": "VOID sales deserve some thought."})"); };
  const Json finding = improve({"--draft-model", "writer"}).json["findings"][0];
  CHECK(finding["fate"] == "proven");
  CHECK(finding["model_written"] == false);
}

TEST_CASE_METHOD(Improving, "a rule follows the whole block of its paragraph, in a file that keeps its mode") {
  const std::string block = GENERATE("1. Each of `sales` has a `status`.\n\n   It is set later.\n\n2. Go on.",
                                     "Each of `sales` has a `status`. <!-- ask\n\nBo -->",
                                     "Each of `sales` has a `status`:\n\n- It is set later.");
  write("guides/data.md", block + "\n\n## Obsolete\n\nOld.\n");
  constexpr auto k_mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  fs::permissions(folder.path("guides/data.md"), k_mode);
  ask_about(1, 0);
  const std::string rule = improve({"--apply"}).json["findings"][0]["rule"];
  CHECK(folder.read("guides/data.md") == block + "\n\n" + rule + "\n\n## Obsolete\n\nOld.\n");
  CHECK(fs::status(folder.path("guides/data.md")).permissions() == k_mode);
}

TEST_CASE_METHOD(Improving, "an outside agent is improved, and what it quotes of the raw data goes no further") {
  const Result result = improve(agent(R"py(
told = "void" in open(env["DATACHARTER_GUIDES"]).read()
rest = " AND status <> 'void'" if told else " AND status <> 'Zelazny' AND branch <> 'skunkworks'"
print("Zelazny of skunkworks", tool("query", sql="SELECT sum(amount) FROM sales WHERE id > " + question.split()[0] + rest)))py",
                                      {"--no-sandbox", "--draft-model", "writer"}));
  CHECK(result.status == 0);
  CHECK(result.json["held_out"]["fixed"].size() == 2);
  CHECK_THAT(told_to_writer() + folder.read_all("guides"), says("void") && !says("Zelazny") && !says("skunkworks"));
  CHECK_THAT(result.out + folder.read("out/report.json"), !says("Zelazny"));
}

TEST_CASE_METHOD(Improving, "one budget covers every step, and resuming pays for nothing twice") {
  const Strings flags = {"--draft-model", "writer", "--jobs", "1"};
  const Json whole = improve(flags).json;
  const size_t needed = calls();
  for (const char* name : {".datacharter", "guides"}) fs::remove_all(folder.path(name));
  endpoint.play(std::bind_front(&Improving::answer, this));

  Result result = improve({"--draft-model", "writer", "--jobs", "1", "--max-tokens", "700"});
  CHECK(result.status == 2);
  CHECK_THAT(result.err, says("--max-tokens"));
  CHECK(calls() == 7);
  CHECK_FALSE(fs::exists(folder.path("guides")));
  CHECK_THAT(eval({"--resume"}).err, says("no unfinished run"));
  for (int stops = 0; stops < 5 && result.status == 2; ++stops) result = improve({"--resume", "--max-tokens", "1000"});
  CHECK(result.status == 0);
  CHECK(calls() == needed);
  for (const char* key : {"findings", "guides", "held_out"}) CHECK(result.json[key] == whole[key]);
  CHECK_THAT(improve({"--resume"}).err, says("no unfinished `improve`"));
}

TEST_CASE_METHOD(Improving, "after Ctrl-C improve goes on from where it was, unless a guide has changed") {
  endpoint.play([&](const Request& request) {
    if (request.number == 11) endpoint.stall(30);
    return answer(request);
  });
  Process process(improve_command({"--jobs", "1"}), environment);
  endpoint.await(11);
  process.signal(SIGINT);
  CHECK(finish(process).status == 130);

  write("guides/new.md", "Be kind.");
  CHECK_THAT(improve({"--resume"}).err, says("a guide or the charter changed"));
  fs::remove_all(folder.path("guides"));
  const Result result = improve({"--resume"});
  CHECK(result.json["findings"][0]["fate"] == "proven");
  // Each trial takes two calls, and one was cut off.
  CHECK(calls() == (2 * result.json["trials"].get<size_t>()) + 1);
}

TEST_CASE_METHOD(Improving, "a case that cannot be judged keeps the rules from being applied") {
  endpoint.play([&](const Request& request) {
    const bool is_down = util::contains(request.question(), "private") && util::contains(request.system(), "void");
    return is_down ? failure(500, "oops") : answer(request);
  });
  const Result result = improve({"--apply", "--retries", "0"});
  CHECK(result.status == 2);
  CHECK(result.json["errors"].size() == 2);
  CHECK(result.json["guides"][0]["file"] == "guides/drafts/sales.md");
  endpoint.play(std::bind_front(&Improving::answer, this));
  CHECK(improve({"--resume"}).json["guides"][0]["file"] == "guides/sales.md");
  CHECK(calls() == 4);
}

TEST_CASE_METHOD(Improving, "runs of improve stay out of trends, `last` and the retention counts") {
  write("eval.config.yaml", "compare_guides: true\nthreshold: 1\nretention: {transcripts: 1}\n");
  const std::string measured = eval({"--compare-guides=false"}).json["run"]["id"];
  const std::string first = improve().json["run"]["id"];
  CHECK(improve({"--reuse"}).status == 0);
  CHECK(eval({"--history"}).json["history"].size() == 1);
  CHECK_THAT(runs({"show", "last"}).out, says(measured) && says("SELECT sum"));
  CHECK_THAT(runs({"show", first}).out, says(first) && !says("SELECT sum"));
}

TEST_CASE_METHOD(Improving, "a recording of improve repeats it with no model") {
  const Json recorded = improve({"--record", folder.path("out/replies.jsonl")}).json;
  endpoint.play(obedient);
  const Json replayed = improve({"--replay", folder.path("out/replies.jsonl")}).json;
  CHECK(calls() == 0);
  for (const char* key : {"findings", "held_out"}) CHECK(replayed[key] == recorded[key]);
}

TEST_CASE_METHOD(Improving, "bad input to improve is named, and no model is asked") {
  CHECK_THAT(improve({"--model", "a", "--model", "b"}).err, says("one --model"));
  CHECK_THAT(improve({"--hold-out", "1"}).err, says("no case is left"));
  CHECK_THAT(improve({"--draft-model", "anthropic:x"}).err, says("ANTHROPIC_API_KEY"));
  const Folder elsewhere;
  fs::create_directory_symlink(elsewhere.path(), folder.path("guides"));
  CHECK_THAT(improve().err, says("a link leads"));
  CHECK(calls() == 0);
}

}  // namespace datacharter::test
