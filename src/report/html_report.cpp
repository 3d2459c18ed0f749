#include <nlohmann/json.hpp>

#include <set>

#include "datacharter/govern/sharing.hpp"
#include "datacharter/report/json_parts.hpp"
#include "datacharter/report/reports.hpp"
#include "datacharter/util/random.hpp"
#include "markup.hpp"

namespace datacharter::report {

namespace {

constexpr size_t k_most_transcript_bytes = size_t{48} << 20;

std::string_view file_named(std::string_view name) {
  return std::ranges::find(web_files(), name, &util::EmbeddedFile::path)->content;
}

/// In the order of the cascade.
std::string style() {
  std::string joined;
  for (const char* name : {"base.css", "parts.css", "scorecard.css", "cases.css", "transcript.css"})
    joined += file_named(name);
  return joined;
}

/// The modules as one, since a lone file has nowhere to import from. Only report.js does anything as it loads.
std::string script() {
  util::Strings names = util::map(web_files(), &util::EmbeddedFile::path);
  std::erase_if(names, [](const std::string& name) { return !name.ends_with(".js") || name == "report.js"; });
  names.emplace_back("report.js");
  std::string joined;
  for (const auto& name : names) {
    bool in_import = false;
    for (const auto& line : util::split(file_named(name), '\n')) {
      const bool skipped = in_import || line.starts_with("import ");
      in_import = skipped && !line.ends_with(';');
      if (!skipped) joined += line + "\n";
    }
  }
  return joined;
}

/// JSON that cannot end its script element, mention anyone or command a CI runner.
std::string inert_json(Json json, const Redactor& redactor) {
  redactor.redact_strings(json);
  std::string text;
  for (const char c : util::dump(json)) {
    if (util::has(std::string_view("<>&@#"), c)) {
      text += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      text += c;
    }
  }
  return text;
}

/// As many as fit, those of the cases that did not pass first.
std::string transcripts(store::History& history, const record::Run& run, const analysis::Scorecard& card,
                        const Redactor& redactor) {
  std::set<std::pair<std::string, std::string>> missed;
  for (const auto& suite : card.suites) {
    for (const auto& one : suite.cases) {
      if (one.main().verdict != record::Verdict::pass) missed.emplace(suite.planned->name, one.planned->id);
    }
  }
  std::string list;
  for (const bool of_missed : {true, false}) {
    history.each_whole_trial(run.header.id, "", [&](const record::Trial& trial) {
      if (list.size() > k_most_transcript_bytes || missed.contains({trial.suite, trial.case_id}) != of_missed) return;
      list += (list.empty() ? "" : ",") + inert_json(transcript_json(govern::for_sharing(trial)), redactor);
    });
  }
  return "[" + list + "]";
}

}  // namespace

std::string html_report(store::History& history, const record::Run& run, const analysis::Scorecard& card,
                        const Redactor& redactor) {
  return fmt::format(
      R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Run {id} · datacharter</title>
<style nonce="{nonce}">
{style}</style>
</head>
<body>
<main><noscript>Run {id}: {passed} of {graded} passed. The charts and transcripts need JavaScript.</noscript></main>
<script type="application/json" id="run">{view}</script>
<script type="application/json" id="transcripts">{transcripts}</script>
<script type="module" nonce="{nonce}">
{script}</script>
</body>
</html>
)",
      fmt::arg("nonce", util::random_token()), fmt::arg("id", escape_markup(run.header.id)), fmt::arg("style", style()),
      fmt::arg("passed", card.tally.passed), fmt::arg("graded", card.tally.graded()),
      fmt::arg("view", inert_json(run_view(run, card, Disclosure::evidence, "."), redactor)),
      fmt::arg("transcripts", transcripts(history, run, card, redactor)), fmt::arg("script", script()));
}

}  // namespace datacharter::report
