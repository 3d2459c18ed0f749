#include <cmath>
#include <set>

#include "datacharter/store/history.hpp"
#include "datacharter/util/cancel.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/temp_folder.hpp"
#include "datacharter/workspace/workspace.hpp"

namespace datacharter::store {

namespace fs = std::filesystem;

namespace {

// --resume takes the latest first. A job that ends incomplete every night must not grow the file for ever.
constexpr size_t k_resumable_runs = 5;

record::Trial score_of(const record::Trial& trial) {
  record::Trial kept{trial.suite, trial.case_id, trial.variant, trial.sample};
  kept.verdict = trial.verdict;
  for (const record::Check& check : trial.checks) kept.checks.push_back({check.type, check.verdict});
  kept.transcript.ending = trial.transcript.ending;
  kept.transcript.sent = trial.transcript.sent;
  // A witness quotes SQL and values, as a cause does.
  if (!trial.witness.empty()) kept.witness = "retention has removed its witness";
  kept.usage = trial.usage;
  kept.seconds = std::round(trial.seconds * 1000) / 1000;
  kept.reused = trial.reused;
  kept.under_way = trial.under_way;
  return kept;
}

}  // namespace

record::Run scores_of(record::Run run, record::KeptValues values) {
  run.keep_values(values);
  run.pruned_reads = run.tables_read();
  for (record::Trial& trial : run.trials) trial = score_of(trial);
  // The guides stay, so that a later run can be compared with this one, or blamed.
  for (record::Variant& variant : run.plan.variants) variant.system_prompt.clear();
  return run;
}

void copy_scores(History& history, const fs::path& file) {
  util::prepare_to_write(file);
  const util::TempFolder folder(fs::absolute(file).parent_path());
  workspace::create_state_folder(folder.path());
  history.copy_to(History::file_of(folder.path()));
  History copy(folder.path());
  for (const record::RunHeader& run : copy.unpruned_before(0)) copy.prune(scores_of(copy.load(run.id)));
  copy.drop_messages();
  copy.copy_to(folder.path() / "scores");
  fs::rename(folder.path() / "scores", file);
}

void apply_retention(History& history, const workspace::Retention& retention, const std::string& current_run) {
  const std::vector<record::ListedRun> runs = history.list();
  std::set<std::string> resumable;
  for (const auto& [run, suites] : runs) {
    const bool has_work = run.status == record::Status::interrupted ||
                          std::ranges::any_of(suites, [](const auto& suite) { return suite.tally.graded() > 0; });
    if (run.is_resumable() && has_work && resumable.size() < k_resumable_runs) resumable.insert(run.id);
  }
  const auto is_needed = [&](const record::RunHeader& run) {
    return run.id == current_run || run.status == record::Status::running || resumable.contains(run.id);
  };
  // Runs of `improve` are counted apart, so that they push out no other run's evidence.
  const auto is_improving = [](const record::RunHeader& run) { return run.purpose() == record::Purpose::improve; };
  std::map<bool, int> counts;
  std::set<std::string> expired;
  for (const auto& [run, suites] : runs) {
    if (++counts[is_improving(run)] > retention.transcripts) expired.insert(run.id);
  }
  for (const record::RunHeader& run : history.unpruned_before(retention.transcripts)) {
    if (expired.contains(run.id) && !is_needed(run) && !util::cancelled())
      history.prune(scores_of(history.load(run.id)));
  }

  if (!fs::is_directory(history.captures_folder())) return;
  // Only what the folder lists is removed, whatever the ids in the history say.
  std::set<std::string> captured;
  for (const auto& entry : fs::directory_iterator(history.captures_folder()))
    captured.insert(entry.path().filename().string());
  counts.clear();
  for (const auto& [run, suites] : runs) {
    if (captured.contains(run.id) && ++counts[is_improving(run)] > retention.captures && !is_needed(run))
      fs::remove_all(history.captures_folder() / run.id);
  }
}

}  // namespace datacharter::store
