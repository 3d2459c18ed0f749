#pragma once

#include <cstddef>
#include <vector>

namespace datacharter::stats {

/// The chances that at least one of k samples passes, and that all of them do.
struct PassRates {
  double any = 0;  ///< pass@k
  double all = 0;  ///< pass^k
};

/// Unbiased estimates for k = 1 to `total`, from `passed` passes in `total` samples.
std::vector<PassRates> pass_rates(size_t passed, size_t total);

/// Of at least one value.
double median(std::vector<double> values);

}  // namespace datacharter::stats
