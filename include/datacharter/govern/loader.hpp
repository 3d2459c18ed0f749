#pragma once

#include <filesystem>
#include <optional>

#include "datacharter/duck/dialect.hpp"
#include "datacharter/govern/raw_data.hpp"
#include "datacharter/source/sources.hpp"

namespace datacharter::govern {

/// The trusted side: it alone reads the sources, and hands over only what the charter lets the agent see.
/// For one thread at a time.
class Loader : public RawData {
public:
  /// Checks every source and rule, and reports what is wrong to `diagnostics`.
  Loader(const workspace::Charter& charter, const std::filesystem::path& root, workspace::Diagnostics& diagnostics);

  source::Sources& sources() { return m_sources; }
  const sql::Catalog& catalog() const override { return m_all; }
  const sql::Dialect& dialect() const override { return m_dialect; }
  const sql::Relation& examined(const sql::Relation& relation) const override {
    return relations()[&relation - relations().data()];
  }
  std::string condition(const std::string& sql, const sql::Relation& relation) override;
  record::Table read(const std::string& sql) override;
  const std::vector<sql::Relation>& relations() const { return m_all.relations(); }
  /// False when the data can change while its local files do not: a source is remote, or a view or a row filter reads
  /// the clock or other files.
  bool files_tell_all() const { return m_files_tell_all; }

  /// Throws unless the SELECT names only tables and columns that exist. It is not run.
  void check_binds(const std::string& sql);

  /// Creates the relation's table through `target`, masked and filtered.
  void copy(const sql::Relation& relation, duck::Connection& target);
  /// Where that table is kept between runs, if it is worth keeping and cannot go stale.
  std::optional<std::filesystem::path> cache_entry(const sql::Relation& relation);
  /// Writes it as the one table, `governed`, of a new DuckDB file.
  void write_file(const sql::Relation& relation, const std::string& file);

private:
  struct Governed {
    std::string columns;  ///< Their definitions.
    std::string select;
  };

  /// Lets a SELECT from the charter read the ungoverned relations that it names. Bare names mean `near`'s source first.
  /// Throws a Refusal if it does anything else.
  void provide_reads(const std::string& sql, const sql::Relation* near);
  void check_row_filter(const sql::Relation& relation, workspace::Diagnostics& diagnostics);
  std::string stored_type(const sql::Relation& relation, const sql::ColumnInfo& column);
  void load(const sql::Relation& relation, const std::function<void(const Governed&)>& store);

  std::filesystem::path m_root;
  source::Sources m_sources;
  duck::Connection& m_connection = m_sources.connection();
  duck::Dialect m_dialect{m_connection};
  sql::Catalog m_all;
  bool m_files_tell_all = false;
  std::string m_all_inputs;
};

/// Rethrows a failure to load as another type, because a SqlError would be shown to the model. It becomes an Outage if
/// memory ran short, which a query may have caused, and otherwise an Error that stops the run.
[[noreturn]] void fail_to_load(const sql::Relation& relation, const duck::SqlError& error);

}  // namespace datacharter::govern
