#include "datacharter/stats/proportions.hpp"

#include <boost/math/distributions/binomial.hpp>

#include <algorithm>
#include <cmath>

namespace datacharter::stats {

namespace {

constexpr double k_z = 1.959963984540054;  // The normal distribution's 97.5th percentile.

}  // namespace

Interval wilson(size_t successes, size_t total) {
  const auto n = static_cast<double>(total);
  const auto k = static_cast<double>(successes);
  const double centre = (k + k_z * k_z / 2) / (n + k_z * k_z);
  const double margin = k_z * std::sqrt((k * (n - k) / n) + (k_z * k_z / 4)) / (n + k_z * k_z);
  return {successes == 0 ? 0 : centre - margin, successes == total ? 1 : centre + margin};
}

Interval paired_difference(size_t gained, size_t lost, size_t pairs) {
  const auto n = static_cast<double>(pairs + 2);
  const double up = static_cast<double>(gained + 1) / n;
  const double down = static_cast<double>(lost + 1) / n;
  const double margin = k_z * std::sqrt((up + down - (up - down) * (up - down)) / n);
  return {std::max(-1.0, up - down - margin), std::min(1.0, up - down + margin)};
}

double mcnemar_p_value(size_t gained, size_t lost) {
  if (gained == lost) return 1;
  const boost::math::binomial coin(static_cast<double>(gained + lost), 0.5);
  return std::min(1.0, 2 * cdf(coin, static_cast<double>(std::min(gained, lost))));
}

}  // namespace datacharter::stats
