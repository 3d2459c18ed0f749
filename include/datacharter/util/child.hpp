#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>

#include "datacharter/util/text.hpp"

namespace datacharter::util {

struct ChildSpec {
  Strings command;
  std::map<std::string, std::string> environment;
  std::filesystem::path folder;
  std::filesystem::path input;  ///< The file that is its standard input.
  double seconds = 0;
  size_t memory_bytes = 0;  ///< For all of its processes together. Measured on Linux only.
  size_t output_bytes = 0;
  std::function<void(std::string_view)> on_error_output;
};

struct ChildOutcome {
  enum class End : uint8_t { exited, signalled, out_of_time, out_of_memory, too_much_output };

  End end = End::exited;
  int code = 0;  ///< The exit status, or the signal's number.
  std::string output;
};

/// Runs a program in a session of its own. However this ends, Cancelled included, the whole session
/// has been killed.
ChildOutcome run_child(const ChildSpec& spec);

}  // namespace datacharter::util
