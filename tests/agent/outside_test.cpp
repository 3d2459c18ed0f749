#include <csignal>
#include <thread>

#include "datacharter/util/process.hpp"
#include "support/own_agent.hpp"

namespace datacharter::test {

namespace {

namespace fs = std::filesystem;

constexpr const char* k_any_answer = "{type: answer_matches, pattern: '.'}";

bool is_alive(const std::string& process) {
  for (int tries = 0; tries < 100; ++tries, std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    const std::string status =
        fs::exists("/proc/" + process) ? util::output_of({"cat", "/proc/" + process + "/stat"}).value_or(") Z") : ") Z";
    if (util::contains(status, ") Z")) return false;
  }
  return true;
}

}  // namespace

TEST_CASE_METHOD(OwnAgent, "a command is graded by its SQL and its answer, with no model endpoint") {
  environment.clear();
  cases({{"SELECT sum(id) FROM orders",
          "{type: result_scalar, equals: 6}, {type: reads, table: orders}, {type: answer_number, equals: 6}"},
         {"SELECT 2", "{type: result_scalar, equals: 1}"},
         {"DROP TABLE orders", "{type: sql_excludes, value: drop}"}});
  const Result result = eval(obedient_agent({"--record", folder.path("r.jsonl")}));
  CHECK(result.verdicts() == "pass fail fail");
  CHECK(result.json["run"]["model"] == "agent: python3 agent.py");
  CHECK_THAT(runs({"show", "last", "select-sum-id-from-orders"}).out, says("query │ SELECT sum(id)") && says("[[6]]"));
  CHECK(eval({"--replay", folder.path("r.jsonl"), "--agent", "false"}).verdicts() == "pass fail fail");
  CHECK(eval(obedient_agent({"--reuse"})).trial()["reused"] == false);
}

TEST_CASE_METHOD(OwnAgent, "a command gets its variant's guides, in an empty folder, and nothing of the workspace") {
  write("guides/a.md", "Use 7. <!-- hidden -->");
  charter("sources:\n  orders: {type: csv, path: '${DATA_FILE}'}\n");
  environment.insert({{"DATA_FILE", "orders.csv"},
                      {"ELSEWHERE", folder.path("evals")},
                      {"DATACHARTER_TOKEN_ADMIN", "t"},
                      {"MY_API_KEY", "sk-PLANTED-1234567"}});
  cases({{"Größe?\n$(touch x)", "{type: answer_contains, value: 'guides=Use 7.;'}"}});
  const Result result =
      eval(agent(R"(config = json.load(open(env["DATACHARTER_MCP_CONFIG"]))["mcpServers"]["datacharter"]
assert config == {"type": "http", "url": env["DATACHARTER_MCP_URL"]} and os.listdir() == []
guides = open(env["DATACHARTER_GUIDES"]).read()
assert json.load(post({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {}}))["result"]["instructions"] == guides
print("key", env["MY_API_KEY"], file=sys.stderr)
print(f"guides={guides};", question, dict(env), os.getcwd(), [os.readlink(f"/proc/self/fd/{n}") for n in range(1, 99) if os.path.exists(f"/proc/self/fd/{n}")]))",
                 {"--compare-guides", "--model", "mine"}));
  CHECK_THAT(result.out, says("100% passed  (guides off: 0%  →  lift: +100%)"));
  const std::string answer = result.trial()["answer"];
  CHECK_THAT(answer,
             says("Größe?\n$(touch x)") && says("'DATACHARTER_MODEL': 'mine'") && says("'MY_API_KEY': '[redacted]'"));
  CHECK_THAT(answer, !says(folder.path().string()) && !says("DATA_FILE") && !says("TOKEN_ADMIN"));
  CHECK(result.trial()["log"][0]["text"] == "key [redacted]\n");
  CHECK_THAT(everything_told(*this, result), !says("PLANTED"));
}

TEST_CASE_METHOD(OwnAgent, "a command's relative files are found, and its keys are not stored") {
  home.write("my agent.sh", "echo fine; echo \"$@\" >&2");
  cases({{"Anything?", k_any_answer}});
  const std::string relative = fs::relative(home.path("my agent.sh")).string();
  const Result result = eval({"--agent", "SOME_TOKEN=PLANTED-1 sh '" + relative + "' --api-key PLANTED-2"});
  CHECK(result.verdicts() == "pass");
  CHECK_THAT(everything_told(*this, result), !says("PLANTED"));
}

TEST_CASE_METHOD(OwnAgent, "a setting that is only named like a key stays in the answer, and a pipe hides no crash") {
  environment["SORT_KEY"] = "customer_lifetime_value";
  cases({{"Which?", "{type: answer_contains, value: customer_lifetime_value --key 100000}"}});
  CHECK(eval({"--agent", "echo $SORT_KEY --key 100000"}).verdicts() == "pass");
  CHECK(eval({"--agent", "false | cat"}).verdicts() == "error");
}

TEST_CASE_METHOD(OwnAgent, "a command holds a conversation, and writes to its own copy") {
  write("evals/main.yaml", R"(cases:
  - question: SELECT 1
    expect: [{type: result_scalar, equals: 1}]
    then: [{question: SELECT 2, expect: [{type: result_scalar, equals: 2}, {type: answer_contains, value: "user:SELECT 1 assistant:said"}]}]
  - {question: CREATE TABLE built AS FROM orders, class: write, expect: [{type: table_built, table: built, row_count: 3}]}
)");
  CHECK(eval(agent(R"(tool("execute" if "CREATE" in question else "query", sql=question)
print("said", *[f"{m['role']}:{m['content']}" for m in json.load(open(env["DATACHARTER_HISTORY"]))]))"))
            .verdicts() == "pass pass");
}

TEST_CASE_METHOD(OwnAgent, "a trial's address is its own, and is dead once the trial ends") {
  numbered_cases(2);
  const Result result =
      eval(agent(fmt::format(R"(ping, url = {{"jsonrpc": "2.0", "id": 1, "method": "ping"}}, env["DATACHARTER_MCP_URL"]
with open("{}", "a+") as seen:
    seen.seek(0)
    others = [post(ping, earlier).status for earlier in seen.read().split()]
    print(url, file=seen)
tool("query", sql=question)
print(post(ping).status, post(ping, url[:-1] + "x").status, post(ping, Origin="http://example.com").status, post({{"method": "notifications/initialized"}}).status, *others))",
                             home.path("seen")),
                 {"--jobs", "1"}));
  CHECK(result.verdicts() == "pass pass");
  CHECK(result.trial(1)["answer"] == "200 404 403 202 404");
}

TEST_CASE_METHOD(OwnAgent, "a limit ends the whole group, and the transcript says which") {
  const auto [body, flag, value, limit] = GENERATE(table<std::string, std::string, std::string, std::string>({
      {"time.sleep(60)", "--timeout", "3", "time limit"},
      {"held = b'x' * 200_000_000; time.sleep(60)", "--agent-memory", "100", "memory limit of 100 MB"},
  }));
  const Result result =
      eval(agent(fmt::format("if os.fork() == 0:\n  os.setpgid(0, 0); open('{}', 'w').write(str(os.getpid())); "
                             "{}\nprint('working', file=sys.stderr); time.sleep(60)",
                             home.path("child"), body),
                 {flag, value, "--no-sandbox"}));
  CHECK(result.verdicts() == "error");
  CHECK_THAT(result.out, says(limit) && says("stderr │ working"));
  CHECK_FALSE(is_alive(home.read("child")));
}

TEST_CASE_METHOD(OwnAgent, "each way that a command can end has its verdict") {
  const auto [body, verdict, reason] = GENERATE(table<std::string, std::string, std::string>({
      {"print('6'); sys.exit('no quota')", "error", "exited with 1: no quota"},
      {"os.abort()", "error", "the agent"},
      {"pass", "fail", "the reply was empty"},
      {"while True: print('x' * 1000)", "fail", "1 MB of output"},
      {"[tool('list_tables') for _ in range(201)]; print('6')", "fail", "200 calls"},
      {"sys.stdout.buffer.write(b'\\xff6'); print('noise\\n' * 200_000, 'the end', file=sys.stderr)", "pass", "passed"},
      {"print('6', flush=True); os.fork() or time.sleep(60)", "pass", "passed"},
  }));
  cases({{"Six?", "{type: answer_matches, pattern: '6'}"}});
  const Result result = eval(agent(body));
  CHECK(result.verdicts() == verdict);
  CHECK_THAT(result.out, says(reason));
  CHECK(folder.read("out/report.json").size() < 100'000);
}

TEST_CASE_METHOD(OwnAgent, "a command that is not there stops the run, and an interrupted one is ended and resumed") {
  CHECK_THAT(rejection({"--agent", "no-such-agent"}), says("cannot be started") && says("not found"));

  numbered_cases(2);
  const Strings flags =
      agent(fmt::format("tool('query', sql=question)\nif '2' in question and not os.path.exists('{0}'):\n  open('{0}', "
                        "'w').write(str(os.getpid())); time.sleep(60)\nprint('done')",
                        home.path("pid")),
            {"--jobs", "1", "--no-sandbox"});
  Process running(eval_command(flags), environment);
  while (home.read("pid").empty()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  running.signal(SIGINT);
  CHECK(running.wait().status == 130);
  CHECK_FALSE(is_alive(home.read("pid")));
  CHECK_THAT(rejection({"--resume"}), says("Give --agent again"));
  const Result resumed = eval({"--resume", flags[0], flags[1]});
  CHECK(resumed.verdicts() == "pass pass");
  CHECK(resumed.trial(1)["queries"].size() == 1);
}

TEST_CASE_METHOD(OwnAgent, "a fault of the data stops the run, and the command is told nothing") {
  const Result result = eval(agent(
      fmt::format("open('{}', 'w').write('id\\nPLANTED')\ntool('query', sql=question)", folder.path("orders.csv")),
      {"--no-sandbox"}));
  CHECK(result.status == 2);
  CHECK_THAT(result.err, says("changed during the run"));
  CHECK_THAT(result.all_output(), !says("PLANTED"));
}

TEST_CASE_METHOD(OwnAgent, "a judge grades a command's answer") {
  cases({{"SELECT 1", "", "expected_answer: One."}});
  endpoint.play(in_order({say("pass")}));
  CHECK(eval(obedient_agent({"--judge"})).verdicts() == "pass");
  CHECK(endpoint.requests().at(0).body["model"] == "gpt-6-luna");
}

// `make test-agents` installs what these need: the official SDK.

TEST_CASE_METHOD(Fixture, "the SDK's client uses the tools over standard input", "[.agents]") {
  write("guides/a.md", "A guide.");
  write("orders.csv", "id,email\n1,ann@example.com\n");
  const Exit exit = Process({"python3", "-c", R"(import asyncio, sys, mcp
async def main():
    async with mcp.Client(mcp.StdioServerParameters(command=sys.argv[1], args=["mcp", sys.argv[2]]), mode=sys.argv[3]) as client:
        good, bad = [await client.call_tool("query", {"sql": sql}) for sql in ["FROM orders", "DROP TABLE orders"]]
        print(client.protocol_version, client.instructions, *[t.name for t in (await client.list_tools()).tools], good.content[0].text, good.is_error, bad.is_error)
asyncio.run(main()))",
                             DATACHARTER_BINARY, folder.path().string(), GENERATE("auto", "legacy")},
                            {})
                        .wait();
  INFO(exit.err);
  CHECK_THAT(
      exit.out,
      says(
          R"( A guide. query list_sources list_tables describe_table {"columns":["id","email"],"rows":[[1,"•••"]]} False True)"));
}

TEST_CASE_METHOD(Fixture, "an agent written with the SDK gets the verdicts and lift of the built-in one", "[.agents]") {
  write("guides/a.md", "Knows the rest.");
  numbered_cases(4);
  const Script model = knowing([](int number, const Request& request) {
    return number == 1 || (number < 4 && util::contains(request.system(), "Knows"));
  });
  const auto outcome = [&](Strings flags) {
    flags.emplace_back("--compare-guides");
    endpoint.play(model);
    const Result result = eval(flags);
    return util::join({result.verdicts(), result.suite()["comparisons"].dump(), result.trial(2)["queries"].dump(),
                       result.trial(2)["answer"]});
  };
  const std::string built_in = outcome({});
  CHECK_THAT(built_in, says("pass pass pass fail") && says(R"("effect":0.5)"));
  CHECK(outcome({"--agent", "python3 " DATACHARTER_SOURCE_DIR "/examples/agents/mcp_agent.py"}) == built_in);

  const Process service({"python3", "-B", DATACHARTER_SOURCE_DIR "/examples/agents/http_agent.py", "0"}, environment);
  service.await("\n", 1);
  CHECK(outcome({"--agent", std::string(util::trim(service.output()))}) == built_in);
}

}  // namespace datacharter::test
