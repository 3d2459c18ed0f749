#pragma once

#include <filesystem>
#include <string_view>

namespace datacharter::draft {

/// Throws if a link would take what is written to the file somewhere else, since a workspace may be a stranger's.
void require_in_workspace(const std::filesystem::path& root, const std::filesystem::path& file);
void write_in_workspace(const std::filesystem::path& root, const std::filesystem::path& file, std::string_view content);

}  // namespace datacharter::draft
