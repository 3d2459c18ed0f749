#pragma once

#include <filesystem>
#include <functional>

#include "datacharter/serve/reply.hpp"
#include "datacharter/util/file_lock.hpp"

// How the server reads and replaces a workspace's files: never through a link, and never with text that would not load.
namespace datacharter::serve {

constexpr size_t k_most_file_bytes = size_t{4} << 20;

void reject_link(const std::filesystem::path& root, const std::filesystem::path& relative);
/// As they are on disk, where `read_text` would change line ends.
std::string bytes_of(const std::filesystem::path& root, const std::string& relative);
/// Held from reading a file to replacing it, against other requests and other servers.
util::FileLock lock_files(const std::filesystem::path& root);
/// The new file is whole, and has the old one's permissions, before it takes the name.
void replace_file(const std::filesystem::path& path, const std::string& text);
/// Has `load` read the text from a file of its own. What that throws is rejected with 422 and its `problems`, each at
/// its line.
void validate(const std::filesystem::path& root, const std::filesystem::path& shown, const std::string& text,
              const std::function<void(const std::filesystem::path&)>& load);

}  // namespace datacharter::serve
