#pragma once

#include <string>
#include <string_view>

namespace datacharter::util {

/// The lines removed, each behind "- ", and those added, behind "+ ", in the order of the texts.
std::string line_diff(std::string_view before, std::string_view after);

}  // namespace datacharter::util
