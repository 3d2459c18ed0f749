#pragma once

#include <atomic>

namespace datacharter::test {

/// A test and its endpoint's script take turns by way of the binary, which ThreadSanitizer cannot see. Each calls this
/// as it hands over, or takes over.
inline void hand_over() {
  static std::atomic<unsigned> turns;
  ++turns;
}

}  // namespace datacharter::test
