#include "datacharter/agent/command_sandbox.hpp"

#include <ranges>
#include <set>

#include "datacharter/util/error.hpp"
#include "datacharter/util/process.hpp"
#include "datacharter/workspace/dbt.hpp"

namespace datacharter::agent {

namespace fs = std::filesystem;

namespace {

using Paths = std::set<fs::path>;

/// The files and folders that hold answers or raw data. A suite may be a link to a file elsewhere.
Paths private_paths(const engine::Dataset& data, const fs::path& root, util::Strings named) {
  const auto git =
      util::output_of({"git", "-C", root.string(), "rev-parse", "--path-format=absolute", "--git-common-dir"});
  if (git) named.emplace_back(util::trim(*git));
  named.insert(named.end(), {workspace::state_folder(root), root / ".git", root / "evals" / workspace::k_drafts});
  if (const auto& dbt = data.charter().dbt)
    named.insert(named.end(), dbt->seed_folders.begin(), dbt->seed_folders.end());
  Paths paths;
  for (const auto& files : {named, data.local_files(), workspace::definition_files(root)}) {
    for (const auto& file : files) {
      if (fs::is_regular_file(file) || fs::is_directory(file)) paths.insert(fs::canonical(file));
    }
  }
  return paths;
}

/// What to cover outside the workspace. Each is a mount, so a source of very many files is covered by their folders.
Paths covers_for(const Paths& hidden, const fs::path& root) {
  constexpr size_t k_most_mounts = 100;
  Paths covers;
  for (const fs::path& path : hidden) {
    if (!is_within(path, root)) covers.insert(path);
  }
  while (covers.size() > k_most_mounts) {
    const auto depth = [](const fs::path& path) { return std::distance(path.begin(), path.end()); };
    const auto deepest = depth(std::ranges::max(covers, {}, depth));
    Paths fewer;
    for (const fs::path& path : covers) fewer.insert(depth(path) == deepest ? path.parent_path() : path);
    covers = std::move(fewer);
  }
  return covers;
}

/// What a script imports from its own folder.
void add_modules(const fs::path& script, Paths& needed) {
  if (!util::is_one_of(script.extension().string(), {".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".sh"})) return;
  for (const auto& entry :
       fs::directory_iterator(script.parent_path(), fs::directory_options::skip_permission_denied)) {
    const fs::path& path = entry.path();
    std::error_code unreadable;
    if (path.extension() == script.extension() || fs::exists(path / "__init__.py", unreadable) ||
        util::is_one_of(path.filename().string(), {"node_modules", "package.json"}))
      needed.insert(path);
  }
}

/// The command's own files and folders, its search paths, and any Python virtual environment.
Paths needed_paths(const SandboxRules& rules) {
  Paths needed(rules.folders.begin(), rules.folders.end());
  for (const auto& file : rules.files) {
    needed.insert({file, fs::path(file).parent_path(), fs::canonical(file).parent_path()});
    add_modules(fs::canonical(file), needed);
  }
  for (const char* variable : {"PATH", "PYTHONPATH", "NODE_PATH", "LD_LIBRARY_PATH"}) {
    for (const fs::path folder : util::split(util::environment(variable), ':')) {
      if (folder.is_absolute()) needed.insert(folder);
    }
  }
  Paths real;
  std::error_code missing;
  for (const fs::path& path : needed) {
    const bool in_environment = fs::exists(path.parent_path() / "pyvenv.cfg", missing);
    if (const fs::path found = fs::canonical(in_environment ? path.parent_path() : path, missing); !missing)
      real.insert(found);
  }
  return real;
}

}  // namespace

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

util::Strings sandbox_command(const engine::Dataset& data, const SandboxRules& rules) {
  // A /dev of its own, since root could read any file from the disk's device.
  util::Strings words = {"bwrap",         "--bind", "/",     "/",          "--dev", "/dev",
                         "--unshare-pid", "--proc", "/proc", "--cap-drop", "ALL",   "--die-with-parent"};
  const auto add = [&](const util::Strings& more) { words.insert(words.end(), more.begin(), more.end()); };
  for (const auto& entry : fs::directory_iterator("/dev")) {
    const std::string name = entry.path().filename();
    if (name.starts_with("nvidia") || util::is_one_of(name, {"dri", "kfd", "dxg"}))
      add({"--dev-bind", entry.path(), entry.path()});
  }
  util::Strings probe = words;
  probe.emplace_back("true");
  if (!util::output_of(probe)) {
    throw Error(
        "an agent's command runs in a sandbox, so that it cannot read the answers, and this machine cannot make one.\n"
        "  Install bubblewrap (apt-get install bubblewrap), and check that `bwrap --bind / / --unshare-pid --proc "
        "/proc true` runs.\n"
        "  Ubuntu 24.04 and containers must also allow it to make namespaces, as docs/agents.md explains.\n"
        "  Or add --no-sandbox, if you trust the command not to look.");
  }

  const fs::path root = fs::canonical(data.workspace().root / ".");
  const Paths hidden = private_paths(data, root, rules.hidden_files);
  Paths covers = covers_for(hidden, root);
  covers.insert({root, rules.scratch});
  // The deepest first, since what lies in a covered folder is no longer there to be covered.
  for (const fs::path& cover : std::views::reverse(covers))
    add(fs::is_directory(cover) ? util::Strings{"--tmpfs", cover} : util::Strings{"--ro-bind", "/dev/null", cover});

  fs::path shown;
  for (const fs::path& path : needed_paths(rules)) {
    const auto holds_it = [&](const fs::path& folder) { return is_within(path, folder); };
    const auto overlaps = [&](const fs::path& secret) { return holds_it(secret) || is_within(secret, path); };
    if (std::ranges::none_of(covers, holds_it) || std::ranges::any_of(hidden, overlaps) ||
        (!shown.empty() && holds_it(shown)))
      continue;
    shown = path;
    add({"--ro-bind", path, path});
  }
  return words;
}

}  // namespace datacharter::agent
