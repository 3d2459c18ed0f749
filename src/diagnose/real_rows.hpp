#pragma once

#include "datacharter/diagnose/memo.hpp"
#include "datacharter/engine/engine.hpp"
#include "datacharter/sql/constraints.hpp"

namespace datacharter::diagnose {

/// Small, bounded looks at the data as the agent may see it. Each is taken once, while there is room to keep it. Safe
/// to use from many threads.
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
  record::Cell cell_of(const std::string& sql);

  engine::Dataset& m_engine;
  Memo<sql::Constraints> m_constraints{4096};
  Memo<std::shared_ptr<const record::Table>> m_heads{128};
  Memo<record::Cell> m_values{4096};
};

}  // namespace datacharter::diagnose
