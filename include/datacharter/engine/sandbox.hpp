#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "datacharter/govern/loader.hpp"
#include "datacharter/sql/guard.hpp"
#include "datacharter/worker/worker.hpp"

namespace datacharter::engine {

/// The DuckDB instance that runs the agent's SQL. It never holds a masked value or a filtered-out row, reaches no file
/// but governed copies and those of sources with nothing protected, and cannot be reconfigured. It is in a worker,
/// which is replaced when it has ended.
class Sandbox {
  struct Session;
  struct Process;

public:
  /// Starts the worker, and does not wait for it.
  explicit Sandbox(const workspace::Workspace& workspace);

  /// Opens in place what allows it, and locks the instance. Call it once, before anything else.
  void seal(const sql::Catalog& catalog, govern::Loader& loader);
  /// Has the next run load its tables afresh.
  void remove_cached() const;
  /// Otherwise each query has one thread.
  bool uses_all_cores() const { return m_uses_all_cores; }

  /// Gives one thread at a time the use of the loader.
  void with_loader(const std::function<void(govern::Loader&)>& use);
  /// Whether a query of the relation reads its source, not a copy.
  bool is_in_place(const sql::Relation& relation) const;

  /// A connection in a read-only transaction, for one query. Only a few are out at once, since SQL is bound by cores.
  class Lease {
  public:
    explicit Lease(Sandbox& sandbox);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    duck::Connection& connection();
    /// Loads those of the relations that are not here yet, and makes them visible to this connection.
    void provide(const sql::Reads& reads);
    /// Says that nothing failed, so that the transaction can serve again.
    void keep() { m_sound = true; }

  private:
    Sandbox& m_sandbox;
    std::shared_ptr<void> m_place;
    std::shared_ptr<Process> m_process;
    std::unique_ptr<Session> m_session;
    bool m_sound = false;
  };

private:
  bool can_open(const workspace::Source& source) const;
  void copy_unless_views_run(const workspace::Source& source, const std::vector<const sql::Relation*>& relations);
  std::shared_ptr<Process> start() const;
  void lock(Process& process) const;
  std::shared_ptr<Process> running_process();
  std::shared_ptr<void> wait_for_place();
  /// Returns how many tables and views there now are.
  size_t provide(const sql::RelationUse& use, Process& process);
  void create(const sql::Relation& relation, duck::Connection& owner);
  void open_cached(const sql::Relation& relation, const std::filesystem::path& entry, duck::Connection& owner);

  const workspace::Workspace& m_workspace;
  govern::Loader* m_loader = nullptr;
  bool m_uses_all_cores = false;
  std::set<const workspace::Source*> m_in_place;
  std::map<const sql::Relation*, std::filesystem::path> m_cached;

  std::mutex m_loading;     ///< Held for as long as a load takes, by the one user of the loader.
  std::mutex m_restarting;  ///< For `m_process`.
  std::shared_ptr<Process> m_process;
  std::mutex m_leasing;  ///< For `m_leased`.
  std::condition_variable m_returned;
  size_t m_leased = 0;
};

}  // namespace datacharter::engine
