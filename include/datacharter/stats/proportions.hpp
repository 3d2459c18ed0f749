#pragma once

#include <cstddef>

namespace datacharter::stats {

struct Interval {
  double low = 0;
  double high = 0;
};

/// The 95% Wilson score interval of a proportion. `total` is at least 1.
Interval wilson(size_t successes, size_t total);

/// The 95% Bonett–Price interval of (gained − lost) / pairs.
Interval paired_difference(size_t gained, size_t lost, size_t pairs);

/// The exact two-sided McNemar test on the pairs that disagree.
double mcnemar_p_value(size_t gained, size_t lost);

}  // namespace datacharter::stats
