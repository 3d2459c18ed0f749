#include "datacharter/stats/samples.hpp"

#include <algorithm>

namespace datacharter::stats {

std::vector<PassRates> pass_rates(size_t passed, size_t total) {
  std::vector<PassRates> rates;
  double all_fail = 1;
  double all_pass = 1;
  // Each further sample is drawn, without replacement, from those that are left.
  for (size_t drawn = 0; drawn < total; ++drawn) {
    const auto chance = [&](size_t alike) {
      return static_cast<double>(alike - std::min(alike, drawn)) / static_cast<double>(total - drawn);
    };
    all_fail *= chance(total - passed);
    all_pass *= chance(passed);
    rates.push_back({1 - all_fail, all_pass});
  }
  return rates;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace datacharter::stats
