#pragma once

#include "datacharter/diagnose/diagnoser.hpp"
#include "query_parts.hpp"
#include "real_rows.hpp"

namespace datacharter::diagnose {

/// What a run's trials share. Many of them send the same SQL, so the latest answers are kept.
struct Diagnoser::State {
  explicit State(engine::Dataset& own_data) : data(own_data), real_rows(own_data) {}

  std::shared_ptr<const QueryParts> reference(const std::string& sql) {
    return references.get(sql, [&] { return QueryParts::of(sql, data); });
  }

  /// For one query of an agent, against one question.
  static std::string key_of(const workspace::Ask& ask, const std::string& sql) {
    return fmt::format("{} {}", static_cast<const void*>(&ask), sql);
  }

  engine::Dataset& data;
  RealRows real_rows;
  Memo<std::shared_ptr<const QueryParts>> references{256};
  Memo<std::string> witnesses{4096};
  Memo<std::vector<record::Cause>> causes{4096};
};

}  // namespace datacharter::diagnose
