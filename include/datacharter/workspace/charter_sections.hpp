#pragma once

#include "datacharter/workspace/charter.hpp"
#include "datacharter/workspace/field.hpp"
#include "datacharter/workspace/variables.hpp"

namespace datacharter::workspace {

// The readers of charter.yaml's larger sections. Each takes one named entry.

Source read_source(const Field& entry, Variables& variables);
/// Where a source is: its `path`, `connection` and `credentials`.
void read_location(const Field& entry, Variables& variables, Source& source);
Policy read_policy(const Field& entry);

}  // namespace datacharter::workspace
