#pragma once

#include "datacharter/run/models.hpp"
#include "datacharter/workspace/workspace.hpp"

namespace datacharter::run {

/// The variants that the flags ask for. Throws when a comparison could only show noise.
record::Design design_variants(const workspace::Workspace& workspace, const Request& request, const Models& models);

}  // namespace datacharter::run
