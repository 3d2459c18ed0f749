#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "datacharter/record/progress.hpp"
#include "datacharter/util/text.hpp"

namespace datacharter::run {

/// Values of settings as they were typed, by the keys of `workspace::setting_specs()`.
using Flags = std::map<std::string, util::Strings>;

/// What the user asked for, before the workspace is read.
struct Request {
  std::filesystem::path root;
  util::Strings suites;
  util::Strings cases;
  util::Strings tags;
  bool failed_only = false;
  Flags flags;
  bool local = false;
  util::Strings headers;
  bool reuse = false;
  bool resume = false;
  std::filesystem::path replay;
};

/// How a run speaks to whoever is watching. Called only from the thread that drives it.
struct Observer {
  std::function<void(const std::string&)> notice;
  std::function<void(const std::string&)> status;
  std::function<void(const record::Progress&)> progress;
  std::function<bool(const std::string& question)> confirm;
};

}  // namespace datacharter::run
