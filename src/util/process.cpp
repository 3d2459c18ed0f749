#include "datacharter/util/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "datacharter/util/error.hpp"

namespace datacharter::util {

std::string environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value ? value : "";
}

std::map<std::string, std::string> whole_environment() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view text = *entry;
    if (const size_t equals = text.find('='); equals != std::string_view::npos)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

pid_t spawn(SpawnSpec spec) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; const SpawnSpec::Stream& stream : spec.streams) {
    if (const int* descriptor = std::get_if<int>(&stream)) {
      posix_spawn_file_actions_adddup2(&actions, *descriptor, number);
    } else {
      posix_spawn_file_actions_addopen(&actions, number, std::get<std::filesystem::path>(stream).c_str(),
                                       O_NOCTTY | (number == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_CREAT), 0600);
    }
    ++number;
  }
  posix_spawn_file_actions_addchdir_np(&actions, spec.folder.c_str());
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  if (spec.own_session) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

  const auto pointers_to = [](Strings& texts) {
    std::vector<char*> pointers;
    for (auto& text : texts) pointers.push_back(text.data());
    pointers.push_back(nullptr);
    return pointers;
  };
  Strings variables = map(spec.environment, [](const auto& entry) { return entry.first + "=" + entry.second; });
  pid_t id = 0;
  const int error = posix_spawnp(&id, (spec.program.empty() ? spec.command[0] : spec.program).c_str(), &actions,
                                 &attributes, pointers_to(spec.command).data(), pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw Error("cannot start {}: {}", spec.command[0], std::generic_category().message(error));
  return id;
}

std::optional<std::string> output_of(Strings command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return std::nullopt;
  std::optional<pid_t> child;
  try {
    child = spawn({std::move(command), {"/dev/null", ends[1], "/dev/null"}});
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is not installed.
  }
  close(ends[1]);

  std::string output;
  std::array<char, 4096> block{};
  for (ssize_t count = 0; (count = read(ends[0], block.data(), block.size())) > 0;) output.append(block.data(), count);
  close(ends[0]);
  int status = 0;
  if (!child || waitpid(*child, &status, 0) != child || status != 0) return std::nullopt;
  return output;
}

}  // namespace datacharter::util
