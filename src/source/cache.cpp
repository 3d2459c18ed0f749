#include "datacharter/source/cache.hpp"

#include <unistd.h>

#include <chrono>

#include "datacharter/duck/duck.hpp"
#include "datacharter/util/cancel.hpp"
#include "datacharter/util/file_lock.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/util/version.hpp"
#include "datacharter/workspace/workspace.hpp"

namespace datacharter::source {

namespace fs = std::filesystem;

namespace {

// Raise it when a change between releases alters what an entry would hold.
constexpr int k_format = 5;
constexpr std::string_view k_lock = "lock";
constexpr uintmax_t k_worth_remembering = uintmax_t{32} << 20;

void create_folder(const fs::path& folder) {
  workspace::create_state_folder(folder.parent_path().parent_path());
  fs::create_directory(folder);
}

}  // namespace

Cache::Cache(const fs::path& workspace_root)
    : m_folder(fs::absolute(workspace::state_folder(workspace_root) / "cache").lexically_normal()) {}

fs::path Cache::entry(util::Strings inputs, std::string_view extension) {
  inputs.insert(inputs.end(), {std::to_string(k_format), std::string(util::version()), duck::engine_version()});
  return *m_wanted.insert(m_folder / util::hash(inputs).append(extension)).first;
}

std::string Cache::content_hash(const std::string& file) {
  if (fs::file_size(file) < k_worth_remembering) return util::hash_file(file);
  const fs::path scans = entry({file, util::file_stamp(file)}, ".hash");
  if (std::string known = recall(scans); !known.empty()) return known;
  // A second write within one tick of a coarse file system's clock would leave the stamp as it is.
  const bool settled = fs::file_time_type::clock::now() - fs::last_write_time(file) > std::chrono::seconds(2);
  std::string hash = util::hash_file(file);
  if (settled) remember(scans, hash);
  return hash;
}

void Cache::provide(const fs::path& entry, const std::function<void(const std::string&)>& write,
                    const std::function<void()>& open) const {
  create_folder(m_folder);
  // Another process may hold it for as long as a load takes, and Ctrl-C must end the wait.
  std::optional<util::FileLock> lock;
  while (!(lock = util::FileLock::try_acquire(m_folder / k_lock, 0.05))) util::throw_if_cancelled();
  if (fs::exists(entry)) {
    try {
      return open();
    } catch (const duck::SqlError&) {
      // Cut short, as by a full disk under a restored CI cache.
      fs::remove(entry);
    }
  }
  const std::string unfinished = entry.string() + ".part";
  for (const auto& leftover : {unfinished, unfinished + ".wal"}) fs::remove(leftover);
  write(unfinished);
  fs::rename(unfinished, entry);
  open();
}

void Cache::prune() const {
  if (!fs::is_directory(fs::symlink_status(m_folder)) || access(m_folder.c_str(), W_OK) != 0) return;
  // A run that has an entry open keeps reading it after it is removed.
  const auto lock = util::FileLock::try_acquire(m_folder / k_lock);
  if (!lock) return;
  std::error_code ignored;
  for (const auto& file : fs::directory_iterator(m_folder)) {
    if (file.path().filename() != k_lock && !m_wanted.contains(file.path())) fs::remove(file.path(), ignored);
  }
}

std::string recall(const fs::path& entry) {
  constexpr size_t k_max_megabytes = 256;
  if (!fs::is_regular_file(entry)) return "";
  try {
    const std::string stored = util::read_text(entry, k_max_megabytes);
    const size_t end = stored.find('\n');
    std::string text = stored.substr(end + 1);
    return stored.substr(0, end) == util::hash({text}) ? text : "";
  } catch (const Error&) {
    return "";
  }
}

void remember(const fs::path& entry, const std::string& text) {
  try {
    create_folder(entry.parent_path());
    util::write_file(entry, util::hash({text}) + "\n" + text);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace datacharter::source
