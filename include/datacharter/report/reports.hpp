#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "datacharter/analysis/scorecard.hpp"
#include "datacharter/analysis/trends.hpp"
#include "datacharter/report/redactor.hpp"
#include "datacharter/store/history.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/json.hpp"

namespace datacharter::report {

/// The report that schemas/report.schema.json describes. A shard's needs its trials with their turns, to be merged.
Json json_report(const record::Run& run, const analysis::Scorecard& card,
                 std::span<const record::Trial> whole_trials = {});
/// As a file or a CI log may hold it.
std::string report_text(const Json& json);

Json comparison_json(const analysis::Comparison& comparison);
Json regression_json(const record::RunHeader& run, const record::Regression& regression);

Json json_history(const std::vector<analysis::Trend>& trends);

/// A test case for each case, in the form of Jenkins's junit-10.xsd.
std::string junit_report(const record::Run& run, const analysis::Scorecard& card);

/// For a pull request's comment, and short enough for one.
std::string markdown_report(const record::Run& run, const analysis::Scorecard& card, const Redactor& redactor);

/// Workflow commands that mark each failed case at its line. Paths are made relative to `checkout`.
std::string github_annotations(const analysis::Scorecard& card, const std::filesystem::path& checkout);

/// The sample that best explains a case's verdict. Null when it was not run.
const record::Trial* telling_trial(const analysis::CaseScore& one);
/// Why a case did not pass, on one line. Like the account, it is fit for sharing.
std::string reason_for(const analysis::CaseScore& one);
/// Its question, and that sample's SQL, answer and checks.
std::string account_of(const analysis::CaseScore& one);

/// The modules and the style sheet that draw a run, from src/report/web. The page uses them too.
const std::vector<util::EmbeddedFile>& web_files();

/// One file that needs no other, with the run's charts and transcripts.
std::string html_report(store::History& history, const record::Run& run, const analysis::Scorecard& card,
                        const Redactor& redactor);

constexpr size_t k_most_evidence_megabytes = 256;

/// Writes a zip of the run's report, prompts, transcripts and captures, of at most `megabytes` before compression.
/// Gives a line for each thing left out, as the zip's TRUNCATED.txt does.
util::Strings export_evidence(store::History& history, const record::Run& run, const Redactor& redactor,
                              const std::filesystem::path& zip, size_t megabytes);

}  // namespace datacharter::report
