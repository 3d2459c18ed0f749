#pragma once

#include "datacharter/analysis/improvement.hpp"
#include "datacharter/util/json.hpp"

namespace datacharter::report {

/// As `schemas/improve.schema.json` describes it.
Json improvement_json(const analysis::Improvement& improvement);
/// For the description of a pull request.
std::string improvement_markdown(const analysis::Improvement& improvement);

}  // namespace datacharter::report
