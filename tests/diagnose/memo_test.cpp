#include "datacharter/diagnose/memo.hpp"

#include "support/fixture.hpp"

namespace datacharter::test {

TEST_CASE("the diagnoser's memo keeps only the work that was last asked for") {
  diagnose::Memo<std::shared_ptr<int>> memo(10);
  const auto kept = std::make_shared<int>();
  int common_runs = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    memo.get(std::to_string(trial), [&] { return std::shared_ptr(kept); });
    memo.get("common", [&] { return std::make_shared<int>(++common_runs); });
  }
  CHECK(kept.use_count() == 1 + 9);
  CHECK(common_runs == 1);
}

}  // namespace datacharter::test
