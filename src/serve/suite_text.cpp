#include "suite_text.hpp"

#include <set>

#include "datacharter/util/unicode.hpp"
#include "safe_files.hpp"

namespace datacharter::serve {

namespace {

size_t indent_in(std::string_view line) {
  return line.find_first_not_of(" \r");
}

bool is_comment(std::string_view line) {
  return util::trim(line).starts_with('#');
}

std::string indented(const std::string& part, size_t wanted) {
  util::Strings lines = util::split(part, '\n');
  const size_t present = indent_in(*std::ranges::find_if_not(lines, is_comment));
  for (std::string& line : lines) {
    if (!util::trim(line).empty()) line.replace(0, std::min(present, indent_in(line)), wanted, ' ');
  }
  return util::join(lines, "\n");
}

}  // namespace

SuiteText::SuiteText(std::filesystem::path root, std::filesystem::path shown, const std::string& text)
    : m_root(std::move(root)), m_shown(std::move(shown)) {
  std::vector<workspace::Case> cases = load(text).cases;
  const util::Strings lines =
      util::split(std::string_view(text).substr(0, text.size() - (text.ends_with('\n') ? 1 : 0)), '\n');
  const auto between = [&](size_t first, size_t end) {
    std::string joined;
    for (size_t i = first; i < end; ++i) joined += lines[i] + "\n";
    return joined;
  };

  std::vector<size_t> starts;
  for (const workspace::Case& one : cases) {
    auto start = static_cast<size_t>(one.where.line - 1);
    if (start >= lines.size() || !util::trim(lines[start]).starts_with("- ")) refuse_layout();
    if (!starts.empty() && start <= starts.back()) refuse_layout();
    m_indent = indent_in(lines[start]);
    // The comments just above a case are its own.
    while (is_comment(lines[start - 1]) && indent_in(lines[start - 1]) <= m_indent) --start;
    starts.push_back(start);
  }
  auto end = static_cast<size_t>(cases.back().where.line);
  while (end < lines.size() && (indent_in(lines[end]) > m_indent || is_comment(lines[end]))) ++end;
  starts.push_back(end);

  m_head = between(0, starts[0]);
  for (size_t i = 0; i < cases.size(); ++i) m_parts.push_back({std::move(cases[i]), between(starts[i], starts[i + 1])});
  m_tail = between(end, lines.size());
}

workspace::Suite SuiteText::load(const std::string& text) const {
  workspace::Suite suite;
  validate(m_root, m_shown, text, [&](const std::filesystem::path& staged) {
    workspace::Diagnostics diagnostics;
    suite = workspace::load_suite(staged, diagnostics);
    diagnostics.throw_if_errors();
  });
  return suite;
}

void SuiteText::refuse_layout() const {
  throw Rejection(422, fmt::format("the cases of {} cannot be moved one by one, as that file is laid out. Move them in "
                                   "a text editor.",
                                   m_shown.string()));
}

std::vector<SuiteText::Part> SuiteText::take(const util::Strings& ids) {
  std::set<std::string> wanted(ids.begin(), ids.end());
  std::vector<Part> taken;
  std::vector<Part> left;
  for (Part& part : m_parts) (wanted.erase(part.loaded.id) > 0 ? taken : left).push_back(std::move(part));
  m_parts = std::move(left);
  if (!wanted.empty())
    throw Rejection(404, fmt::format("{} has no case '{}'.", m_shown.string(), util::one_line(*wanted.begin(), 100)));
  return taken;
}

void SuiteText::append(std::vector<Part> parts) {
  const char* line_end = m_head.ends_with("\r\n") ? "\r\n" : "\n";
  const auto ids = util::map(m_parts, [](const Part& part) { return part.loaded.id; });
  for (Part& part : parts) {
    if (util::has(ids, part.loaded.id)) {
      throw Rejection(409, fmt::format("{} has a case '{}' already. Drop the drafted one, or give it another id.",
                                       m_shown.string(), util::one_line(part.loaded.id, 100)));
    }
    const std::string lines = indented(util::replace_all(part.text, "\r\n", "\n"), m_indent);
    m_parts.push_back({std::move(part.loaded), util::replace_all(lines, "\n", line_end)});
  }
}

std::string SuiteText::text() const {
  std::string text = m_head + util::join(util::map(m_parts, &Part::text), "") + m_tail;
  const auto content_of = [](const Part& part) { return part.loaded.content; };
  if (util::map(load(text).cases, &workspace::Case::content) != util::map(m_parts, content_of)) refuse_layout();
  return text;
}

}  // namespace datacharter::serve
