#include "bench/workloads.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <memory>

namespace datacharter::bench {

const std::vector<Workload>& workloads() {
  // docs/performance.md says where the peers' figures come from.
  static const std::vector<Workload> all = {
      {"start", 1, 1000, 0, 0, "", 0.796, {.ratio = 15}},
      {"overhead", 1000, 1000, 0, 0, "", 5.36, {.ratio = 10, .most_megabytes = 100}},
      {"latency", 100, 1000, 500, 0, "", 4.15, {.ratio = 2}},
      {"latency-again", 100, 1000, 500, 0, "latency", 4.17, {.ratio = 3}},
      {"limited", 100, 1000, 250, 8, "", 11.49, {.percent_over_floor = 5}},
      {"big-csv", 50, 2'000'000, 0, 0, "", 2.32, {.ratio = 4}},
      {"big-csv-again", 50, 2'000'000, 0, 0, "big-csv", 2.33, {.ratio = 10}},
  };
  return all;
}

std::vector<Case> write_orders(const test::Folder& folder, const Workload& workload) {
  const util::Strings regions = {"north", "south", "east", "west"};
  // Written in pieces, since a child's peak memory starts from its parent's.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> csv(std::fopen(folder.path("orders.csv").c_str(), "w"),
                                                            std::fclose);
  fmt::print(csv.get(), "id,region,amount,quantity,placed_on\n");
  std::vector<size_t> cents_from(workload.cases + 1);
  for (size_t id = 1; id <= workload.rows; ++id) {
    const size_t cents = id * 7919 % 100'000;
    fmt::print(csv.get(), "{},{},{}.{:02},{},2026-{:02}-{:02}\n", id, regions[id % 4], cents / 100, cents % 100,
               id % 50, (id % 12) + 1, (id % 28) + 1);
    cents_from[std::min(id, workload.cases)] += cents;
  }
  for (size_t id = workload.cases; id > 1; --id) cents_from[id - 1] += cents_from[id];
  std::vector<Case> cases;
  for (size_t id = 1; id <= workload.cases; ++id) {
    cases.push_back({fmt::format("SELECT sum(amount) FROM orders WHERE id >= {}", id),
                     fmt::format("{}.{:02}", cents_from[id] / 100, cents_from[id] % 100)});
  }
  return cases;
}

void write_suite(const test::Folder& folder, const std::vector<Case>& cases) {
  std::string suite = "version: 1\ncases:\n";
  for (const Case& one : cases) {
    suite +=
        fmt::format("  - question: {}\n    expect:\n      - {{ type: result_scalar, equals: {}, tolerance: 0.01 }}\n",
                    one.question, one.total);
  }
  folder.write("evals/bench.yaml", suite);
  folder.write("charter.yaml", "version: 1\nsources:\n  orders: {type: csv, path: orders.csv}\n");
}

Timing summarise(std::vector<Timing> runs) {
  std::ranges::sort(runs, {}, &Timing::seconds);
  return {runs[runs.size() / 2].seconds, std::ranges::max(runs, {}, &Timing::megabytes).megabytes};
}

std::string verdict(const Workload& workload, const Timing& ours, double best_peer_seconds) {
  const Target& target = workload.target;
  util::Strings parts;
  const auto judge = [&](const std::string& aim, bool met) { parts.push_back(aim + (met ? ": met" : ": missed")); };
  if (target.ratio > 0) judge(fmt::format("{}×", target.ratio), best_peer_seconds / ours.seconds >= target.ratio);
  if (target.most_megabytes > 0)
    judge(fmt::format("under {} MB", target.most_megabytes), ours.megabytes < target.most_megabytes);
  if (target.percent_over_floor > 0) {
    const double floor = static_cast<double>(workload.cases * k_calls_in_a_trial) * workload.call_milliseconds / 1000 /
                         workload.most_at_once;
    judge(fmt::format("within {}% of {} s", target.percent_over_floor, floor),
          ours.seconds <= floor * (1 + (target.percent_over_floor / 100)));
  }
  return util::join(parts, "; ");
}

}  // namespace datacharter::bench
