#include <nlohmann/json.hpp>

#include "baseline_choice.hpp"
#include "datacharter/analysis/baseline.hpp"
#include "datacharter/analysis/run_diff.hpp"
#include "datacharter/experiment/experiment.hpp"
#include "datacharter/record/json.hpp"
#include "datacharter/run/selection.hpp"
#include "datacharter/util/error.hpp"
#include "datacharter/util/hash.hpp"

namespace datacharter::experiment {

using util::member;

namespace {

struct Part {
  std::string file;
  record::Run run;

  const record::Shard& shard() const { return *run.plan.shard; }
};

Part read_part(const std::string& file) {
  const Json report = read_report(file);
  const Json& stored = member(report, "shard");
  if (!stored.is_object()) throw Error("{} is not the --json report of a run with --shard.", file);
  try {
    Part part{file, {stored.at("header").get<record::RunHeader>(), stored.at("plan").get<record::Plan>()}};
    for (const Json& one : stored.at("trials")) {
      record::Trial& trial = part.run.trials.emplace_back(one.get<record::Trial>());
      one.at("turns").get_to(trial.transcript.turns);
      one.at("judge_turns").get_to(trial.transcript.judge_turns);
    }
    if (!part.run.plan.shard || part.run.plan.variants.empty()) throw Error("it has no plan");
    analysis::score(part.run);
    return part;
  } catch (const std::exception&) {
    throw Error("{} is damaged, or was written by a newer datacharter.", file);
  }
}

std::string difference(const record::Run& a, const record::Run& b) {
  analysis::InputChanges changed = analysis::compare_inputs(a, b);
  const auto gate = [](const record::Run& run) {
    return run.header.baseline ? run.header.baseline->run + (run.header.baseline->gated ? " gated" : "") : "";
  };
  if (a.plan.shard->count != b.plan.shard->count) return "the number of shards";
  if (a.plan.shard->whole != b.plan.shard->whole) return "their suites, or the cases selected";
  if (changed.data) return "their data";
  if (changed.agents || a.header.replay_of != b.header.replay_of) return "their models, parameters or comparisons";
  if (!changed.docs.empty()) return "their docs";
  if (changed.prompts) return "their guides or charter";
  if (changed.samples || changed.judge) return "--samples or the judge";
  if (gate(a) != gate(b)) return "their baseline";
  if (!a.header.commit.empty() && !b.header.commit.empty() && a.header.commit != b.header.commit)
    return "their git commit";
  // Each machine may have a server of its own.
  std::erase(changed.conditions, record::Condition::endpoint);
  return util::join(changed.condition_names());
}

void require_whole(const std::vector<Part>& parts) {
  std::map<int, const Part*> by_index;
  for (const Part& part : parts) {
    if (const std::string what = difference(parts[0].run, part.run); !what.empty())
      throw Error("{} and {} are not shards of one run: they differ in {}.", parts[0].file, part.file, what);
    if (const auto [other, is_new] = by_index.emplace(part.shard().index, &part); !is_new)
      throw Error("{} and {} are both shard {}/{}.", other->second->file, part.file, part.shard().index,
                  part.shard().count);
  }
  util::Strings missing;
  for (int index = 1; index <= std::min(parts[0].shard().count, run::k_most_shards); ++index) {
    if (!by_index.contains(index)) missing.push_back(fmt::format("{}/{}", index, parts[0].shard().count));
  }
  if (!missing.empty())
    throw Error("{} missing: {}.", missing.size() == 1 ? "a shard is" : "shards are", util::join(missing));
}

void add_part(record::Run& whole, record::Run part) {
  record::RunHeader& header = whole.header;
  header.started = std::min(header.started, part.header.started);
  header.seconds = std::max(header.seconds, part.header.seconds);
  if (part.header.status != record::Status::complete) header.status = record::Status::incomplete;
  if (header.stop_reason.empty()) header.stop_reason = part.header.stop_reason;
  std::ranges::copy_if(part.header.notes, std::back_inserter(header.notes),
                       [known = header.notes](const auto& note) { return !util::has(known, note); });
  // A threshold that only one shard was given is still a gate.
  whole.plan.threshold = std::max(whole.plan.threshold, part.plan.threshold);
  for (record::PlannedSuite& suite : part.plan.suites) {
    const auto same = std::ranges::find(whole.plan.suites, suite.name, &record::PlannedSuite::name);
    if (same == whole.plan.suites.end()) {
      whole.plan.suites.push_back(std::move(suite));
    } else {
      std::ranges::move(suite.cases, std::back_inserter(same->cases));
    }
  }
  std::ranges::move(part.trials, std::back_inserter(whole.trials));
}

}  // namespace

record::Run merge_shards(const std::filesystem::path& root, const util::Strings& files, std::optional<double> threshold,
                         const std::function<void(const std::string&)>& notice) {
  workspace::require_workspace(root);
  const workspace::Settings settings = workspace::load_settings(root);
  std::vector<Part> parts;
  for (const auto& file : files) parts.push_back(read_part(file));
  require_whole(parts);
  std::ranges::sort(parts, {}, [](const Part& part) { return part.shard().index; });

  const util::Strings ids = util::map(parts, [](const Part& part) { return part.run.header.id; });
  std::vector<record::BaselineChange> changes;
  for (const Part& part : parts) {
    if (part.run.header.baseline) changes.push_back(*part.run.header.baseline);
  }
  record::Run whole = std::move(parts[0].run);
  if (!changes.empty()) whole.header.baseline = analysis::merge_changes(changes);
  if (whole.header.status != record::Status::complete) whole.header.status = record::Status::incomplete;
  for (Part& part : std::span(parts).subspan(1)) add_part(whole, std::move(part.run));
  std::ranges::sort(whole.plan.suites, {}, &record::PlannedSuite::name);
  for (record::PlannedSuite& suite : whole.plan.suites)
    std::ranges::sort(suite.cases, {}, &record::PlannedCase::position);
  // The same shards make the same run, however often they are merged.
  whole.header.id = util::hash(ids).substr(0, ids[0].size());
  whole.header.filtered = whole.plan.shard->filtered;
  whole.plan.shard.reset();
  if (threshold) whole.plan.threshold = threshold;

  store::History history(root);
  for (const auto& [stored, suites] : history.list()) {
    if (stored.id != whole.header.id) continue;
    whole.header.regressions = stored.regressions;
    if (stored.status != record::Status::complete) break;
    notice(fmt::format("these shards were merged before, as run {}.", stored.id));
    whole.header = stored;
    return whole;
  }
  record::RunHeader running = whole.header;
  running.status = record::Status::running;
  history.begin(running, whole.plan);
  for (const record::Trial& trial : whole.trials) history.add(running.id, trial);
  finish_run(history, whole, settings, notice);
  return history.load(running.id);
}

}  // namespace datacharter::experiment
