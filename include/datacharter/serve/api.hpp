#pragma once

#include <atomic>

#include "datacharter/serve/access.hpp"
#include "datacharter/serve/autorun.hpp"

namespace datacharter::serve {

constexpr std::string_view k_api_root = "/api/evals";

/// What outlives a request.
struct Service {
  Service(run::Request request, bool may_edit) : base(std::move(request)), editing(may_edit), autorun(base, launcher) {}

  const run::Request base;  ///< The workspace, and how to reach the agent. No request can change these.
  const bool editing;
  Launcher launcher;
  Autorun autorun;
  std::atomic<int> streams = 0;

  std::mutex tasks_mutex;
  std::string tasks_stamp;  ///< Of the files that `tasks` was read from.
  std::string tasks;
};

struct Call {
  Service& service;
  const net::Incoming& request;
  Scope scope;
  util::Strings parts;  ///< What stands for each {name} of the route's path.
};

struct Route {
  std::string_view method;
  std::string_view path;  ///< Under the API's root, as schemas/openapi.json writes it.
  Scope scope;
  net::Outgoing (*answer)(const Call&);
};

const std::vector<Route>& routes();

/// Answers a request whose path is under the API's root. Throws a Rejection.
net::Outgoing answer_api(Service& service, const net::Incoming& request, Scope scope);

}  // namespace datacharter::serve
