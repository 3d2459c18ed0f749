#pragma once

#include <string>
#include <vector>

#include "datacharter/analysis/trends.hpp"
#include "datacharter/util/json.hpp"

namespace datacharter::report {

/// The report that schemas/report.schema.json describes. A shard's needs its trials with their turns, to be merged.
std::string json_report(const record::Run& run, const analysis::Scorecard& card,
                        std::span<const record::Trial> whole_trials = {});

Json json_history(const std::vector<analysis::Trend>& trends);

}  // namespace datacharter::report
