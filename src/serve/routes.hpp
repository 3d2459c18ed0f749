#pragma once

#include "datacharter/serve/server.hpp"

// The API's routes, a file for each subject, and what those files share.
namespace datacharter::serve {

std::vector<Route> workspace_routes();
std::vector<Route> run_routes();
std::vector<Route> file_routes();
std::vector<Route> draft_routes();
std::vector<Route> upload_routes();

/// A loader's message may quote a suite's SQL or the charter, so without evidence a caller is told only where to look.
template <typename Load>
auto loaded(const Call& call, Load load) {
  try {
    return load();
  } catch (const Error& error) {
    throw Rejection(422, call.sees_evidence() ? report::Redactor(call.root()).redact(error.what())
                                              : "the workspace does not load. `datacharter check` says why.");
  }
}

inline void require_editing(const Call& call) {
  if (!call.service.editing) throw Rejection(403, "editing is off, since the server is not bound to loopback.");
}

}  // namespace datacharter::serve
