#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "datacharter/compare/column_values.hpp"
#include "datacharter/engine/engine.hpp"
#include "datacharter/engine/result_spill.hpp"

namespace datacharter::grade {

struct Reference {
  std::shared_ptr<const record::Table> table;
  compare::Keys tie_groups;  ///< As in TableRules. Worked out only if a check is `ordered`.
  bool is_sorted = false;    ///< Likewise: whether its SQL ends with an ORDER BY.
  compare::TableTraits traits;
  std::vector<bool> summaries;  ///< For each column, as in sql::OutputColumn. May be empty if none is a number.
  bool is_filtered = false;     ///< As in record::Expected.
};

/// The tie groups of a query's result. Nothing unless the SQL sorts it.
std::optional<compare::Keys> find_ties(const record::Table& table, const std::string& sql, engine::Engine& database);

/// The table that `rows:` spells out.
Reference written_reference(const workspace::ResultMatches& assertion);

/// What the cases are graded against on one dataset, prepared before any model is asked.
class References {
public:
  /// Runs each distinct query once. Throws an Error that lists the checks that could not be trusted.
  References(const std::vector<const workspace::Case*>& cases, engine::Dataset& data);
  /// As above, but reports those to `diagnostics`.
  References(const std::vector<const workspace::Case*>& cases, engine::Dataset& data,
             workspace::Diagnostics& diagnostics);

  /// Whether that SQL gave a sound result.
  bool has(const workspace::Case& eval_case, const std::string& sql) const;
  /// Throws an Error when it did not.
  Reference of(const workspace::Case& eval_case, const std::string& sql) const;
  /// The value that a check gives by `sql`, or else by `equals`.
  compare::Scalar scalar(const workspace::Case& eval_case, const std::string& sql,
                         const workspace::Literal& equals) const;
  /// Runs a check's references again, on data that others may change. Null when their results are as they were.
  std::unique_ptr<References> if_moved(const workspace::Case& eval_case, const workspace::Assertion& assertion,
                                       engine::Engine& database) const;
  /// Whether the reference runs on a copy that the case's setup has changed, which is what the agent sees.
  bool runs_after_setup(const workspace::Case& eval_case, const std::string& sql) const;
  /// The results of a question's reference SQL, as bounded text.
  std::string describe(const workspace::Case& eval_case, const workspace::Ask& ask) const;

private:
  struct Result {
    std::string flaw;
    record::Query query;  ///< Only its result.
    compare::Keys tie_groups;
    bool is_sorted = false;
    compare::TableTraits traits;
    std::vector<bool> summaries;
    bool is_filtered = false;
  };

  explicit References(const std::filesystem::path& root) : m_root(root), m_spill(root) {}

  void prepare(const std::vector<const workspace::Case*>& cases, engine::Dataset& data,
               workspace::Diagnostics& diagnostics);
  /// Runs the case's setup on the copy, and notes which references mean the original data. False when the setup fails.
  bool set_up(const workspace::Case& eval_case, engine::PrivateCopy& copy);
  std::pair<std::string, std::string> key_for(const workspace::Case& eval_case, const std::string& sql) const;
  void run_on_all_cores(const std::vector<const workspace::Case*>& cases, engine::Engine& shared);
  Result run(const std::string& sql, engine::Engine& database) const;
  /// Runs it if that is still to do, and returns what is wrong with the result, or "".
  std::string examine(const workspace::Case& eval_case, const workspace::Assertion& assertion, const std::string& sql,
                      engine::Engine& database);

  std::filesystem::path m_root;
  engine::ResultSpill m_spill;
  std::map<std::pair<std::string, std::string>, Result> m_results;              ///< By setup and SQL.
  std::set<std::tuple<std::string, util::Strings, std::string>> m_on_original;  ///< By setup, builds and SQL.
};

}  // namespace datacharter::grade
