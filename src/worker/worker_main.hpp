#pragma once

#include "datacharter/duck/duck.hpp"
#include "datacharter/worker/channel.hpp"

namespace datacharter::worker {

/// The DuckDB instance that the fork server opens, and of which each worker gets a copy.
struct BlankInstance {
  std::optional<duck::Instance> instance;
  std::string failure;  ///< Why it did not open.
};

/// All that a worker's process does.
[[noreturn]] void run_worker(const Socket& control, BlankInstance& blank);

}  // namespace datacharter::worker
