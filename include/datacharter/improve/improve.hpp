#pragma once

#include "datacharter/analysis/improvement.hpp"
#include "datacharter/run/session.hpp"

namespace datacharter::improve {

// Keys of `run::Request::flags`, which a run stores so that resuming it repeats them.
constexpr const char* k_draft_model = "draft_model";
constexpr const char* k_hold_out = "hold_out";  ///< One case in this many; 0 for none.

constexpr const char* k_apply = "apply";
constexpr const char* k_selected = "selected";  ///< The cases to learn from, as SUITE/ID. Absent for all.

/// Makes a request fit for `improve`: it compares nothing else, and resumes only a run of its own. Guides apply to
/// every case, so the session has them all, and the selection moves to `k_selected`.
run::Request request_for(run::Request request);

/// Drafts rules from the session's failures, proves them, and measures them on the cases that it held out, all in one
/// stored run. It writes no guide.
analysis::Improvement improve(run::Session& session);

/// Writes the edits to `guides/drafts/`, or with `apply` to `guides/`, and notes in each where it went.
void write_edits(analysis::Improvement& improvement, const std::filesystem::path& root, bool apply,
                 const std::function<void(const std::string&)>& notice);

}  // namespace datacharter::improve
