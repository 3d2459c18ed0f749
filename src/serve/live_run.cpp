#include "datacharter/serve/live_run.hpp"

#include "datacharter/record/trial.hpp"
#include "datacharter/report/json_parts.hpp"
#include "datacharter/serve/reply.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::serve {

using Kind = record::Event::Kind;

namespace {

constexpr size_t k_kept_bytes = size_t{2} << 20;
constexpr size_t k_text_bytes = 20'000;

void clip_strings(Json& json) {
  if (json.is_string()) json = util::excerpt(json.get_ref<const std::string&>(), k_text_bytes);
  if (json.is_structured()) std::ranges::for_each(json, clip_strings);
}

}  // namespace

std::string event_frame(std::string_view name, const Json& data) {
  return fmt::format("event: {}\ndata: {}\n\n", name, util::dump(data));
}

std::string error_of(const record::Trial& trial) {
  const auto check = std::ranges::find(trial.checks, record::Verdict::error, &record::Check::verdict);
  return trial.verdict == record::Verdict::error && check != trial.checks.end() ? check->detail : "";
}

void LiveRun::follow(const record::Event& event, const Json& data) {
  if (event.kind == Kind::phase) m_active[event.trial] = {.phase = data};
  const auto active = m_active.find(event.trial);
  if (data.contains("error")) m_last_error = util::text_of(data, "error");
  if (active == m_active.end()) return;
  if (event.kind == Kind::end) {
    m_active.erase(active);
  } else if (event.kind == Kind::retry) {
    active->second.retry_reason = util::text_of(data, "reason");
    active->second.retry_at = util::seconds_from_now(event.seconds);
  } else {
    active->second = {.phase = active->second.phase};
  }
}

void LiveRun::note(const record::Event& event) {
  const record::Trial& trial = *event.trial;
  Json data = {{"suite", trial.suite}, {"case", trial.case_id}, {"variant", trial.variant}, {"sample", trial.sample}};
  if (event.kind == Kind::phase) data["phase"] = event.text;
  if (event.kind == Kind::turn) data["turn"] = report::turn_json(*event.turn);
  if (event.kind == Kind::log) data["text"] = event.text;
  if (event.kind == Kind::end) data["verdict"] = name_of(trial.verdict);
  if (event.kind == Kind::end && trial.verdict == record::Verdict::error) data["error"] = error_of(trial);
  if (event.kind == Kind::retry) data.update({{"reason", event.text}, {"seconds", event.seconds}});
  m_redactor.redact_strings(data);
  clip_strings(data);
  std::string frame =
      event_frame(std::array{"phase", "turn", "log", "trial", "retry"}.at(static_cast<size_t>(event.kind)), data);

  const std::scoped_lock lock(m_mutex);
  if (m_ended) return;
  follow(event, data);
  m_frame_bytes += m_frames.emplace_back(std::move(frame)).size();
  for (; m_frame_bytes > k_kept_bytes; ++m_dropped) {
    m_frame_bytes -= m_frames.front().size();
    m_frames.pop_front();
  }
}

void LiveRun::note(const record::Progress& progress) {
  const std::scoped_lock lock(m_mutex);
  m_progress = progress;
}

void LiveRun::note(const std::string& notice) {
  const std::scoped_lock lock(m_mutex);
  m_notices.push_back(notice);
}

void LiveRun::begin(const std::string& id) {
  const std::scoped_lock lock(m_mutex);
  m_id = id;
  m_changed.notify_all();
}

void LiveRun::end(const std::string& failure) {
  const std::scoped_lock lock(m_mutex);
  m_ended = true;
  m_failure = m_redactor.redact(failure);
  m_active.clear();
  m_changed.notify_all();
}

std::string LiveRun::await_id() {
  std::unique_lock lock(m_mutex);
  m_changed.wait(lock, [this] { return m_ended || !m_id.empty(); });
  if (m_id.empty()) throw Rejection(422, m_failure);
  return m_id;
}

bool LiveRun::has_ended() {
  const std::scoped_lock lock(m_mutex);
  return m_ended;
}

std::string LiveRun::failure() {
  const std::scoped_lock lock(m_mutex);
  return m_failure;
}

util::Strings LiveRun::notices() {
  const std::scoped_lock lock(m_mutex);
  return m_notices;
}

Json LiveRun::progress(report::Disclosure disclosure) {
  const bool has_evidence = disclosure == report::Disclosure::evidence;
  const std::scoped_lock lock(m_mutex);
  Json json = {{"id", m_id},
               {"status", "running"},
               {"cancellable", true},
               {"elapsed", util::seconds_since(m_started)},
               {"last_error", has_evidence ? report::or_null(m_last_error) : Json()},
               {"active", Json::array()}};
  if (m_progress.total > 0) {
    json.update({{"done", m_kept.graded() + m_progress.done},
                 {"total", m_kept.graded() + m_progress.total},
                 {"failed", m_kept.failed + m_progress.failed},
                 {"errors", m_progress.errors}});
  }
  for (const auto& [trial, active] : m_active) {
    Json& one = json["active"].emplace_back(active.phase);
    one["silent_seconds"] = util::seconds_since(active.heard);
    if (active.retry_reason.empty()) continue;
    one["retry"] = {{"seconds_to_wait", std::max(0.0, -util::seconds_since(active.retry_at))},
                    {"reason", has_evidence ? Json(active.retry_reason) : Json()}};
  }
  return json;
}

std::string LiveRun::frames_from(size_t& next) {
  const std::scoped_lock lock(m_mutex);
  std::string frames;
  for (next = std::max(next, m_dropped); next < m_dropped + m_frames.size(); ++next)
    frames += fmt::format("id: {}\n{}", next + 1, m_frames[next - m_dropped]);
  return frames;
}

}  // namespace datacharter::serve
