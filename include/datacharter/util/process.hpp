#pragma once

#include <sys/types.h>

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>

#include "datacharter/util/text.hpp"

namespace datacharter::util {

/// An environment variable, or "" when it is not set.
std::string environment(const std::string& name);
std::map<std::string, std::string> whole_environment();

struct SpawnSpec {
  /// One of our descriptors, or a file to open.
  using Stream = std::variant<int, std::filesystem::path>;

  Strings command;
  std::array<Stream, 3> streams = {"/dev/null", "/dev/null", "/dev/null"};  ///< Input, output and errors.
  std::map<std::string, std::string> environment = whole_environment();
  std::filesystem::path folder = ".";
  std::string program;       ///< The file to run, when that is not the command's first word.
  bool own_session = false;  ///< It also gets back the signals that we ignore.
};

/// Starts a program, with none of our open files but its streams. Throws an Error when it cannot.
pid_t spawn(SpawnSpec spec);

/// What a program prints, if it is installed and succeeds. No shell is involved.
std::optional<std::string> output_of(Strings command);

}  // namespace datacharter::util
