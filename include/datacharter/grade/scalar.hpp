#pragma once

#include <string>

#include "datacharter/record/table.hpp"
#include "datacharter/workspace/suite.hpp"

namespace datacharter::grade {

/// One value, from a result or from a suite.
struct Scalar {
  record::ValueKind kind = record::ValueKind::text;
  record::Cell value;
};

/// What `equals:` means.
Scalar written_scalar(const std::string& text, bool quoted);

/// Integers and decimals compare exactly, apart from the tolerance. A float is allowed its noise as well.
bool same_scalar(const Scalar& expected, const Scalar& actual, const workspace::Tolerance& tolerance);

}  // namespace datacharter::grade
