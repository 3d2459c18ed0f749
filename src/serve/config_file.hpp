#pragma once

#include <filesystem>

#include "datacharter/workspace/settings.hpp"

namespace datacharter::serve {

/// Rejects a file that does not load.
workspace::Settings read_settings(const std::filesystem::path& root);
/// Sets top-level keys of `eval.config.yaml`, or removes those without a value. The rest of it stays as it is.
void change_settings(const std::filesystem::path& root,
                     const std::map<std::string, std::optional<std::string>>& values);

}  // namespace datacharter::serve
