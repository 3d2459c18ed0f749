#pragma once

#include "sample_plan.hpp"

namespace datacharter::diagnose {

/// Runs queries on a sample in place of the data. Its rows go into each query as constants, so that the engine's own
/// dialect applies, and nothing is written or read there.
class SampleEngine : public engine::Engine {
public:
  SampleEngine(engine::Engine& real, const SamplePlan& plan, const Sample& sample);

  const sql::Catalog& catalog() const override { return m_real.catalog(); }
  const sql::Dialect& dialect() const override { return m_real.dialect(); }
  /// Null when the query fails.
  std::shared_ptr<const record::Table> result_of(const QueryParts& parts);

private:
  engine::QueryOutcome run(const std::string& sql) override;
  const sql::Relation* find(const util::Strings& path) const override { return m_real.find(path); }
  engine::QueryOutcome run_outline(const sql::Outline& outline);

  engine::Engine& m_real;
  std::map<const sql::Relation*, std::string> m_tables;
  bool m_has_timed_out = false;  ///< Then nothing more is tried, since each try may take as long.
};

}  // namespace datacharter::diagnose
