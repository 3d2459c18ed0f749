#include "datacharter/improve/improve.hpp"

#include "datacharter/analysis/trends.hpp"
#include "datacharter/author/case_drafts.hpp"
#include "datacharter/author/review.hpp"
#include "datacharter/draft/draft_files.hpp"
#include "datacharter/draft/protected_text.hpp"
#include "datacharter/experiment/experiment.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/unicode.hpp"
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

util::Strings selected_cases(run::Request request) {
  const workspace::Workspace workspace = workspace::load_workspace(request.root);
  if (request.failed_only) {
    store::History history(request.root);
    const auto failures =
        analysis::latest_failures(history.list(), [&](const std::string& id) { return history.load(id); });
    request.only.emplace(failures.begin(), failures.end());
  }
  util::Strings names;
  for (const auto& [suite, cases] : run::select_cases(workspace, request)) {
    for (const workspace::Case* one : cases) names.push_back(suite->name + "/" + one->id);
  }
  return names;
}

struct NamedCase {
  const workspace::Case* source;
  Example example;
  bool is_selected;
};

std::vector<NamedCase> named_cases(const run::Session& session, const SessionTrials& trials) {
  const run::Flags& flags = session.request().flags;
  std::vector<NamedCase> all;
  for (const auto& [name, one] : trials.cases()) {
    const auto& cases = std::ranges::find(session.workspace().suites, one.suite, &workspace::Suite::name)->cases;
    const workspace::Case& source = *std::ranges::find(cases, one.id, &workspace::Case::id);
    all.push_back({&source,
                   {name, util::join(util::map(source.asks(), &workspace::Ask::question), " "),
                    util::map(author::references_of(source), sql::without_comments)},
                   !flags.contains(k_selected) || util::has(flags.at(k_selected), one.suite + "/" + one.id)});
  }
  return all;
}

/// Cases ask the same question if they have the same words, or the same references.
std::map<size_t, std::vector<const NamedCase*>> by_question(const std::vector<NamedCase>& cases) {
  std::vector<size_t> links;
  const auto first_of = [&](size_t index) {
    while (links[index] != index) index = links[index];
    return index;
  };
  std::map<std::string, size_t> known;
  for (size_t i = 0; i < cases.size(); ++i) {
    links.push_back(i);
    std::string sql = util::lower(util::join(cases[i].example.references));
    std::erase_if(sql, [](char c) { return util::has(std::string_view(" \t\n;"), c); });
    for (const std::string& key : {util::slug(cases[i].example.question), sql}) {
      if (!key.empty()) links[first_of(i)] = first_of(known.try_emplace(key, i).first->second);
    }
  }
  std::map<size_t, std::vector<const NamedCase*>> groups;
  for (size_t i = 0; i < cases.size(); ++i) groups[first_of(i)].push_back(&cases[i]);
  return groups;
}

struct Split {
  std::vector<Example> examples;
  std::vector<const workspace::Case*> drafting;
  util::Strings held_out;
  util::Strings bystanders;  ///< Nothing is drafted from these, and none may break.
};

Split split_cases(const run::Session& session, const SessionTrials& trials) {
  const auto one_in =
      static_cast<size_t>(util::parse_integer(last_flag(session, k_hold_out)).value_or(k_usual_hold_out));
  const std::vector<NamedCase> cases = named_cases(session, trials);
  Split split;
  for (const auto& [first, copies] : by_question(cases)) {
    const auto selected = std::ranges::find_if(copies, &NamedCase::is_selected);
    const NamedCase* counted = selected == copies.end() ? nullptr : *selected;
    if (counted && is_held_out(copies[0]->source->id, one_in)) {
      split.held_out.push_back(counted->example.name);
      continue;
    }
    for (const NamedCase* one : copies) {
      if (one != counted) split.bystanders.push_back(one->example.name);
    }
    if (!counted) continue;
    split.drafting.push_back(counted->source);
    split.examples.push_back(counted->example);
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
                                            session.request().resume || session.request().reuse},
                settings, session.budget());
}

}  // namespace

run::Request request_for(run::Request request) {
  for (const char* key : {"compare_guides", "ablate"}) request.flags[key] = {"false"};
  if (request.flags.contains("model") && request.flags.at("model").size() > 1)
    throw Error("`improve` works for one --model at a time.");
  if (request.resume) request.resume_id = latest_unfinished(request.root);
  if (request.failed_only || !request.suites.empty() || !request.cases.empty() || !request.tags.empty())
    request.flags[k_selected] = selected_cases(request);
  request.suites = request.cases = request.tags = {};
  request.failed_only = false;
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
  const auto screened = [&](const std::string& text) { return draft::without_masked_values(text, session.data()); };
  RuleWriter writer({std::move(split.examples), trials.current().guides, session.data().catalog(), gives_away, screened,
                     model ? &*model : nullptr});

  evaluation.begin();
  try {
    say(fmt::format("drafting from {}, with {} held out.", util::count_of(result.drafting_cases, "case"),
                    result.held_out_cases));
    const Proven proven = find_rules(writer, trials, say, split.bystanders);
    if (!proven.rules.empty() && !split.held_out.empty()) {
      say("measuring on the held-out cases.");
      result.held_out = measure(proven.rules, split.held_out, trials);
    }
    result.drafting = proven.effect;
    result.findings = writer.findings();
    result.edits = files.edits_for(proven.rules);
  } catch (const RunStopped&) {  // NOLINT(bugprone-empty-catch): its header says why.
  } catch (const std::runtime_error& error) {
    if (!util::cancelled()) evaluation.planned().header.stop_reason = error.what();
  }

  record::Run run = evaluation.end();
  result.errors = trials.errors();
  result.skipped = trials.skipped();
  using Fate = analysis::RuleFinding::Fate;
  for (analysis::RuleFinding& finding : result.findings) {
    if (finding.fate != Fate::proven) continue;
    if (result.is_in_doubt()) finding.fate = Fate::in_doubt;
    if (finding.model_written && session.request().reuse && model && model->has_unshown_replies())
      result.has_unreviewed_wording = true;
  }
  if (run.header.status != record::Status::interrupted && run.header.stop_reason.empty())
    run.header.status = result.errors.empty() ? record::Status::complete : record::Status::incomplete;
  experiment::finish_run(session.history(), run, session.workspace().settings, say);
  result.run = run.header;
  result.trials = static_cast<size_t>(std::ranges::count(run.trials, false, &record::Trial::reused));
  result.usage = analysis::score(run).usage;
  if (!result.is_finished()) result.edits.clear();
  if (!model) return result;
  result.usage += model->usage();
  if (result.is_finished()) model->keep_as_shown();
  if (result.is_finished() && !model->last_fault().empty())
    say("a request to the drafting model failed: " + model->last_fault());
  return result;
}

}  // namespace datacharter::improve
