#include "datacharter/draft/draft.hpp"

#include "datacharter/draft/draft_files.hpp"
#include "datacharter/run/session.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/workspace/dbt.hpp"
#include "model_cases.hpp"

namespace datacharter::draft {

namespace fs = std::filesystem;

namespace {

/// One that someone has broken while editing it is no reason to stop.
std::vector<workspace::Suite> load_drafted(const fs::path& folder, const workspace::Charter& charter) {
  std::vector<workspace::Suite> suites;
  workspace::Diagnostics not_ours;
  if (!fs::is_directory(folder)) return suites;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && util::is_one_of(entry.path().extension().string(), {".yaml", ".yml"}))
      workspace::resolve_refs(suites.emplace_back(workspace::load_suite(entry.path(), not_ours)), charter, not_ours);
  }
  return suites;
}

/// Free in `evals/` too, so that moving it there replaces nothing.
fs::path free_suite_path(const fs::path& folder, const std::string& base) {
  const auto is_taken = [&](const std::string& name) {
    return std::ranges::any_of(std::array{folder / name, folder.parent_path() / name}, [](const fs::path& stem) {
      return fs::exists(fs::symlink_status(stem.string() + ".yaml")) || fs::exists(stem.string() + ".yml");
    });
  };
  std::string name = base;
  for (int number = 2; is_taken(name); ++number) name = fmt::format("{}-{}", base, number);
  return folder / (name + ".yaml");
}

/// How many cases a draft had written when it stopped.
size_t cases_before_stop(const fs::path& file) {
  if (!fs::exists(file)) return 0;
  return static_cast<size_t>(std::max(0LL, util::parse_integer(util::read_bytes(file, 1)).value_or(0)));
}

/// The model and all that it leans on.
struct ModelInUse {
  ModelInUse(const DraftRequest& asked, const engine::Dataset& data, const run::Observer& observer)
      : settings(data.workspace().settings),
        history(asked.request.root),
        endpoints(asked.request, settings, history),
        budget(settings),
        model({asked.model,
               run::open_drafting_model(endpoints, settings, asked.model, true,
                                        guides_section(data.workspace()).size() + k_tables_bytes, observer),
               endpoints.secrets(), workspace::state_folder(asked.request.root) / "draft-replies.json",
               asked.request.resume},
              settings, budget) {}

  const workspace::Settings& settings;
  store::History history;
  run::Endpoints endpoints;
  run::Budget budget;
  DraftingModel model;
};

}  // namespace

Drafted draft_suites(const DraftRequest& request, const run::Observer& observer) {
  const fs::path& root = request.request.root;
  const fs::path folder = root / "evals" / workspace::k_drafts;
  workspace::Workspace workspace = workspace::load_workspace(root);
  // The file's parameters are for the agent's model.
  workspace.settings.params.clear();
  run::assign_flags(request.request.flags, workspace.settings);
  require_in_workspace(root, folder);
  const auto data = engine::open_dataset(workspace);
  for (const auto& notice : workspace.notices) observer.standing_notice(notice);
  for (const auto& notice : data->notices()) observer.standing_notice(notice);
  const std::vector<author::SavedQuery> queries =
      author::read_saved_queries(request.from, data->dialect(), workspace.charter);
  const std::vector<workspace::Suite> drafted = load_drafted(folder, workspace.charter);
  const std::vector<UntestedRule> rules = find_untested_rules(*data, drafted);
  std::optional<ModelInUse> in_use;
  if (!request.model.empty()) in_use.emplace(request, *data, observer);
  observer.starting("");

  author::DraftScreen screen(*data, drafted);
  Drafted result{.untested_rules = in_use ? 0 : rules.size()};
  const fs::path count_file = workspace::state_folder(root) / "draft-count";
  size_t written_in_all = request.request.resume ? cases_before_stop(count_file) : 0;
  const size_t most = request.most - std::min(request.most, written_in_all);
  std::vector<Batch> batches;
  const auto begin = [&](const char* name, const std::string& description) -> Batch& {
    observer.status(fmt::format("drafting from {}", name));
    const size_t room = batches.empty() ? most : batches.back().room();
    return batches.emplace_back(Batch{name, description, room});
  };
  // What people have asked or written down is worth more than what a schema suggests, so it has the first claim.
  size_t model_written = 0;
  try {
    if (in_use) {
      model_written = 2;
      const std::string written = "Model-written by " + request.model;
      draft_from_queries(begin("queries", written + ": each question, for a saved query."), queries, screen,
                         in_use->model);
      draft_from_rules(begin("guides", written + ": each question and its reference, for a guide's rule."), rules,
                       screen, in_use->model);
    }
    Batch& metrics = begin("metrics", "Drafted from the charter's metrics, with no model.");
    metrics.cases = author::draft_from_metrics(screen, metrics.most);
    Batch& tables = begin("tables", "Drafted from the tables that no case covered, with no model.");
    tables.cases = author::draft_from_tables(screen, tables.most);
  } catch (const std::runtime_error& error) {
    result.stop_reason = error.what();
  }

  for (size_t index = 0; const Batch& batch : batches) {
    const bool by_model = index++ < model_written;
    if (batch.cases.empty()) continue;
    result.files.push_back({free_suite_path(folder, batch.name), batch.cases.size(), by_model});
    write_in_workspace(root, result.files.back().path, author::suite_text(batch.description, batch.cases));
    written_in_all += batch.cases.size();
  }
  if (result.stop_reason.empty()) {
    fs::remove(count_file);
  } else {
    write_in_workspace(root, count_file, std::to_string(written_in_all));
  }
  result.dropped = screen.dropped();
  if (!in_use) return result;
  result.usage = in_use->model.usage();
  if (result.stop_reason.empty()) in_use->model.finish();
  if (result.stop_reason.empty() && !in_use->model.last_fault().empty())
    observer.notice("a request to the drafting model failed: " + in_use->model.last_fault());
  return result;
}

}  // namespace datacharter::draft
