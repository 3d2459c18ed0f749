#pragma once

#include "datacharter/duck/duck.hpp"
#include "datacharter/worker/channel.hpp"

namespace datacharter::worker {

/// The DuckDB instance that the fork server opens, and of which each worker gets a copy.
struct BlankInstance {
  /// Opens it, or notes why it cannot.
  void open();

  std::optional<duck::Instance> instance;
  size_t memory_limit = 0;
  std::string failure;  ///< Why it did not open.
};

/// All that a worker's process does.
[[noreturn]] void run_worker(const Socket& control, BlankInstance& blank);

}  // namespace datacharter::worker
