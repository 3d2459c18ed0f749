#pragma once

#include "datacharter/grade/checks.hpp"

namespace datacharter::diagnose {

/// Tells by experiment, and with no model, whether a pass was luck and why a trial failed. It sees the data only as the
/// agent may. Safe to use from many threads. Each search throws a sql::Outage when the engine cannot answer.
class Diagnoser {
public:
  explicit Diagnoser(engine::Dataset& data);
  ~Diagnoser();

  /// For a question whose checks all held: why that was luck, or "". The evidence's queries are part of the
  /// transcript's. `sees_all_queries` is false for an agent that may have a connection of its own.
  std::string find_luck(const workspace::Ask& ask, const grade::Evidence& evidence,
                        const record::Transcript& transcript, bool sees_all_queries);
  /// For a question that was answered, and failed. There is always one, which may be `unknown`.
  std::vector<record::Cause> find_causes(const workspace::Ask& ask, const grade::Evidence& evidence,
                                         bool sees_all_queries);

  struct State;

private:
  std::unique_ptr<State> m_state;
};

/// Of a trial that ended without an answer.
record::Cause cause_of_ending(record::Ending ending);
record::Cause unknown_cause();

/// Changes each filter, join and aggregate of a check's reference in turn, and gives the changes after which it still
/// passes, such as "without `orders.status <> 'void'`". It stops when `queries_left` reaches 0.
util::Strings find_weak_spots(const workspace::Case& eval_case, const workspace::Assertion& assertion,
                              const grade::References& references, engine::Engine& database, size_t& queries_left);

}  // namespace datacharter::diagnose
