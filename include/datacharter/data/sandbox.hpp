#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "datacharter/data/guard.hpp"
#include "datacharter/data/loader.hpp"

namespace datacharter::data {

/// The DuckDB instance that runs the agent's SQL. It never holds a masked value or a filtered-out row, reaches no file
/// but governed copies and those of sources with nothing protected, and cannot be reconfigured.
class Sandbox {
public:
  explicit Sandbox(const std::string& spill_folder);

  /// Opens in place what allows it, and locks the instance. Call it once, before anything else.
  void seal(const Catalog& catalog, Loader& loader);
  /// Has the next run load its tables afresh.
  void remove_cached() const;

  /// Gives one thread at a time the use of the loader.
  void with_loader(const std::function<void(Loader&)>& use);
  /// Whether a query of the relation reads its source, not a copy.
  bool is_in_place(const Relation& relation) const;

  /// A connection in a read-only transaction, for one query. Only a few are out at once, since SQL is bound by cores.
  class Lease {
  public:
    explicit Lease(Sandbox& sandbox);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    Connection& connection() { return m_session->connection; }
    /// Loads those of the relations that are not here yet, and makes them visible to this connection.
    void provide(const Reads& reads);
    /// Says that nothing failed, so that the transaction can serve again.
    void keep() { m_sound = true; }

  private:
    friend class Sandbox;
    struct Session {
      Connection connection;
      size_t tables_visible = 0;
    };

    Sandbox& m_sandbox;
    std::unique_ptr<Session> m_session;
    bool m_sound = false;
  };

private:
  bool can_open(const workspace::Source& source, const std::vector<const Relation*>& relations) const;
  void copy_unless_views_run(const workspace::Source& source, const std::vector<const Relation*>& relations);
  /// Returns how many tables and views there now are.
  size_t provide(const RelationUse& use);
  void create(const Relation& relation);
  void open_cached(const Relation& relation, const std::filesystem::path& entry);

  Instance m_instance;
  Connection m_owner;
  Loader* m_loader = nullptr;
  std::set<const workspace::Source*> m_in_place;
  std::map<const Relation*, std::filesystem::path> m_cached;

  std::mutex m_loading;  ///< Held for as long as a load takes, by the one user of the loader and `m_owner`.
  std::mutex m_mutex;    ///< Held briefly, for the members below.
  std::set<std::pair<const Relation*, std::string>> m_provided;
  std::condition_variable m_returned;
  std::vector<std::unique_ptr<Lease::Session>> m_idle;
  size_t m_leased = 0;
};

}  // namespace datacharter::data
