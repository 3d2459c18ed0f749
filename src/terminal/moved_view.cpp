#include <fmt/core.h>

#include <cmath>
#include <span>

#include "datacharter/terminal/terminal.hpp"

namespace datacharter::terminal {

namespace {

std::string from_to(const std::string& before, const std::string& after) {
  const std::string relative = relative_change(before, after);
  return fmt::format("{} → {}{}", before, after, relative.empty() ? "" : " (" + relative + ")");
}

std::string describe_part(const record::MovedValue::Part& part) {
  if (part.before.empty()) return "new row " + part.after;
  if (part.after.empty()) return "lost row " + part.before;
  return fmt::format("{}{}{} {}", part.is_total ? "total of " : "", part.column,
                     part.row.empty() ? "" : " for " + part.row, from_to(part.before, part.after));
}

std::string describe_move(const record::MovedValue& one) {
  constexpr size_t k_parts_told = 2;
  util::Strings told = {one.before.empty() ? "now " + one.after : from_to(one.before, one.after)};
  if (one.is_table && one.before == one.after) told = {one.after};
  for (const auto& part : std::span(one.parts).first(std::min(one.parts.size(), k_parts_told)))
    told.push_back(describe_part(part));
  std::ranges::move(move_remarks(one), std::back_inserter(told));
  return fmt::format("{}: {}", one.name, util::join(told, "; "));
}

}  // namespace

std::string relative_change(const std::string& before, const std::string& after) {
  const auto was = util::parse_double(before);
  const auto now = util::parse_double(after);
  if (!was || !now) return "";
  const double change = (*now - *was) / std::abs(*was);
  // From 0, or nearly, a share says nothing.
  if (!std::isfinite(change) || std::abs(change) > 1e6) return "";
  return std::abs(change) < 0.001 ? "under 0.1%" : signed_percent(change);
}

util::Strings move_remarks(const record::MovedValue& moved) {
  util::Strings remarks;
  if (moved.question > 0) remarks.push_back(fmt::format("in follow-up {}", moved.question));
  if (moved.edited) remarks.emplace_back("the check was edited");
  if (moved.withheld) {
    remarks.emplace_back("the earlier value is withheld, since it may show what is now protected");
  } else if (moved.before.empty()) {
    remarks.emplace_back("the baseline keeps no cell of the data");
  } else if (moved.before == moved.after && moved.parts.empty()) {
    remarks.emplace_back("it differs in its order, or in a part that is not shown");
  }
  return remarks;
}

std::string moved_lines(const record::ValueChanges& values, const Style& style, std::string_view indent) {
  constexpr size_t k_moves_told = 10;
  if (values.unrecorded > 0)
    return fmt::format("{}{}\n", indent, style.dim("The earlier run holds no expected values, so none was compared."));
  if (values.moved.empty()) return "";
  std::string text = fmt::format("{}{} {} moved:\n", indent, style.mark(record::Verdict::error),
                                 util::count_of(values.moved.size(), "expected value"));
  for (const record::MovedValue& one : std::span(values.moved).first(std::min(values.moved.size(), k_moves_told)))
    text += fmt::format("{}  · {}\n", indent, plain(describe_move(one)));
  if (values.moved.size() <= k_moves_told) return text;
  return text + fmt::format("{}  and {} more\n", indent, values.moved.size() - k_moves_told);
}

}  // namespace datacharter::terminal
