#include "datacharter/agent/launch.hpp"

#include "datacharter/model/endpoint.hpp"
#include "datacharter/util/child.hpp"
#include "datacharter/util/process.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::agent {

namespace fs = std::filesystem;

namespace {

/// These say where programs and their libraries are, and a project may keep both beside its workspace.
bool is_needed_to_run(const std::string& name) {
  return util::is_one_of(
      name, {"PATH", "HOME", "USER", "TMPDIR", "PYTHONPATH", "NODE_PATH", "LD_LIBRARY_PATH", "VIRTUAL_ENV"});
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace

Launch::Launch(const std::string& command, bool sandbox, const data::GovernedData& data, fs::path scratch)
    : m_scratch(std::move(scratch)) {
  const fs::path root = fs::canonical(data.workspace().root / ".");
  read_command(command);
  filter_environment(data.charter(), root.string());
  if (sandbox) plan_sandbox(data, root);
}

// It runs in an empty folder, where `python agent.py` would find nothing.
void Launch::read_command(const std::string& command) {
  static const util::Regex next_word(R"re(^(\s*)((?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")++))re");
  static const util::Regex plain_path(R"re(^(["']?)([\w./ @+-]*[./][\w./ @+-]*)\1$)re");
  util::Strings shown;
  bool follows_secret_flag = false;
  std::string_view rest = command;
  while (const auto match = next_word.search(rest)) {
    rest.remove_prefix((*match)[0].size());
    std::string word = (*match)[2];
    const size_t equals = word.find('=');
    const bool assigns_secret = equals != std::string::npos && model::is_secret_name(word.substr(0, equals));
    if (assigns_secret || follows_secret_flag)
      m_secrets.push_back(
          util::replace_all(util::replace_all(word.substr(assigns_secret ? equals + 1 : 0), "'", ""), "\"", ""));
    const auto path = follows_secret_flag ? std::nullopt : plain_path.search(word);
    follows_secret_flag = word.starts_with('-') && equals == std::string::npos && model::is_secret_name(word);
    // A name holds only the program and its files, since any other word could be a key.
    if (path && fs::is_regular_file((*path)[2])) {
      shown.push_back(fs::path((*path)[2]).filename().string());
      word = util::shell_word(m_files.emplace_back(fs::absolute((*path)[2]).lexically_normal().string()));
    } else if (shown.empty() && equals == std::string::npos) {
      shown.push_back(word);
    }
    m_command += (*match)[1] + word;
  }
  m_command += rest;
  m_shown = util::one_line(util::join(shown, " "), 80);
}

void Launch::filter_environment(const workspace::Charter& charter, const std::string& root) {
  constexpr size_t k_shortest_key = 12;
  const auto holds_credential = [&](const std::string& value) {
    return std::ranges::any_of(charter.sources, [&](const workspace::Source& source) {
      return std::ranges::any_of(
          source.secrets, [&](const auto& secret) { return secret.size() >= 6 && util::contains(value, secret); });
    });
  };
  for (const auto& [name, value] : util::whole_environment()) {
    const bool of_the_sources = util::has(charter.variables, name) ||
                                util::is_one_of(name, {"PGPASSWORD", "MYSQL_PWD"}) || holds_credential(value);
    // A CI runner reads commands from the files that its own variables name.
    const bool of_the_workspace =
        util::is_one_of(name, {"PWD", "OLDPWD", "_", "GITHUB_WORKSPACE", "CI_PROJECT_DIR", "GITHUB_ENV", "GITHUB_PATH",
                               "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"}) ||
        (name.starts_with("INPUT_") && !util::environment("GITHUB_ACTIONS").empty()) ||
        util::contains(value + "/", root + "/");
    if (!is_needed_to_run(name) && (of_the_sources || of_the_workspace || name.starts_with("DATACHARTER_"))) continue;
    m_environment[name] = value;
    if (model::is_secret_name(name) && value.size() >= k_shortest_key && !value.starts_with('/') &&
        !util::has(value, ' '))
      m_secrets.push_back(value);
  }
}

void Launch::plan_sandbox(const data::GovernedData& data, const fs::path& root) {
  m_sandbox = {"bwrap",  "--dev-bind", "/",          "/",   "--unshare-pid",
               "--proc", "/proc",      "--cap-drop", "ALL", "--die-with-parent"};
  if (!util::output_of({"bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "true"}))
    throw Error(
        "--sandbox needs bubblewrap, and leave to make namespaces. Install it (apt-get install bubblewrap), and check "
        "that `bwrap --dev-bind / / true` runs.");
  const auto add = [&](const util::Strings& words) { m_sandbox.insert(m_sandbox.end(), words.begin(), words.end()); };
  // The repository's history holds the suites too.
  const auto git =
      util::output_of({"git", "-C", root.string(), "rev-parse", "--path-format=absolute", "--git-common-dir"});
  if (git) add({"--tmpfs", std::string(util::trim(*git))});
  for (const auto& file : data.local_files()) {
    if (fs::exists(file) && !is_within(fs::canonical(file), root))
      add({"--ro-bind", "/dev/null", fs::canonical(file).string()});
  }
  add({"--tmpfs", root.string(), "--tmpfs", m_scratch.string()});

  util::Strings own = m_files;
  for (const auto& folder : util::split(util::environment("PATH"), ':')) own.push_back(folder + "/python");
  for (const fs::path file : own) {
    const fs::path environment = file.parent_path().parent_path();
    const bool in_environment = fs::exists(environment / "pyvenv.cfg");
    if (!in_environment && !util::has(m_files, file.string())) continue;
    const fs::path needed = fs::canonical(in_environment ? environment : file);
    if (needed != root && is_within(needed, root)) add({"--ro-bind", needed.string(), needed.string()});
  }
}

util::Strings Launch::command_in(const fs::path& trial_folder) const {
  util::Strings words = m_sandbox;
  if (!words.empty()) words.insert(words.end(), {"--bind", trial_folder.string(), trial_folder.string()});
  words.insert(words.end(), {"/bin/sh", "-c", m_command});
  return words;
}

std::string Launch::redacted(std::string text) const {
  for (const auto& secret : m_secrets) {
    if (secret.size() >= 6) text = util::replace_all(text, secret, "[redacted]");
  }
  return text;
}

}  // namespace datacharter::agent
