#pragma once

#include "mentions.hpp"
#include "real_rows.hpp"

namespace datacharter::diagnose {

using Row = std::vector<record::Cell>;

struct PlannedColumn {
  enum class Sort : uint8_t { number, time, text, flag, other };

  const sql::ColumnInfo* info = nullptr;
  std::string collation;  ///< As its table declares it.
  record::ValueKind kind = record::ValueKind::text;
  Sort sort = Sort::other;
  bool is_read = false;
  bool is_key = false;  ///< By itself.
  bool is_joined = false;
  bool is_fixed = false;   ///< Its value in a row stays as it is.
  bool is_closed = false;  ///< It takes no value that it does not have already.
  bool is_ranked = false;  ///< A LIMIT goes by it, so a tie would leave the result open.
  bool repeats = false;    ///< Only one query takes its distinct values.
  bool has_null = false;
  util::Strings seen;  ///< Each once, and in order.
  std::vector<Mention> tests;
  size_t reference_tests = 0;         ///< They come first.
  std::vector<record::Cell> edges;    ///< Values on both sides of each test.
  std::vector<record::Cell> passing;  ///< Those that pass the most tests.
  std::vector<record::Cell> telling;  ///< Those that one query lets through, and the other does not.

  size_t tests_passed(const record::Cell& cell) const;
};

struct PlannedTable {
  const sql::Relation* relation = nullptr;
  std::vector<PlannedColumn> columns;
  std::vector<Row> real;
  std::vector<std::vector<size_t>> keys;  ///< Columns that no two rows share.
  bool is_parent = false;
  bool is_kept = false;      ///< All its rows stay as they are.
  bool is_disputed = false;  ///< Only one of the queries reads it.

  bool is_whole() const { return real.size() < RealRows::k_most_rows; }
  /// `columns.size()` when it is not there.
  size_t index_of(const sql::ColumnInfo* info) const;
};

/// Columns of one table whose values are found in another's.
struct Link {
  size_t child = 0;
  std::vector<size_t> child_columns;
  size_t parent = 0;
  std::vector<size_t> parent_columns;
  bool has_orphans = false;      ///< The real data has values that are not.
  bool is_only_checked = false;  ///< A data test says that each parent has a child, so those without one are dropped.
};

/// What samples for two queries are made from, and the rules that they keep. A rule is kept unless the real rows break
/// it, so a sample can only break what the real data breaks too.
struct SamplePlan {
  std::vector<PlannedTable> tables;
  std::vector<Link> links;
  Mentions of_agent;
  Mentions of_reference;
  bool needs_childless = false;  ///< A parent without children may tell the queries apart.
};

/// Nothing when a table cannot be read, or when the queries may agree because of a rule between tables that we cannot
/// know, as when one reads a mart and the other the tables that it is built from.
std::optional<SamplePlan> plan_samples(const QueryParts& agent, const QueryParts& reference, bool has_extra_columns,
                                       const engine::Dataset& data, RealRows& real_rows);

/// Finds the table's keys, and the columns that a rule keeps from changing.
void find_rules(PlannedTable& table, const engine::Dataset& data, const sql::Constraints& constraints);
/// Looser than compare::names_a_key, which bears on scores: a wrong yes only spares a pass. A year or a rank is no id.
bool looks_like_id(const sql::ColumnInfo& column);
/// Of the real rows, apart from those with a NULL there.
std::set<Row> values_in(const PlannedTable& table, const std::vector<size_t>& columns);
bool is_unique(const PlannedTable& table, const std::vector<size_t>& columns);

/// Fills in `edges`, `passing` and `telling`.
void choose_values(PlannedColumn& column);
/// A value `steps` of the column's smallest unit from another. Nothing when it has no such unit.
record::Cell moved(const PlannedColumn& column, const std::string& value, long long steps);

Row cells_of(const Row& row, const std::vector<size_t>& columns);
inline bool has_null(const Row& row) {
  return util::has(row, std::nullopt);
}

/// The rows of each of the plan's tables.
using Sample = std::vector<std::vector<Row>>;

/// The same for the same plan and number.
Sample make_sample(const SamplePlan& plan, size_t number);

}  // namespace datacharter::diagnose
