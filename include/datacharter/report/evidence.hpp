#pragma once

#include <filesystem>

#include "datacharter/report/redactor.hpp"
#include "datacharter/store/history.hpp"

namespace datacharter::report {

constexpr size_t k_most_evidence_megabytes = 256;

/// Writes a zip of the run's report, prompts, transcripts and captures, of at most `megabytes` before compression.
/// Gives a line for each thing left out, as the zip's TRUNCATED.txt does.
util::Strings export_evidence(store::History& history, const record::Run& run, const Redactor& redactor,
                              const std::filesystem::path& zip, size_t megabytes);

}  // namespace datacharter::report
