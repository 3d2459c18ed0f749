#pragma once

#include <memory>

#include "datacharter/util/text.hpp"

struct curl_slist;  // NOLINT(readability-identifier-naming)

// What this room's clients share of libcurl.

namespace datacharter::net {

/// An easy handle, with the library started.
std::shared_ptr<void> new_transfer();

std::shared_ptr<curl_slist> curl_list(const util::Strings& lines);

}  // namespace datacharter::net
