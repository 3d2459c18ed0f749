#pragma once

#include <cstdint>

#include "datacharter/record/trial.hpp"

namespace datacharter::record {

/// Something that has just happened in a trial, for a live view. It is valid only while it is being told.
struct Event {
  enum class Kind : uint8_t {
    phase,  ///< `text` is setup, agent, grading, capture or teardown.
    turn,   ///< `turn` is complete.
    log,    ///< `text` is whole lines of an outside agent's standard error.
    end,    ///< The trial is stored, with its verdict.
    retry   ///< A request failed for the reason in `text`, and is sent again in `seconds`.
  };

  Kind kind = Kind::phase;
  std::string_view text;
  const Turn* turn = nullptr;
  /// Read only its names, and at the end its verdict and checks: other threads may be writing the rest.
  const Trial* trial = nullptr;
  double seconds = 0;
};

}  // namespace datacharter::record
