#pragma once

#include <optional>

#include "datacharter/workspace/field.hpp"
#include "datacharter/workspace/suite.hpp"

namespace datacharter::workspace {

/// One item of a case's `expect`. Nothing, with the reason reported, when it is wrong.
std::optional<Assertion> read_assertion(const Field& item);

}  // namespace datacharter::workspace
