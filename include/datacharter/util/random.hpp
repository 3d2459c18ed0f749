#pragma once

#include <fmt/core.h>

#include <random>
#include <string>

namespace datacharter::util {

/// 32 hex digits that nobody can guess.
inline std::string random_token() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace datacharter::util
