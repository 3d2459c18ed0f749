#include "results.hpp"

#include <nlohmann/json.hpp>

#include <fstream>
#include <set>

#include "datacharter/analysis/run_diff.hpp"
#include "datacharter/report/reports.hpp"
#include "datacharter/serve/live_run.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/temp_folder.hpp"
#include "datacharter/util/unicode.hpp"
#include "datacharter/workspace/workspace.hpp"

namespace datacharter::serve {

namespace fs = std::filesystem;
using report::array_of;
using report::or_null;

namespace {

Json listed_json(const record::ListedRun& run) {
  const record::Tally all = run.tally();
  const record::RunHeader& header = run.header;
  return {{"id", header.id},
          {"status", name_of(header.status)},
          {"trigger", header.trigger},
          {"model", header.model},
          {"started", header.started},
          {"seconds", header.seconds},
          {"suites", array_of(run.suites, &record::SuiteSummary::suite)},
          {"partial", header.filtered},
          {"cases", all.graded() + all.errors + all.skipped},
          {"skipped", all.skipped},
          {"passed", all.passed},
          {"graded", all.graded()},
          {"pass_rate", or_null(all.rate())},
          {"regressed", !header.regressions.empty()},
          {"ranks_guides", header.ranks_guides},
          {"experiment", header.is_experiment()}};
}

void hide_parameters(record::RunHeader& header) {
  for (record::Regression& regression : header.regressions) {
    if (const auto index = regression.parameters_change) regression.changes.at(*index) = analysis::k_parameters_changed;
  }
}

double seconds_since_stamp(const std::string& stamp) {
  std::tm parts{};
  return strptime(stamp.c_str(), "%Y-%m-%dT%H:%M:%SZ", &parts) ? std::difftime(std::time(nullptr), timegm(&parts)) : 0;
}

/// Takes out of `names` the cases of the suites that one run has and the other lacks, and gives them. They may still
/// be in the workspace, and so were neither added nor removed.
util::Strings take_unshared(util::Strings& names, const record::Run& with, const record::Run& without) {
  std::set<std::string> unshared;
  for (const record::PlannedSuite& suite : with.plan.suites) {
    if (std::ranges::count(without.plan.suites, suite.name, &record::PlannedSuite::name) > 0) continue;
    for (const record::PlannedCase& one : suite.cases) unshared.insert(suite.name + "/" + one.id);
  }
  std::erase_if(names, [&](const std::string& name) { return unshared.contains(name); });
  return {unshared.begin(), unshared.end()};
}

net::Outgoing download(const std::string& type, const std::string& stem, const std::string& extension) {
  // Plain ASCII, so that no name can add to the header.
  std::string name = util::slug(stem) + "." + util::slug(extension);
  std::ranges::replace_if(name, [](unsigned char c) { return c > '~'; }, '_');
  return {.content_type = type, .headers = {{"Content-Disposition", fmt::format("attachment; filename=\"{}\"", name)}}};
}

}  // namespace

record::Tally finished_trials(const record::Run& run) {
  record::Tally tally;
  for (const record::Trial& trial : run.trials) {
    if (trial.is_finished()) tally.add(trial.verdict);
  }
  return tally;
}

std::string Results::workspace_path() const {
  return has_evidence() ? fs::canonical(m_root / ".").string() : "WORKSPACE";
}

std::string Results::resolve(const std::string& run) {
  try {
    return m_history.resolve(run);
  } catch (const Error& error) {
    throw Rejection(404, error.what());
  }
}

Json Results::redacted(Json json) const {
  report::Redactor(m_root).redact_strings(json);
  return json;
}

Json Results::list(size_t offset, size_t limit) {
  return {{"total", m_history.count()}, {"runs", array_of(m_history.list(offset, limit), listed_json)}};
}

Json Results::view(const std::string& run) {
  record::Run stored = load(run);
  if (!has_evidence()) hide_parameters(stored.header);
  for (record::Contrast& contrast : stored.plan.contrasts) {
    if (contrast.quotes_parameters && !has_evidence()) contrast.subject = analysis::k_parameters_changed;
  }
  return redacted(report::run_view(stored, analysis::score(stored), m_disclosure, workspace_path()));
}

Json Results::progress(const std::string& run) {
  const record::Run stored = load(run);
  const record::RunHeader& header = stored.header;
  const record::Tally done = finished_trials(stored);
  std::string last_error;
  for (const record::Trial& trial : stored.trials) {
    if (has_evidence() && trial.is_finished() && trial.verdict == record::Verdict::error) last_error = error_of(trial);
  }
  size_t total = 0;
  for (const auto& suite : stored.plan.suites)
    total += std::ranges::count(suite.cases, false, &record::PlannedCase::skipped);
  total *= stored.plan.variants.size() * stored.plan.samples;
  return {{"id", header.id},
          {"status", name_of(header.status)},
          {"elapsed", header.status == record::Status::running ? seconds_since_stamp(header.started) : header.seconds},
          {"cancellable", false},
          {"last_error", last_error.empty() ? Json() : redacted(last_error)},
          {"active", Json::array()},
          {"done", done.graded() + done.errors},
          // Stopping early leaves out samples on purpose.
          {"total", header.status == record::Status::complete ? stored.trials.size() : total},
          {"failed", done.failed},
          {"errors", done.errors}};
}

Json Results::accuracy() {
  auto runs = m_history.list();
  for (auto& run : runs) {
    if (!has_evidence()) hide_parameters(run.header);
  }
  const auto trends = analysis::trends(runs, [&](const auto& id) { return m_history.load(id); });
  Json json = report::json_history(trends);
  json["regressions"] = Json::array();
  for (const analysis::Trend& trend : trends) {
    for (const analysis::Trend::Point& point : trend.points) {
      if (const record::Regression* regression = point.regression())
        json["regressions"].push_back(report::explained_json(*point.run, *regression, workspace_path()));
    }
  }
  return json;
}

Json Results::diff(const std::string& earlier, const std::string& later) {
  const record::Run before = load(earlier);
  const record::Run after = load(later);
  analysis::RunDiff diff = analysis::diff_runs(before, after);
  const auto change_json = [&](const analysis::Change& change) {
    using enum analysis::Change::Kind;
    const bool hidden = change.kind == parameters && !has_evidence();
    Json json = {{"description", hidden ? analysis::k_parameters_changed : change.description}};
    // A guide may spell out SQL.
    if ((change.kind == guide || change.kind == docs) && has_evidence())
      json["diff"] = analysis::text_diff(before, after, change);
    return json;
  };
  const auto side_json = [](const record::Run& run) {
    return listed_json({run.header, analysis::summarise(analysis::score(run))});
  };
  Json json = report::pick(report::comparison_json(diff.cases),
                           {"effect", "low", "high", "p_value", "pairs", "unpaired", "gained", "lost"});
  json["only_earlier"] = take_unshared(diff.removed, before, after);
  json["only_later"] = take_unshared(diff.added, after, before);
  json.update({{"earlier", side_json(before)},
               {"later", side_json(after)},
               {"changes", array_of(diff.changes, change_json)},
               {"values", report::values_view(diff.values, m_disclosure)},
               {"added", diff.added},
               {"removed", diff.removed}});
  return redacted(std::move(json));
}

Json Results::transcripts(const std::string& run, const std::string& name) {
  const std::string id = resolve(run);
  Json trials = Json::array();
  const auto collect = [&](const std::string& suite, const std::string& case_id) {
    if (case_id.empty()) return;
    m_history.each_whole_trial(id, case_id, [&](const record::Trial& trial) {
      if (suite.empty() || trial.suite == suite) trials.push_back(report::transcript_json(trial));
    });
  };
  if (const size_t slash = name.find('/'); slash != std::string::npos)
    collect(name.substr(0, slash), name.substr(slash + 1));
  if (trials.empty()) collect("", name);
  if (trials.empty()) {
    if (m_history.load(id).pruned_reads) throw Rejection(410, "retention has removed this run's transcripts.");
    throw Rejection(404, fmt::format("run {} has no transcript of a case '{}'.", id, name));
  }
  return redacted({{"trials", std::move(trials)}});
}

Json Results::log(const std::string& run, const std::string& name, const std::string& stage) {
  Json entries = Json::array();
  const Json all = transcripts(run, name);
  for (const Json& trial : all["trials"]) {
    for (Json entry : util::member(trial, "log")) {
      if (util::text_of(entry, "stage") != stage) continue;
      for (const char* key : {"suite", "case", "variant", "sample"}) entry[key] = trial[key];
      entries.push_back(std::move(entry));
    }
  }
  return {{"entries", std::move(entries)}};
}

// Only what the folders list is served, whatever a request or the history says, and never through a link.
std::map<std::string, fs::path> Results::captures(const std::string& run) {
  const std::string id = resolve(run);
  const fs::path all = m_history.captures_folder();
  std::map<std::string, fs::path> files;
  if (!fs::is_directory(fs::symlink_status(all))) return files;
  for (const auto& folder : fs::directory_iterator(all)) {
    if (folder.path().filename() != id || !fs::is_directory(folder.symlink_status())) continue;
    for (const auto& file : fs::directory_iterator(folder)) {
      if (fs::is_regular_file(file.symlink_status())) files[file.path().filename()] = file.path();
    }
  }
  return files;
}

Json Results::artifacts(const std::string& run) {
  const auto file_json = [](const auto& file) -> Json {
    return {{"name", file.first}, {"bytes", fs::file_size(file.second)}};
  };
  return {{"artifacts", array_of(captures(run), file_json)}};
}

net::Outgoing Results::artifact(const std::string& run, const std::string& name) {
  const auto files = captures(run);
  if (!files.contains(name)) throw Rejection(404, fmt::format("that run has no artifact '{}'.", name));
  const fs::path& path = files.at(name);
  const size_t size = fs::file_size(path);
  if (size > report::k_most_evidence_megabytes << 20)
    throw Rejection(
        413, fmt::format("it is over {} MB. Open it in .datacharter/captures.", report::k_most_evidence_megabytes));
  net::Outgoing reply = download("application/octet-stream", path.stem(), path.extension());
  reply.body = util::read_bytes(path, report::k_most_evidence_megabytes);
  if (report::Redactor(m_root).has_known_secret(reply.body)) throw Rejection(403, "that artifact holds a secret.");
  return reply;
}

net::Outgoing Results::zip(const std::string& run) {
  const record::Run stored = load(run);
  const auto folder = std::make_shared<util::TempFolder>(workspace::state_folder(m_root));
  report::export_evidence(m_history, stored, report::Redactor(m_root), folder->path() / "run.zip",
                          report::k_most_evidence_megabytes);
  net::Outgoing reply = download("application/zip", "run-" + stored.header.id, "zip");
  reply.stream = [folder](const auto& send) {
    std::ifstream file(folder->path() / "run.zip", std::ios::binary);
    std::string piece(size_t{1} << 16, '\0');
    while (file.read(piece.data(), std::ssize(piece)).gcount() > 0) {
      if (!send(std::string_view(piece).substr(0, file.gcount()))) return;
    }
  };
  return reply;
}

}  // namespace datacharter::serve
