#pragma once

#include <map>

#include "copy_template.hpp"
#include "datacharter/duck/dialect.hpp"

namespace datacharter::engine {

/// A private copy in a locked worker of its own, which reaches no other file.
class DuckCopy : public PrivateCopy {
public:
  explicit DuckCopy(CopyTemplate& original);

  const sql::Catalog& catalog() const override { return m_catalog; }
  const sql::Dialect& dialect() const override { return m_dialect; }
  sql::RelationReads reads_of(const std::string& sql) override { return m_reads[sql]; }
  std::vector<QueryOutcome> execute(const std::string& script) override;
  void drop_uncommitted() override;
  const sql::Relation* find_built(const std::string& name) const override;
  record::Table read(const std::string& sql) override { return m_connection.query(sql, m_limits); }
  void capture(const workspace::Case& eval_case, const std::filesystem::path& file,
               record::Transcript& transcript) override;

protected:
  QueryOutcome run(const std::string& sql) override;
  const sql::Relation* find(const util::Strings& path) const override;

private:
  QueryOutcome attempt(const std::string& sql, const std::function<void(QueryOutcome&)>& work);
  void check_reading(sql::Tree select, QueryOutcome& outcome);
  void note(sql::RelationReads reads, QueryOutcome& outcome);

  void write(const std::string& statement, QueryOutcome& outcome);
  sql::Relation relation_at(const util::Strings& home) const;
  util::Strings home_of(const util::Strings& path) const;
  void add_short_names(const sql::Reads& reads);
  record::Table list_columns();
  void adopt_columns(const record::Table& found);
  void refresh() { adopt_columns(list_columns()); }
  size_t keep_rows(const sql::Relation& relation, size_t most_rows, size_t most_bytes, duck::Connection& file,
                   const std::string& database);

  CopyTemplate& m_original;
  const Dataset& m_data = m_original.data();
  duck::Limits m_limits;
  CopyTemplate::Duplicate m_files;
  duck::Connection m_connection;
  duck::Dialect m_dialect{m_connection};
  sql::Catalog m_catalog;
  std::map<std::string, sql::RelationReads> m_reads;
};

}  // namespace datacharter::engine
