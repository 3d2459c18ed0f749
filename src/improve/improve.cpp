#include "datacharter/improve/improve.hpp"

#include "datacharter/author/case_drafts.hpp"
#include "datacharter/author/review.hpp"
#include "datacharter/draft/draft_files.hpp"
#include "datacharter/experiment/experiment.hpp"
#include "proof.hpp"
#include "session_trials.hpp"

namespace datacharter::improve {

namespace {

constexpr long long k_usual_hold_out = 3;

std::string last_flag(const run::Session& session, const char* key) {
  const run::Flags& flags = session.request().flags;
  return flags.contains(key) ? flags.at(key).back() : "";
}

std::string latest_unfinished(const std::filesystem::path& root) {
  workspace::require_workspace(root);
  store::History history(root);
  for (const auto& [header, suites] : history.list()) {
    if (header.purpose() != record::Purpose::improve || header.status == record::Status::running ||
        !header.replay_of.empty())
      continue;
    if (header.status == record::Status::complete || history.load(header.id).pruned_reads) break;
    return header.id;
  }
  throw Error("there is no unfinished `improve` to resume.");
}

struct Split {
  std::vector<Example> examples;
  std::vector<const workspace::Case*> drafting;
  util::Strings held_out;
};

Split split_cases(const run::Session& session, const SessionTrials& trials) {
  const auto one_in =
      static_cast<size_t>(util::parse_integer(last_flag(session, k_hold_out)).value_or(k_usual_hold_out));
  Split split;
  for (const auto& [name, one] : trials.cases()) {
    if (is_held_out(one.id, one_in)) {
      split.held_out.push_back(name);
      continue;
    }
    const auto& cases = std::ranges::find(session.workspace().suites, one.suite, &workspace::Suite::name)->cases;
    const workspace::Case& source = *std::ranges::find(cases, one.id, &workspace::Case::id);
    split.drafting.push_back(&source);
    split.examples.push_back(
        {name, util::join(util::map(source.asks(), &workspace::Ask::question), " "), author::references_of(source)});
  }
  if (split.examples.empty())
    throw Error(
        "no case is left to draft from: each is held out, or needs --judge. Select more, or give --hold-out 0.");
  return split;
}

void open_writer_model(std::optional<draft::DraftingModel>& model, run::Session& session, const record::Plan& plan) {
  const std::string name = last_flag(session, k_draft_model);
  if (name.empty()) return;
  const workspace::Settings& settings = session.workspace().settings;
  run::Endpoints& endpoints = *session.models().endpoints;
  auto opened = run::open_drafting_model(endpoints, settings, name, name == plan.variants[0].model,
                                         plan.variants[0].system_prompt.size(), session.observer());
  model.emplace(draft::DraftingModel::Setup{name, std::move(opened), session.models().secrets(),
                                            workspace::state_folder(session.workspace().root) / "improve-replies.json",
                                            session.request().resume},
                settings, session.budget());
}

}  // namespace

run::Request request_for(run::Request request) {
  for (const char* key : {"compare_guides", "ablate"}) request.flags[key] = {"false"};
  if (request.flags.contains("model") && request.flags.at("model").size() > 1)
    throw Error("`improve` works for one --model at a time.");
  if (request.resume) request.resume_id = latest_unfinished(request.root);
  return request;
}

analysis::Improvement improve(run::Session& session) {
  const std::filesystem::path& root = session.workspace().root;
  const auto& say = session.observer().notice;
  draft::require_in_workspace(root, root / "guides" / workspace::k_drafts);
  GuideFiles files(root);
  SessionTrials trials(session, files);
  run::Evaluation& evaluation = trials.evaluation();
  Split split = split_cases(session, trials);
  analysis::Improvement result{.drafting_cases = split.examples.size(), .held_out_cases = split.held_out.size()};
  std::optional<draft::DraftingModel> model;
  open_writer_model(model, session, evaluation.planned().plan);
  const auto gives_away = [&session, drafting = split.drafting](const std::string& text) {
    return std::ranges::any_of(drafting, [&](const workspace::Case* one) {
      return author::gives_away(text, *one, session.data(), session.references());
    });
  };
  RuleWriter writer({std::move(split.examples), trials.current().guides, session.data().catalog(), gives_away,
                     model ? &*model : nullptr});

  evaluation.begin();
  try {
    say(fmt::format("drafting from {}, with {} held out.", util::count_of(result.drafting_cases, "case"),
                    result.held_out_cases));
    const Proven proven = find_rules(writer, trials, say);
    if (!proven.rules.empty() && !split.held_out.empty()) {
      say("measuring on the held-out cases.");
      result.held_out = measure(proven.rules, split.held_out, trials);
    }
    result.drafting = proven.effect;
    result.findings = writer.findings();
    result.edits = files.edits_for(proven.rules);
  } catch (const RunStopped&) {
    // Its header says why.
  } catch (const std::runtime_error& error) {
    if (!util::cancelled()) evaluation.planned().header.stop_reason = error.what();
  }

  record::Run run = evaluation.end();
  result.errors = trials.errors();
  if (run.header.status != record::Status::interrupted && run.header.stop_reason.empty())
    run.header.status = result.errors.empty() ? record::Status::complete : record::Status::incomplete;
  experiment::finish_run(session.history(), run, session.workspace().settings, say);
  result.run = run.header;
  result.trials = static_cast<size_t>(std::ranges::count(run.trials, false, &record::Trial::reused));
  result.usage = analysis::score(run).usage;
  if (!result.is_finished()) result.edits.clear();
  if (!model) return result;
  result.usage += model->usage();
  if (run.header.status == record::Status::complete) model->finish();
  if (result.is_finished() && !model->last_fault().empty())
    say("a request to the drafting model failed: " + model->last_fault());
  return result;
}

}  // namespace datacharter::improve
