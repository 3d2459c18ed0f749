#include "datacharter/grade/checks.hpp"

#include "datacharter/util/cancel.hpp"

namespace datacharter::grade {

using record::Verdict;

std::vector<record::Check> check_all(const workspace::Ask& ask, const Evidence& evidence) {
  std::vector<record::Check> checks;
  const auto findings_of = [&](const auto& detail) { return std::vector<Finding>{check(detail, evidence)}; };
  for (const auto& assertion : ask.expect) {
    try {
      for (Finding& finding : std::visit(findings_of, assertion.detail)) {
        checks.push_back({assertion.type, finding.held ? Verdict::pass : Verdict::fail, std::move(finding.detail),
                          std::move(finding.difference),
                          finding.held ? "" : util::join(assertion.reference_sql(), "\n-- or\n")});
      }
    } catch (const Error& error) {
      util::throw_if_cancelled();
      checks.push_back({assertion.type, Verdict::error, assertion.where.say(error.what())});
    }
  }
  return checks;
}

bool needs_results(const workspace::Ask& ask) {
  return std::ranges::any_of(ask.expect, [](const workspace::Assertion& assertion) {
    return assertion.as<workspace::ResultScalar>() || assertion.as<workspace::ResultMatches>();
  });
}

Verdict verdict_of(const std::vector<record::Check>& checks) {
  for (const Verdict verdict : {Verdict::fail, Verdict::error, Verdict::pass}) {
    if (std::ranges::count(checks, verdict, &record::Check::verdict) > 0) return verdict;
  }
  return Verdict::skipped;
}

}  // namespace datacharter::grade
