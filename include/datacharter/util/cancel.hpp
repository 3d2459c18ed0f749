#pragma once

#include <chrono>

#include "datacharter/util/error.hpp"

namespace datacharter::util {

/// Unwinds work that was abandoned because the process is stopping.
class Cancelled : public Error {
public:
  Cancelled() : Error("interrupted") {}
};

/// Makes SIGINT, SIGTERM and SIGHUP cancel the work in hand. A second signal ends the process.
void cancel_on_signals();
/// Asks everything that waits, in any thread, to give up.
void cancel();
bool cancelled();
bool cancelled_by_signal();
void throw_if_cancelled();

/// How often a wait looks for cancellation.
constexpr std::chrono::milliseconds k_cancel_poll{25};

/// Sleeps, or throws Cancelled.
void pause_for(double seconds);

}  // namespace datacharter::util
