#pragma once

#include "datacharter/serve/launcher.hpp"

namespace datacharter::serve {

/// Runs the suites after a guide is saved, if the workspace's settings say so, and at most once in their interval.
class Autorun {
public:
  struct State {
    bool on = false;
    double interval = 0;
    bool pending = false;
    double seconds_to_wait = 0;
    std::string run;      ///< The last that it started.
    std::string failure;  ///< Why its last try could not start a run.
  };

  Autorun(run::Request base, Launcher& launcher);

  void note_save();
  /// Forgets what is pending and what failed, if the settings have switched it off.
  void note_settings();
  State state();

private:
  workspace::Settings settings() const;
  void work(const std::stop_token& stop);
  /// False when the workspace is busy, and the run is to be tried again.
  bool try_to_start();

  run::Request m_request;
  Launcher& m_launcher;

  std::mutex m_mutex;
  std::condition_variable_any m_saved;
  size_t m_saves = 0;
  size_t m_saves_run = 0;
  util::Clock::time_point m_earliest;
  std::string m_run;
  std::string m_failure;
  std::jthread m_thread;
};

}  // namespace datacharter::serve
