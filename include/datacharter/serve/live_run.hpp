#pragma once

#include <nlohmann/json.hpp>

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>

#include "datacharter/record/event.hpp"
#include "datacharter/record/progress.hpp"
#include "datacharter/report/json_parts.hpp"
#include "datacharter/report/redactor.hpp"
#include "datacharter/util/cancel.hpp"
#include "datacharter/util/clock.hpp"
#include "datacharter/util/json.hpp"

namespace datacharter::serve {

/// One server-sent event, as it goes on the wire.
std::string event_frame(std::string_view name, const Json& data);

/// Why a trial ended in an error. Empty for any other.
std::string error_of(const record::Trial& trial);

/// What a run of this server is doing. Its trials write here, and any number of requests read.
class LiveRun {
public:
  /// `kept` are the trials that a resumed run has already.
  LiveRun(const std::filesystem::path& root, record::Tally kept) : m_redactor(root), m_kept(kept) {}

  const util::Cancellation& cancellation() const { return m_cancellation; }

  void note(const record::Event& event);
  void note(const record::Progress& progress);
  void note(const std::string& notice);
  /// Says that the run is in the history, under this id.
  void begin(const std::string& id);
  /// `failure` is why it could not start, or could not store its end.
  void end(const std::string& failure);

  /// Waits until it has begun, and gives its id. Throws the reason if it ended first.
  std::string await_id();
  bool has_ended();
  std::string failure();
  util::Strings notices();
  /// Without `done` and `total` until the scheduler has counted them.
  Json progress(report::Disclosure disclosure);
  /// The frames from number `next` on, which it advances. The oldest are dropped, so a slow reader may miss some.
  std::string frames_from(size_t& next);

private:
  struct ActiveTrial {
    Json phase;  ///< Its names, and its latest phase.
    util::Clock::time_point heard = util::Clock::now();
    std::string retry_reason;  ///< Empty unless its last request failed.
    util::Clock::time_point retry_at;
  };

  void follow(const record::Event& event, const Json& data);

  const report::Redactor m_redactor;
  const record::Tally m_kept;
  const util::Cancellation m_cancellation;
  const util::Clock::time_point m_started = util::Clock::now();

  std::mutex m_mutex;
  std::condition_variable m_changed;
  std::string m_id;
  bool m_ended = false;
  std::string m_failure;
  util::Strings m_notices;
  record::Progress m_progress;
  std::map<const record::Trial*, ActiveTrial> m_active;
  std::string m_last_error;
  std::deque<std::string> m_frames;
  size_t m_frame_bytes = 0;
  size_t m_dropped = 0;
};

}  // namespace datacharter::serve
