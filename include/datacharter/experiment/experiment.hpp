#pragma once

#include <filesystem>

#include "datacharter/record/run.hpp"
#include "datacharter/run/request.hpp"
#include "datacharter/run/session.hpp"
#include "datacharter/store/history.hpp"
#include "datacharter/workspace/settings.hpp"

namespace datacharter::experiment {

/// Makes the run that the session's request asks for, holds it to any baseline, and gives it as it is stored.
record::Run evaluate(run::Session& session);

/// Whether the file is a baseline with cases that the run was told to leave out.
bool has_cases_left_out(const std::filesystem::path& baseline_file, const record::Run& run);

/// The cases that pass in an earlier run and fail in a later one, and the run that would find out why.
struct BlamePlan {
  record::Run reference;
  run::RunSpec spec;
};

/// One for each earlier run that a suite is held against, which is `against` if that is given. None when no case broke.
/// They are for a session that repeats `run`.
std::vector<BlamePlan> plan_blame(store::History& history, const record::Run& run, const std::string& against);

/// Joins the JSON reports of all of a run's shards, and stores them as one run. Throws, having stored nothing, when one
/// is missing, repeated, or of another run.
record::Run merge_shards(const std::filesystem::path& root, const util::Strings& files, std::optional<double> threshold,
                         const std::function<void(const std::string&)>& notice);

/// Stores a run as ended, with its regressions; then sends their alerts, and applies retention.
void finish_run(store::History& history, record::Run& run, const workspace::Settings& settings,
                const std::function<void(const std::string&)>& notice);

}  // namespace datacharter::experiment
