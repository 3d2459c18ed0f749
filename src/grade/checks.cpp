#include "datacharter/grade/checks.hpp"

#include "datacharter/util/error.hpp"

namespace datacharter::grade {

using record::Verdict;

std::vector<record::Check> check_all(const workspace::Case& one, const Evidence& evidence) {
  std::vector<record::Check> checks;
  for (const auto& assertion : one.expect) {
    try {
      Finding finding = std::visit([&](const auto& detail) { return check(detail, evidence); }, assertion.detail);
      checks.push_back({assertion.type, finding.held ? Verdict::pass : Verdict::fail, std::move(finding.detail)});
    } catch (const Error& error) {
      checks.push_back({assertion.type, Verdict::error, assertion.where.say(error.what())});
    }
  }
  return checks;
}

bool needs_results(const workspace::Case& one) {
  return std::ranges::any_of(one.expect, [](const auto& assertion) {
    return std::holds_alternative<workspace::ResultScalar>(assertion.detail);
  });
}

Verdict verdict_of(const std::vector<record::Check>& checks) {
  for (const Verdict verdict : {Verdict::fail, Verdict::error, Verdict::pass}) {
    if (std::ranges::count(checks, verdict, &record::Check::verdict) > 0) return verdict;
  }
  return Verdict::skipped;
}

}  // namespace datacharter::grade
