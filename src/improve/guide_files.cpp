#include "guide_files.hpp"

#include "datacharter/draft/draft_files.hpp"
#include "datacharter/improve/improve.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/temp_folder.hpp"

namespace datacharter::improve {

namespace fs = std::filesystem;

namespace {

std::string bytes_of_guide(const fs::path& file) {
  constexpr size_t k_largest_megabytes = 8;
  return fs::exists(file) ? util::read_bytes(file, k_largest_megabytes) : "";
}

void insert_rule(std::string& text, const Rule& rule) {
  const std::string line_end = util::contains(text, "\r\n") ? "\r\n" : "\n";
  const std::string gap = line_end + line_end;
  const std::string anchor = util::replace_all(rule.after, "\n", line_end);
  // A paragraph with a comment in it or after it is not found, and the rule goes to the end.
  if (const size_t at = text.find(anchor + gap); !anchor.empty() && at != std::string::npos) {
    text.insert(at + anchor.size(), gap + rule.text);
    return;
  }
  if (!text.empty() && !text.ends_with(gap)) text += text.ends_with(line_end) ? line_end : gap;
  text += rule.text + line_end;
}

}  // namespace

std::vector<analysis::GuideEdit> GuideFiles::edits_for(const Rules& rules) {
  std::vector<analysis::GuideEdit> edits;
  for (const Rule& rule : rules) {
    if (!m_originals.contains(rule.guide)) m_originals[rule.guide] = bytes_of_guide(m_root / "guides" / rule.guide);
    auto edit = std::ranges::lower_bound(edits, rule.guide, {}, &analysis::GuideEdit::name);
    if (edit == edits.end() || edit->name != rule.guide)
      edit = edits.insert(edit, {rule.guide, m_originals.at(rule.guide), m_originals.at(rule.guide)});
    insert_rule(edit->after, rule);
  }
  return edits;
}

record::Variant GuideFiles::with_rules(record::Variant variant, const Rules& rules) {
  for (const analysis::GuideEdit& edit : edits_for(rules)) {
    // By way of a file, so that what is proven is just what a later run will load.
    const util::TempFolder folder(workspace::state_folder(m_root));
    util::write_file(folder.path() / "guide.md", edit.after);
    const record::Variant::Guide guide{edit.name, workspace::load_guide(folder.path() / "guide.md").text};
    variant = variant.with_guide(edit.name, &guide);
  }
  return variant;
}

void write_edits(analysis::Improvement& improvement, const fs::path& root, bool apply,
                 const std::function<void(const std::string&)>& notice) {
  const auto has_moved = [&](const analysis::GuideEdit& edit) {
    return fs::is_symlink(root / "guides" / edit.name) || bytes_of_guide(root / "guides" / edit.name) != edit.before;
  };
  if (apply && (!improvement.errors.empty() || std::ranges::any_of(improvement.edits, has_moved))) {
    notice(improvement.errors.empty() ? "nothing is applied, since a guide is a link, or has changed meanwhile."
                                      : "nothing is applied, since not every case could be judged.");
    apply = false;
  }
  for (analysis::GuideEdit& edit : improvement.edits) {
    const fs::path draft = fs::path("guides") / workspace::k_drafts / edit.name;
    const fs::path file = apply ? fs::path("guides") / edit.name : draft;
    draft::require_in_workspace(root, root / draft);
    if (fs::exists(root / draft) && bytes_of_guide(root / draft) != edit.after) {
      // Someone may have worked on it.
      fs::path aside = draft.string() + ".old";
      while (fs::exists(fs::symlink_status(root / aside))) aside += ".old";
      fs::rename(root / draft, root / aside);
      notice(fmt::format("the earlier draft is now {}.", aside.string()));
    }
    draft::write_in_workspace(root, root / file, edit.after);
    if (apply) fs::remove(root / draft);
    edit.written_to = file.string();
  }
}

}  // namespace datacharter::improve
