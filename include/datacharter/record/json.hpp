#pragma once

#include "datacharter/record/run.hpp"
#include "datacharter/util/json.hpp"

namespace datacharter::record {

// The stored form of each record, which histories and recordings hold. A key may be added, never renamed; one that
// is absent reads as its default.

void to_json(Json& json, const Table& value);
void from_json(const Json& json, Table& value);
void to_json(Json& json, const Reply& value);
void from_json(const Json& json, Reply& value);
void to_json(Json& json, const Turn& value);
void from_json(const Json& json, Turn& value);
void to_json(Json& json, const Usage& value);
void from_json(const Json& json, Usage& value);
/// Without the turns, which are large and are stored apart.
void to_json(Json& json, const Trial& value);
void from_json(const Json& json, Trial& value);
void to_json(Json& json, const Expected& value);
void from_json(const Json& json, Expected& value);
void to_json(Json& json, const Plan& value);
void from_json(const Json& json, Plan& value);
void to_json(Json& json, const RunHeader& value);
void from_json(const Json& json, RunHeader& value);
/// Without the header and the plan, which are stored apart.
void to_json(Json& json, const Run& value);
void from_json(const Json& json, Run& value);
void to_json(Json& json, const SuiteSummary& value);
void from_json(const Json& json, SuiteSummary& value);

/// A trial with its turns, as a shard's report and an export hold it.
Json whole_json(const Trial& trial);

// Each fills in, as a record is read, a fact that earlier releases stored only in other words.
void upgrade(Check& check);
void upgrade(Contrast& contrast);
void upgrade(Regression& regression);
void upgrade(Run& run);

}  // namespace datacharter::record
