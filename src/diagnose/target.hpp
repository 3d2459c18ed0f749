#pragma once

#include "datacharter/grade/checks.hpp"

namespace datacharter::diagnose {

/// A check of a number or of rows, as what it asks of a query's result. Nothing for any other check.
std::optional<workspace::ResultMatches> target_of(const workspace::Assertion& assertion);

/// Whether the query alone would meet the target on the real data. False too when that cannot be judged.
bool meets(const record::Query& query, const workspace::ResultMatches& target, const grade::Evidence& evidence);

}  // namespace datacharter::diagnose
