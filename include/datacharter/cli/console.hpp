#pragma once

#include <functional>

#include "datacharter/run/evaluation.hpp"

namespace datacharter::cli {

/// Shows a finished run, and gives the exit status.
using Presenter = std::function<int(run::Evaluation&, const record::Run&)>;

/// Runs an evaluation with its notices, questions and progress on standard error, and Ctrl-C to stop it.
/// With `last`, the process ends with it rather than wait for a cancelled trial.
int run_in_console(const run::Request& request, bool quiet, bool last, const Presenter& present);

}  // namespace datacharter::cli
