#pragma once

#include <string>
#include "datacharter/data/governed_data.hpp"

namespace datacharter::agent {

/// A successful query's result as the model sees it: JSON, bounded in rows and bytes, saying what was left out.
std::string result_text(const data::Outcome& outcome);

}  // namespace datacharter::agent
