#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "commands.hpp"
#include "datacharter/author/scaffold.hpp"
#include "datacharter/terminal/style.hpp"
#include "datacharter/util/error.hpp"
#include "output.hpp"

namespace datacharter::cli {

namespace {

struct InitOptions {
  std::string folder = ".";
  bool demo = false;
  bool from_dbt = false;
  std::string project;
  author::DbtChoice dbt;
  std::string url;
};

author::Origin origin_of(const InitOptions& options) {
  if (!options.from_dbt) return {.url = options.url};
  author::DbtChoice dbt = options.dbt;
  const bool is_here = std::filesystem::exists(std::filesystem::path(options.folder) / "dbt_project.yml");
  dbt.project = options.project.empty() ? (is_here ? options.folder : ".") : options.project;
  return {dbt};
}

std::string stock_lines(const author::Scaffold& result, const std::string& workspace) {
  constexpr size_t k_most_listed = 10;
  util::Strings more;
  for (const auto& [count, noun] :
       {std::pair(result.descriptions, "description"), {result.metrics, "metric"}, {result.tests, "data test"}}) {
    if (count > 0) more.push_back(util::count_of(count, noun));
  }
  std::string text = fmt::format("\nThe agent can query {}{}.\n", util::count_of(result.tables, "table"),
                                 more.empty() ? "" : ", with " + util::join(more));
  if (!result.masked.empty()) text += fmt::format("Masked, as personal: {}\n", terminal::name_some(result.masked));
  if (result.cases > 0)
    text += fmt::format("The starter suite has {}, drafted with no model.\n", util::count_of(result.cases, "case"));
  if (!result.left_out.empty()) text += "Left out of the dbt project:\n";
  for (size_t i = 0; i < std::min(result.left_out.size(), k_most_listed); ++i)
    text += fmt::format("  {}\n", terminal::plain(result.left_out[i]));
  if (result.left_out.size() > k_most_listed)
    text += fmt::format("  and {} more: see datacharter check{} --verbose\n", result.left_out.size() - k_most_listed,
                        workspace);
  return text;
}

std::string variable_lines(const author::Scaffold& result) {
  std::string text = result.variables.empty() ? "" : "\nSet these in the environment, or in a .env that git ignores:\n";
  for (const auto& [name, holds] : result.variables)
    text += terminal::plain(fmt::format("  {}: {}", name, holds)) + "\n";
  return text;
}

int init(const InitOptions& options) {
  const author::Scaffold result =
      options.demo ? author::scaffold_demo(options.folder) : author::scaffold(options.folder, origin_of(options));
  for (const auto& notice : result.notices) print_notice_again(options.folder, notice);
  for (const auto& problem : result.problems) print_notice("left out, as a comment in the charter: " + problem);
  std::string text;
  for (const auto& file : result.written) text += fmt::format("wrote {}\n", terminal::plain(file));
  for (const auto& file : result.kept) text += fmt::format("kept  {}\n", terminal::plain(file));
  if (!options.demo && result.tables == 0) {
    print(stdout, text + variable_lines(result));
    const char* why =
        options.from_dbt ? "none of the project's tables is there. Run `dbt build`." : "no table can be read yet.";
    throw Error(
        "{}\n{}Once that is mended, run init again for a starter suite.", result.failure.empty() ? why : result.failure,
        options.url.empty() ? "" : "If the address is wrong, delete charter.yaml, since init overwrites nothing. ");
  }

  const std::string workspace = options.folder == "." ? "" : " " + terminal::plain(util::shell_word(options.folder));
  if (options.demo) {
    text += fmt::format("\nTry it with no model:\n  datacharter eval{} --compare-guides --replay {}", workspace,
                        terminal::plain(util::shell_word(
                            (std::filesystem::path(options.folder) / "recording.jsonl").lexically_normal().string())));
  } else {
    text += stock_lines(result, workspace) + variable_lines(result) +
            fmt::format("\nFor more cases, from the tables or with --from your saved queries:\n  datacharter draft{}",
                        workspace);
  }
  print(stdout, fmt::format("{}\nGet a score, with OPENAI_API_KEY or OPENAI_BASE_URL set, or with --local for Ollama:\n"
                            "  datacharter eval{}{}\n",
                            text, workspace, result.descriptions > 0 ? " --compare-docs" : ""));
  return 0;
}

}  // namespace

void add_init(CLI::App& app, Action& action) {
  const auto options = std::make_shared<InitOptions>();
  CLI::App* command =
      app.add_subcommand("init", "Make a workspace of data files, a dbt project or a database; nothing is overwritten");
  command->add_option("DIR", options->folder, "The folder (default: this one)")->option_text(" ");
  CLI::Option* dbt =
      command->add_option("--dbt", options->project, "Use a dbt project (default: the one in DIR, or here)")
          ->expected(0, 1)
          ->option_text("[PROJECT]");
  command->add_option("--target", options->dbt.target, "The profile's target (default: as dbt chooses)")
      ->needs(dbt)
      ->option_text("NAME");
  command
      ->add_option("--profiles-dir", options->dbt.profiles_dir, "The folder of profiles.yml (default: where dbt looks)")
      ->needs(dbt)
      ->option_text("DIR");
  CLI::Option* url = command->add_option("--url", options->url, "Use a database, such as postgres://reader@host/shop")
                         ->excludes(dbt)
                         ->option_text("ADDRESS");
  command->add_flag("--demo", options->demo, "Write the example workspace")
      ->excludes(dbt)
      ->excludes(url)
      ->option_text(" ");
  command->callback([options, dbt, url, &action] {
    options->from_dbt = dbt->count() > 0;
    // As from a variable that is not set.
    if (url->count() > 0 && options->url.empty()) throw CLI::ValidationError("--url", "the address is empty.");
    action = [options] { return init(*options); };
  });
}

}  // namespace datacharter::cli
