#include <numeric>
#include <random>
#include <utility>

#include "datacharter/compare/scalar.hpp"
#include "sample_plan.hpp"

namespace datacharter::diagnose {

namespace {

/// Many rows show a wrong filter. Few show a wrong minimum, or a row that has no match.
struct SampleShape {
  size_t parent_rows;
  size_t other_rows;
  int percent_passing;  ///< Of the tested cells, those that are made to pass.
  int percent_telling;  ///< Of the cells that the queries test differently, those that are made to show it.
  size_t disputed_rows;
};
constexpr std::array<SampleShape, 4> k_shapes = {
    {{12, 40, 60, 25, 40}, {4, 12, 90, 95, 1}, {16, 64, 75, 10, 64}, {7, 18, 45, 50, 3}}};
constexpr size_t k_most_sample_rows = 160;

class SampleMaker {
public:
  SampleMaker(const SamplePlan& plan, size_t number)
      : m_plan(plan), m_shape(k_shapes.at(number % k_shapes.size())), m_random(number) {}

  Sample run() {
    for (const PlannedTable& table : m_plan.tables) m_sample.push_back(make_rows(table));
    for (const Link& link : m_plan.links) follow(link, true);
    // A parent's own columns may have been changed since.
    for (const Link& link : m_plan.links) follow(link, false);
    while (drop_rule_breakers()) {
    }
    return std::move(m_sample);
  }

private:
  // The standard's distributions differ from one library to another.
  size_t below(size_t count) { return m_random() % count; }
  bool chance(int percent) { return std::cmp_less(below(100), percent); }
  template <typename Value>
  const Value& one_of(const std::vector<Value>& values) {
    return values[below(values.size())];
  }

  size_t row_count(const PlannedTable& table) const {
    const size_t limit = std::max(m_plan.of_agent.largest_limit, m_plan.of_reference.largest_limit);
    const size_t count = std::max(m_plan.of_agent.largest_count, m_plan.of_reference.largest_count);
    if (table.is_disputed && !table.is_parent) return m_shape.disputed_rows;
    const size_t usual = table.is_parent ? m_shape.parent_rows : m_shape.other_rows;
    return std::min(k_most_sample_rows, usual + (table.is_parent ? 2 * limit : 4 * (limit + count)));
  }

  static bool is_telling(const PlannedTable& table, const Row& row) {
    return std::ranges::any_of(table.columns, [&](const PlannedColumn& column) {
      return util::has(column.telling, row[table.index_of(column.info)]);
    });
  }

  static bool passes(const PlannedTable& table, const Row& row) {
    for (size_t i = 0; i < row.size(); ++i) {
      const PlannedColumn& column = table.columns[i];
      if (column.tests.empty() || util::has(column.telling, row[i])) continue;
      if (column.tests_passed(row[i]) < column.tests_passed(column.passing[0])) return false;
    }
    return true;
  }

  std::vector<Row> make_rows(const PlannedTable& table) {
    std::vector<size_t> order(table.real.size());
    std::iota(order.begin(), order.end(), 0);
    for (size_t i = order.size(); i > 1; --i) std::swap(order[i - 1], order[below(i)]);
    // A real key stays with its real row, since a query may know the row by either.
    const auto has_wanted_key = [&](size_t row) {
      return std::ranges::any_of(table.columns, [&](const PlannedColumn& column) {
        return (column.is_key || column.is_fixed) &&
               util::has(column.edges, table.real[row][table.index_of(column.info)]) &&
               chance(column.is_key ? 100 : 10);
      });
    };
    std::ranges::stable_partition(order, has_wanted_key);
    const auto has_telling_key = [&](size_t row) {
      return std::ranges::any_of(table.columns, [&](const PlannedColumn& column) {
        return (column.is_key || column.is_fixed) &&
               util::has(column.telling, table.real[row][table.index_of(column.info)]);
      });
    };
    const bool is_pointed = m_shape.percent_telling > 50;
    if (is_pointed) std::ranges::stable_partition(order, has_telling_key);
    std::vector<Row> rows;
    // A key that tells the queries apart is in one row only, which shows most when it has few others beside it.
    const size_t count = is_pointed && has_telling_key(order[0]) && !table.is_parent ? 2 : row_count(table);
    for (size_t taken = 0; rows.size() < count;) {
      const bool is_copy = taken == order.size() || (!rows.empty() && chance(15));
      Row row = is_copy ? one_of(rows) : table.real[order[taken++]];
      for (size_t i = 0; i < row.size(); ++i) {
        const PlannedColumn& column = table.columns[i];
        if (column.is_key && is_copy) row[i] = new_key(column, row[i], rows, i);
        if (!column.is_key && !column.is_fixed && column.is_read) change(column, row[i], rows, i);
        if (!column.is_key && !column.is_fixed && column.is_ranked) untie(column, row[i], rows, i);
      }
      rows.push_back(std::move(row));
    }
    return rows;
  }

  record::Cell new_key(const PlannedColumn& column, const record::Cell& old, const std::vector<Row>& rows,
                       size_t index) {
    for (const record::Cell& edge : column.edges) {
      const auto has_it = [&](const Row& row) { return row[index] == edge; };
      if (edge && !util::has(column.seen, *edge) && std::ranges::none_of(rows, has_it)) return edge;
    }
    if (!old || (column.is_fixed && !column.tests.empty())) return old;
    if (column.sort != PlannedColumn::Sort::text) {
      const record::Cell next = moved(column, column.seen.back(), static_cast<long long>(rows.size()));
      return next ? next : old;
    }
    const std::string suffix = fmt::format("{:03x}", rows.size());
    if (column.info->type == "UUID") return old->substr(0, old->size() - suffix.size()) + suffix;
    return column.is_closed ? old : *old + suffix;
  }

  void change(const PlannedColumn& column, record::Cell& cell, const std::vector<Row>& rows, size_t index) {
    if (!column.telling.empty() && chance(m_shape.percent_telling)) {
      cell = one_of(column.telling);
    } else if (!column.tests.empty() && chance(90)) {
      cell = one_of(chance(m_shape.percent_passing) || column.edges.empty() ? column.passing : column.edges);
    } else if (column.has_null && chance(10)) {
      cell.reset();
    } else if (!rows.empty() && chance(25)) {
      cell = one_of(rows)[index];
    } else if (!column.seen.empty() && chance(50)) {
      cell = one_of(column.seen);
      vary(column, cell);
    }
  }

  static void untie(const PlannedColumn& column, record::Cell& cell, const std::vector<Row>& rows, size_t index) {
    const auto is_tied = [&](const Row& row) { return row[index] && Mention{.values = {*cell}}.accepts(row[index]); };
    for (size_t tries = 0;
         tries < rows.size() && cell && !column.is_closed && !column.is_joined && std::ranges::any_of(rows, is_tied);
         ++tries) {
      const record::Cell next = moved(column, *cell, 1);
      if (!next || column.tests_passed(next) != column.tests_passed(cell)) return;
      cell = next;
    }
  }

  /// Moves a measure a little, within its range, so that sums and sorts do not tie.
  void vary(const PlannedColumn& column, record::Cell& cell) {
    constexpr size_t k_farthest = 9;
    if (column.is_closed || column.is_joined) return;
    const bool is_constant = column.seen.size() == 1;
    const auto steps = static_cast<long long>(1 + below(k_farthest));
    const record::Cell near = moved(column, *cell, chance(50) || is_constant ? steps : -steps);
    const Mention range{.test = Mention::Test::between, .values = {column.seen.front(), column.seen.back()}};
    // A column of only zeros or ones is a flag.
    if (near && (is_constant ? !util::is_one_of(*cell, {"0", "1"}) : range.accepts(near))) cell = near;
  }

  /// Points the child's rows at the parent's, and more of them at the first, which pass their tests.
  void follow(const Link& link, bool shuffles) {
    const PlannedTable& parent = m_plan.tables[link.parent];
    std::vector<Row> parents = m_sample[link.parent];
    std::ranges::stable_partition(parents, [&](const Row& row) { return is_telling(parent, row); });
    std::ranges::stable_partition(parents, [&](const Row& row) { return passes(parent, row); });
    std::vector<Row> values;
    for (const Row& row : parents) {
      if (Row value = cells_of(row, link.parent_columns); !has_null(value)) values.push_back(std::move(value));
    }
    if (values.empty()) return;
    // A table that only one query joins shows most when the rows that count have no match in it.
    if (m_plan.tables[link.child].is_disputed && m_shape.disputed_rows == 1) values = {values.back()};
    const bool is_one_to_one = util::has(m_plan.tables[link.child].keys, link.child_columns);
    std::set<Row> taken;
    for (const Row& row : m_sample[link.child]) taken.insert(cells_of(row, link.child_columns));
    for (Row& row : m_sample[link.child]) {
      const Row own = cells_of(row, link.child_columns);
      const bool is_found = util::has(values, own);
      if (has_null(own) || (is_found && (!shuffles || is_one_to_one || chance(30)))) continue;
      if (!is_found && link.has_orphans && (!shuffles || chance(15))) continue;
      const auto free = std::ranges::find_if(values, [&](const Row& value) { return !taken.contains(value); });
      const Row& value =
          is_one_to_one && free != values.end() ? *free : values[std::min(below(values.size()), below(values.size()))];
      for (size_t i = 0; i < value.size(); ++i) row[link.child_columns[i]] = value[i];
      taken.insert(value);
    }
  }

  bool drop_rule_breakers() {
    size_t dropped = 0;
    for (size_t table = 0; table < m_sample.size(); ++table) {
      for (const std::vector<size_t>& key : m_plan.tables[table].keys) {
        std::set<Row> seen;
        dropped += std::erase_if(m_sample[table], [&](const Row& row) {
          const Row value = comparable(m_plan.tables[table], row, key);
          return !has_null(value) && !seen.insert(value).second;
        });
      }
    }
    for (const Link& link : m_plan.links) {
      if (link.has_orphans) continue;
      std::set<Row> values;
      for (const Row& row : m_sample[link.parent]) values.insert(cells_of(row, link.parent_columns));
      dropped += std::erase_if(m_sample[link.child], [&](const Row& row) {
        const Row value = cells_of(row, link.child_columns);
        return !has_null(value) && !values.contains(value);
      });
    }
    return dropped > 0;
  }

  /// 1.5 and 1.50 are one key.
  static Row comparable(const PlannedTable& table, const Row& row, const std::vector<size_t>& key) {
    Row cells = cells_of(row, key);
    for (size_t i = 0; i < key.size(); ++i) {
      std::string scratch;
      if (cells[i] && table.columns[key[i]].sort == PlannedColumn::Sort::number)
        cells[i] = std::string(compare::canonical_number(*cells[i], scratch));
    }
    return cells;
  }

  const SamplePlan& m_plan;
  SampleShape m_shape;
  std::mt19937_64 m_random;
  Sample m_sample;
};

}  // namespace

Sample make_sample(const SamplePlan& plan, size_t number) {
  return SampleMaker(plan, number).run();
}

}  // namespace datacharter::diagnose
