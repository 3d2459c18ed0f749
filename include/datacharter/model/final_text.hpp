#pragma once

#include <string>
#include <string_view>

namespace datacharter::model {

/// A message without the reasoning that some models write into it between <think> tags.
std::string final_text(std::string_view message);

}  // namespace datacharter::model
