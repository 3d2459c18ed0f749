#pragma once

#include "datacharter/grade/references.hpp"
#include "datacharter/record/expected.hpp"

namespace datacharter::grade {

/// Gives a text without what must not be handed on.
using Scrub = std::function<std::string(std::string)>;

/// One for each distinct value or table that the case's checks expect.
std::vector<record::Expected> expected_values(const workspace::Case& eval_case, const References& references,
                                              const Scrub& scrub);

}  // namespace datacharter::grade
