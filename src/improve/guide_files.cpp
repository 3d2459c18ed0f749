#include "guide_files.hpp"

#include "datacharter/draft/draft_files.hpp"
#include "datacharter/improve/improve.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/util/temp_folder.hpp"

namespace datacharter::improve {

namespace fs = std::filesystem;

namespace {

std::string bytes_of_guide(const fs::path& file) {
  constexpr size_t k_largest_megabytes = 8;
  return fs::exists(file) ? util::read_bytes(file, k_largest_megabytes) : "";
}

/// A guide as the agent reads it, and where each of those bytes stands in the file.
struct VisibleText {
  explicit VisibleText(const std::string& file) {
    for (size_t at = 0; at < file.size(); ++at) {
      const std::string_view rest = std::string_view(file).substr(at);
      if (rest.starts_with("<!--")) {
        at += std::min(rest.find("-->", 2), rest.size()) + 2;
        continue;
      }
      offsets.push_back(at);
      text += rest[0] == '\r' ? '\n' : rest[0];
      if (rest.starts_with("\r\n")) ++at;
    }
    offsets.push_back(file.size());
  }

  std::string text;
  std::vector<size_t> offsets;
};

/// Where the paragraph at `start` ends, with all that belongs to it: the rest of its list or fence, what is indented
/// under it, and what its colon leads to.
size_t end_of_block(std::string_view text, size_t start) {
  static const util::Regex item(R"(^\s*([-*+]|\d+[.)])\s)");
  size_t end = start;
  bool in_list = false;
  bool in_fence = false;
  bool goes_on = true;
  for (size_t at = start; const std::string& line : util::split(text.substr(start), '\n')) {
    const std::string_view content = util::trim(line);
    const bool is_first = at == start;
    const bool follows_gap = at > end + 1;
    at += line.size() + 1;
    if (content.empty()) continue;
    const bool is_item = item.search(line).has_value();
    const bool is_indented = line.starts_with("  ") || line.starts_with('\t');
    const bool belongs = !follows_gap || goes_on || is_indented || (in_list && is_item);
    if (!is_first && !in_fence && (!belongs || line.starts_with('#'))) break;
    in_list = in_list || is_item || is_indented;
    if (content.starts_with("```") || content.starts_with("~~~")) in_fence = !in_fence;
    goes_on = content.ends_with(':');
    end = at - 1;
  }
  return end;
}

/// Where in the file the anchor's block ends.
std::optional<size_t> place_after(const std::string& file, const std::string& anchor) {
  const VisibleText visible(file);
  size_t start = visible.text.find(anchor);
  if (anchor.empty() || start == std::string::npos) return std::nullopt;
  // Its words may also stand within an earlier paragraph.
  if (const size_t whole = ("\n" + visible.text + "\n").find("\n" + anchor + "\n"); whole != std::string::npos)
    start = whole;
  return visible.offsets.at(end_of_block(visible.text, start));
}

void insert_rule(std::string& text, const Rule& rule) {
  const std::string line_end = util::contains(text, "\r\n") ? "\r\n" : "\n";
  const std::string gap = line_end + line_end;
  if (const auto at = place_after(text, rule.after); at && *at < text.size()) {
    text.insert(*at, gap + rule.text);
    return;
  }
  if (!text.empty() && !text.ends_with(gap)) text += text.ends_with(line_end) ? line_end : gap;
  text += rule.text + line_end;
}

/// Empty if nothing stands in the way.
std::string_view obstacle_to_applying(const analysis::Improvement& improvement, const fs::path& root) {
  const auto has_moved = [&](const analysis::GuideEdit& edit) {
    return fs::is_symlink(root / "guides" / edit.name) || bytes_of_guide(root / "guides" / edit.name) != edit.before;
  };
  if (improvement.shows_loss()) return "the held-out cases do worse with the rules";
  if (improvement.is_in_doubt()) return "not every case could be judged";
  if (improvement.has_unreviewed_wording)
    return "--reuse found no reply that you have seen, and the model gave a new one";
  return std::ranges::any_of(improvement.edits, has_moved) ? "a guide is a link, or has changed meanwhile" : "";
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
  if (improvement.edits.empty()) return;
  if (const std::string_view obstacle = obstacle_to_applying(improvement, root); apply && !obstacle.empty()) {
    notice(fmt::format("nothing is applied, since {}.", obstacle));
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
