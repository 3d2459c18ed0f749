#include <fmt/core.h>

#include "datacharter/analysis/causes.hpp"
#include "datacharter/govern/sharing.hpp"
#include "datacharter/report/reports.hpp"
#include "datacharter/terminal/style.hpp"

namespace datacharter::report {

namespace {

// GitHub shows no more for a job.
constexpr size_t k_most_annotations = 50;

std::string encoded(const std::string& text, std::string_view special) {
  std::string result;
  for (const char c : text) result += util::has(special, c) ? fmt::format("%{:02X}", c) : std::string(1, c);
  return result;
}

}  // namespace

std::string github_annotations(const analysis::Scorecard& card, const std::filesystem::path& checkout) {
  constexpr std::string_view k_in_message = "%\r\n";
  constexpr std::string_view k_in_property = "%\r\n:,";
  util::Strings lines;
  for (const analysis::SuiteScore& suite : card.suites) {
    for (const analysis::CaseScore& one : suite.cases) {
      const record::Verdict verdict = one.main().verdict;
      const std::string witness = analysis::witness_of(one.main(), govern::for_sharing);
      if ((verdict == record::Verdict::pass && witness.empty()) || verdict == record::Verdict::skipped ||
          one.main().unfinished || lines.size() == k_most_annotations)
        continue;
      const workspace::Location& where = one.planned->location;
      const std::string file = std::filesystem::proximate(where.file, checkout / ".").string();
      lines.push_back(
          fmt::format("::{} file={},line={},title={}::{}\n", verdict == record::Verdict::fail ? "error" : "warning",
                      encoded(terminal::plain(file), k_in_property), where.line,
                      encoded(terminal::plain(one.planned->id), k_in_property),
                      encoded(verdict == record::Verdict::pass ? terminal::plain("lucky: " + witness) : reason_for(one),
                              k_in_message)));
    }
  }
  return util::join(lines, "");
}

}  // namespace datacharter::report
