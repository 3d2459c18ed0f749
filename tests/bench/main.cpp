// Times the workloads against a scripted endpoint. Usage: datacharter-bench [--once] [--program PATH] [WORKLOAD...]
#include <fmt/core.h>

#include <thread>

#include "bench/options.hpp"
#include "bench/runner.hpp"
#include "support/apis.hpp"

namespace {

using namespace datacharter;
using namespace datacharter::bench;

constexpr double k_bill_target = 1.1;

void measure(const Workload& workload, const Options& options) {
  Model model(workload);
  Runner runner(datacharter_at("datacharter", options.program), workload, model);
  std::vector<Timing> runs;
  size_t refused = 0;
  while (runs.size() < options.repeats) {
    runs.push_back(runner.time(workload).value());
    refused += model.refused();
  }
  const Timing ours = summarise(runs);
  fmt::print("{:<14}{:>8.3f} s{:>7.0f} MB{:>12}{:>7}{:>10.2f} s{:>7.1f}×  {}\n", workload.name, ours.seconds,
             ours.megabytes, model.first_wave(), refused / runs.size(), workload.best_peer_seconds,
             workload.best_peer_seconds / ours.seconds, verdict(workload, ours, workload.best_peer_seconds));
  std::fflush(stdout);
}

/// The input bill of 100 cases with 10,000 tokens of guides, from an endpoint that caches as documented.
void measure_bill(const std::string& program, const util::Strings& flags) {
  const test::Folder folder;
  write_suite(folder, write_orders(folder, {"bill", 100, 1000}));
  std::string guide;
  while (guide.size() < 40'000) guide += fmt::format("Rule {}: amounts are in euros.\n", guide.size());
  folder.write("guides/rules.md", guide);
  test::Apis apis([](const test::Request& request) {
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    return test::obedient(request);
  });
  test::Endpoint endpoint(std::ref(apis), 300);
  endpoint.stop_recording();
  util::Strings command = {program, "eval", folder.path().string(), "--threshold", "1"};
  command.insert(command.end(), flags.begin(), flags.end());
  const test::Exit exit = test::Process(command, {{"OPENAI_BASE_URL", endpoint.address() + "/v1"},
                                                  {"ANTHROPIC_BASE_URL", endpoint.address()}})
                              .wait();
  if (exit.status != 0) throw Error("bill exited with {}:\n{}{}", exit.status, exit.out, exit.err);
  const test::Apis::Bill bill = apis.bill();
  fmt::print("{:<26}{:>10}{:>8}{:>10.0f}{:>10.0f}{:>7.3f}×{:>7.1f}× {}\n", util::join(flags, " "),
             bill.plain + bill.read + bill.written, bill.system_writes, bill.cost(), bill.floor,
             bill.cost() / bill.floor, k_bill_target, bill.cost() <= bill.floor * k_bill_target ? "met" : "missed");
}

void run(const util::Strings& words) {
  const Options options(words, {"bill"});
  const util::Strings& names = options.names;
  fmt::print("{:<14}{:>10}{:>10}{:>12}{:>7}{:>12}{:>8}  target\n", "workload", "median", "peak", "first wave", "429s",
             "best peer", "ratio");
  for (const Workload& workload : workloads()) {
    if (names.empty() || util::has(names, workload.name)) measure(workload, options);
  }
  if (!names.empty() && !util::has(names, "bill")) return;
  fmt::print("\n{:<26}{:>10}{:>8}{:>10}{:>10}{:>8}{:>8}\n", "bill", "tokens in", "writes", "paid as", "floor", "ratio",
             "target");
  for (const auto& flags : {util::Strings{"--api", "responses"}, util::Strings{"--api", "chat"},
                            util::Strings{"--model", "anthropic:claude"}})
    measure_bill(options.program, flags);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
