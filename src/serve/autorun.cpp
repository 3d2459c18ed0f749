#include "datacharter/serve/autorun.hpp"

#include "config_file.hpp"
#include "datacharter/serve/reply.hpp"

namespace datacharter::serve {

Autorun::Autorun(run::Request base, Launcher& launcher)
    : m_request(std::move(base)), m_launcher(launcher), m_thread([this](const std::stop_token& stop) { work(stop); }) {}

workspace::Settings Autorun::settings() const {
  workspace::Diagnostics for_the_run_to_report;
  return workspace::load_settings(m_request.root, for_the_run_to_report);
}

void Autorun::note_save() {
  if (!settings().autorun) return;
  const std::scoped_lock lock(m_mutex);
  ++m_saves;
  m_saved.notify_one();
}

void Autorun::note_settings() {
  if (settings().autorun) return;
  const std::scoped_lock lock(m_mutex);
  m_saves_run = m_saves;
  m_failure.clear();
}

Autorun::State Autorun::state() {
  const workspace::Settings now = settings();
  const std::scoped_lock lock(m_mutex);
  return {.on = now.autorun,
          .interval = now.autorun_interval,
          .pending = now.autorun && m_saves > m_saves_run,
          .seconds_to_wait = std::max(0.0, -util::seconds_since(m_earliest)),
          .run = m_run,
          .failure = now.autorun ? m_failure : ""};
}

bool Autorun::try_to_start() {
  constexpr int k_busy = 409;
  constexpr double k_retry_seconds = 1;
  double pause = 0;
  bool busy = false;
  std::string run;
  std::string failure;
  try {
    if (const workspace::Settings now = read_settings(m_request.root); now.autorun) {
      RunRequest run_request{m_request};
      run_request.request.trigger = "autorun";
      run = m_launcher.start(std::move(run_request))->await_id();
      pause = now.autorun_interval;
    }
  } catch (const std::exception& error) {
    const auto* rejection = dynamic_cast<const Rejection*>(&error);
    busy = rejection && rejection->status() == k_busy;
    if (!busy) failure = error.what();
  }
  const std::scoped_lock lock(m_mutex);
  m_earliest = util::seconds_from_now(busy ? k_retry_seconds : pause);
  if (!run.empty()) m_run = run;
  m_failure = failure;
  return !busy;
}

void Autorun::work(const std::stop_token& stop) {
  std::unique_lock lock(m_mutex);
  while (m_saved.wait(lock, stop, [this] { return m_saves > m_saves_run; })) {
    m_saved.wait_until(lock, stop, m_earliest, [] { return false; });
    if (stop.stop_requested() || util::cancelled()) return;
    if (m_saves == m_saves_run) continue;
    // A save that comes while the run starts may have been missed by it, and stays pending.
    const size_t saves = m_saves;
    lock.unlock();
    const bool settled = try_to_start();
    lock.lock();
    if (settled) m_saves_run = std::max(m_saves_run, saves);
  }
}

}  // namespace datacharter::serve
