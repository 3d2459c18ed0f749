#include "watcher.hpp"

#include <fnmatch.h>
#include <glob.h>

#include <set>

#include "datacharter/util/cancel.hpp"
#include "datacharter/util/clock.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/workspace/dbt.hpp"
#include "datacharter/workspace/workspace.hpp"

namespace datacharter::cli {

namespace fs = std::filesystem;

namespace {

constexpr double k_poll_seconds = 0.1;
constexpr double k_quiet_seconds = 0.3;
constexpr double k_rest_per_scan = 10;  // Keeps a scan of very many files to a tenth of a core.

std::string normal(const std::string& path) {
  return path.empty() ? path : fs::absolute(path).lexically_normal().string();
}

util::Strings files_matching(const std::string& pattern) {
  util::Strings files = {pattern, util::log_file(pattern, ".wal"), util::log_file(pattern, "-wal")};
  if (util::contains(pattern, "**")) {
    const std::string any_depth = util::replace_all(pattern, "**/", "*");
    std::error_code error;
    fs::recursive_directory_iterator entry(fs::path(pattern.substr(0, pattern.find_first_of("*?["))).parent_path(),
                                           fs::directory_options::skip_permission_denied, error);
    for (; entry != end(entry); entry.increment(error)) {
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (fnmatch(any_depth.c_str(), entry->path().c_str(), 0) == 0) {
        files.push_back(entry->path().string());
      }
    }
  } else if (glob_t found{}; glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found) == 0) {
    files.insert(files.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
  }
  return files;
}

}  // namespace

Watcher::Watcher(fs::path root, util::Strings also, const util::Strings& ignored)
    : m_root(std::move(root)), m_also(std::move(also)), m_ignored(util::map(ignored, normal)) {
  m_seen = scan();
}

const util::Strings& Watcher::data_patterns() {
  const std::string stamp = util::file_stamp(m_root / "charter.yaml") + util::file_stamp(m_root / ".env") +
                            util::file_stamp(m_root / "eval.config.yaml");
  if (stamp == m_charter_stamp) return m_data_patterns;
  workspace::Diagnostics unreported;
  m_data_patterns.clear();
  const workspace::Charter charter = workspace::load_charter(m_root, unreported);
  if (charter.dbt) m_data_patterns.push_back(normal(charter.dbt->manifest));
  for (const workspace::Source& source : charter.sources) {
    if (!source.path.empty() && !util::contains(source.path, "://"))
      m_data_patterns.push_back(normal((m_root / source.path).string()));
  }
  m_charter_stamp = stamp;
  return m_data_patterns;
}

Watcher::Stamps Watcher::scan() {
  Stamps stamps;
  const auto add = [&](const util::Strings& files) {
    for (const auto& file : files) {
      if (const std::string stamp = util::data_stamp(file); !stamp.empty() && !util::has(m_ignored, normal(file)))
        stamps[normal(file)] = stamp;
    }
  };
  try {
    add(m_also);
    add(workspace::definition_files(m_root));
    for (const auto& pattern : data_patterns()) add(files_matching(pattern));
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch)
    // A folder went away in mid-scan. What is missing counts as a change, and the run reports any lasting fault.
  }
  return stamps;
}

util::Strings Watcher::next_change() {
  Stamps latest = m_seen;
  auto changed_at = util::Clock::now();
  while (true) {
    const auto started = util::Clock::now();
    if (Stamps now = scan(); now != latest) {
      latest = std::move(now);
      changed_at = util::Clock::now();
    } else if (latest != m_seen && util::seconds_since(changed_at) >= k_quiet_seconds) {
      break;
    }
    util::pause_for(std::max(k_poll_seconds, util::seconds_since(started) * k_rest_per_scan));
  }
  std::vector<std::pair<std::string, std::string>> differing;
  std::ranges::set_symmetric_difference(m_seen, latest, std::back_inserter(differing));
  m_seen = std::move(latest);
  std::set<std::string> files;
  for (const auto& [file, stamp] : differing)
    files.insert(fs::path(file).lexically_proximate(normal((m_root / ".").string())).string());
  return {files.begin(), files.end()};
}

}  // namespace datacharter::cli
