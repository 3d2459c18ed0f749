#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "datacharter/record/event.hpp"
#include "datacharter/record/progress.hpp"
#include "datacharter/record/run.hpp"

namespace datacharter::run {

/// Values of settings as they were typed, by the keys of `workspace::setting_specs()`.
using Flags = std::map<std::string, util::Strings>;

/// Suite names and case ids.
using CaseSet = std::set<std::pair<std::string, std::string>>;

/// A team's own agent. It comes only from flags and the environment, never from a workspace or its history.
struct AgentChoice {
  std::string command_or_url;   ///< Empty for the built-in agent.
  std::optional<bool> sandbox;  ///< A command has one unless this is false.
  size_t memory_megabytes = 4096;
  util::Strings hidden_files;  ///< Reports and recordings, which may hold the answers of an earlier run.

  bool is_service() const { return command_or_url.starts_with("http://") || command_or_url.starts_with("https://"); }
};

/// What the user asked for, before the workspace is read.
struct Request {
  std::filesystem::path root;
  util::Strings suites;
  util::Strings cases;
  util::Strings tags;
  bool failed_only = false;
  std::optional<CaseSet> only;  ///< No other case is selected.
  Flags flags;
  bool local = false;
  util::Strings headers;
  AgentChoice agent;
  bool reuse = false;
  bool resume = false;
  std::string resume_id;  ///< Of a resumable run. Empty for the latest.
  std::filesystem::path replay;
  util::Strings proposals;  ///< Files of guides to lay over the workspace's.
  std::string trigger;      ///< Empty for manual or ci, as the environment says.
  std::optional<record::Shard> shard;
  std::string baseline;  ///< A run, or a JSON report's file.
  bool fail_on_regression = false;
};

/// One run of a session.
struct RunSpec {
  record::Purpose purpose = record::Purpose::measure;
  std::optional<CaseSet> cases;  ///< Some of the session's, or else all.
  record::Design design;
  int samples = 1;
  std::optional<double> threshold;
  bool stop_early = false;
  bool reuse = false;
  std::optional<record::Shard> shard;
  std::optional<record::Run> resumes;
  bool is_last = false;  ///< The session then lets go of its data, to make room for the run's record.
};

/// How a run speaks to whoever is watching. Called only from the thread that drives it, apart from `event`.
struct Observer {
  std::function<void(const std::string&)> notice;
  std::function<void(const std::string&)> status;
  std::function<void(const record::Progress&)> progress;
  std::function<bool(const std::string& question)> confirm;
  std::function<void(const record::Event&)> event;  ///< Optional. Called from many threads at once.
  /// Nothing of a run is stored before this is told its id.
  std::function<void(const std::string& run)> starting;
  /// A notice about the workspace or its data, which every run would repeat.
  std::function<void(const std::string&)> standing_notice = notice;
  /// Something that was asked for, such as an alert, was not done.
  std::function<void(const std::string&)> warning = notice;
};

}  // namespace datacharter::run
