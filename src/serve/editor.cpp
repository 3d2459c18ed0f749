#include "editor.hpp"

#include "datacharter/run/preflight.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/util/line_diff.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::serve {

namespace fs = std::filesystem;

namespace {

constexpr size_t k_most_name_bytes = 120;

bool is_file_name(const std::string& folder, const std::string& name) {
  const std::string extension = util::lower(fs::path(name).extension().string());
  const bool loads = folder == "guides" ? extension == ".md" : util::is_one_of(extension, {".yaml", ".yml"});
  const auto is_unsafe = [](unsigned char c) { return c < ' ' || c == 0x7f || c == '\\'; };
  const auto is_passed_over = [](const std::string& part) {
    return part.empty() || part.starts_with('.') || part == workspace::k_drafts;
  };
  return loads && name.size() <= k_most_name_bytes && std::ranges::none_of(util::split(name, '/'), is_passed_over) &&
         std::ranges::none_of(name, is_unsafe) && util::first_invalid_utf8(name) == std::string::npos;
}

}  // namespace

std::string version_of(const std::string& text) {
  return util::hash({text});
}

util::Strings file_names(const fs::path& root, const std::string& folder) {
  util::Strings names;
  if (fs::is_symlink(root / folder)) return names;
  for (const fs::path file : workspace::definition_files(root)) {
    const fs::path name = file.lexically_relative(root / folder);
    if (*name.begin() != "..") names.push_back(name);
  }
  return names;
}

util::Strings draft_names(const fs::path& root, const std::string& folder) {
  util::Strings names;
  const fs::path drafts = root / folder / workspace::k_drafts;
  if (fs::is_symlink(root / folder) || !fs::is_directory(fs::symlink_status(drafts))) return names;
  for (const auto& entry : fs::recursive_directory_iterator(drafts)) {
    std::string name = entry.path().lexically_relative(drafts);
    if (fs::is_regular_file(entry.symlink_status()) && is_file_name(folder, name)) names.push_back(std::move(name));
  }
  std::ranges::sort(names);
  return names;
}

void check_file_name(const std::string& folder, const std::string& name) {
  if (!util::is_one_of(folder, {"evals", "guides"})) throw Rejection(404, "only evals/ and guides/ can be edited.");
  if (is_file_name(folder, name)) return;
  throw Rejection(400, fmt::format("a name in {}/ ends in {}, has at most {} bytes, is not in drafts/, and has no "
                                   "part that starts with a dot.",
                                   folder, folder == "guides" ? ".md" : ".yaml or .yml", k_most_name_bytes));
}

EditedFile::EditedFile(fs::path root, std::string folder, std::string name, Stage stage)
    : m_root(std::move(root)), m_folder(std::move(folder)), m_name(std::move(name)) {
  check_file_name(m_folder, m_name);
  if (stage == Stage::draft) m_name = fmt::format("{}/{}", workspace::k_drafts, m_name);
  reject_link(m_root, shown());
}

std::string EditedFile::read() const {
  return bytes_of(m_root, shown());
}

Json EditedFile::on_disk(const std::string& instead) const {
  reject_link(m_root, shown());
  if (!fs::exists(path())) return nullptr;
  const std::string text = read();
  const auto plain = [](const std::string& lines) { return util::replace_all(lines, "\r\n", "\n"); };
  return {{"text", text}, {"version", version_of(text)}, {"diff", util::line_diff(plain(text), plain(instead))}};
}

void EditedFile::require_version(const std::string& version, const std::string& instead) const {
  reject_link(m_root, shown());
  const std::string present = fs::exists(path()) ? version_of(read()) : "";
  if (version == present) return;
  const char* change = present.empty() ? "was deleted on disk" : "changed on disk";
  throw Rejection(409,
                  version.empty() ? shown() + " exists already. Open it first, or choose another name."
                                  : fmt::format("{} {} since it was opened.", shown(), change),
                  {{"on_disk", on_disk(instead)}});
}

void EditedFile::save(const std::string& text, const std::string& version) const {
  require_version(version, text);
  validate(m_root, shown(), text, [this](const fs::path& staged) {
    if (is_guide()) {
      workspace::load_guide(staged);
    } else {
      run::check_suite(m_root, staged);
    }
  });
  write(text, version);
}

void EditedFile::require_place() const {
  for (fs::path folder = fs::path(shown()).parent_path(); !folder.empty(); folder = folder.parent_path()) {
    if (fs::exists(m_root / folder) && !fs::is_directory(m_root / folder))
      throw Rejection(409, fmt::format("{} is a file, so it cannot hold {}.", folder.string(), shown()));
  }
  for (const auto& other : is_guide() ? util::Strings() : file_names(m_root, m_folder)) {
    if (other != m_name && fs::path(other).replace_extension() == fs::path(m_name).replace_extension())
      throw Rejection(409, fmt::format("evals/{} is a suite of the same name. Rename one of the two.", other));
  }
}

void EditedFile::write(const std::string& text, const std::string& version) const {
  const auto lock = lock_files(m_root);
  require_version(version, text);
  require_place();
  replace_file(path(), text);
}

void EditedFile::remove(const std::string& version) const {
  const auto lock = lock_files(m_root);
  if (!fs::exists(path())) throw Rejection(404, fmt::format("there is no file {}.", shown()));
  if (version.empty()) throw Rejection(400, "give the file's 'version', so that no unseen change is lost.");
  require_version(version, "");
  fs::remove(path());
}

}  // namespace datacharter::serve
