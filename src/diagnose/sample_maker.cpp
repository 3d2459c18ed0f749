#include <random>
#include <utility>

#include "datacharter/compare/scalar.hpp"
#include "sample_plan.hpp"

namespace datacharter::diagnose {

namespace {

/// Many rows show a wrong bound or a wrong sum. Few show what a LIMIT or a minimum would hide.
struct SampleShape {
  size_t parent_rows;
  size_t other_rows;
  size_t disputed_rows;
  int percent_passing;  ///< Of the tested cells, those that are made to pass.
  int percent_telling;  ///< Of the cells that the queries test differently, those that are made to show it.

  /// Every row is made to count, and to show how the queries differ.
  bool is_pointed() const { return percent_telling == 100; }
};
constexpr std::array<SampleShape, 4> k_shapes = {
    {{10, 40, 40, 70, 25}, {2, 4, 1, 100, 100}, {4, 14, 3, 90, 50}, {16, 64, 64, 45, 10}}};
constexpr size_t k_most_sample_rows = 160;

class SampleMaker {
public:
  SampleMaker(const SamplePlan& plan, size_t number)
      : m_plan(plan), m_shape(k_shapes.at(number % k_shapes.size())), m_random(number) {}

  Sample run() {
    for (const PlannedTable& table : m_plan.tables) m_sample.push_back(table.is_kept ? table.real : make_rows(table));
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

  /// A LIMIT that both queries have only hides rows, so a small sample stays below it.
  size_t row_count(const PlannedTable& table) const {
    const auto [least, most] = std::minmax(m_plan.of_agent.largest_limit, m_plan.of_reference.largest_limit);
    const size_t limit = least == most && m_shape.percent_telling >= 50 ? 0 : most;
    const size_t count = std::max(m_plan.of_agent.largest_count, m_plan.of_reference.largest_count);
    if (table.is_disputed && !table.is_parent) return m_shape.disputed_rows;
    const size_t usual = table.is_parent ? m_shape.parent_rows : m_shape.other_rows;
    return std::min(k_most_sample_rows, usual + (table.is_parent ? 2 * limit : 4 * (limit + count)));
  }

  /// How much a row counts: by the tests that it passes, and then by whether it tells the queries apart. With
  /// `only_lasting`, by the cells that will not be changed.
  static std::pair<size_t, bool> weight_of(const PlannedTable& table, const Row& row, bool only_lasting) {
    std::pair<size_t, bool> weight;
    for (size_t i = 0; i < row.size(); ++i) {
      const PlannedColumn& column = table.columns[i];
      if (column.tests.empty() || (only_lasting && !column.is_key && !column.is_fixed)) continue;
      const bool is_telling = util::has(column.telling, row[i]);
      weight.first += is_telling || util::has(column.passing, row[i]) ? 1 : 0;
      weight.second = weight.second || is_telling;
    }
    return weight;
  }

  static void sort_by_weight(const PlannedTable& table, std::vector<const Row*>& rows, bool only_lasting) {
    std::map<const Row*, std::pair<size_t, bool>> weights;
    for (const Row* row : rows) weights[row] = weight_of(table, *row, only_lasting);
    std::ranges::stable_sort(rows, std::greater(), [&](const Row* row) { return weights.at(row); });
  }

  /// A real key stays with its real row, since a query may know the row by either. So the rows that count are sought
  /// out.
  std::vector<const Row*> choose_rows(const PlannedTable& table) {
    std::vector<const Row*> rows;
    for (const Row& row : table.real) rows.push_back(&row);
    for (size_t i = rows.size(); i > 1; --i) std::swap(rows[i - 1], rows[below(i)]);
    std::vector<const Row*> sorted = rows;
    sort_by_weight(table, sorted, true);
    if (m_shape.is_pointed()) return sorted;
    sorted.resize(std::min(sorted.size(), row_count(table) / 2));
    for (size_t i = 0; i < table.columns.size(); ++i) {
      for (const record::Cell& edge : table.columns[i].is_key ? table.columns[i].edges : Row()) {
        const auto found = std::ranges::find(rows, edge, [&](const Row* row) { return (*row)[i]; });
        if (found != rows.end()) sorted.insert(sorted.begin(), *found);
      }
    }
    std::ranges::stable_partition(rows, [&](const Row* row) { return util::has(sorted, row); });
    return rows;
  }

  std::vector<Row> make_rows(const PlannedTable& table) {
    std::vector<const Row*> real = choose_rows(table);
    // A key that tells the queries apart is in one row only, which shows most when it is alone.
    Row first = *real[0];
    for (size_t i = 0; i < first.size() && m_shape.is_pointed(); ++i) {
      // What only the agent leaves out cannot be how it knows a row, so that value may go to a row that counts.
      const PlannedColumn& column = table.columns[i];
      const bool is_free = column.is_key && !column.is_joined && !column.is_fixed && column.reference_tests == 0;
      if (is_free && !column.telling.empty() && std::ranges::all_of(column.tests, &Mention::negated))
        first[i] = column.telling[0];
    }
    const bool is_alone = m_shape.is_pointed() && weight_of(table, first, true).second;
    real[0] = &first;
    std::vector<Row> rows;
    for (size_t taken = 0, count = is_alone ? 1 : row_count(table); rows.size() < count;) {
      const auto lacks_a_key = [&](const PlannedColumn& column) {
        return column.is_key && unused_edge(column, rows, table.index_of(column.info));
      };
      const bool is_repeat = !rows.empty() && (taken == real.size() || chance(20));
      const bool is_new =
          is_repeat || (rows.size() < (count + 1) / 2 && std::ranges::any_of(table.columns, lacks_a_key) &&
                        (!rows.empty() || weight_of(table, *real[0], true).first == 0));
      Row row = is_repeat ? one_of(rows) : *real[is_new ? 0 : taken++];
      const bool stays = is_repeat && chance(50);
      for (size_t i = 0; i < row.size(); ++i) {
        const PlannedColumn& column = table.columns[i];
        if (column.is_key && is_new) row[i] = new_key(column, row[i], rows, i);
        if (column.is_key || column.is_fixed || !column.is_read) continue;
        if (!stays) change(column, row[i], rows, i);
        if (column.is_ranked) untie(column, row[i], rows, i);
      }
      rows.push_back(std::move(row));
    }
    return rows;
  }

  /// A value that a query mentions, and that neither the real rows nor these have.
  static record::Cell unused_edge(const PlannedColumn& column, const std::vector<Row>& rows, size_t index) {
    for (const auto* values : {&column.telling, &column.passing, &column.edges}) {
      for (const record::Cell& value : *values) {
        const auto has_it = [&](const Row& row) { return row[index] == value; };
        if (value && util::has(column.edges, value) && !util::has(column.seen, *value) &&
            std::ranges::none_of(rows, has_it))
          return value;
      }
    }
    return std::nullopt;
  }

  static record::Cell new_key(const PlannedColumn& column, const record::Cell& old, const std::vector<Row>& rows,
                              size_t index) {
    if (record::Cell edge = unused_edge(column, rows, index)) return edge;
    if (!old || column.seen.empty() || (column.is_fixed && !column.tests.empty())) return old;
    if (column.sort != PlannedColumn::Sort::text) {
      const record::Cell next = moved(column, column.seen.back(), static_cast<long long>(rows.size()) + 1);
      return next ? next : old;
    }
    const std::string suffix = fmt::format("{:03x}", rows.size());
    if (column.info->type == "UUID" && old->size() > suffix.size())
      return old->substr(0, old->size() - suffix.size()) + suffix;
    return column.is_closed ? old : *old + suffix;
  }

  void change(const PlannedColumn& column, record::Cell& cell, const std::vector<Row>& rows, size_t index) {
    if (!column.telling.empty() && chance(m_shape.percent_telling)) {
      // With values of both sides, each query would have some rows, and a LIMIT could make them look alike.
      cell = m_shape.is_pointed() ? column.telling[0] : one_of(column.telling);
    } else if (!column.tests.empty() && chance(m_shape.percent_passing)) {
      cell = one_of(column.passing);
    } else if (!column.edges.empty() && chance(75)) {
      cell = one_of(column.edges);
    } else if (column.repeats && !column.is_joined && !column.seen.empty() && chance(80)) {
      cell = chance(65) ? column.seen.back() : column.seen.front();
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
    const auto is_tied = [&](const Row& row) { return Mention{.values = {*cell}}.accepts(row[index]); };
    while (cell && !column.is_closed && !column.is_joined && std::ranges::any_of(rows, is_tied)) {
      const record::Cell next = moved(column, *cell, 1);
      if (!next || next == cell || column.tests_passed(next) != column.tests_passed(cell)) return;
      cell = next;
    }
  }

  /// Moves a measure a little, within its range, so that sums and sorts do not tie.
  void vary(const PlannedColumn& column, record::Cell& cell) {
    constexpr size_t k_farthest = 9;
    if (column.is_closed || column.is_joined) return;
    const bool is_constant = column.seen.size() == 1;
    const auto steps = 1 + static_cast<long long>(below(k_farthest));
    const record::Cell near = moved(column, *cell, chance(50) || is_constant ? steps : -steps);
    const Mention range{.test = Mention::Test::between, .values = {column.seen.front(), column.seen.back()}};
    // A column of only zeros or ones is a flag.
    if (near && (is_constant ? !util::is_one_of(*cell, {"0", "1"}) : range.accepts(near))) cell = near;
  }

  /// What a child may point at, with the parents that count most first. One that counts is left without children.
  std::vector<Row> targets_of(const Link& link, bool leaves_one_out) const {
    const PlannedTable& parent = m_plan.tables[link.parent];
    std::vector<const Row*> rows;
    for (const Row& row : m_sample[link.parent]) rows.push_back(&row);
    sort_by_weight(parent, rows, false);
    std::vector<Row> values;
    for (const Row* row : rows) {
      if (Row value = cells_of(*row, link.parent_columns); !has_null(value)) values.push_back(std::move(value));
    }
    if (!leaves_one_out || !parent.is_parent || values.empty()) return values;
    const bool is_disputed = m_plan.needs_childless || m_plan.tables[link.child].is_disputed;
    if (is_disputed && m_shape.is_pointed()) {
      values.erase(values.begin());
    } else if (values.size() > (is_disputed ? 1 : 2)) {
      values.erase(values.begin() + 1);
    }
    return values;
  }

  /// Points the child's rows at the parent's, and more of them at the first.
  void follow(const Link& link, bool shuffles) {
    if (link.is_only_checked) return;
    const std::vector<Row> values = targets_of(link, shuffles);
    const PlannedTable& child = m_plan.tables[link.child];
    const bool is_one_to_one = util::has(child.keys, link.child_columns);
    if (values.empty() && shuffles && m_plan.tables[link.parent].is_parent) m_sample[link.child].clear();
    if (values.empty()) return;
    std::set<Row> taken;
    for (const Row& row : m_sample[link.child]) taken.insert(cells_of(row, link.child_columns));
    std::map<Row, Row> moves;
    for (Row& row : m_sample[link.child]) {
      const Row own = cells_of(row, link.child_columns);
      const bool is_found = util::has(values, own);
      const bool stays_null =
          !shuffles || !chance(m_shape.percent_telling) || !child.columns[link.child_columns[0]].tests.empty();
      if (has_null(own) ? stays_null : (is_found && (!shuffles || is_one_to_one || chance(20)))) continue;
      if (!is_found && link.has_orphans && (!shuffles || chance(15))) continue;
      // Rows that had one parent often keep together, so that a repeated row stays beside its twin.
      if (!moves.contains(own) || chance(40)) moves[own] = values[std::min(below(values.size()), below(values.size()))];
      const auto free = std::ranges::find_if(values, [&](const Row& value) { return !taken.contains(value); });
      const Row& value = is_one_to_one && free != values.end() ? *free : moves.at(own);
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
