#pragma once

#include "datacharter/duck/duck.hpp"
#include "datacharter/engine/engine.hpp"
#include "datacharter/govern/mask_guard.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::engine {

constexpr size_t k_max_error_bytes = 1500;

/// Runs the work, and classes what it throws. The engine's own message for `bad_sql` and `too_slow` is left to word.
inline QueryOutcome outcome_of(const std::string& sql, const std::function<void(QueryOutcome&)>& work) {
  QueryOutcome outcome{.query = {.sql = sql}};
  const auto fail = [&](Failure failure, std::string error) {
    outcome.failure = failure;
    outcome.query.error = std::move(error);
    outcome.query.tables.clear();
  };
  try {
    work(outcome);
  } catch (const sql::Refusal& refusal) {
    if (const auto* masked = dynamic_cast<const govern::MaskRefusal*>(&refusal))
      outcome.misused_mask = masked->column();
    fail(Failure::refused, util::excerpt(refusal.what(), k_max_error_bytes));
  } catch (const duck::TimedOut& error) {
    fail(Failure::too_slow, error.what());
  } catch (const duck::SqlError& error) {
    fail(Failure::bad_sql, std::string("DuckDB ") + error.what());
  } catch (const sql::Outage& outage) {
    fail(Failure::outage, outage.what());
  }
  return outcome;
}

}  // namespace datacharter::engine
