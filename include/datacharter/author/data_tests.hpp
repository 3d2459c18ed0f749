#pragma once

#include "datacharter/govern/raw_data.hpp"

namespace datacharter::author {

struct TestResult {
  const workspace::DataTest* test = nullptr;
  std::string failure;  ///< Empty when it passed.
  record::Table rows;   ///< A few of those that fail, as the agent would see them.
};

/// Runs the tests with these names, or all, on the raw data. Throws an Error that lists those that cannot run.
/// When all are run, dbt's tests of tables that the data lacks are skipped, and named in `left_out`.
std::vector<TestResult> run_data_tests(const workspace::Charter& charter, govern::RawData& data,
                                       const util::Strings& names, util::Strings* left_out = nullptr);

}  // namespace datacharter::author
