#include "datacharter/draft/draft.hpp"

#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "datacharter/analysis/gate.hpp"
#include "datacharter/util/cancel.hpp"
#include "output.hpp"

namespace datacharter::cli {

namespace {

struct DraftOptions {
  draft::DraftRequest drafting;
  std::string workspace = ".";
};

std::string_view describe_flaw(author::DraftFlaw flaw) {
  using enum author::DraftFlaw;
  switch (flaw) {
    case does_not_run: return "did not run";
    case says_nothing: return "had an empty result";
    case too_large: return "too large";
    case protected_data: return "touched protected data";
    case repeat: return "repeated a case";
    case fails_check: return "would not pass `check`";
    case bad_reply: return "had no fit reply from the model";
  }
  return "";
}

std::string describe_drafts(const draft::Drafted& drafted) {
  std::string text = drafted.files.empty() ? "Nothing new to draft.\n" : "";
  for (const auto& file : drafted.files) {
    text += fmt::format("Wrote {} to {}{}.\n", util::count_of(file.cases, "case"), terminal::plain(file.path.string()),
                        file.model_written ? " (model-written)" : "");
  }
  const auto counted = [](const auto& entry) { return fmt::format("{} {}", entry.second, describe_flaw(entry.first)); };
  if (!drafted.dropped.empty()) text += fmt::format("Dropped: {}.\n", util::join(util::map(drafted.dropped, counted)));
  if (drafted.untested_rules > 0) {
    text += fmt::format("The guides have {} that no case tests. --draft-model writes cases for them.\n",
                        util::count_of(drafted.untested_rules, "rule"));
  }
  if (drafted.usage.input > 0) text += terminal::describe_usage(drafted.usage) + "\n";
  if (!drafted.files.empty()) text += "Drafts count for nothing until you have read them and moved them into evals/.\n";
  return text;
}

int draft_command(const DraftOptions& options) {
  terminal::ProgressView progress;
  const run::Observer observer = observer_for(progress, options.drafting.request.root, false);
  const draft::Drafted drafted = draft::draft_suites(options.drafting, observer);
  progress.clear();
  print(stdout, describe_drafts(drafted));
  if (util::cancelled()) return static_cast<int>(analysis::Conclusion::interrupted);
  if (drafted.stop_reason.empty()) return 0;
  print_error(drafted.stop_reason);
  return static_cast<int>(analysis::Conclusion::not_judged);
}

}  // namespace

void add_draft(CLI::App& app, Action& action) {
  const auto options = std::make_shared<DraftOptions>();
  draft::DraftRequest& drafting = options->drafting;
  CLI::App* command = app.add_subcommand("draft", "Write new cases to evals/drafts/, for you to review");
  add_workspace_argument(*command, options->workspace);
  CLI::Option* model = command
                           ->add_option("--draft-model", drafting.model,
                                        "The model that writes cases from guides, and from the queries in --from")
                           ->option_text("NAME");
  command->add_option("--from", drafting.from, "Saved queries, or a log of them; repeatable")
      ->option_text("FILE-or-FOLDER")
      ->allow_extra_args(false)
      ->needs(model);
  command->add_option("--limit", drafting.most, "The most cases to write (default 150)")
      ->option_text("N")
      ->check(CLI::Range(1, 10'000));
  command->add_flag("--local", drafting.request.local, "Use Ollama, at OLLAMA_HOST")->needs(model)->group("Agent");
  add_header(*command, drafting.request);
  for (const auto& spec : workspace::setting_specs()) {
    if (util::is_one_of(spec.key, {"api", "param", "stream", "context_size", "query_timeout", "jobs", "timeout",
                                   "retries", "max_tokens", "max_cost"}))
      add_setting(*command, spec, drafting.request.flags);
  }
  command
      ->add_flag("--resume", drafting.request.resume,
                 "Go on from where the last `draft` stopped, without paying for its replies again")
      ->group("Spend");
  command->callback([options, &action] {
    options->drafting.request.root = options->workspace == "." ? "" : options->workspace;
    action = [options] { return draft_command(*options); };
  });
}

}  // namespace datacharter::cli
