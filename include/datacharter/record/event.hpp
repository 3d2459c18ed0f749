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
    end     ///< The trial is stored, with its verdict.
  };

  Kind kind = Kind::phase;
  std::string_view text;
  const Turn* turn = nullptr;
  const Trial* trial =
      nullptr;  ///< Read only its names, and at the end its verdict: other threads may be writing the rest.
};

}  // namespace datacharter::record
