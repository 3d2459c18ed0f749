#include "datacharter/store/history.hpp"

#include <nlohmann/json.hpp>
#include <unistd.h>

#include "datacharter/record/json.hpp"
#include "datacharter/util/compress.hpp"
#include "datacharter/util/error.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/workspace/workspace.hpp"

namespace datacharter::store {

namespace fs = std::filesystem;
using Row = SqliteFile::Row;

namespace {

SqliteFile open(const fs::path& workspace_root) {
  const fs::path file = fs::absolute(History::file_of(workspace_root));
  if (fs::exists(file) && (access(file.c_str(), W_OK) != 0 || access(file.parent_path().c_str(), W_OK) != 0))
    return SqliteFile(file, SqliteFile::Access::read);
  workspace::create_state_folder(workspace_root);
  return SqliteFile(file);
}

}  // namespace

template <typename Record>
Record History::decode(std::string_view text) const {
  try {
    return Json::parse(text).get<Record>();
  } catch (const std::exception&) {
    m_database.fail_as_damaged("a stored record cannot be read");
  }
}

History::History(const fs::path& workspace_root) : m_database(open(workspace_root)) {
  migrate(m_database);
  if (!m_database.is_read_only()) mark_dead_runs();
}

fs::path History::file_of(const fs::path& workspace_root) {
  return workspace::state_folder(workspace_root) / "history.db";
}

bool History::exists(const fs::path& workspace_root) {
  return fs::exists(file_of(workspace_root));
}

// Hashed, because the id comes from a file that may be someone else's.
fs::path History::lease_file(const std::string& run) const {
  return m_database.path().parent_path() / fmt::format("run-{}.lease", util::hash({run}).substr(0, 16));
}

void History::mark_dead_runs() {
  util::Strings running;
  m_database.run("SELECT id FROM runs WHERE status = 'running'", {},
                 [&](const Row& row) { running.emplace_back(row.text(0)); });
  for (const auto& run : running) {
    const auto lease = util::FileLock::try_acquire(lease_file(run));
    if (!lease) continue;
    m_database.transaction([&] {
      m_database.run(
          "UPDATE runs SET status = 'interrupted', header = json_set(header, '$.status', 'interrupted') "
          "WHERE id = ? AND status = 'running'",
          {run});
    });
    fs::remove(lease_file(run));
  }
}

// A larger file would slow every start. SQLite still refuses any damaged page that it comes to.
void History::check_sound() {
  constexpr uintmax_t k_checked_bytes = uintmax_t{8} << 20;
  if (fs::file_size(m_database.path()) > k_checked_bytes) return;
  m_database.run("PRAGMA quick_check(1)", {}, [&](const Row& row) {
    if (row.text(0) != "ok") m_database.fail_as_damaged("it fails SQLite's own check");
  });
}

void History::store_header(const record::RunHeader& header, const std::vector<record::SuiteSummary>& summaries) {
  m_database.run(
      "INSERT INTO runs (id, status, header, summaries) VALUES (?1, ?2, ?3, ?4) "
      "ON CONFLICT (id) DO UPDATE SET status = ?2, header = ?3, summaries = ?4",
      {header.id, name_of(header.status), util::dump(header), util::dump(summaries)});
}

void History::begin(const record::RunHeader& header, const record::Plan& plan) {
  const std::scoped_lock lock(m_mutex);
  check_sound();
  const auto lease = util::FileLock::try_acquire(lease_file(header.id));
  m_database.transaction([&] {
    if (!lease ||
        m_database.integer("SELECT status IN ('running', 'complete') FROM runs WHERE id = ?", {header.id}) != 0) {
      throw Error("another process has taken up run {}.", header.id);
    }
    std::vector<record::SuiteSummary> ungraded;
    for (const auto& suite : plan.suites) ungraded.push_back({suite.name, suite.ref});
    store_header(header, ungraded);
    set_plan(header.id, plan);
    m_leases.emplace(header.id, *lease);
  });
}

void History::set_plan(const std::string& run, const record::Plan& plan) {
  const std::scoped_lock lock(m_mutex);
  m_database.run("REPLACE INTO plans SELECT number, ? FROM runs WHERE id = ?", {util::dump(plan), run});
}

void History::add(const std::string& run, const record::Trial& trial) {
  const std::string summary = util::dump(trial);
  const std::string turns = util::dump(trial.transcript.turns);
  const std::string judge_turns = util::dump(trial.transcript.judge_turns);
  const std::scoped_lock lock(m_mutex);
  m_database.transaction([&] {
    // RETURNING would open a temporary table each time, which costs more than finding the row again.
    m_database.run(
        "INSERT INTO trials (run, suite, case_id, variant, sample, inputs, trial) SELECT number, ?2, ?3, ?4, ?5, ?6, "
        "?7 FROM runs WHERE id = ?1 ON CONFLICT DO UPDATE SET inputs = ?6, trial = ?7",
        {run, trial.suite, trial.case_id, trial.variant, trial.sample, trial.inputs, summary});
    m_database.run(
        "REPLACE INTO transcripts VALUES ((SELECT trials.number FROM trials JOIN runs ON run = runs.number "
        "WHERE (id, suite, case_id, variant, sample) = (?, ?, ?, ?, ?)), ?, ?)",
        {run, trial.suite, trial.case_id, trial.variant, trial.sample, turns, judge_turns});
  });
}

void History::end(const record::RunHeader& header, const std::vector<record::SuiteSummary>& summaries) {
  const std::scoped_lock lock(m_mutex);
  m_database.transaction([&] { store_header(header, summaries); });
  fs::remove(lease_file(header.id));
  m_leases.erase(header.id);
}

std::optional<util::FileLock> History::claim_place(size_t places) const {
  for (size_t place = 1; place <= places; ++place) {
    if (auto lock = util::FileLock::try_acquire(m_database.path().parent_path() / fmt::format("place-{}.lock", place)))
      return lock;
  }
  return std::nullopt;
}

size_t History::count() {
  const std::scoped_lock lock(m_mutex);
  return m_database.integer("SELECT count(*) FROM runs");
}

std::vector<record::ListedRun> History::list(size_t offset, size_t limit) {
  const std::scoped_lock lock(m_mutex);
  std::vector<record::ListedRun> runs;
  m_database.run("SELECT header, summaries FROM runs ORDER BY number DESC LIMIT ? OFFSET ?",
                 {static_cast<int64_t>(limit), static_cast<int64_t>(offset)}, [&](const Row& row) {
                   runs.push_back({decode<record::RunHeader>(row.text(0)),
                                   decode<std::vector<record::SuiteSummary>>(row.text(1))});
                 });
  return runs;
}

std::string History::resolve(const std::string& name) {
  const std::scoped_lock lock(m_mutex);
  util::Strings ids;
  m_database.run(
      "SELECT id FROM runs WHERE (?1 = 'last' AND coalesce(json_extract(header, '$.trigger'), '') NOT IN (?2, ?3, ?4)) "
      "OR "
      "instr(id, ?1) = 1 "
      "ORDER BY number DESC LIMIT 5",
      {name, name_of(record::Purpose::blame), name_of(record::Purpose::recheck), name_of(record::Purpose::improve)},
      [&](const Row& row) { ids.emplace_back(row.text(0)); });
  if (ids.empty()) throw Error("there is no run '{}'. `datacharter runs list` shows them.", name);
  if (ids.size() > 1 && name != "last")
    throw Error("'{}' starts several runs' ids: {}. Give more of it.", name, util::join(ids));
  return ids[0];
}

record::Run History::load(const std::string& run) {
  const std::scoped_lock lock(m_mutex);
  record::Run loaded;
  // As one snapshot, since another process may be pruning this run.
  m_database.snapshot([&] {
    m_database.run("SELECT scores FROM pruned_runs JOIN runs ON run = number WHERE id = ?", {run},
                   [&](const Row& row) { loaded = decode<record::Run>(unpack(row.integer(0))); });
    m_database.run("SELECT header FROM runs WHERE id = ?", {run},
                   [&](const Row& row) { loaded.header = decode<record::RunHeader>(row.text(0)); });
    loaded.plan = plan_of(run);
    m_database.run(
        "SELECT trial FROM trials WHERE run = (SELECT number FROM runs WHERE id = ?) ORDER BY suite, case_id, variant, "
        "sample",
        {run}, [&](const Row& row) { loaded.trials.push_back(decode<record::Trial>(row.text(0))); });
  });
  record::upgrade(loaded);
  return loaded;
}

record::Plan History::plan_of(const std::string& run) {
  const std::scoped_lock lock(m_mutex);
  record::Plan plan;
  m_database.run(
      "SELECT p.plan, pruned.plan FROM runs LEFT JOIN plans p ON p.run = number "
      "LEFT JOIN pruned_runs pruned ON pruned.run = number WHERE id = ?",
      {run}, [&](const Row& row) {
        plan = decode<record::Plan>(row.text(0).empty() ? unpack(row.integer(1)) : std::string(row.text(0)));
      });
  if (plan.variants.empty()) m_database.fail_as_damaged("a run has no plan");
  return plan;
}

size_t History::pace_of(const std::string& endpoint) {
  const std::scoped_lock lock(m_mutex);
  return m_database.integer("SELECT requests FROM paces WHERE endpoint = ?", {endpoint});
}

void History::set_pace(const std::string& endpoint, size_t requests) {
  const std::scoped_lock lock(m_mutex);
  m_database.run("REPLACE INTO paces (endpoint, requests) VALUES (?, ?)", {endpoint, static_cast<int64_t>(requests)});
}

void History::drop_messages() {
  const std::scoped_lock lock(m_mutex);
  m_database.run(
      "UPDATE runs SET header = json_replace(json_remove(header, '$.baseline.values'), '$.stop_reason', ?1, "
      "'$.baseline.undecided', ?1)",
      {"the cause was not kept."});
}

void History::copy_to(const fs::path& file) {
  const std::scoped_lock lock(m_mutex);
  m_database.run("VACUUM INTO ?", {fs::absolute(file).native()});
}

int64_t History::pack(const std::string& json) {
  const std::string hash = util::hash({json});
  if (const int64_t known = m_database.integer("SELECT number FROM packs WHERE hash = ?", {hash})) return known;
  return m_database.integer("INSERT INTO packs (hash, size, bytes) VALUES (?, ?, CAST(? AS BLOB)) RETURNING number",
                            {hash, static_cast<int64_t>(json.size()), util::compress(json)});
}

std::string History::unpack(int64_t number) {
  std::optional<std::string> json;
  m_database.run("SELECT bytes, size FROM packs WHERE number = ?", {number},
                 [&](const Row& row) { json = util::decompress(row.text(0), row.integer(1)); });
  if (!json) m_database.fail_as_damaged("a run's scores cannot be read");
  return std::move(*json);
}

std::vector<record::RunHeader> History::unpruned_before(size_t latest) {
  const std::scoped_lock lock(m_mutex);
  std::vector<record::RunHeader> headers;
  m_database.run(
      "SELECT header FROM plans CROSS JOIN runs ON number = run "
      "WHERE run <= (SELECT number FROM runs ORDER BY number DESC LIMIT 1 OFFSET ?) ORDER BY run DESC",
      {static_cast<int64_t>(latest)},
      [&](const Row& row) { headers.push_back(decode<record::RunHeader>(row.text(0))); });
  return headers;
}

void History::prune(const record::Run& remains) {
  const std::scoped_lock lock(m_mutex);
  m_database.transaction([&] {
    const int64_t run =
        m_database.integer("SELECT run FROM plans JOIN runs ON run = number WHERE id = ?", {remains.header.id});
    if (run == 0) return;  // Another process was first.
    m_database.run("INSERT INTO pruned_runs VALUES (?, ?, ?)",
                   {run, pack(util::dump(remains.plan)), pack(util::dump(remains))});
    m_database.run("DELETE FROM transcripts WHERE trial IN (SELECT number FROM trials WHERE run = ?)", {run});
    m_database.run("DELETE FROM trials WHERE run = ?", {run});
    m_database.run("DELETE FROM plans WHERE run = ?", {run});
  });
}

void History::select_whole_trials(const std::string& condition, const std::vector<SqliteFile::Value>& parameters,
                                  const std::function<void(record::Trial)>& take) {
  const std::scoped_lock lock(m_mutex);
  const std::string sql =
      "SELECT t.trial, turns, judge_turns FROM trials t JOIN runs r ON r.number = t.run JOIN transcripts ON "
      "transcripts.trial = t.number WHERE ";
  m_database.run(sql + condition, parameters, [&](const Row& row) {
    auto trial = decode<record::Trial>(row.text(0));
    trial.transcript.turns = decode<std::vector<record::Turn>>(row.text(1));
    trial.transcript.judge_turns = decode<std::vector<record::Turn>>(row.text(2));
    take(std::move(trial));
  });
}

void History::each_whole_trial(const std::string& run, const std::string& case_id,
                               const std::function<void(record::Trial)>& take) {
  select_whole_trials("r.id = ?1 AND ?2 IN ('', case_id) ORDER BY suite, case_id, variant, sample", {run, case_id},
                      take);
}

std::optional<record::Trial> History::find_reusable(const std::string& inputs, const std::string& except_run) {
  std::optional<record::Trial> found;
  select_whole_trials("inputs = ? AND r.id <> ? ORDER BY t.number DESC LIMIT 1", {inputs, except_run},
                      [&](record::Trial trial) { found = std::move(trial); });
  return found;
}

}  // namespace datacharter::store
