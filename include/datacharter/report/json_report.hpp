#pragma once

#include <string>
#include <vector>

#include "datacharter/analysis/trends.hpp"

namespace datacharter::report {

/// The report that schemas/report.schema.json describes.
std::string json_report(const record::Run& run, const analysis::Scorecard& card);

std::string json_history(const std::vector<analysis::Trend>& trends);

}  // namespace datacharter::report
