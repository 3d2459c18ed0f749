#pragma once

#include "datacharter/store/history.hpp"
#include "datacharter/workspace/settings.hpp"

namespace datacharter::store {

/// Removes the captures and transcripts of older runs, and keeps their scores. It leaves alone `current_run`, and
/// any run that is going on or can be resumed.
void apply_retention(History& history, const workspace::Retention& retention, const std::string& current_run);

}  // namespace datacharter::store
