#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "datacharter/util/text.hpp"

namespace datacharter::data {

/// "fp-" and a hash of each source's name and of its files' content, wherever they are kept. Large files' hashes are
/// remembered under `state_folder` for as long as the file is untouched.
std::string fingerprint_of(const std::map<std::string, util::Strings>& files_by_source,
                           const std::filesystem::path& state_folder);

}  // namespace datacharter::data
