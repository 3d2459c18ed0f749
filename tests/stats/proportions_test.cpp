#include "datacharter/stats/proportions.hpp"

#include <random>

#include "support/catch.hpp"

namespace datacharter::test {

TEST_CASE("Wilson intervals agree with published values") {
  const auto [passed, total, low, high] =
      GENERATE(table<size_t, size_t, double, double>({{10, 10, 0.722, 1}, {17, 20, 0.640, 0.948}, {0, 10, 0, 0.278}}));
  const stats::Interval interval = stats::wilson(passed, total);
  CHECK_THAT(interval.low, WithinAbs(low, 0.0005));
  CHECK_THAT(interval.high, WithinAbs(high, 0.0005));
}

TEST_CASE("McNemar's p-value is the exact binomial one") {
  CHECK_THAT(stats::mcnemar_p_value(5, 0), WithinAbs(0.0625, 1e-12));
  CHECK_THAT(stats::mcnemar_p_value(0, 6), WithinAbs(0.03125, 1e-12));
  CHECK_THAT(stats::mcnemar_p_value(9, 2), WithinAbs(134.0 / 2048, 1e-12));
  CHECK(stats::mcnemar_p_value(0, 0) == 1);
  CHECK(stats::mcnemar_p_value(4, 4) == 1);
}

TEST_CASE("the interval of a paired effect covers the truth about 95 times in 100") {
  const auto [gain, loss, pairs] =
      GENERATE(table<double, double, size_t>({{0.5, 0.05, 20}, {0.1, 0.1, 50}, {0.3, 0.2, 200}}));
  std::mt19937 random(11);
  std::discrete_distribution<int> outcome({gain, loss, 1 - gain - loss});
  int covered = 0;
  for (int round = 0; round < 2000; ++round) {
    std::vector<size_t> counts(3);
    for (size_t i = 0; i < pairs; ++i) ++counts[outcome(random)];
    const stats::Interval interval = stats::paired_difference(counts[0], counts[1], pairs);
    if (interval.low <= gain - loss && gain - loss <= interval.high) ++covered;
  }
  CHECK(covered >= 1870);
  CHECK(covered <= 1970);
}

}  // namespace datacharter::test
