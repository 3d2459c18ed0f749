#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>

#include "datacharter/client/client.hpp"
#include "datacharter/duck/duck.hpp"
#include "datacharter/source/cache.hpp"
#include "datacharter/source/scan_cache.hpp"
#include "datacharter/source/source_readers.hpp"
#include "datacharter/sql/catalog.hpp"
#include "datacharter/workspace/diagnostics.hpp"
#include "datacharter/workspace/workspace.hpp"

namespace datacharter::source {

/// A charter's sources, opened and described as they are, with no rule applied. For one thread at a time.
class Sources {
public:
  struct Opened {
    util::Strings files;    ///< Or addresses. A server has none.
    util::Strings content;  ///< A hash for each local file, and for a database's log.
    uintmax_t bytes = 0;
    bool outside_views = false;
    util::Strings viewed_content;  ///< Of the files that its views name.
    std::map<std::string, std::string> stamps;
    std::unique_ptr<ScanCache> scans;
    client::Client* server = nullptr;
    SourceNotes notes;
  };

  /// Reports each source that cannot be read to `diagnostics`.
  Sources(const workspace::Charter& charter, const std::filesystem::path& root, workspace::Diagnostics& diagnostics);

  duck::Connection& connection() { return m_connection; }
  /// One more, for another thread. It knows tables only by their `raw` SQL.
  duck::Connection connect() { return duck::Connection(m_instance); }
  Cache& cache() { return m_cache; }
  const Opened& opened(const workspace::Source& source) const { return m_opened.at(&source); }
  /// In the charter's order, so that each source's are together.
  std::vector<sql::Relation>& relations() { return m_relations; }
  std::span<sql::Relation> relations_of(const workspace::Source& source);
  bool has(const std::string& name) const { return util::has(util::map(m_relations, &sql::Relation::name), name); }
  /// Whether a view of it reads other files, so that its own content does not settle what its views hold.
  bool has_outside_views(const workspace::Source& source) const { return opened(source).outside_views; }
  /// Whether it may have rows enough for a query to gain from several cores.
  bool is_large(const workspace::Source& source) const;
  /// Whether it is a server that no longer answers.
  bool is_down(const workspace::Source& source) const;
  /// Stored SQL that a view may call.
  std::vector<sql::Macro> macros();

  /// Makes bare names in views mean this source's own tables first; with null, no source's.
  void enter(const workspace::Source* source);
  /// Lets SQL read the relation, ungoverned, by its full names, and until the next `enter` by the alias, if there is
  /// one.
  void publish(const sql::Relation& relation, const std::string& alias);
  /// Throws once a file is not what it was, since its types were verified on that.
  void require_unchanged(const workspace::Source& source) const;
  void require_unchanged() const;
  /// Stores what the scans so far have found.
  void save_scans();

private:
  util::Strings find_files(const workspace::Source& source);
  void open(const workspace::Source& source);
  std::vector<sql::Relation> read(const workspace::Source& source, workspace::Diagnostics& diagnostics);
  void answer_to_file_name(const workspace::Source& source);
  void describe_views(const workspace::Source& source);
  void add_viewed_files(const workspace::Source& source, const std::string& definition);
  util::Strings matches(const std::string& path);
  void confine();

  std::vector<std::unique_ptr<client::Client>> m_servers;  ///< First, since DuckDB's functions use them.
  std::filesystem::path m_root;
  Cache m_cache;
  duck::Instance m_instance;
  duck::Connection m_connection;
  std::map<const workspace::Source*, Opened> m_opened;
  std::vector<sql::Relation> m_relations;
  std::vector<sql::Macro> m_server_functions;
  std::set<std::string> m_aliases;
};

/// Statements that create a view at each of these paths, with its catalog and schema if they are missing.
std::string create_views(const std::vector<util::Strings>& paths, const std::string& from);
std::string create_schema(const util::Strings& path);

}  // namespace datacharter::source
