#pragma once

#include <optional>
#include <string>

#include "datacharter/util/text.hpp"

namespace datacharter::util {

/// An environment variable, or "" when it is not set.
std::string environment(const std::string& name);
std::map<std::string, std::string> whole_environment();

/// Gives the system what the allocator holds for threads that have ended.
void return_free_memory();

/// The texts as `posix_spawn` takes them.
std::vector<char*> pointers_to(Strings& texts);

/// What a program prints, if it is installed and succeeds. No shell is involved.
std::optional<std::string> output_of(Strings command);

}  // namespace datacharter::util
