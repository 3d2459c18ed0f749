#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "datacharter/record/run.hpp"
#include "datacharter/store/sqlite.hpp"
#include "datacharter/util/file_lock.hpp"
#include "datacharter/workspace/settings.hpp"

namespace datacharter::store {

/// A workspace's runs, in `.datacharter/history.db`. Safe to share between threads, and between processes.
class History {
public:
  /// Creates the file if need be, and marks as interrupted any run whose process has died. One that may not be written
  /// can still be read.
  explicit History(const std::filesystem::path& workspace_root);
  static std::filesystem::path file_of(const std::filesystem::path& workspace_root);
  static bool exists(const std::filesystem::path& workspace_root);

  /// Stores a run as running, or takes up again one that is stored, and holds its lease until `end`.
  void begin(const record::RunHeader& header, const record::Plan& plan);
  /// For a run that has gained variants.
  void set_plan(const std::string& run, const record::Plan& plan);
  /// Replaces any earlier try at the same trial.
  void add(const std::string& run, const record::Trial& trial);
  void end(const record::RunHeader& header, const std::vector<record::SuiteSummary>& summaries);

  /// One of the workspace's `places` for a run that a server starts, or nothing when all are taken, by any process.
  /// It is held as a lease is.
  std::optional<util::FileLock> claim_place(size_t places) const;

  /// Newest first.
  std::vector<record::ListedRun> list(size_t offset = 0, size_t limit = INT64_MAX);
  size_t count();
  /// The id meant by an id, a prefix of one, or "last", which passes over the runs that are experiments. Throws
  /// when there is not exactly one.
  std::string resolve(const std::string& name);
  /// Without the trials' turns.
  record::Run load(const std::string& run);
  record::Plan plan_of(const std::string& run);
  /// Visits a run's trials with their turns; only those of one case, if `case_id` is given.
  void each_whole_trial(const std::string& run, const std::string& case_id,
                        const std::function<void(record::Trial)>& take);
  /// The latest whole trial of another run that had these inputs.
  std::optional<record::Trial> find_reusable(const std::string& inputs, const std::string& except_run);

  /// How many requests the endpoint last took at once, or 0.
  size_t pace_of(const std::string& endpoint);
  void set_pace(const std::string& endpoint, size_t requests);

  /// Newest first: the runs that still have their transcripts, apart from the `latest` of all runs.
  std::vector<record::RunHeader> unpruned_before(size_t latest);
  /// Replaces a stored run's plan and trials with these, and drops its transcripts.
  void prune(const record::Run& remains);
  /// Takes out of every run's header the messages that may quote an agent, and the expected values that moved.
  void drop_messages();
  /// Writes a new file that holds no trace of anything that was deleted.
  void copy_to(const std::filesystem::path& file);

  /// The folder in which each run's captures have a folder, named by its id.
  std::filesystem::path captures_folder() const { return m_database.path().parent_path() / "captures"; }

private:
  int64_t pack(const std::string& json);
  std::string unpack(int64_t number);
  void mark_dead_runs();
  void check_sound();
  std::filesystem::path lease_file(const std::string& run) const;
  void store_header(const record::RunHeader& header, const std::vector<record::SuiteSummary>& summaries);
  void select_whole_trials(const std::string& condition, const std::vector<SqliteFile::Value>& parameters,
                           const std::function<void(record::Trial)>& take);
  template <typename Record>
  Record decode(std::string_view text) const;

  std::recursive_mutex m_mutex;
  SqliteFile m_database;
  std::map<std::string, util::FileLock> m_leases;
};

/// The run without its transcripts, answers, queries and rows, as retention leaves it.
record::Run scores_of(record::Run run, record::KeptValues values = record::KeptValues::none);

/// Writes a history of the same runs, each reduced to its scores.
void copy_scores(History& history, const std::filesystem::path& file);

/// Removes the captures and transcripts of older runs, and keeps their scores. It leaves alone `current_run`, and
/// any run that is going on or can be resumed.
void apply_retention(History& history, const workspace::Retention& retention, const std::string& current_run);

/// Brings a history file up to this version's format. Throws, having changed nothing, when the file is damaged, newer,
/// or not a history.
void migrate(SqliteFile& database);

}  // namespace datacharter::store
