#include "datacharter/draft/draft_files.hpp"

#include "datacharter/util/error.hpp"
#include "datacharter/util/files.hpp"

namespace datacharter::draft {

void require_in_workspace(const std::filesystem::path& root, const std::filesystem::path& file) {
  namespace fs = std::filesystem;
  const fs::path inside = fs::weakly_canonical(fs::absolute(file)).lexically_relative(fs::canonical(root / "."));
  if (*inside.begin() == ".." || fs::is_symlink(file))
    throw Error("{} is not written, since a link leads from there to another place.", file.string());
}

void write_in_workspace(const std::filesystem::path& root, const std::filesystem::path& file,
                        std::string_view content) {
  require_in_workspace(root, file);
  util::prepare_to_write(file);
  util::write_file(file, content);
}

}  // namespace datacharter::draft
