#pragma once

#include "datacharter/record/table.hpp"
#include "datacharter/sql/catalog.hpp"
#include "datacharter/sql/errors.hpp"
#include "datacharter/sql/tree.hpp"

namespace datacharter::sql {

/// A change to a query. Analyses only describe changes, so a dialect may make them by splicing the text.
struct Edit {
  enum class Action : uint8_t {
    replace,        ///< The expression `sql` takes the place of one, and its alias.
    rename_window,  ///< `sql` names another function without arguments.
    add_having,     ///< A select's groups must also meet the condition `sql`.
    add_sort_keys,  ///< A query is sorted by the keys `sql`, after those that it has.
    move_table      ///< A table is read from `path`, under the name that it had.
  };

  Action action;
  const Node* at;
  std::string sql;
  std::vector<const Node*> parts;  ///< Expressions under `at`, with their own edits made, for $1, $2 and so on.
  util::Strings path;
};

inline const util::Strings k_grains = {"day", "week", "month", "quarter", "year"};

/// How an engine's SQL is written and read. The default implementations write DuckDB's SQL.
class Dialect {
public:
  virtual ~Dialect() = default;

  /// As a model is told it.
  virtual std::string name() const = 0;
  virtual std::string quote_name(std::string_view name) const = 0;
  virtual std::string quote_text(std::string_view text) const { return "'" + util::replace_all(text, "'", "''") + "'"; }
  /// To follow a sort key. NULL counts as the least value.
  virtual std::string sort_direction(bool ascending) const { return ascending ? "ASC NULLS FIRST" : "DESC NULLS LAST"; }
  /// The date on which a time's day, week, month, quarter or year starts.
  virtual std::string truncated_date(const std::string& time, const std::string& grain) const {
    return fmt::format("date_trunc('{}', CAST({} AS TIMESTAMP))::DATE", grain, time);
  }
  /// `rest` is all that follows the word SELECT.
  virtual std::string select_at_most(size_t rows, const std::string& rest) const {
    return fmt::format("SELECT {} LIMIT {}", rest, rows);
  }

  /// A SELECT that reads nothing, and gives these rows in the types of these columns. There is one row at least.
  virtual std::string select_constants(const std::vector<const ColumnInfo*>& columns, const record::Table& rows) const;

  /// Whether a quotient or an average of exact numbers comes rounded to a few decimals.
  virtual bool rounds_quotients() const { return false; }

  /// A script's statements, without comments and semicolons.
  virtual util::Strings split_statements(std::string_view script) const = 0;
  /// The words, strings, quoted names and single other bytes of such a statement.
  virtual std::vector<std::string_view> tokens_of(std::string_view statement) const = 0;

  /// Throws a Refusal unless the SQL is exactly one SELECT.
  virtual Tree parse(const std::string& sql) const = 0;
  /// The SQL of a tree that `parse` gave, with the edits made.
  virtual std::string rewrite(const Tree& tree, const std::vector<Edit>& edits) const = 0;

  /// False for a function that looks past the data, or changes something.
  virtual bool allows_function(const Node& call) const = 0;
  virtual bool allows_table_function(const Node& call) const = 0;
};

}  // namespace datacharter::sql
