#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "datacharter/author/question_import.hpp"
#include "datacharter/author/scaffold.hpp"
#include "datacharter/terminal/style.hpp"
#include "datacharter/util/error.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/unicode.hpp"
#include "datacharter/workspace/workspace.hpp"
#include "output.hpp"

namespace datacharter::cli {

namespace fs = std::filesystem;

namespace {

struct ImportOptions {
  std::string file;
  std::string workspace = ".";
  std::string suite;
  std::string database;
  std::string encoding;
};

fs::path free_path(const ImportOptions& options) {
  std::string name = options.suite;
  if (name.empty())
    name = util::slug(options.database.empty() ? fs::path(options.file).stem().string() : options.database);
  if (name.empty() || name.starts_with('.') || util::has(name, '/'))
    throw Error("'{}' cannot name a suite. Give a plain name with --suite.", name);
  const fs::path folder = fs::path(options.workspace) / "evals";
  for (const char* extension : {".yaml", ".yml"}) {
    if (fs::exists(fs::symlink_status(folder / (name + extension))))
      throw Error("{} exists, and is left as it is. Give another name with --suite.",
                  (folder / (name + extension)).string());
  }
  return folder / (name + ".yaml");
}

/// The suite appears whole and only if it loads. A link, unlike a rename, cannot replace a file.
void add_suite(const fs::path& path, const std::string& text) {
  const fs::path draft = path.parent_path() / ("." + path.filename().string());
  util::prepare_to_write(draft);
  fs::remove(draft);
  util::write_file(draft, text);
  workspace::Diagnostics diagnostics;
  workspace::load_suite(draft, diagnostics);
  std::error_code error;
  if (diagnostics.error_count() == 0) fs::create_hard_link(draft, path, error);
  if (error) fs::copy_file(draft, path, error);
  fs::remove(draft);
  diagnostics.throw_if_errors();
  if (error) throw Error("cannot write {}: {}", path.string(), error.message());
}

void require_not_a_source(const ImportOptions& options) {
  workspace::Diagnostics not_ours;
  for (const auto& source : workspace::load_charter(options.workspace, not_ours).sources) {
    std::error_code absent;
    if (fs::equivalent(fs::path(options.workspace) / source.path, options.file, absent))
      throw Error(
          source.where.say("the file to import is also this source, so the agent could read the answers. Take the "
                           "source out of the charter first."));
  }
}

int import_file(const ImportOptions& options) {
  workspace::require_workspace(options.workspace);
  require_not_a_source(options);
  const fs::path path = free_path(options);
  workspace::Diagnostics diagnostics;
  const auto cases = author::import_questions(options.file, options.database, options.encoding, diagnostics);
  diagnostics.throw_if_errors();
  for (const auto& notice : diagnostics.notices()) print_notice(notice);
  add_suite(path,
            author::suite_text(fmt::format("Imported from {}.", fs::path(options.file).filename().string()), cases));

  const auto judged =
      std::ranges::count_if(cases, [](const auto& one) { return one.sql.empty() && !one.expected_answer.empty(); });
  if (judged > 0) print_notice(fmt::format("{} can be graded only with --judge.", util::count_of(judged, "case")));
  if (const fs::path starter = fs::path(options.workspace) / author::k_starter_suite;
      starter != path && fs::exists(starter))
    print_notice(fmt::format("the cases of {} count towards the score too, until you delete it.", starter.string()));
  print(stdout, fmt::format("Wrote {} to {}. Next: datacharter check {}\n", util::count_of(cases.size(), "case"),
                            terminal::plain(path.string()), terminal::plain(options.workspace)));
  return 0;
}

}  // namespace

void add_import(CLI::App& app, Action& action) {
  const auto options = std::make_shared<ImportOptions>();
  CLI::App* command =
      app.add_subcommand("import", "Turn a spreadsheet export or a JSON list of questions into a suite");
  command->add_option("FILE", options->file, "CSV, TSV, JSON or JSON lines")->option_text(" ")->required();
  add_workspace_flag(*command, options->workspace);
  command->add_option("--suite", options->suite, "The new suite's name (default: the file's name)")
      ->option_text("NAME");
  command->add_option("--db", options->database, "Take only the questions about this database")->option_text("NAME");
  command->add_option("--encoding", options->encoding, "The file's encoding, such as windows-1252 (default: utf-8)")
      ->option_text("NAME");
  command->callback([options, &action] { action = [options] { return import_file(*options); }; });
}

}  // namespace datacharter::cli
