#include <nlohmann/json.hpp>

#include "results.hpp"
#include "routes.hpp"

namespace datacharter::serve {

namespace {

constexpr int k_most_streams = 8;
constexpr size_t k_most_stream_bytes = size_t{16} << 20;
constexpr double k_most_stream_seconds = 600;
constexpr size_t k_largest_count = 1'000'000'000;

Results results_for(const Call& call) {
  return {call.root(), call.disclosure()};
}

net::Outgoing get_runs(const Call& call) {
  return json_reply(results_for(call).list(query_count(call.request, "offset", 0, k_largest_count),
                                           query_count(call.request, "limit", 50, 1000)));
}

net::Outgoing launch(const Call& call, RunRequest run_request) {
  const auto live = call.service.launcher.start(std::move(run_request));
  return json_reply({{"id", live->await_id()}, {"notices", live->notices()}}, 202);
}

net::Outgoing post_run(const Call& call) {
  return launch(call, read_order(call.service.base, fields_of(call.request, order_fields())));
}

net::Outgoing resume_run(const Call& call) {
  const record::Run stored = results_for(call).load(call.parts[0]);
  const record::RunHeader& header = stored.header;
  if (stored.pruned_reads) throw Rejection(410, "retention has removed this run's transcripts, so it cannot go on.");
  if (!header.is_resumable())
    throw Rejection(409, "only an interrupted or incomplete run can be resumed, and not a replay or an experiment.");
  RunRequest run_request{call.service.base};
  if (!run_request.request.replay.empty())
    throw Rejection(422, "a server that replays a recording cannot resume a run.");
  run_request.request.resume = true;
  run_request.request.resume_id = header.id;
  // Trials that ended in an error are asked again.
  run_request.kept = finished_trials(stored);
  run_request.kept.errors = 0;
  return launch(call, std::move(run_request));
}

net::Outgoing cancel_run(const Call& call) {
  const std::string id = results_for(call).resolve(call.parts[0]);
  const auto live = call.service.launcher.find(id);
  if (!live || live->has_ended())
    throw Rejection(409, fmt::format("run {} has ended, or belongs to another process, which must stop it.", id));
  live->cancellation().cancel();
  return json_reply({{"id", id}}, 202);
}

/// A run of another process shows only what it has stored.
Json progress_of(const std::filesystem::path& root, report::Disclosure disclosure, const std::string& id,
                 LiveRun* live) {
  Json progress = live && !live->has_ended() ? live->progress(disclosure) : Json::object();
  if (progress.contains("total")) return progress;
  Json stored = Results(root, disclosure).progress(id);
  stored.update(progress);
  return stored;
}

net::Outgoing get_progress(const Call& call) {
  const std::string id = results_for(call).resolve(call.parts[0]);
  return json_reply(progress_of(call.root(), call.disclosure(), id, call.service.launcher.find(id).get()));
}

net::Outgoing get_events(const Call& call) {
  Service& service = call.service;
  const std::string id = results_for(call).resolve(call.parts[0]);
  const size_t first = query_count(call.request, "after", 0, k_largest_count);
  const bool is_full = ++service.streams > k_most_streams;
  const std::shared_ptr<Service> seat(&service, [](Service* left) { --left->streams; });
  if (is_full) throw Rejection(429, fmt::format("{} live streams are open already.", k_most_streams));

  const auto stream = [seat, id, first](const auto& send) {
    const auto opened = util::Clock::now();
    size_t next = first;
    for (size_t sent = 0; sent < k_most_stream_bytes && util::seconds_since(opened) < k_most_stream_seconds;) {
      const auto live = seat->launcher.find(id);
      const Json progress = progress_of(seat->base.root, report::Disclosure::evidence, id, live.get());
      const bool ended = util::text_of(progress, "status") != "running";
      std::string frames =
          ": heartbeat\n\n" + (live ? live->frames_from(next) : "") + event_frame("progress", progress);
      if (ended)
        frames += event_frame(
            "end", {{"status", progress["status"]}, {"failure", report::or_null(live ? live->failure() : "")}});
      if (!send(frames) || ended) return;
      sent += frames.size();
      util::pause_for(live && !live->has_ended() ? 0.2 : 1);
    }
  };
  return {.content_type = "text/event-stream", .headers = {{"X-Accel-Buffering", "no"}}, .stream = stream};
}

}  // namespace

std::vector<Route> run_routes() {
  using enum Scope;
  return {
      {"GET", "/runs", read, get_runs},
      {"GET", "/runs/{id}", read, [](const Call& call) { return json_reply(results_for(call).view(call.parts[0])); }},
      {"GET", "/runs/{id}/progress", read, get_progress},
      {"GET", "/runs/{id}/diff/{later}", read,
       [](const Call& call) { return json_reply(results_for(call).diff(call.parts[0], call.parts[1])); }},
      {"GET", "/accuracy", read, [](const Call& call) { return json_reply(results_for(call).accuracy()); }},

      {"GET", "/runs/{id}/tasks/{case}/transcript", query,
       [](const Call& call) { return json_reply(results_for(call).transcripts(call.parts[0], call.parts[1])); }},
      {"GET", "/runs/{id}/tasks/{case}/setup-log", query,
       [](const Call& call) { return json_reply(results_for(call).log(call.parts[0], call.parts[1], "setup")); }},
      {"GET", "/runs/{id}/tasks/{case}/teardown-log", query,
       [](const Call& call) { return json_reply(results_for(call).log(call.parts[0], call.parts[1], "teardown")); }},
      {"GET", "/runs/{id}/artifacts", query,
       [](const Call& call) { return json_reply(results_for(call).artifacts(call.parts[0])); }},
      {"GET", "/runs/{id}/artifacts/{name}", query,
       [](const Call& call) { return results_for(call).artifact(call.parts[0], call.parts[1]); }},
      {"GET", "/runs/{id}/export", query, [](const Call& call) { return results_for(call).zip(call.parts[0]); }},
      {"GET", "/runs/{id}/events", query, get_events},

      {"POST", "/runs", admin, post_run},
      {"POST", "/runs/{id}/cancel", admin, cancel_run},
      {"POST", "/runs/{id}/resume", admin, resume_run},
  };
}

}  // namespace datacharter::serve
