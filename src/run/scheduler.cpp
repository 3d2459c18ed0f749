#include "datacharter/run/scheduler.hpp"

#include "datacharter/analysis/scorecard.hpp"
#include "datacharter/govern/sharing.hpp"
#include "datacharter/util/resources.hpp"

namespace datacharter::run {

using namespace std::chrono_literals;

namespace {

constexpr size_t k_errors_that_mean_an_outage = 20;
// Each is a whole process, and its own model's limits are out of our sight.
constexpr size_t k_commands_at_once = 4;
// Each request in flight holds a copy of its prompt. This is some eight million tokens.
constexpr size_t k_prompt_bytes_at_once = size_t{32} << 20;
constexpr double k_progress_seconds = 0.1;
constexpr double k_grace_seconds = 0.4;

}  // namespace

Scheduler::Scheduler(std::vector<SampleQueue> queues, const TrialRunner& runner, Budget& budget, Options options)
    : m_queues(std::move(queues)), m_runner(runner), m_budget(budget), m_options(options) {
  for (SampleQueue& one : m_queues) release(one);
}

Scheduler::Lane& Scheduler::lane_of(const SampleQueue& queue) {
  agent::Agent* agent = queue.case_variant.agent;
  const auto found = std::ranges::find(m_lanes, agent->endpoint(), [](Lane& lane) { return lane.agent->endpoint(); });
  return found != m_lanes.end() ? *found : m_lanes.emplace_back(Lane{agent});
}

size_t Scheduler::ready() const {
  size_t count = 0;
  for (const Lane& lane : m_lanes) count += lane.ready.size();
  return count;
}

void Scheduler::release(SampleQueue& queue) {
  const size_t wanted = m_options.stop_early ? analysis::samples_to_decide(queue.settled, m_options.samples) : SIZE_MAX;
  for (; queue.under_way < wanted && !queue.waiting.empty(); ++queue.under_way) {
    lane_of(queue).ready.push_back({&queue, queue.waiting.front()});
    queue.waiting.erase(queue.waiting.begin());
  }
}

size_t Scheduler::most_in_flight(agent::Agent& agent) const {
  if (model::Endpoint* endpoint = agent.endpoint()) return endpoint->pacer().trials_wanted();
  if (m_options.jobs > 0) return m_options.jobs;
  return agent.kind() == agent::Agent::Kind::replay ? util::cores() + 1 : k_commands_at_once;
}

Scheduler::Lane* Scheduler::open_lane() {
  if (!m_stop_reason.empty() || m_cancellation.cancelled() || m_active.size() >= m_most_threads) return nullptr;
  const auto open = std::ranges::find_if(m_lanes, [&](const Lane& lane) {
    return !lane.ready.empty() && lane.active < most_in_flight(*lane.agent) &&
           m_active.size() * lane.ready.front().queue->case_variant.variant->system_prompt.size() <=
               k_prompt_bytes_at_once &&
           m_budget.affords(lane.ready.front().model(), m_in_flight);
  });
  return open == m_lanes.end() ? nullptr : &*open;
}

void Scheduler::add_thread() {
  try {
    m_workers.emplace_back([this](const std::stop_token& stop) { work(stop); });
  } catch (const std::system_error& error) {
    // The run goes on with the threads that it has.
    m_most_threads = m_workers.size();
    if (m_workers.empty()) m_stop_reason = fmt::format("cannot start a thread: {}", error.what());
  }
}

std::string Scheduler::run(const Observer& observer) {
  const auto started = util::Clock::now();
  auto shown = started;
  auto last_live = started;
  std::unique_lock lock(m_mutex);
  if (ready() > 0) m_stop_reason = m_budget.exhausted();
  while (!m_active.empty() || open_lane()) {
    if (!m_cancellation.cancelled()) last_live = util::Clock::now();
    if (util::seconds_since(last_live) > k_grace_seconds) break;
    const bool room = open_lane() != nullptr;
    // One at a time, since many servers drop connections that arrive in a burst.
    if (room && m_workers.size() == m_active.size()) add_thread();
    if (room) m_job_ready.notify_one();
    m_idle.wait_for(lock, room ? 250us : 5000us);

    if (util::seconds_since(shown) < k_progress_seconds) continue;
    shown = util::Clock::now();
    const size_t done = m_done.graded() + m_done.errors;
    const record::Progress progress{
        done,          done + m_active.size() + ready(), m_done.failed,
        m_done.errors, util::seconds_since(started),     {m_active.begin(), m_active.end()}};
    lock.unlock();
    observer.progress(progress);
    lock.lock();
  }
  return m_stop_reason;
}

std::vector<record::Tally> Scheduler::settled() {
  const std::scoped_lock lock(m_mutex);
  std::vector<record::Tally> tallies;
  for (const SampleQueue& queue : m_queues) tallies.push_back(queue.settled);
  return tallies;
}

bool Scheduler::has_stragglers() {
  const std::scoped_lock lock(m_mutex);
  return !m_active.empty();
}

void Scheduler::work(const std::stop_token& stop) {
  const util::Cancellation::Scope scope(m_cancellation);
  std::unique_lock lock(m_mutex);
  Lane* lane = nullptr;
  const auto can_start = [&] {
    lane = open_lane();
    return lane != nullptr;
  };
  while (m_job_ready.wait(lock, stop, can_start)) {
    const Job job = lane->ready.front();
    lane->ready.pop_front();
    if (model::Endpoint* endpoint = lane->agent->endpoint()) endpoint->pacer().set_backlog(lane->ready.size());
    ++lane->active;
    ++m_in_flight[job.model()];
    perform(job, lock);
    --m_in_flight[job.model()];
    --lane->active;
    if (m_active.empty()) m_idle.notify_one();
  }
}

void Scheduler::perform(const Job& job, std::unique_lock<std::mutex>& lock) {
  const CaseVariant& case_variant = job.queue->case_variant;
  std::string name = case_variant.source->id;
  if (m_queues.front().case_variant.variant != m_queues.back().case_variant.variant)
    name += fmt::format(" ({})", case_variant.variant->name);
  if (m_options.samples > 1 || job.sample > 1) name += fmt::format(" #{}", job.sample);
  const auto active = m_active.insert(m_active.end(), {name, "starting"});
  const auto report = [&](std::string doing) {
    const std::scoped_lock guard(m_mutex);
    active->doing = std::move(doing);
  };
  const auto earlier = job.queue->errored.find(job.sample);

  lock.unlock();
  try {
    const record::Trial trial = m_runner.run(case_variant, job.sample,
                                             earlier == job.queue->errored.end() ? nullptr : &earlier->second, report);
    lock.lock();
    settle(*job.queue, trial);
  } catch (const std::exception& error) {
    if (!lock.owns_lock()) lock.lock();
    if (!m_cancellation.cancelled()) m_stop_reason = error.what();
    m_cancellation.cancel();
  }
  m_active.erase(active);
}

void Scheduler::settle(SampleQueue& queue, const record::Trial& trial) {
  m_done.add(trial.verdict);
  queue.settled.add(trial.verdict);
  --queue.under_way;
  release(queue);
  if (queue.case_variant.agent->kind() == agent::Agent::Kind::replay) return;
  m_budget.add(queue.case_variant.variant->model, trial);
  if (!m_stop_reason.empty()) return;
  size_t& errors_in_a_row = lane_of(queue).errors_in_a_row;
  errors_in_a_row = trial.verdict == record::Verdict::error ? errors_in_a_row + 1 : 0;
  if (ready() == 0) return;
  // The reason goes into every report.
  const auto last_error = [&] {
    const record::Trial shared = govern::for_sharing(trial);
    return std::ranges::find(shared.checks, record::Verdict::error, &record::Check::verdict)->detail;
  };
  m_stop_reason =
      errors_in_a_row < k_errors_that_mean_an_outage
          ? m_budget.exhausted()
          : fmt::format("{} trials in a row ended in an error. Continue with --resume once it is mended. The last: {}",
                        errors_in_a_row, last_error());
}

}  // namespace datacharter::run
