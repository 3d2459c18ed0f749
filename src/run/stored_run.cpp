#include "stored_run.hpp"

#include "datacharter/analysis/run_diff.hpp"
#include "datacharter/util/secrets.hpp"

namespace datacharter::run {

using record::Status;

namespace {

std::string obstacle_to_resuming(const record::Run& stored, const record::Run& planned) {
  const analysis::InputChanges changed = analysis::compare_inputs(stored, planned);
  const auto is_ruling = [](const record::Check& check) {
    return check.type == "judge" && check.verdict != record::Verdict::error;
  };
  const bool has_ruled = std::ranges::any_of(
      stored.trials, [&](const auto& trial) { return std::ranges::any_of(trial.checks, is_ruling); });
  if (changed.data) return "the data";
  if (changed.suites) return "a suite";
  if (changed.samples || changed.variants) return "--samples, or what is compared,";
  if (changed.judge && (has_ruled || stored.plan.judge_model.empty() || planned.plan.judge_model.empty()))
    return "the judge";
  if (!changed.docs.empty()) return "the description of " + changed.docs[0].name();
  if (changed.prompts) return "a guide or the charter";
  return changed.reuse_keys ? "the endpoint, the model, the agent, their settings or the charter" : "";
}

}  // namespace

record::Run find_unfinished(store::History& history) {
  // A run that got nowhere, as after a typo, must not hide one with paid work in it, nor outlive a complete run.
  std::optional<record::Run> without_work;
  bool superseded = false;
  for (const auto& [header, suites] : history.list()) {
    superseded = superseded || (header.status == Status::complete && header.measures_workspace() && !header.filtered);
    if (superseded && without_work && header.status == Status::complete) break;
    if (!header.is_resumable()) continue;
    record::Run run = history.load(header.id);
    if (run.pruned_reads) continue;
    const auto is_work = [](const record::Trial& trial) {
      return trial.verdict != record::Verdict::error || trial.seconds > 0;
    };
    if (std::ranges::any_of(run.trials, is_work)) return run;
    if (!without_work && !superseded) without_work = std::move(run);
  }
  if (!without_work) throw Error("there is no unfinished run to resume.");
  return std::move(*without_work);
}

Flags lasting_flags(const Request& request, const Models& models) {
  Flags flags = request.flags;
  std::erase_if(flags, [](const auto& flag) { return util::is_one_of(flag.first, {"max_tokens", "max_cost"}); });
  std::erase_if(flags["param"], [](const std::string& text) {
    return !util::secrets_in(text.substr(0, text.find('=')), text.substr(text.find('=') + 1)).empty();
  });
  flags["model"] = models.agent_names;
  for (const auto& file : request.proposals) flags["with_guide"].push_back(std::filesystem::absolute(file).string());
  if (request.local) flags["local"] = {};
  if (request.reuse) flags["reuse"] = {};
  if (models.outside) flags["outside_agent"] = {};

  return flags;
}

void inherit_flags(Request& request, const Flags& stored) {
  if (stored.contains("outside_agent") == request.agent.command_or_url.empty()) {
    throw Error(stored.contains("outside_agent")
                    ? "that run was of an outside agent, whose command is never stored. Give --agent again."
                    : "that run was of the built-in agent. Leave --agent out.");
  }

  request.local = request.local || stored.contains("local");
  request.reuse = request.reuse || stored.contains("reuse");
  for (const auto& [key, values] : stored) {
    if (key == "with_guide" && request.proposals.empty()) request.proposals = values;
    if (key == "with_guide" || (key == "model" && request.flags.contains(key))) continue;
    // Of two values, the later wins.
    util::Strings& given = request.flags[key];
    given.insert(given.begin(), values.begin(), values.end());
  }
}

void require_same_inputs(const record::Run& stored, const record::Run& planned) {
  // Up to 0.3, a refused parameter was dropped or changed, and only a note says so.
  for (const std::string& note : stored.header.notes) {
    if (util::contains_any(
            note, {"so temperature was left out", "so top_p was left out", "so reasoning_effort was set to none"}))
      throw Error("cannot resume run {}: its trials were not asked as new ones would be. {} Start a new run.",
                  stored.header.id, note);
  }
  const std::string changed = obstacle_to_resuming(stored, planned);
  if (changed.empty()) return;
  throw Error(
      "cannot resume run {}: {} changed since. Undo that, or start a new run with --reuse, which keeps the trials that "
      "still hold.",
      stored.header.id, changed);
}

util::Strings require_repeatable(const record::Run& repeated, const record::Run& planned) {
  const auto refuse = [&](const std::string& what) {
    throw Error("cannot repeat the cases of run {}: {} changed since. Undo that, or start from a new run.",
                repeated.header.id, what);
  };
  const analysis::InputChanges changed = analysis::compare_inputs(repeated, planned);
  if (changed.data) refuse("the data");
  for (const auto& suite : planned.plan.suites) {
    if (!util::has(util::map(repeated.plan.suites, &record::PlannedSuite::ref), suite.ref))
      refuse("suite " + suite.name);
  }
  return changed.condition_names();
}

}  // namespace datacharter::run
