#include "moved_values.hpp"

#include <fmt/core.h>

#include <cmath>

namespace datacharter::analysis {

using record::Expected;

namespace {

using Parts = std::vector<record::MovedValue::Part>;

// They are kept in a run's header, which every list of runs reads.
constexpr size_t k_most_parts = 6;
constexpr size_t k_most_values_with_parts = 50;

/// Its value, which is empty if that was not kept, or else its shape.
std::string value_or_shape(const Expected& one, bool as_table) {
  if (as_table)
    return fmt::format("{} of {}", util::count_of(one.row_count, "row"), util::count_of(one.column_count, "column"));
  return one.rows.empty() ? one.columns.at(0).total : one.rows[0].at(0);
}

/// A float's last digits depend on the order of a sum.
bool differs(const std::string& before, const std::string& after) {
  const auto was = util::parse_double(before);
  const auto now = util::parse_double(after);
  if (!was || !now || !util::has(before + after, '.')) return before != after;
  return std::abs(*was - *now) > std::abs(*was) * 1e-10;
}

/// For each column that both tables have, its place in each. One that was only renamed goes by its place.
std::vector<std::pair<size_t, size_t>> shared_columns(const Expected& before, const Expected& after) {
  const auto place_in = [](const Expected& table, const std::string& name) -> size_t {
    return std::ranges::find(table.columns, name, &Expected::Column::name) - table.columns.begin();
  };
  std::vector<std::pair<size_t, size_t>> shared;
  for (size_t now = 0; now < after.columns.size(); ++now) {
    const std::string& name = after.columns[now].name;
    const bool has_place = now < before.columns.size();
    const size_t namesake = has_place && before.columns[now].name == name ? now : place_in(before, name);
    if (namesake < before.columns.size()) {
      shared.emplace_back(namesake, now);
    } else if (has_place && place_in(after, before.columns[now].name) == after.columns.size()) {
      shared.emplace_back(now, now);
    }
  }
  return shared;
}

/// The recorded rows of a table that have one key, by the cells that both tables have.
struct RowsOfKey {
  std::vector<util::Strings> before;
  std::vector<util::Strings> after;
};

void add_row_changes(Parts& parts, const Expected& before, const Expected& after) {
  const auto shared = shared_columns(before, after);
  if (shared.empty()) return;
  const bool is_one_row = before.row_count == 1 && after.row_count == 1;
  std::map<std::string, RowsOfKey> by_key;
  const auto file = [&](const Expected& table, auto place, auto side) {
    for (const util::Strings& row : table.rows) {
      util::Strings key;
      for (const auto& column : shared) {
        if (!is_one_row && after.columns[column.second].total.empty()) key.push_back(row.at(column.*place));
      }
      (by_key[util::join(key)].*side).push_back(util::map(shared, [&](const auto& column) {
        return row.at(column.*place);
      }));
    }
  };
  file(before, &std::pair<size_t, size_t>::first, &RowsOfKey::before);
  file(after, &std::pair<size_t, size_t>::second, &RowsOfKey::after);
  for (auto& [key, rows] : by_key) {
    if (rows.before.size() == 1 && rows.after.size() == 1 && (is_one_row || !key.empty())) {
      for (size_t i = 0; i < shared.size(); ++i) {
        const Expected::Column& column = after.columns[shared[i].second];
        // The measures of a single row are its totals.
        if (differs(rows.before[0][i], rows.after[0][i]) && (!is_one_row || column.total.empty()))
          parts.push_back({key, column.name, rows.before[0][i], rows.after[0][i]});
      }
      continue;
    }
    // That a table lacks a row is known only if all of its rows were recorded.
    for (const util::Strings& row : rows.before) {
      if (after.rows.size() == after.row_count && !util::has(rows.after, row))
        parts.push_back({.before = util::join(row)});
    }
    for (const util::Strings& row : rows.after) {
      if (before.rows.size() == before.row_count && !util::has(rows.before, row))
        parts.push_back({.after = util::join(row)});
    }
  }
}

/// A filter may now hide the row that a cell came from. So this keeps only the figures, of the keys that are still
/// there.
void drop_earlier_cells(Parts& parts, const Expected& before, const Expected& after) {
  std::erase_if(parts, [&](const record::MovedValue::Part& part) {
    const auto is_figure_in = [&](const Expected& table) {
      const auto column = std::ranges::find(table.columns, part.column, &Expected::Column::name);
      return column != table.columns.end() && column->is_figure;
    };
    return !part.before.empty() && (part.after.empty() || !is_figure_in(before) || !is_figure_in(after));
  });
}

Parts changed_parts(const Expected& before, const Expected& after) {
  Parts parts;
  for (const auto& [was, now] : shared_columns(before, after)) {
    const std::string& earlier = before.columns[was].total;
    const std::string& total = after.columns[now].total;
    if (!earlier.empty() && !total.empty() && differs(earlier, total))
      parts.push_back({"", after.columns[now].name, earlier, total, before.row_count > 1 || after.row_count > 1});
  }
  add_row_changes(parts, before, after);
  if (before.is_filtered) drop_earlier_cells(parts, before, after);
  parts.resize(std::min(parts.size(), k_most_parts));
  return parts;
}

/// For each later value, the earlier one with the same source, or else the next that is left of the same question.
std::vector<const Expected*> counterparts(std::span<const Expected> before, std::span<const Expected> after) {
  std::vector<const Expected*> found(after.size());
  for (const bool by_source : {true, false}) {
    for (size_t i = 0; i < after.size(); ++i) {
      for (const Expected& one : before) {
        const bool fits = by_source ? one.source == after[i].source : one.question == after[i].question;
        if (fits && !found[i] && !util::has(found, &one)) found[i] = &one;
      }
    }
  }
  return found;
}

}  // namespace

ValueComparison::ValueComparison(const record::Plan& before, const record::Plan& after)
    : m_was_recorded(before.has_expected_values()),
      m_other_protection(before.protection != after.protection),
      m_other_charter(!before.has_rules_of(after)) {}

void ValueComparison::add(const std::string& name, std::span<const Expected> before, std::span<const Expected> after,
                          bool suite_edited) {
  if (!m_was_recorded) m_changes.unrecorded += after.size();
  const std::vector<const Expected*> earlier = counterparts(before, after);
  for (size_t i = 0; i < after.size(); ++i) {
    if (!earlier[i]) continue;
    const Expected& was = *earlier[i];
    const Expected& now = after[i];
    ++m_changes.compared;
    if (was.digest == now.digest) continue;
    const bool is_table = !was.is_single() || !now.is_single();
    record::MovedValue moved{.name = name,
                             .check = now.check,
                             .question = now.question,
                             .is_table = is_table,
                             .before = value_or_shape(was, is_table),
                             .after = value_or_shape(now, is_table),
                             .edited = suite_edited && was.source != now.source};
    // One number has two digests when its type has changed.
    if (!is_table && moved.before == moved.after && util::parse_double(moved.after)) continue;
    // A value that the suite spelt out is its own source, and is no secret. Other SQL may have read a table that the
    // charter now hides.
    const bool is_of_data = was.source != was.digest;
    const bool may_be_hidden = was.is_filtered && !is_table && !was.columns[0].is_figure;
    moved.withheld =
        is_of_data && (may_be_hidden || m_other_protection || (m_other_charter && was.source != now.source));
    if (moved.withheld) {
      moved.before.clear();
    } else if (is_table && m_changes.moved.size() < k_most_values_with_parts) {
      moved.parts = changed_parts(was, now);
    }
    m_changes.moved.push_back(std::move(moved));
  }
}

}  // namespace datacharter::analysis
