// Times datacharter and its peers in turn on the same workloads.
// Usage: datacharter-bench-peers [--once] [--program PATH] [WORKLOAD...] [PEER...]
#include <fmt/core.h>

#include <deque>
#include <memory>

#include "bench/options.hpp"
#include "bench/peers.hpp"

namespace {

using namespace datacharter;
using namespace datacharter::bench;

/// A peer whose first run takes more than this many times the quickest peer's is not run again.
constexpr double k_far_behind = 3;

/// The contenders' workspaces around one endpoint. Ours is the first.
struct Field {
  std::string workload;
  Model model;
  std::deque<Runner> runners;

  Field(const Workload& first, const std::vector<Contender>& contenders) : workload(first.name), model(first) {
    for (const Contender& contender : contenders) runners.emplace_back(contender, first, model);
  }
};

struct Result {
  std::vector<Timing> runs;
  bool left_out = false;  ///< The workload is not one of its own, or repeats one that it never finished.
  bool sets_target = true;
};

/// Nothing if no peer has finished a run.
std::optional<double> best_peer_seconds(const std::vector<Result>& results) {
  std::optional<double> best;
  for (size_t index = 1; index < results.size(); ++index) {
    if (results[index].runs.empty() || !results[index].sets_target) continue;
    const double seconds = summarise(results[index].runs).seconds;
    best = std::min(seconds, best.value_or(seconds));
  }
  return best;
}

std::string describe(const Result& result) {
  if (result.runs.empty()) return result.left_out ? "not run" : fmt::format("over {} s", k_peer_most_seconds);
  const Timing timing = summarise(result.runs);
  return fmt::format("{:.{}f} s, {:.0f} MB", timing.seconds, timing.seconds < 1 ? 3 : 2, timing.megabytes);
}

std::vector<Result> race(const Workload& workload, Field& field, size_t repeats) {
  std::vector<Result> results;
  for (const Runner& runner : field.runners) results.push_back({{}, !runner.can_run(workload), runner.sets_target()});
  double cut_off = 0;
  for (size_t round = 0; round < repeats; ++round) {
    for (size_t index = 0; index < results.size(); ++index) {
      Runner& runner = field.runners[index];
      std::vector<Timing>& runs = results[index].runs;
      if (!runner.can_run(workload) || (round > 0 && index > 0 && runs[0].seconds > cut_off)) continue;
      Result one;
      if (const auto timing = runner.time(workload)) one.runs = {runs.emplace_back(*timing)};
      fmt::print(stderr, "{:<15}{:<20}{}\n", workload.name, runner.name(), describe(one));
    }
    if (round == 0) cut_off = k_far_behind * best_peer_seconds(results).value_or(0);
  }
  return results;
}

std::string row(const Workload& workload, const std::vector<Result>& results, size_t repeats) {
  std::string line = fmt::format("{:<14}", workload.name);
  for (const Result& result : results) {
    const bool fewer = !result.runs.empty() && result.runs.size() < repeats;
    line += fmt::format("{:>19}{}", describe(result), fewer ? "*" : " ");
  }
  if (std::all_of(results.begin() + 1, results.end(), std::mem_fn(&Result::left_out))) return line + "\n";
  const Timing ours = summarise(results[0].runs);
  const std::optional<double> best = best_peer_seconds(results);
  const double peer_seconds = best.value_or(k_peer_most_seconds);
  const std::string ratio = fmt::format("{}{:.1f}", best ? "" : "over ", peer_seconds / ours.seconds);
  return line + fmt::format("{:>10}×  {}\n", ratio, verdict(workload, ours, peer_seconds));
}

/// Those that are named, or all of them when none is.
template <typename Named>
std::vector<Named> chosen(const std::vector<Named>& all, const util::Strings& names) {
  std::vector<Named> some = all;
  std::erase_if(some, [&](const Named& one) { return !util::has(names, one.name); });
  return some.empty() ? all : some;
}

void run(const util::Strings& words) {
  leave_the_network();
  const test::Folder home;
  std::vector<Contender> contenders = peers(home);
  const Options options(words, util::map(contenders, &Contender::name));
  contenders = chosen(contenders, options.names);
  contenders.insert(contenders.begin(), datacharter_at("datacharter", options.program));

  std::string table = fmt::format("\n{:<14}", "workload");
  for (const Contender& contender : contenders) {
    // This also reads the program into memory, and lets it do what it does only on its first start.
    Runner::prove_gate(contender);
    fmt::print(stderr, "{:<15}{:<20}fails on a wrong answer\n", "gate", contender.name);
    table += fmt::format("{:>19} ", contender.name);
  }
  table += fmt::format("{:>11}  target\n", "ratio");

  std::unique_ptr<Field> field;
  for (const Workload& workload : chosen(workloads(), options.names)) {
    if (!field || field->workload != workload.after) field = std::make_unique<Field>(workload, contenders);
    table += row(workload, race(workload, *field, options.repeats), options.repeats);
  }
  fmt::print("{}\nThe median time and the peak memory of {}. The ratio is against the best peer but -j 100.\n", table,
             util::count_of(options.repeats, "run"));
  if (util::contains(table, "*"))
    fmt::print("* Not run again: it took over {} times as long as the best peer, or was stopped.\n", k_far_behind);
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
