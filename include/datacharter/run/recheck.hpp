#pragma once

#include "datacharter/analysis/baseline.hpp"
#include "datacharter/run/request.hpp"
#include "datacharter/store/history.hpp"

namespace datacharter::run {

/// A discarded value when the file is not JSON. Errors begin with its path.
Json read_report(const std::filesystem::path& file);

/// `name` is a JSON report's file, or else a stored run. `suites` are those that will be held to it.
analysis::Baseline load_baseline(const std::string& name, store::History& history, const util::Strings& suites);

/// Samples the broken cases afresh, in a run of their own, and confirms those that truly broke. If that run cannot
/// finish, the change says why.
void recheck(record::BaselineChange& change, const analysis::Baseline& baseline, const record::Run& run,
             const Request& request, const Observer& observer);

}  // namespace datacharter::run
