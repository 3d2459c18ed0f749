#include "datacharter/author/data_tests.hpp"

#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/unicode.hpp"
#include "datacharter/workspace/values.hpp"

namespace datacharter::author {

using workspace::DataTest;

namespace {

constexpr size_t k_rows_shown = 5;

const sql::Relation& relation_named(const std::string& name, const govern::RawData& data) {
  const sql::Relation* relation = data.catalog().find_written(name);
  if (!relation) throw Error(data.catalog().explain_unknown(name));
  return *relation;
}

const sql::ColumnInfo& column_of(const sql::Relation& relation, const std::string& name) {
  const auto& columns = relation.columns;
  const auto found = std::ranges::find_if(columns, [&](const auto& one) { return util::same_name(one.name, name); });
  if (found != columns.end()) return *found;
  throw Error("'{}' has no column '{}'. {}", relation.name(), name,
              util::suggest(name, util::map(columns, &sql::ColumnInfo::name)));
}

/// One test's SQL, in the engine's dialect.
class TestSql {
public:
  TestSql(const DataTest& test, const sql::Relation& relation, govern::RawData& data)
      : m_test(test), m_relation(relation), m_data(data) {}

  /// What follows FROM to give the relation's rows under its own name.
  std::string all() const { return fmt::format("{} AS {}", m_relation.raw, quoted(m_relation.table)); }

  struct Breach {
    std::string rows;  ///< What follows FROM, and ends with a condition.
    std::string what;  ///< Follows "3 rows".
  };

  // As in SQL's own constraints, only not_null minds a NULL.
  Breach breach() const {
    const util::Strings columns =
        util::map(m_test.columns, [&](const auto& name) { return quoted(column(name).name); });
    const std::string named = util::join(m_test.columns);
    if (m_test.type == "not_null") return {fmt::format("{} WHERE {} IS NULL", all(), columns[0]), "with no " + named};
    if (m_test.type == "unique") {
      return {
          fmt::format("(SELECT {0}.*, count(*) OVER (PARTITION BY {1}) AS datacharter_repeats FROM {2} WHERE {3} IS "
                      "NOT NULL) AS {0} WHERE datacharter_repeats > 1",
                      quoted(m_relation.table), util::join(columns), all(), util::join(columns, " IS NOT NULL OR ")),
          "with a repeated " + named};
    }
    if (m_test.type == "accepted_values")
      return {all() + " WHERE " + not_accepted(column(m_test.columns[0])),
              fmt::format("with a {} that is not accepted", named)};
    if (m_test.type == "relationships") {
      const sql::Relation& parent = relation_named(m_test.to, m_data);
      return {fmt::format("{0} WHERE {1} IS NOT NULL AND {1} NOT IN (SELECT {2} FROM {3} AS datacharter_parent WHERE "
                          "{2} IS NOT NULL)",
                          all(), columns[0], quoted(column_of(parent, m_test.field).name), parent.raw),
              fmt::format("with a {} that is no {} of {}", named, m_test.field, m_test.to)};
    }
    return {fmt::format("{} WHERE NOT {}", all(), m_data.condition(m_test.expression, m_relation)),
            fmt::format("where {} is false", util::one_line(m_test.expression, 200))};
  }

  /// A few of those rows, as the agent would see them.
  record::Table shown(const std::string& rows) const {
    if (!m_relation.exposed || m_relation.policy.aggregate_only) return {};
    util::Strings items;
    util::Strings keys;
    for (const sql::ColumnInfo& one : m_data.examined(m_relation).columns) {
      items.push_back(fmt::format("{} AS {}", one.masked ? m_data.dialect().quote_text(sql::k_mask) : quoted(one.name),
                                  quoted(one.name)));
      if (!one.masked && one.type != "JSON") keys.push_back(std::to_string(items.size()));
    }
    const std::string filter =
        m_relation.row_filter.empty() ? "" : " AND " + m_data.condition(m_relation.row_filter, m_relation);
    return m_data.read(
        m_data.dialect().select_at_most(k_rows_shown, fmt::format("{} FROM {}{}{}{}", util::join(items), rows, filter,
                                                                  keys.empty() ? "" : " ORDER BY ", util::join(keys))));
  }

private:
  std::string quoted(const std::string& name) const { return m_data.dialect().quote_name(name); }

  const sql::ColumnInfo& column(const std::string& name) const { return column_of(m_relation, name); }

  // As numbers too, so that 1 accepts 1.0.
  std::string not_accepted(const sql::ColumnInfo& tested) const {
    if (m_relation.server_path.empty()) {
      return fmt::format(
          "{0}::VARCHAR NOT IN {1} AND (typeof({0}) = 'VARCHAR' OR (TRY_CAST({0}::VARCHAR AS DOUBLE) IN TRY_CAST({1} "
          "AS DOUBLE[])) IS NOT TRUE)",
          quoted(tested.name), sql::quote_list(m_test.values));
    }
    const auto constant = [&](const std::string& value) {
      const bool is_bare =
          tested.type != "VARCHAR" && (workspace::is_number(value) || util::is_one_of(value, {"true", "false"}));
      return is_bare ? value : m_data.dialect().quote_text(value);
    };
    return fmt::format("{} NOT IN ({})", quoted(tested.name), util::join(util::map(m_test.values, constant)));
  }

  const DataTest& m_test;
  const sql::Relation& m_relation;
  govern::RawData& m_data;
};

TestResult run_test(const DataTest& test, govern::RawData& data) {
  const sql::Relation& relation = relation_named(test.relation, data);
  // This lets a view of DuckDB's find its tables.
  data.condition("1 = 1", relation);
  const TestSql sql(test, relation, data);
  const auto count = [&](const std::string& rows) {
    return std::stoll(data.read("SELECT count(*) FROM " + rows).text(0, 0));
  };
  if (test.type == "row_count") {
    const long long rows = count(sql.all());
    if (test.min && rows < *test.min)
      return {&test, fmt::format("{}, fewer than {}", util::count_of(rows, "row"), util::with_commas(*test.min))};
    if (test.max && rows > *test.max)
      return {&test, fmt::format("{}, more than {}", util::count_of(rows, "row"), util::with_commas(*test.max))};
    return {&test};
  }
  const TestSql::Breach breach = sql.breach();
  const long long rows = count(breach.rows);
  if (rows == 0) return {&test};
  return {&test, fmt::format("{} {}", util::count_of(rows, "row"), breach.what), sql.shown(breach.rows)};
}

}  // namespace

std::vector<TestResult> run_data_tests(const workspace::Charter& charter, govern::RawData& data,
                                       const util::Strings& names, util::Strings* left_out) {
  const util::Strings known = util::map(charter.tests, &DataTest::name);
  for (const auto& name : names) {
    if (!util::has(known, name)) throw Error("there is no test '{}'. {}", name, util::suggest(name, known));
  }
  workspace::Diagnostics diagnostics;
  std::vector<TestResult> results;
  for (const DataTest& test : charter.tests) {
    if (!names.empty() && !util::has(names, test.name)) continue;
    // A project's models may be in another database, or not be built yet.
    const auto is_here = [&](const std::string& name) { return name.empty() || data.catalog().find_written(name); };
    if (test.from_dbt && names.empty() && !(is_here(test.relation) && is_here(test.to))) {
      if (left_out) left_out->push_back(test.name);
      continue;
    }
    const auto report = [&](const std::string& reason) {
      diagnostics.error(test.where, fmt::format("the test '{}' cannot run: {}", test.name,
                                                charter.redacted(reason.substr(0, reason.find('\n')))));
    };
    try {
      results.push_back(run_test(test, data));
    } catch (const Error& error) {
      report(error.what());
    }
  }
  diagnostics.throw_if_errors();
  return results;
}

}  // namespace datacharter::author
