#include <csignal>

#include "datacharter/util/cancel.hpp"
#include "datacharter/util/file_lock.hpp"
#include "support/own_agent.hpp"

namespace datacharter::test {

namespace fs = std::filesystem;

TEST_CASE_METHOD(OwnAgent, "the sandbox hides the workspace, its data and its repository") {
  home.write("outside.csv", "v\nPLANTED\n");
  charter("sources:\n  orders: {type: csv, path: orders.csv}\n  other: {type: csv, path: " + home.path("outside.csv") +
          "}\n");
  const Strings flags = agent(fmt::format(R"(tool("query", sql=question)
print(os.listdir("{}"), os.popen("cat {} /proc/*/cmdline; umount {}").read().replace("\0", " "), len(os.listdir("../.."))))",
                                          folder.path().string(), home.path("outside.csv"), folder.path().string()));
  CHECK_THAT(eval({flags[0], flags[1], "--no-sandbox"}).trial()["answer"].get<std::string>(),
             says("evals") && says("PLANTED"));
  const Result hidden = eval(flags);
  CHECK(hidden.verdicts() == "pass");
  CHECK_THAT(hidden.trial()["answer"].get<std::string>(), StartsWith("[]") && !says("PLANTED") && !says("--json"));

  write("inside.sh", "echo ran; ls " + folder.path().string());
  CHECK(eval({"--agent", "sh " + folder.path("inside.sh"), "--sandbox"}).trial()["answer"] == "ran\ninside.sh");

  home.write("linked.yaml", folder.read("evals/main.yaml"));
  fs::remove(folder.path("evals/main.yaml"));
  fs::create_symlink(home.path("linked.yaml"), folder.path("evals/main.yaml"));
  write("bot/main.py", "import part");
  write("bot/part.py", "import os; print('read:', os.popen('cat " + home.path("linked.yaml") + "').read())");
  CHECK(eval({"--agent", "/usr/bin/python3 " + folder.path("bot/main.py")}).trial()["answer"] == "read:");
}

TEST_CASE_METHOD(OwnAgent, "the sandbox hides the seeds of a dbt project outside the workspace") {
  home.write("dbt/dbt_project.yml", "name: shop\n");
  home.write("dbt/models/totals.sql", "SELECT 1");
  home.write("dbt/seeds/people.csv", "v\nPLANTED\n");
  write("eval.config.yaml", "dbt_project: " + home.path("dbt") + "\n");
  const std::string command = "grep -rh PLANTED " + home.path("dbt") + "; echo done";
  CHECK(eval({"--agent", command}).trial()["answer"] == "done");
  CHECK(eval({"--agent", command, "--no-sandbox"}).trial()["answer"] == "PLANTED\ndone");
}

TEST_CASE_METHOD(OwnAgent, "by default a command finds no answer, wherever it looks") {
  cases({{"How many?", "{type: answer_contains, value: PLANTED}"}});
  write("evals/drafts/next.yaml", "PLANTED");
  const std::string report = home.path("report.json");
  eval({"--agent", "echo nothing", "--json", report});
  for (const std::string& place :
       Strings{"/proc/$PPID/cwd/evals/*.yaml /proc/*/root" + folder.path("evals"), folder.path("evals/main.yaml"),
               folder.path("evals/drafts"), folder.path(), report}) {
    CAPTURE(place);
    const Strings flags = {"--agent", "grep -rh PLANTED " + place + "; echo done", "--baseline", report};
    CHECK(eval(flags).verdicts() == "fail");
    CHECK(eval({flags[0], flags[1], "--no-sandbox"}).verdicts() == "pass");
  }
  CHECK(eval({"--agent", "find /dev -type b; echo none"}).trial()["answer"] == "none");
}

TEST_CASE_METHOD(OwnAgent, "a script beside the charter finds its modules, and a source of many files is hidden") {
  for (int i = 0; i < 150; ++i) home.write(fmt::format("parts/{}/part.csv", i), "v\nPLANTED\n");
  charter("sources:\n  orders: {type: csv, path: '" + home.path("parts/*/part.csv") + "'}\n");
  write("main.py", "import part");
  write("part.py", "import os; print('read:', os.popen('cat " + home.path("parts/*/*") + " " + folder.path("*.yaml") +
                       "').read())");
  CHECK(eval({"--agent", "/usr/bin/python3 " + folder.path("main.py")}).trial()["answer"] == "read:");
}

TEST_CASE_METHOD(OwnAgent,
                 "a child in a session of its own counts towards the memory limit, and does not outlive the run") {
  const std::string lock = home.path("lock");
  const auto daemon = [&](const std::string& work, const std::string& parent) {
    return fmt::format(
        "import fcntl\nfcntl.flock(os.open('{}', os.O_CREAT), fcntl.LOCK_EX)\n"
        "if os.fork() == 0:\n  os.setsid(); {}; time.sleep(100)\n{}",
        lock, work, parent);
  };
  SECTION("the agent answers") {
    CHECK(eval(agent(daemon("pass", "print(tool('query', sql=question))"))).verdicts() == "pass");
  }
  SECTION("it takes too much") {
    CHECK_THAT(eval(agent(daemon("held = b'x' * 200_000_000", "time.sleep(100)"), {"--agent-memory", "100"})).out,
               says("memory limit"));
  }
  SECTION("datacharter is killed") {
    const Process running(eval_command(agent(daemon("open('" + lock + ".held', 'w')", "time.sleep(100)"))),
                          environment);
    for (int tries = 0; tries < 6000 && !fs::exists(lock + ".held"); ++tries) util::pause_for(0.01);
    CHECK_FALSE(util::FileLock::try_acquire(lock));
  }
  CHECK(util::FileLock::try_acquire(lock, 20));
}

TEST_CASE_METHOD(OwnAgent, "where no sandbox can be had, the run stops and says what to do") {
  environment["PATH"] = home.path();
  CHECK_THAT(rejection({"--agent", "echo 3"}), says("Install bubblewrap") && says("--no-sandbox"));
  CHECK(eval({"--agent", "echo 3", "--no-sandbox"}).verdicts() == "fail");
}

}  // namespace datacharter::test
