#pragma once

#include "datacharter/record/run.hpp"
#include "datacharter/run/selection.hpp"
#include "datacharter/util/json.hpp"

namespace datacharter::run {

/// "2/4"
record::Shard parse_shard(const std::string& text);

/// Keeps the shard's share of the cases, and says in it what they are a share of. Shares differ in size by one at most,
/// and depend only on the names of the cases.
void keep_shard(std::vector<SelectedSuite>& selection, record::Shard& shard);

/// Joins the JSON reports of all of a run's shards, and stores them as one run. Throws, having stored nothing, when one
/// is missing, repeated, or of another run.
record::Run merge_shards(const std::filesystem::path& root, const util::Strings& files, std::optional<double> threshold,
                         const std::function<void(const std::string&)>& notice);

}  // namespace datacharter::run
