#include <set>

#include "datacharter/util/regex.hpp"
#include "support/fixture.hpp"

namespace datacharter::test {

namespace {

namespace fs = std::filesystem;

/// Those outside fences.
Strings prose_lines(const fs::path& file) {
  Strings lines;
  bool is_fenced = false;
  for (const std::string& line : util::split(read_bytes(file), '\n')) {
    if (util::trim(line).starts_with("```")) {
      is_fenced = !is_fenced;
    } else if (!is_fenced) {
      lines.push_back(line);
    }
  }
  return lines;
}

/// As GitHub makes them of the headings.
std::set<std::string> anchors_of(const fs::path& file) {
  static const util::Regex heading(R"(^#{1,6} +(.*?) *$)");
  static const util::Regex dropped(R"(\]\([^)]*\)|[^\w -])");
  std::set<std::string> anchors;
  for (const std::string& line : prose_lines(file)) {
    const auto found = heading.search(line);
    if (!found) continue;
    const std::string words = dropped.replace_all(util::lower((*found)[1]), [](const Strings&) { return ""; });
    const std::string anchor = util::replace_all(words, " ", "-");
    std::string unique = anchor;
    for (int repeat = 1; !anchors.insert(unique).second; ++repeat) unique = fmt::format("{}-{}", anchor, repeat);
  }
  return anchors;
}

Strings relative_links_of(const fs::path& file) {
  // Code is matched only to be passed over.
  static const util::Regex next(R"re((?:`[^`]*`|(?|\]\(([^)\s]+)|^\[[^\]]+\]: +(\S+)|\b(?:href|src)="([^"]+)))(.*))re");
  Strings links;
  for (const std::string& line : prose_lines(file)) {
    if (!util::contains_any(line, {"](", "]: ", "=\""})) continue;
    for (auto found = next.search(line); found; found = next.search((*found)[2])) {
      if (!(*found)[1].empty() && !util::has((*found)[1], ':')) links.push_back((*found)[1]);
    }
  }
  return links;
}

Strings broken_links_of(const fs::path& file) {
  Strings links = relative_links_of(file);
  std::erase_if(links, [&](const std::string& link) {
    const Strings parts = util::split(link, '#');
    const fs::path target = parts[0].empty() ? file : file.parent_path() / parts[0];
    return fs::exists(target) && (parts.size() == 1 || anchors_of(target).contains(parts[1]));
  });
  return links;
}

}  // namespace

TEST_CASE("each relative link in the manual leads to a file, and to a heading that it has") {
  std::vector<fs::path> pages = {k_root / "README.md", k_root / "CONTRIBUTING.md", k_root / "CHANGELOG.md"};
  std::ranges::copy_if(fs::directory_iterator(k_root / "docs"), std::back_inserter(pages),
                       [](const fs::path& file) { return file.extension() == ".md"; });
  CHECK(pages.size() > 20);
  for (const fs::path& page : pages) {
    CAPTURE(page.filename().string());
    const Strings broken = broken_links_of(page);
    CAPTURE(broken);
    CHECK(broken.empty());
  }
}

TEST_CASE("the test of the manual's links finds those that are broken") {
  const Folder folder;
  folder.write("b.md", "# Defog's `init --url`\n## Keys\n## Keys\n```sh\n# Comment\n```\n");
  folder.write("a.md",
               "# Top\n[1](#top) [`2`](b.md#defogs-init---url) [3](b.md#keys-1) [4](https://example.com) `[5](no)`\n"
               "[6](c.md) [7](b.md#comment) [8](#keys) <img src=\"d.png\">\n\n[9]: e.md\n");
  CHECK(broken_links_of(folder.path("a.md")) == Strings{"c.md", "b.md#comment", "#keys", "d.png", "e.md"});
}

}  // namespace datacharter::test
