#pragma once

#include <string>
#include <vector>

#include "datacharter/util/text.hpp"
#include "support/folder.hpp"

namespace datacharter::bench {

/// A part that is 0 does not apply.
struct Target {
  double ratio = 0;  ///< How many times as fast as the best peer.
  double most_megabytes = 0;
  double percent_over_floor = 0;
};

struct Workload {
  std::string name;
  size_t cases = 0;
  size_t rows = 0;
  int call_milliseconds = 0;
  int most_at_once = 0;  ///< 0 for no limit.
  std::string after;     ///< The workload that it repeats, in the workspace as that one left it.
  double best_peer_seconds = 0;
  Target target;
};

struct Timing {
  double seconds = 0;
  double megabytes = 0;
};

/// The question is the SQL that answers it.
struct Case {
  std::string question;
  std::string total;
};

constexpr size_t k_calls_in_a_trial = 2;

const std::vector<Workload>& workloads();

/// Writes `orders.csv`, and gives the cases about it.
std::vector<Case> write_orders(const test::Folder& folder, const Workload& workload);
/// Makes the folder a datacharter workspace.
void write_suite(const test::Folder& folder, const std::vector<Case>& cases);

/// The median time and the highest peak.
Timing summarise(std::vector<Timing> runs);
/// The workload's target, and whether it was met.
std::string verdict(const Workload& workload, const Timing& ours, double best_peer_seconds);

}  // namespace datacharter::bench
