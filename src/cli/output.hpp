#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <thread>

#include "commands.hpp"
#include "datacharter/analysis/scorecard.hpp"
#include "datacharter/run/session.hpp"
#include "datacharter/terminal/terminal.hpp"

namespace datacharter::cli {

/// A reader that has gone away, as `head` does, is no reason to fail.
void print(std::FILE* stream, std::string_view text);

/// One line for each line of the message, on standard error.
void print_error(std::string_view message);
void print_notice(std::string_view message);
/// For a notice about a workspace or its data, which is printed only if no command has yet shown it there.
void print_notice_once(const std::filesystem::path& root, const std::string& message);
/// The same, but it is printed in any case.
void print_notice_again(const std::filesystem::path& root, const std::string& message);

/// While it lives, a long util::Activity is told of on standard error, unless a Console is quiet.
class WaitReporter {
public:
  WaitReporter();

private:
  std::jthread m_thread;
};

/// To the file, or to standard output for "-".
void write_output(const std::string& destination, std::string_view text);
/// Throws now if `write_output` could not succeed later.
void check_output(const std::string& destination);

/// Puts notices, questions and progress on standard error, and has Ctrl-C cancel the work once it is `starting`.
run::Observer observer_for(terminal::ProgressView& view, const std::filesystem::path& root, bool quiet);

/// A session with its notices, questions and progress on standard error, and Ctrl-C to stop its runs.
struct Console {
  Console(run::Request request, bool quiet, const record::Run* repeats = nullptr);

  /// Gives the status back, or ends the process with it rather than wait for a cancelled trial.
  int leave(int status) const;

  terminal::ProgressView progress;
  run::Observer observer;
  run::Session session;
};

/// The reports that were asked for, each a file or "-".
struct Reports {
  std::string json;
  std::string junit;
  std::string markdown;
  std::string html;
  std::string baseline;
  record::KeptValues baseline_values = record::KeptValues::numbers;

  util::Strings destinations() const { return {json, junit, markdown, html, baseline}; }
  /// With a report on standard output, what is for people goes to standard error.
  std::FILE* people() const { return util::has(destinations(), "-") ? stderr : stdout; }

  void add_flags(CLI::App& command);
  /// Throws now if `write` could not succeed later.
  void check() const;
  /// Writes all that it can before it throws for any that it cannot.
  void write(const record::Run& run, const analysis::Scorecard& card, const std::string& workspace) const;
  /// Under GitHub Actions, marks each failed case at its line.
  void annotate(const analysis::Scorecard& card) const;
};

}  // namespace datacharter::cli
