#pragma once

#include <optional>
#include <string>

#include "datacharter/util/text.hpp"

namespace datacharter::util {

/// An environment variable, or "" when it is not set.
std::string environment(const std::string& name);
/// The names of all that are set.
Strings environment_names();

/// What a program prints, if it is installed and succeeds. No shell is involved.
std::optional<std::string> output_of(Strings command);

}  // namespace datacharter::util
