#include "datacharter/workspace/workspace.hpp"

#include <set>

#include "datacharter/util/error.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/workspace/dbt.hpp"

namespace datacharter::workspace {

namespace fs = std::filesystem;

namespace {

void add_files(const fs::path& folder, std::initializer_list<std::string_view> extensions, std::set<fs::path>& seen,
               std::vector<fs::path>& files) {
  // A link may lead to a folder that has been read already.
  if (!fs::is_directory(folder) || !seen.insert(fs::canonical(folder)).second) return;
  const std::set<fs::directory_entry> entries(fs::directory_iterator(folder), {});
  for (const auto& entry : entries) {
    const fs::path& path = entry.path();
    if (path.filename().string().starts_with('.') || util::is_one_of(path.filename().string(), {k_drafts, "__MACOSX"}))
      continue;
    if (entry.is_directory()) {
      add_files(path, extensions, seen, files);
    } else if (util::is_one_of(util::lower(path.extension().string()), extensions)) {
      files.push_back(path);
    }
  }
}

/// At any depth and in name order, leaving out drafts and the hidden files that editors and archivers drop.
std::vector<fs::path> files_in(const fs::path& folder, std::initializer_list<std::string_view> extensions) {
  std::vector<fs::path> files;
  std::set<fs::path> seen;
  add_files(folder, extensions, seen, files);
  std::ranges::sort(files, {}, &fs::path::native);
  return files;
}

std::vector<fs::path> guide_files(const fs::path& root) {
  return files_in(root / "guides", {".md"});
}

std::vector<fs::path> suite_files(const fs::path& root) {
  return files_in(root / "evals", {".yaml", ".yml"});
}

/// Such as orders.docx, or main.yaml.txt as Notepad saves it.
void tell_of_unread_files(const fs::path& root, Diagnostics& diagnostics) {
  for (const auto& path : files_in(root / "guides", {".txt", ".markdown", ".mdx", ".rtf", ".doc", ".docx", ".pdf"}))
    diagnostics.notice({path.string()}, "the agent is not given this file. A guide is text whose name ends in .md");
  for (const auto& path : files_in(root / "evals", {".txt"})) {
    if (util::is_one_of(util::lower(path.stem().extension().string()), {".yaml", ".yml"}))
      diagnostics.notice({path.string()}, "this file is not run. To make it a suite, take .txt off its name.");
  }
}

}  // namespace

Guide load_guide(const fs::path& path) {
  constexpr size_t k_max_megabytes = 8;
  const std::string text = util::read_text(path, k_max_megabytes);
  std::string kept;
  size_t done = 0;
  for (size_t open = text.find("<!--"); open != std::string::npos; open = text.find("<!--", done)) {
    const size_t close = text.find("-->", open + 2);
    if (close == std::string::npos) {
      const auto line = static_cast<int>(std::ranges::count(std::string_view(text).substr(0, open), '\n')) + 1;
      throw Invalid({Diagnostic{{path.string(), line}, "this comment is never closed. End it with -->"}});
    }
    kept.append(text, done, open - done);
    done = close + 3;
  }
  return {path.filename().string(), std::string(util::trim(kept.append(text, done)))};
}

util::Strings definition_files(const fs::path& root) {
  util::Strings files = {root / "charter.yaml", root / "eval.config.yaml", root / ".env"};
  for (const auto& paths : {guide_files(root), suite_files(root)})
    files.insert(files.end(), paths.begin(), paths.end());
  return files;
}

void require_workspace(const fs::path& root) {
  if (fs::exists(root / "charter.yaml")) return;
  if (!fs::is_directory(root)) {
    throw Error("{}: {}. Name a workspace, which is a folder that holds charter.yaml.", root.string(),
                fs::exists(root) ? "this is a file" : "no such folder");
  }
  throw Error("{}: no such file. {}", (root / "charter.yaml").string(),
              fs::exists(root / "charter.yml")
                  ? "Rename charter.yml to charter.yaml."
                  : "Name the folder of your workspace, or make one with `datacharter init`.");
}

Workspace load_workspace(const fs::path& root) {
  require_workspace(root);
  Diagnostics diagnostics;
  Workspace workspace{.root = root, .charter = load_charter(root, diagnostics)};
  workspace.settings = load_settings(root, diagnostics);
  for (const auto& path : guide_files(root)) {
    try {
      if (std::string text = load_guide(path).text; !text.empty())
        workspace.guides.push_back({path.lexically_relative(root / "guides"), std::move(text)});
    } catch (const Error& error) {
      diagnostics.error(error.what());
    }
  }
  tell_of_unread_files(root, diagnostics);
  std::set<std::string> names;
  for (const auto& path : suite_files(root)) {
    workspace.suites.push_back(load_suite(path, diagnostics, path.lexically_relative(root / "evals").parent_path()));
    resolve_refs(workspace.suites.back(), workspace.charter, diagnostics);
    if (!names.insert(workspace.suites.back().name).second) {
      diagnostics.error({path.string()}, "another suite has this name. Rename one of the two files.");
    }
  }
  diagnostics.throw_if_errors();
  workspace.notices = diagnostics.notices();
  return workspace;
}

fs::path state_folder(const fs::path& root) {
  return root / ".datacharter";
}

fs::path create_state_folder(const fs::path& root) {
  const fs::path ignore_file = state_folder(root) / ".gitignore";
  if (!fs::exists(ignore_file)) {
    util::prepare_to_write(ignore_file);
    util::write_file(ignore_file, "*\n!schema.json\n");
  }
  return state_folder(root);
}

}  // namespace datacharter::workspace
