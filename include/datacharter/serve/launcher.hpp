#pragma once

#include <future>
#include <list>
#include <memory>
#include <thread>

#include "datacharter/run/request.hpp"
#include "datacharter/serve/live_run.hpp"

namespace datacharter::serve {

/// A run to start.
struct RunRequest {
  run::Request request;
  std::map<std::string, std::string> proposals;  ///< The text of each guide to lay over the workspace's, by name.
  record::Tally kept;                            ///< The trials that a resumed run does not ask again.
};

/// What a request's body asks for, on top of the server's own flags. Rejects a field that is unknown or past its cap.
RunRequest read_order(const run::Request& base, const Json& fields);
const util::Strings& order_fields();

/// Starts runs, each on a thread of its own.
class Launcher {
public:
  Launcher() = default;
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  /// Interrupts the runs, and waits until they are stored.
  ~Launcher();

  /// Returns once the run is in the history. Rejects it with 409 when the workspace is busy, and with 422 and the
  /// reason when it cannot start.
  std::shared_ptr<LiveRun> start(RunRequest run_request);
  /// Null unless this server ran it lately.
  std::shared_ptr<LiveRun> find(const std::string& id);

private:
  struct Launched {
    std::string id;
    std::shared_ptr<LiveRun> live;
    std::future<void> thread;
  };

  std::mutex m_mutex;
  std::list<Launched> m_runs;  ///< Newest first.
};

}  // namespace datacharter::serve
