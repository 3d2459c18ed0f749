#include "bench/runner.hpp"

#include <thread>

#include "datacharter/util/clock.hpp"
#include "datacharter/util/error.hpp"

namespace datacharter::bench {

Model::Model(const Workload& workload)
    : m_endpoint([this, milliseconds = workload.call_milliseconds, most = workload.most_at_once](
                     const test::Request& request) { return answer(request, milliseconds, most); },
                 300) {
  m_endpoint.stop_recording();
}

test::Response Model::answer(const test::Request& request, int milliseconds, int most_at_once) {
  if (++m_serving > most_at_once && most_at_once > 0) {
    ++m_refused;
    --m_serving;
    return test::failure(429, "Rate limit reached", {{"Retry-After", "1"}});
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
  int none = 0;
  m_first_wave.compare_exchange_strong(none, m_serving);
  ++m_answered;
  --m_serving;
  test::Response response = test::obedient(request);
  // Inspect AI refuses a completion without these. Parsing it again would take time from the program being timed.
  response.body = util::replace_all(response.body, R"("usage":{)", R"("model":"bench","usage":{"total_tokens":110,)");
  return response;
}

void Model::reset() {
  while (m_serving > 0) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  m_first_wave = 0;
  m_answered = 0;
  m_refused = 0;
}

Contender datacharter_at(const std::string& name, const std::string& program) {
  const auto prepare = [program](const test::Folder& folder, const std::vector<Case>& cases) {
    write_suite(folder, cases);
    return util::Strings{program, "eval", folder.path().string(), "--threshold", "1"};
  };
  return {name, prepare};
}

Runner::Runner(Contender contender, const Workload& workload, Model& model)
    : m_contender(std::move(contender)),
      m_model(model),
      m_cases(write_orders(m_folder, workload)),
      m_command(m_contender.prepare(m_folder, m_cases)) {
  m_contender.environment.insert(
      {{"OPENAI_BASE_URL", model.address()}, {"OPENAI_API_KEY", "bench"}, {"HOME", m_folder.path().string()}});
}

bool Runner::can_run(const Workload& workload) const {
  return !m_stopped && (m_contender.only_for.empty() || util::has(m_contender.only_for, workload.name));
}

Runner::Run Runner::run() {
  util::Strings command = m_command;
  const int limit = m_contender.most_seconds;
  if (limit > 0) command.insert(command.begin(), {"timeout", "--foreground", "--signal=KILL", std::to_string(limit)});
  m_model.reset();
  const auto started = util::Clock::now();
  Run result = {test::Process(command, m_contender.environment).wait(), util::seconds_since(started)};
  m_has_run = true;
  m_stopped = limit > 0 && result.seconds >= limit;
  return result;
}

void Runner::fail(const std::string& fault, const test::Exit& exit) const {
  throw Error("{} {}. It made {} of {} model calls, and exited with {}:\n{}{}", name(), fault, m_model.answered(),
              m_cases.size() * k_calls_in_a_trial, exit.status, exit.out, exit.err);
}

std::optional<Timing> Runner::time(const Workload& workload) {
  if (workload.after.empty()) {
    std::filesystem::remove_all(m_folder.path(".datacharter"));
  } else if (!m_has_run) {
    run();
  }
  if (m_stopped) return std::nullopt;
  const auto [exit, seconds] = run();
  if (m_stopped) return std::nullopt;
  if (exit.status != 0 || m_model.answered() != m_cases.size() * k_calls_in_a_trial)
    fail("failed " + workload.name, exit);
  return Timing{seconds, exit.peak_megabytes};
}

void Runner::prove_gate(const Contender& contender) {
  const Workload workload = {"gate", 2, 1000};
  Model model(workload);
  Runner runner(contender, workload, model);
  runner.m_cases.back().total = runner.m_cases.front().total;
  runner.m_command = contender.prepare(runner.m_folder, runner.m_cases);
  const test::Exit exit = runner.run().exit;
  if (model.answered() != workload.cases * k_calls_in_a_trial) runner.fail("did not run the cases", exit);
  if (exit.status == 0) runner.fail("let a wrong answer pass", exit);
}

}  // namespace datacharter::bench
