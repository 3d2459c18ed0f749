#pragma once

#include <string_view>

namespace datacharter::util {

std::string_view version();

}  // namespace datacharter::util
