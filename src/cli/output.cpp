#include "output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <iostream>

#include "datacharter/terminal/style.hpp"
#include "datacharter/util/activity.hpp"
#include "datacharter/util/cancel.hpp"
#include "datacharter/util/error.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::cli {

namespace {

bool ask(const std::string& question) {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0) return false;
  print(stderr, terminal::plain(question) + " [y/N] ");
  std::string reply;
  std::getline(std::cin, reply);
  return util::is_one_of(util::lower(util::trim(reply)), {"y", "yes"});
}

std::atomic<bool>& waits_are_quiet() {
  static std::atomic<bool> quiet = false;
  return quiet;
}

void report_waits(const std::stop_token& stop) {
  constexpr auto k_poll = std::chrono::milliseconds(100);
  constexpr double k_first_seconds = 1.5;
  constexpr double k_further_seconds = 5;
  // Activities that follow one another closely are one wait.
  constexpr double k_gap_seconds = 0.5;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any wake;
  auto began = util::Clock::now();
  auto last_busy = began;
  double due = k_first_seconds;
  while (!wake.wait_for(lock, stop, k_poll, [&] { return stop.stop_requested(); })) {
    const std::string activity = util::Activity::latest();
    if (!activity.empty()) last_busy = util::Clock::now();
    if (util::seconds_since(last_busy) > k_gap_seconds) {
      began = util::Clock::now();
      due = k_first_seconds;
    }
    if (activity.empty() || waits_are_quiet() || util::seconds_since(began) < due) continue;
    due = util::seconds_since(began) + k_further_seconds;
    print(stderr, terminal::Style(stderr).dim(fmt::format("still {}…", util::one_line(activity, 200))) + "\n");
  }
}

/// Marks the notice as shown, with an empty file. Where that cannot be made, it is new every time.
bool is_new_notice(const std::filesystem::path& root, const std::string& message) {
  std::filesystem::path folder;
  try {
    folder = workspace::create_state_folder(root) / "notes";
    std::filesystem::create_directory(folder);
  } catch (const std::runtime_error&) {
    return true;
  }
  // A notice names its file by the path that the workspace was given by, and at a line that any edit may move.
  static const util::Regex place(R"(\A[^\n]*?([^/\n]+\.(?:ya?ml|md))(?::\d+)?: )");
  const std::string text = util::printable(message);
  const auto found = place.search(text);
  const std::string name = util::hash({found ? (*found)[1] : "", text.substr(found ? (*found)[0].size() : 0)});
  const int mark = open((folder / name).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (mark < 0) return errno != EEXIST;
  close(mark);
  return true;
}

}  // namespace

run::Observer observer_for(terminal::ProgressView& view, const std::filesystem::path& root, bool quiet) {
  waits_are_quiet() = quiet;
  const auto warning = [&view](const std::string& text) {
    view.clear();
    print_notice(text);
  };
  const auto notice = [warning, quiet](const std::string& text) {
    if (!quiet) warning(text);
  };
  const auto standing_notice = [warning, root, quiet](const std::string& text) {
    if (!quiet && is_new_notice(root, text)) warning(text);
  };
  const auto progress = [&view, quiet](const record::Progress& now) {
    if (!quiet) view.show(now);
  };
  return {.notice = notice,
          .status = [&view, quiet](const std::string& status) { view.show_status(quiet ? "" : status); },
          .progress = progress,
          .confirm = ask,
          // Until then nothing is stored, so a signal may simply end the process.
          .starting = [](const std::string& /*run*/) { util::cancel_on_signals(); },
          .standing_notice = standing_notice,
          .warning = warning};
}

void print(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

void print_error(std::string_view message) {
  const terminal::Style style(stderr);
  for (const auto& line : util::split(util::replace_all(util::printable(message), "##[", "## ["), '\n')) {
    // A CI runner obeys a line that starts with ::, indented or not.
    const bool continues = line.starts_with("  ") && !util::trim(line).starts_with("::");
    print(stderr, fmt::format("{}{}\n", continues ? "" : style.by_verdict(record::Verdict::fail, "error: "), line));
  }
}

void print_notice(std::string_view message) {
  print(stderr, fmt::format("{}{}\n", terminal::Style(stderr).dim("note: "), terminal::plain(message)));
}

void print_notice_once(const std::filesystem::path& root, const std::string& message) {
  if (is_new_notice(root, message)) print_notice(message);
}

void print_notice_again(const std::filesystem::path& root, const std::string& message) {
  is_new_notice(root, message);
  print_notice(message);
}

WaitReporter::WaitReporter() : m_thread(report_waits) {}

void write_output(const std::string& destination, std::string_view text) {
  if (destination != "-") return util::write_file(destination, text);
  print(stdout, text);
  if (std::ferror(stdout) != 0 && errno != EPIPE) throw Error("cannot write to standard output. Is the disk full?");
}

void check_output(const std::string& destination) {
  if (!destination.empty() && destination != "-") util::prepare_to_write(destination);
}

Console::Console(run::Request request, bool quiet, const record::Run* repeats)
    : observer(observer_for(progress, request.root, quiet)), session(std::move(request), observer, repeats) {}

int Console::leave(int status) const {
  if (session.has_stragglers()) std::_Exit(status);
  return status;
}

}  // namespace datacharter::cli
