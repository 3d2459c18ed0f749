#include "datacharter/serve/launcher.hpp"

#include <nlohmann/json.hpp>

#include "datacharter/experiment/experiment.hpp"
#include "datacharter/run/variants.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/random.hpp"
#include "editor.hpp"

namespace datacharter::serve {

namespace fs = std::filesystem;

namespace {

constexpr size_t k_most_in_flight = 2;
constexpr size_t k_runs_remembered = 8;
constexpr size_t k_most_cases = 5000;
constexpr size_t k_most_names = 200;
constexpr size_t k_most_proposals = 20;
constexpr size_t k_most_preamble_bytes = 20'000;
// Guides reach the agent in name order, and this sorts before any letter or digit.
constexpr const char* k_preamble = "(preamble).md";

void read_settings_into(run::Flags& flags, const Json& fields) {
  for (const workspace::SettingSpec& spec : workspace::setting_specs()) {
    const auto value = scalar_field(fields, spec.key);
    if (!value) continue;
    try {
      workspace::Settings trial;
      spec.assign(trial, *value);
    } catch (const Error& error) {
      throw Rejection(400, fmt::format("'{}': {}", spec.key, error.what()));
    }
    flags[spec.key] = {*value};
  }
}

std::map<std::string, std::string> read_proposals(const fs::path& root, const Json& fields) {
  std::map<std::string, std::string> proposals;
  const auto add = [&](const std::string& name, std::string text) {
    if (!proposals.emplace(name, std::move(text)).second) throw Rejection(400, name + " is proposed twice.");
  };
  for (const auto& name : names_field(fields, "doc_ids", k_most_proposals))
    add(name, EditedFile(root, "guides", name, EditedFile::Stage::draft).read());
  const Json& guides = util::member(fields, "guides");
  if (!guides.is_null() && (!guides.is_object() || guides.size() > k_most_proposals))
    throw Rejection(400, fmt::format("'guides' must map at most {} file names to their text.", k_most_proposals));
  for (const auto& [name, text] : guides.items()) {
    check_file_name("guides", name);
    add(name, text_field(guides, name, k_most_file_bytes));
  }
  if (const std::string preamble = text_field(fields, "prompt_preamble", k_most_preamble_bytes);
      !util::trim(preamble).empty())
    add(k_preamble, preamble);
  return proposals;
}

/// Runs on the calling thread, and tells `live` how it went whatever happens.
void conduct(RunRequest run_request, LiveRun& live, std::optional<util::FileLock> place) {
  const util::Cancellation::Scope scope(live.cancellation());
  // Resuming reads a proposal's files again, so they stay until there is nothing to resume.
  const fs::path folder = workspace::state_folder(run_request.request.root) / "proposals" / util::random_token();
  std::string id;
  std::atomic<bool> resumable = false;
  // The first sign of life shows that the run is in the history.
  const auto emit = [&](const auto& news) {
    resumable = true;
    live.begin(id);
    live.note(news);
  };
  const run::Observer observer{.notice = [&](const std::string& notice) { live.note(notice); },
                               .status = [](const std::string& /*status*/) {},
                               .progress = emit,
                               .confirm = [](const std::string& /*question*/) { return false; },
                               .event = emit,
                               .starting = [&](const std::string& run) { id = run; }};
  // Outlives the end, since it may have to wait for a cancelled trial.
  std::optional<run::Session> session;
  std::string failure;
  try {
    for (const auto& [name, text] : run_request.proposals) {
      util::prepare_to_write(folder / name);
      util::write_file(folder / name, text);
      run_request.request.proposals.push_back(folder / name);
    }
    resumable = experiment::evaluate(session.emplace(std::move(run_request.request), observer)).header.is_resumable();
    live.begin(id);
  } catch (const run::BadProposal& error) {
    failure = error.reason();
  } catch (const std::exception& error) {
    failure = error.what();
  }
  // The caller knows a proposal by its name, and not by where it was put.
  failure = util::replace_all(failure, (folder / "").string(), "");
  std::error_code ignored;
  if (!resumable) fs::remove_all(folder, ignored);
  if (!failure.empty()) session.reset();
  place.reset();
  live.end(failure);
}

}  // namespace

const util::Strings& order_fields() {
  static const util::Strings fields = {"suites",          "task_ids",   "tags",     "doc_ids", "guides",
                                       "prompt_preamble", "samples",    "judge",    "ablate",  "compare_guides",
                                       "compare_docs",    "stop_early", "threshold"};
  return fields;
}

RunRequest read_order(const run::Request& base, const Json& fields) {
  RunRequest run_request{base, read_proposals(base.root, fields)};
  run_request.request.suites = names_field(fields, "suites", k_most_names);
  run_request.request.cases = names_field(fields, "task_ids", k_most_cases);
  run_request.request.tags = names_field(fields, "tags", k_most_names);
  // To the runner, no filter means everything, which is not what an empty choice means.
  for (const char* key : {"suites", "task_ids", "tags"}) {
    if (util::member(fields, key) == Json::array())
      throw Rejection(400, fmt::format("'{}' is empty. Leave it out to run everything.", key));
  }
  read_settings_into(run_request.request.flags, fields);
  return run_request;
}

Launcher::~Launcher() {
  for (const Launched& run : m_runs) run.live->cancellation().cancel();
}

std::shared_ptr<LiveRun> Launcher::start(RunRequest run_request) {
  auto place = store::History(run_request.request.root).claim_place(k_most_in_flight);
  if (!place) {
    throw Rejection(409, fmt::format("{} runs are in flight in this workspace. Wait for one to end, or cancel it.",
                                     k_most_in_flight));
  }
  auto live = std::make_shared<LiveRun>(run_request.request.root, run_request.kept);
  auto thread = std::async(std::launch::async,
                           [live, run_request = std::move(run_request), place = std::exchange(place, {})]() mutable {
                             conduct(std::move(run_request), *live, std::exchange(place, {}));
                           });
  const std::string id = live->await_id();

  const std::scoped_lock lock(m_mutex);
  m_runs.push_front({id, live, std::move(thread)});
  size_t seen = 0;
  m_runs.remove_if([&](const Launched& run) {
    return ++seen > k_runs_remembered && run.thread.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  return live;
}

std::shared_ptr<LiveRun> Launcher::find(const std::string& id) {
  const std::scoped_lock lock(m_mutex);
  const auto found = std::ranges::find(m_runs, id, &Launched::id);
  return found == m_runs.end() ? nullptr : found->live;
}

}  // namespace datacharter::serve
