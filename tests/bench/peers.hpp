#pragma once

#include <vector>

#include "bench/runner.hpp"

namespace datacharter::bench {

constexpr int k_peer_most_seconds = 60;

/// The peers that `scripts/setup.sh --peers` installs. What they set up on first use is kept in `home`.
std::vector<Contender> peers(const test::Folder& home);

/// Moves this process, which must have one thread, to a network namespace that has only loopback. The peers try to
/// reach the internet even with telemetry off.
void leave_the_network();

}  // namespace datacharter::bench
