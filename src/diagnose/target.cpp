#include "target.hpp"

namespace datacharter::diagnose {

std::optional<workspace::ResultMatches> target_of(const workspace::Assertion& assertion) {
  const auto of_one_value = [](const auto& check, bool extra_columns) {
    workspace::ResultMatches target{.extra_columns = extra_columns, .tolerance = check.tolerance};
    if (check.sql.empty()) target.rows = {{check.equals}};
    if (!check.sql.empty()) target.sql = {check.sql};
    return target;
  };
  if (const auto* scalar = assertion.as<workspace::ResultScalar>()) return of_one_value(*scalar, false);
  if (const auto* number = assertion.as<workspace::AnswerNumber>()) return of_one_value(*number, true);
  const auto* matches = assertion.as<workspace::ResultMatches>();
  return matches ? std::optional(*matches) : std::nullopt;
}

bool meets(const record::Query& query, const workspace::ResultMatches& target, const grade::Evidence& evidence) {
  try {
    return query.has_result() &&
           grade::check(
               target, {evidence.question, "", {&query, 1}, evidence.eval_case, evidence.references, evidence.database})
               .held;
  } catch (const sql::Outage&) {
    throw;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace datacharter::diagnose
