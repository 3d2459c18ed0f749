#pragma once

#include <memory>
#include <string>
#include <vector>

#include "datacharter/engine/engine.hpp"
#include "datacharter/engine/result_spill.hpp"
#include "datacharter/model/model.hpp"
#include "datacharter/record/docs.hpp"

namespace datacharter::agent {

/// What an agent can do with the governed data. Safe to call from many threads.
class Tools {
public:
  explicit Tools(engine::Dataset& data);
  /// With other docs than the workspace's, which must outlive them.
  Tools with_docs(const record::Docs& docs) const;
  /// For one trial of a write case, and one thread: every tool works on the copy, and `execute` is added.
  Tools on_copy(std::shared_ptr<engine::PrivateCopy> copy) const;

  const record::Docs& docs() const { return *m_docs; }
  engine::Engine& database() const { return *m_database; }

  const std::vector<model::ToolSpec>& specs() const { return m_specs; }
  util::Strings names() const { return util::map(m_specs, &model::ToolSpec::name); }
  /// The specs as text, for the reuse key.
  std::string definitions() const;

  /// The text for the model, a mistake of its own included. An attempt at SQL is added to `queries`, in which
  /// those for the question in hand start at `first_query`.
  record::ToolResult call(const record::ToolCall& call, std::vector<record::Query>& queries,
                          size_t first_query = 0) const;

  /// Puts the result aside on disk, if too many are waiting in memory.
  void keep_for_grading(record::Query& query) const;

private:
  void define();

  const engine::Dataset& m_data;
  std::shared_ptr<const record::Docs> m_own_docs;
  const record::Docs* m_docs;
  std::shared_ptr<engine::PrivateCopy> m_copy;
  engine::Engine* m_database;
  std::shared_ptr<engine::ResultSpill> m_results;  ///< Null in a write case, of which only a few are ever in flight.
  std::vector<model::ToolSpec> m_specs;
};

}  // namespace datacharter::agent
