#pragma once

#include <mutex>

#include "datacharter/engine/engine.hpp"
#include "datacharter/sql/constraints.hpp"

namespace datacharter::diagnose {

/// Does each piece of work once, however many threads ask for it. What is thrown is not kept.
template <typename Value>
class Once {
public:
  Value get(const std::string& key, const std::function<Value()>& work) {
    std::unique_lock lock(m_mutex);
    Entry& entry = m_entries[key];
    lock.unlock();
    const std::scoped_lock working(entry.mutex);
    if (!entry.value) entry.value = work();
    return *entry.value;
  }

private:
  struct Entry {
    std::mutex mutex;
    std::optional<Value> value;
  };

  std::mutex m_mutex;
  std::map<std::string, Entry> m_entries;
};

/// Small, bounded looks at the data as the agent may see it. Each is taken once. Safe to use from many threads.
class RealRows {
public:
  static constexpr size_t k_most_rows = 400;

  explicit RealRows(engine::Dataset& engine) : m_engine(engine) {}

  /// The table's first rows, with at least those columns. Null when they may not be read, as under a policy.
  std::shared_ptr<const record::Table> head_of(const sql::Relation& relation,
                                               const std::vector<const sql::ColumnInfo*>& columns);
  /// Whether a query on it costs about as little as one on a sample.
  bool is_small(const sql::Relation& relation);
  sql::Constraints constraints_of(const sql::Relation& relation);
  record::Cell value_of(const std::string& expression);

private:
  std::shared_ptr<const record::Table> result_of(const std::string& sql);

  engine::Dataset& m_engine;
  Once<sql::Constraints> m_constraints;
  Once<std::shared_ptr<const record::Table>> m_results;
};

}  // namespace datacharter::diagnose
