#include "datacharter/run/plan.hpp"

#include "datacharter/agent/prompt.hpp"
#include "datacharter/data/duck.hpp"
#include "datacharter/util/hash.hpp"

namespace datacharter::run {

namespace {

std::string what_changed(const record::Run& stored, const record::Plan& plan, const std::string& fingerprint) {
  const record::Plan& was = stored.plan;
  if (stored.header.fingerprint != fingerprint) return "the data";
  const auto refs = [](const record::Plan& of) {
    return util::map(of.suites, [](const auto& suite) { return suite.ref + std::to_string(suite.cases.size()); });
  };
  if (refs(was) != refs(plan)) return "a suite";
  if (was.samples != plan.samples || was.variants.size() != plan.variants.size())
    return "--samples or --compare-guides";
  const auto is_ruling = [](const record::Check& check) {
    return check.type == "judge" && check.verdict != record::Verdict::error;
  };
  const bool has_ruled = std::ranges::any_of(
      stored.trials, [&](const auto& trial) { return std::ranges::any_of(trial.checks, is_ruling); });
  if (was.judge_model.empty() != plan.judge_model.empty() || (has_ruled && was.judge_model != plan.judge_model))
    return "the judge";
  if (was.variants[0].system_prompt != plan.variants[0].system_prompt) return "a guide or the charter";
  const auto inputs = [](const record::Plan& of) { return util::map(of.variants, &record::Variant::inputs); };
  return inputs(was) == inputs(plan) ? "" : "the endpoint, the model, its settings or the charter";
}

}  // namespace

record::Plan make_plan(const workspace::Workspace& workspace, const std::vector<SelectedSuite>& selection,
                       const data::GovernedData& data, const Models& models) {
  const workspace::Settings& settings = workspace.settings;
  record::Plan plan{.samples = settings.samples,
                    .threshold = settings.threshold,
                    .judge_model = models.judge_name,
                    .tables = util::map(data.catalog().relations(), &data::Relation::name)};
  for (const auto& [suite, cases] : selection) {
    record::PlannedSuite& planned = plan.suites.emplace_back(record::PlannedSuite{suite->name, suite->ref});
    for (const workspace::Case* one : cases) {
      planned.cases.push_back({one->id, one->question, fmt::format("{}:{}", one->where.file, one->where.line),
                               one->expected_answer, one->needs_judge() && !settings.judge});
    }
  }
  plan.variants.push_back({"guides", models.agent_name});
  for (const auto& guide : workspace.guides) plan.variants[0].guides.push_back({guide.name, guide.text});
  if (settings.compare_guides) {
    if (workspace.guides.empty()) {
      throw Error("--compare-guides needs a guide, or any lift would be noise. Write one as {}.",
                  (workspace.root / "guides/NAME.md").string());
    }
    plan.variants.push_back({"no-guides", models.agent_name});
    plan.contrasts.push_back({"guides", plan.variants[0].name, plan.variants[1].name});
  }
  for (auto& variant : plan.variants) variant.system_prompt = agent::system_prompt(data, variant.guides);
  return plan;
}

void hash_inputs(record::Plan& plan, const workspace::Workspace& workspace, const agent::Tools& tools,
                 const Models& models, const std::string& fingerprint) {
  const std::string identity = models.agent->identity();
  if (identity.empty()) return;
  util::Strings parts = {"",
                         identity,
                         tools.definitions(),
                         workspace.charter.rules_hash,
                         fingerprint,
                         fmt::format("{} {}", workspace.settings.max_turns, workspace.settings.query_timeout),
                         data::engine_version()};
  for (auto& variant : plan.variants) {
    parts[0] = variant.system_prompt;
    variant.inputs = util::hash(parts);
  }
}

Flags lasting_flags(const Request& request, const Models& models) {
  Flags flags = request.flags;
  std::erase_if(flags, [](const auto& flag) { return util::is_one_of(flag.first, {"max_tokens", "max_cost"}); });
  std::erase_if(flags["param"],
                [](const std::string& text) { return model::is_secret_name(text.substr(0, text.find('='))); });
  flags["model"] = {models.agent_name};
  if (request.local) flags["local"] = {};
  if (request.reuse) flags["reuse"] = {};
  return flags;
}

void inherit_flags(Request& request, const Flags& stored) {
  request.local = request.local || stored.contains("local");
  request.reuse = request.reuse || stored.contains("reuse");
  for (const auto& [key, values] : stored) {
    // Of two values, the later wins.
    util::Strings& given = request.flags[key];
    given.insert(given.begin(), values.begin(), values.end());
  }
}

void require_same_inputs(const record::Run& stored, const record::Plan& plan, const std::string& fingerprint) {
  const std::string changed = what_changed(stored, plan, fingerprint);
  if (changed.empty()) return;
  throw Error(
      "cannot resume run {}: {} changed since. Undo that, or start a new run with --reuse, which keeps the trials that "
      "still hold.",
      stored.header.id, changed);
}

model::ConversationKey conversation_key(const record::Variant& variant, const std::string& suite,
                                        const record::PlannedCase& one, int sample) {
  return {one.question, util::hash(util::map(variant.guides, &record::Variant::Guide::text)), sample,
          suite + "/" + one.id};
}

}  // namespace datacharter::run
