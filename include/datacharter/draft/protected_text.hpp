#pragma once

#include "datacharter/engine/engine.hpp"

namespace datacharter::draft {

/// The text with a mask over each value of a masked column, and over whatever else looks personal. All of it is
/// withheld when the masked values cannot be read.
std::string without_masked_values(const std::string& text, engine::Dataset& data);

inline bool may_quote_masked_value(const std::string& text, engine::Dataset& data) {
  return without_masked_values(text, data) != text;
}

/// People who save queries see all the data, so an alias may tell of a masked value or a filtered row. Where there are
/// any, this renames each alias that has a word which the agent is not shown.
std::string with_neutral_aliases(const std::string& sql, const engine::Dataset& data);

/// Whether a constant of a saved query may be a masked value, or come from a filtered row of any table. One that the
/// agent can find in the query's own columns is no secret.
bool may_quote_protected_data(const std::string& sql, engine::Dataset& data);

}  // namespace datacharter::draft
