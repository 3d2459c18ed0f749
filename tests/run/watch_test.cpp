#include <atomic>
#include <csignal>
#include <thread>

#include "datacharter/util/cancel.hpp"
#include "support/harmable.hpp"

namespace datacharter::test {

namespace {

const char* const k_waiting = "Watching for changes";

}  // namespace

TEST_CASE_METHOD(Harmable, "watching reruns once for a burst of saves, and outlives bad input and a fatal fault") {
  charter("sources:\n  orders: {type: csv, path: 'data/**/*.csv'}\n");
  write("data/a.csv", "id\n1\n");
  Process process(eval_command({"--watch"}), environment);
  process.await(k_waiting, 1);

  harm(2);
  write("guides/terms.md", "Half saved");
  spoil_guide();
  process.await(k_waiting, 2);
  CHECK(calls() == 16);
  CHECK_THAT(process.output(),
             says("Saved: guides/terms.md") && says("guide terms.md was edited") && says("broken: c1, c2"));

  write("evals/main.yaml", "cases: [");
  process.await(k_waiting, 3);
  CHECK_THAT(process.output(), says("main.yaml:"));

  endpoint.play(in_order({failure(401, "bad key")}));
  numbered_cases(9);
  process.await(k_waiting, 4);
  CHECK(calls() == 1);

  harm(2);
  write("data/2027/b.csv", "id\n2\n");
  process.await(k_waiting, 5);
  CHECK(calls() == 18);
  CHECK_THAT(process.output(), says("Changed: the data changed") && says("added: c9"));

  process.signal(SIGINT);
  const Result result = finish(process);
  CHECK(result.status == 130);
  CHECK(result.json["run"]["trigger"] == "watch");
  CHECK(eval({"--history"}).json["history"].size() == 4);
}

TEST_CASE_METHOD(Harmable, "saves during a watched run make one more run") {
  numbered_cases(1);
  std::atomic<bool> saved = false;
  endpoint.play([&](const Request& request) {
    if (!saved.exchange(true)) {
      write("guides/a.md", "One.");
      write("guides/b.md", "Two.");
    }
    return obedient(request);
  });
  Process process(eval_command({"--watch"}), environment);
  process.await(k_waiting, 2);
  process.signal(SIGINT);
  CHECK_THAT(finish(process).out, says("Saved: guides/a.md, guides/b.md"));
  CHECK(calls() == 4);
}

TEST_CASE("a cancellation reaches the work inside it, and no other") {
  const util::Cancellation first;
  const util::Cancellation second;
  {
    const util::Cancellation::Scope scope(first);
    const util::Cancellation inner;
    const util::Cancellation failed;
    failed.cancel();
    CHECK_FALSE(util::cancelled());
    first.cancel();
    CHECK(inner.cancelled());
    CHECK_THROWS_AS(util::pause_for(60), util::Cancelled);
    bool elsewhere = true;
    std::thread([&] { elsewhere = util::cancelled(); }).join();
    CHECK_FALSE(elsewhere);
  }
  CHECK_FALSE(second.cancelled());
  CHECK_FALSE(util::cancelled());
}

}  // namespace datacharter::test
