#pragma once

#include "datacharter/record/transcript.hpp"

namespace datacharter::agent {

/// Says why the agent stopped.
void end(record::Transcript& transcript, record::Ending ending, const std::string& detail);
/// Takes a last reply as the answer to the question in hand, if it is one.
void conclude(record::Transcript& transcript, const record::Reply& reply);

}  // namespace datacharter::agent
