#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <vector>

#include "datacharter/data/catalog.hpp"
#include "datacharter/data/duck.hpp"

namespace datacharter::data {

/// The trusted side: it alone reads the sources, and hands over only what the charter lets the agent see.
/// For one thread at a time.
class Loader {
public:
  /// Checks every source and rule, and reports what is wrong to `diagnostics`.
  Loader(const workspace::Charter& charter, const std::filesystem::path& root, const std::string& spill_folder,
         workspace::Diagnostics& diagnostics);

  /// Hidden ones included.
  const std::vector<Relation>& relations() const { return m_all.relations(); }
  const util::Strings& files_of(const workspace::Source& source) const { return m_files.at(&source); }

  /// Throws unless the SELECT names only tables and columns that exist. It is not run.
  void check_binds(const std::string& sql);
  /// Creates the relation's table through `target`, masked and filtered.
  void copy(const Relation& relation, Connection& target);

private:
  std::vector<Relation> read_source(const workspace::Source& source, const std::filesystem::path& root,
                                    workspace::Diagnostics& diagnostics);
  util::Strings find_files(const workspace::Source& source, const std::filesystem::path& root);
  void answer_to_file_name(const workspace::Source& source, std::span<const Relation> relations);
  void check_views(std::span<Relation> relations, workspace::Diagnostics& diagnostics);
  void provide_reads(const std::string& sql, const std::string& preferred_source);
  std::string stored_type(const Relation& relation, const ColumnInfo& column);
  void check_row_filter(const Relation& relation);
  /// Makes bare names in views and row filters mean the source's own tables first.
  void enter(const Relation& relation);

  Instance m_instance;
  Connection m_connection;
  Catalog m_all;
  std::map<const workspace::Source*, util::Strings> m_files;
  std::map<std::string, std::string> m_stamps;
};

}  // namespace datacharter::data
