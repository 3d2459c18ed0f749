#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bench/workloads.hpp"
#include "support/endpoint.hpp"
#include "support/process.hpp"

namespace datacharter::bench {

/// The scripted endpoint, as slow and as limited as a workload says.
class Model {
public:
  explicit Model(const Workload& workload);

  /// Waits for the calls that a stopped program left behind, and sets the counts to 0.
  void reset();
  std::string address() const { return m_endpoint.address() + "/v1"; }
  size_t answered() const { return m_answered; }
  size_t refused() const { return m_refused; }
  /// The requests that were being served when the first was answered.
  int first_wave() const { return m_first_wave; }

private:
  test::Response answer(const test::Request& request, int milliseconds, int most_at_once);

  std::atomic<int> m_serving = 0;
  std::atomic<int> m_first_wave = 0;
  std::atomic<size_t> m_answered = 0;
  std::atomic<size_t> m_refused = 0;
  test::Endpoint m_endpoint;
};

/// A program that runs the cases in a folder, and fails unless it gets them all right.
struct Contender {
  std::string name;
  /// Writes what the program needs beside `orders.csv`, and gives its command.
  std::function<util::Strings(const test::Folder&, const std::vector<Case>&)> prepare;
  test::Environment environment;  ///< HOME is the workspace, unless it is given here.
  int most_seconds = 0;           ///< When it is stopped, or 0 for never.
  util::Strings only_for;         ///< The workloads that it runs, when that is not all of them.
  bool sets_target = true;        ///< Whether it can count as the best peer.
};

/// Any program that takes datacharter's workspace and command line.
Contender datacharter_at(const std::string& name, const std::string& program);

/// One contender in a workspace of its own.
class Runner {
public:
  Runner(Contender contender, const Workload& workload, Model& model);

  const std::string& name() const { return m_contender.name; }
  bool sets_target() const { return m_contender.sets_target; }
  /// Whether the workload is one of the contender's, and no run here has reached its time limit.
  bool can_run(const Workload& workload) const;
  /// Times the whole process, or gives nothing if it was stopped. Throws if it did not do the whole job right.
  std::optional<Timing> time(const Workload& workload);
  /// Throws unless the contender does the job and then fails, when a case expects another value.
  static void prove_gate(const Contender& contender);

private:
  struct Run {
    test::Exit exit;
    double seconds = 0;
  };

  Run run();
  [[noreturn]] void fail(const std::string& fault, const test::Exit& exit) const;

  Contender m_contender;
  Model& m_model;
  test::Folder m_folder;
  std::vector<Case> m_cases;
  util::Strings m_command;
  bool m_has_run = false;
  bool m_stopped = false;
};

}  // namespace datacharter::bench
