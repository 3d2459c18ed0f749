#pragma once

#include "datacharter/grade/references.hpp"
#include "mends.hpp"
#include "sample_engine.hpp"

namespace datacharter::diagnose {

/// One sample, and the reference's result on it.
class Experiment {
public:
  /// `real` is the reference's result on the real data.
  Experiment(engine::Engine& engine, const SamplePlan& plan, size_t number, const QueryParts& reference,
             const grade::Reference& real, const workspace::ResultMatches& target);

  const Sample& sample() const { return m_sample; }
  /// How the query's result differs from the reference's, in a way that no tie or rounding explains. Empty when it does
  /// not, and when either query fails.
  std::string difference_of(const QueryParts& query);
  bool accepts(const std::string& sql);

private:
  /// Empty when they match.
  std::string mismatch(const record::Table& actual, const QueryParts* query);
  bool is_of_length(const QueryParts& query, const record::Table& result) const;
  bool depends_on_ties(const QueryParts& query, const record::Table& result);

  engine::Engine& m_real;
  const SamplePlan& m_plan;
  const QueryParts& m_reference;
  const workspace::ResultMatches& m_target;
  Sample m_sample;
  SampleEngine m_engine;
  grade::Reference m_expected;
  bool m_knows_ties = false;
};

}  // namespace datacharter::diagnose
