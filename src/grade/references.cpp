#include "datacharter/grade/references.hpp"

#include <fmt/core.h>

namespace datacharter::grade {

namespace {

std::string flaw_in(const data::Outcome& outcome) {
  const record::Query& query = outcome.query;
  if (!query.succeeded()) return "fails: " + query.error.substr(0, query.error.find('\n'));
  if (!outcome.masked_outputs.empty() || util::has(query.result->cells, data::k_mask)) {
    return fmt::format("returns a masked column, and {} would match anyone's. Select another, such as an id.",
                       data::k_mask);
  }
  if (query.result->cells.size() != 1)
    return fmt::format("returns {}, and result_scalar needs one cell.", describe_shape(*query.result));
  return query.result->cells[0] ? ""
                                : "returns NULL, as any query that matches nothing would. Fix it, or use coalesce.";
}

}  // namespace

References::References(const std::vector<const workspace::Case*>& cases, data::GovernedData& data) {
  workspace::Diagnostics diagnostics;
  for (const workspace::Case* one : cases) {
    for (const auto& assertion : one->expect) {
      const auto* check = std::get_if<workspace::ResultScalar>(&assertion.detail);
      if (!check || check->sql.empty() || m_scalars.contains(check->sql)) continue;
      const data::Outcome outcome = data.query(check->sql);
      if (const std::string flaw = flaw_in(outcome); !flaw.empty()) {
        diagnostics.error(assertion.where, "the reference SQL " + flaw);
      } else {
        m_scalars[check->sql] = {outcome.query.result->columns[0].kind, outcome.query.result->cells[0]};
      }
    }
  }
  diagnostics.throw_if_errors();
}

Scalar References::expected(const workspace::ResultScalar& check) const {
  return check.sql.empty() ? written_scalar(check.equals, check.quoted) : m_scalars.at(check.sql);
}

std::string describe_shape(const record::Table& table) {
  if (table.row_count() == 0) return "no rows";
  return fmt::format("{}{} of {}", table.capped ? "more than " : "", util::count_of(table.row_count(), "row"),
                     util::count_of(table.columns.size(), "column"));
}

}  // namespace datacharter::grade
