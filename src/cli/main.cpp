#include <CLI/CLI.hpp>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "commands.hpp"
#include "datacharter/util/text.hpp"
#include "datacharter/util/version.hpp"
#include "datacharter/worker/worker.hpp"
#include "output.hpp"

namespace {

using namespace datacharter;

constexpr int k_not_judged = 2;

void prepare_process() {
  // A socket or a file of ours must not take the number of a closed stream. Opened the wrong way, it still fails.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
  // A closed pipe or a full quota is an error to report, not a reason to die mid-run.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // If whoever started us ignores this, we could not learn how a child ended.
  std::signal(SIGCHLD, SIG_DFL);
  // Before a run begins there is nothing to save.
  std::signal(SIGINT, [](int) { std::_Exit(130); });
  // Each trial in flight holds a few descriptors.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 4096));
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

/// Leaves out what CLI11 adds to a flag's name: its "Needs:" and "Excludes:" lists, and "{false}" after a negation.
class PlainHelp : public CLI::Formatter {
public:
  std::string make_option_name(const CLI::Option* option, bool is_positional) const override {
    return util::replace_all(CLI::Formatter::make_option_name(option, is_positional), "{false}", "");
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_items_expected_max() == 0 ? "" : CLI::Formatter::make_option_opts(option);
  }
};

std::string explain(const CLI::App& app, const CLI::ParseError& error, const std::string& last_word) {
  const CLI::App* command = &app;
  std::string path = "datacharter";
  while (!command->get_subcommands().empty()) {
    command = command->get_subcommands().front();
    path += " " + command->get_name();
  }
  util::Strings extras = app.remaining(true);
  std::erase(extras, "--");
  const CLI::Option* last = last_word.starts_with('-') ? command->get_option_no_throw(last_word) : nullptr;
  if (last && last->get_items_expected_min() > 0 && dynamic_cast<const CLI::ArgumentMismatch*>(&error))
    return last_word + " needs a value. See `" + path + " --help`.";
  if (extras.empty()) return std::string(error.what()) + ". See `" + path + " --help`.";
  util::Strings known = util::map(command->get_subcommands({}), &CLI::App::get_name);
  for (const CLI::Option* option : command->get_options()) {
    if (!option->get_lnames().empty()) known.push_back("--" + option->get_lnames().front());
  }
  // A stray word, or what follows '=', could be a key.
  if (!extras[0].starts_with('-') && command->get_subcommands({}).empty())
    return "`" + path + "` has too many arguments. Put a value with spaces in quotes.";
  const std::string word = extras[0].substr(0, extras[0].find_first_of("=:"));
  return "`" + path + "` does not take '" + word + "'. " + util::suggest(word, known);
}

int dispatch(int argc, char** argv) {
  CLI::App app("Measures how well an agent answers questions about your data, and how much your guides help.",
               "datacharter");
  app.set_version_flag("--version", "datacharter " + std::string(util::version()));
  app.formatter(std::make_shared<PlainHelp>());
  app.require_subcommand(1);
  cli::Action action;
  cli::add_init(app, action);
  cli::add_eval(app, action);
  cli::add_check(app, action);
  cli::add_import(app, action);
  cli::add_draft(app, action);
  cli::add_improve(app, action);
  cli::add_runs(app, action);
  cli::add_test(app, action);
  cli::add_drift(app, action);
  cli::add_mcp(app, action);
  cli::add_serve(app, action);
  cli::add_complete(app, action);
  if (argc == 1) {
    cli::print(stderr, app.help());
    return k_not_judged;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    cli::print_error(explain(app, error, argv[argc - 1]));
    return k_not_judged;
  }
  worker::prepare_for_workers();
  const cli::WaitReporter waits;
  return action();
}

}  // namespace

int main(int argc, char** argv) {
  try {
    prepare_process();
    worker::serve_if_worker(argc, argv);
    return dispatch(argc, argv);
  } catch (const std::bad_alloc&) {
    cli::print_error("out of memory. Free some, or raise `ulimit -v`.");
  } catch (const std::system_error& error) {
    const bool no_thread = error.code() == std::errc::resource_unavailable_try_again;
    cli::print_error(no_thread ? "cannot start a thread. Raise `ulimit -u` or `ulimit -v`." : error.what());
  } catch (const std::exception& error) {
    cli::print_error(error.what());
  }
  return k_not_judged;
}
