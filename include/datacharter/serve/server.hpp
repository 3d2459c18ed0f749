#pragma once

#include <atomic>

#include "datacharter/intake/uploads.hpp"
#include "datacharter/report/json_parts.hpp"
#include "datacharter/report/reports.hpp"
#include "datacharter/serve/autorun.hpp"
#include "datacharter/serve/launcher.hpp"
#include "datacharter/serve/reply.hpp"
#include "datacharter/util/files.hpp"

namespace datacharter::serve {

constexpr std::string_view k_api_root = "/api/evals";

/// What outlives a request.
struct Service {
  Service(run::Request request, bool may_edit)
      : base(std::move(request)), editing(may_edit), uploads(base.root), autorun(base, launcher) {}

  const run::Request base;  ///< The workspace, and how to reach the agent. No request can change these.
  const bool editing;
  const intake::Uploads uploads;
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

  const std::filesystem::path& root() const { return service.base.root; }
  bool sees_evidence() const { return includes(scope, Scope::query); }
  report::Disclosure disclosure() const {
    return sees_evidence() ? report::Disclosure::evidence : report::Disclosure::scores;
  }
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

/// The files of src/serve/web.
const std::vector<util::EmbeddedFile>& page_files();

/// Serves the page and the API for as long as it lives. Its streams end only once the process is cancelled.
class Server {
public:
  struct Options {
    run::Request request;
    std::string host = "127.0.0.1";
    int port = 8321;
    util::Strings other_hosts;
  };

  explicit Server(const Options& options);

  /// With the token, if the server made one.
  std::string link() const;
  bool is_loopback() const { return m_access.is_loopback(); }

private:
  net::Outgoing answer(const net::Incoming& request);

  std::string m_host;
  Access m_access;
  Service m_service;
  std::jthread m_sweeper;
  net::HttpServer m_http;
};

}  // namespace datacharter::serve
