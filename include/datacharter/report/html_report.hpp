#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "datacharter/analysis/scorecard.hpp"
#include "datacharter/report/redactor.hpp"
#include "datacharter/store/history.hpp"
#include "datacharter/util/files.hpp"

namespace datacharter::report {

/// The modules and the style sheet that draw a run, from src/report/web. The page uses them too.
const std::vector<util::EmbeddedFile>& web_files();

/// One file that needs no other, with the run's charts and transcripts.
std::string html_report(store::History& history, const record::Run& run, const analysis::Scorecard& card,
                        const Redactor& redactor);

}  // namespace datacharter::report
