#include "config_file.hpp"

#include "datacharter/util/regex.hpp"
#include "datacharter/workspace/yaml.hpp"
#include "safe_files.hpp"

namespace datacharter::serve {

namespace fs = std::filesystem;

namespace {

constexpr const char* k_config = "eval.config.yaml";

/// The text of a YAML mapping, whose top-level keys can be set without touching its comments or its layout.
class ConfigText {
public:
  explicit ConfigText(std::string text) : m_text(std::move(text)) {}

  const std::string& text() const { return m_text; }

  void set(const std::string& key, const std::optional<std::string>& value) {
    const std::string entry = value ? fmt::format("{}: {}", key, *value) : "";
    if (const auto old = find(key); !old) {
      if (value) add(entry);
    } else if (const size_t start = start_of(key, old->line); value) {
      m_text.replace(start, end_of(start) - start, entry);
    } else {
      remove(start);
    }
    const auto now = find(key);
    if ((now ? std::optional(now->value->text) : std::nullopt) != value) refuse(key);
  }

private:
  [[noreturn]] static void refuse(const std::string& key) {
    throw Rejection(422, fmt::format("'{}' cannot be changed as {} is laid out. Edit that file.", key, k_config));
  }

  std::optional<workspace::YamlNode::Child> find(const std::string& key) const {
    workspace::Diagnostics diagnostics;
    const auto root = workspace::parse_yaml(m_text, k_config, diagnostics);
    if (!root) throw Rejection(422, diagnostics.errors().back().text());
    const auto found = std::ranges::find(root->children, key, &workspace::YamlNode::Child::key);
    return found == root->children.end() ? std::nullopt : std::optional(*found);
  }

  /// Where the mapping starts, after any byte-order mark, comments and `---`.
  size_t start() const {
    static const util::Regex preamble(R"(\A\x{FEFF}?(?:\s+|[#%].*|---)*+)");
    return preamble.search(m_text).value()[0].size();
  }
  bool is_flow() const { return m_text[start()] == '{'; }
  size_t line_start(size_t at) const {
    const size_t after_mark = m_text.starts_with("\uFEFF") ? 3 : 0;
    return at <= after_mark ? at : std::max(after_mark, m_text.rfind('\n', at - 1) + 1);
  }

  size_t start_of(const std::string& key, int line) const {
    size_t at = 0;
    for (int passed = 1; passed < line; ++passed) at = m_text.find('\n', at) + 1;
    const auto match = util::Regex(fmt::format(R"(\A(.*?)(?<!\w)["']?{}["']?\s*:)", key)).search(m_text.substr(at));
    if (!match) refuse(key);
    return at + (*match)[1].size();
  }

  size_t end_of(size_t entry) const {
    const size_t stop = std::min(m_text.find_first_of(is_flow() ? ",}#\n" : "#\n", entry), m_text.size());
    return m_text.find_last_not_of(" \t\r", stop - 1) + 1;
  }

  void add(const std::string& entry) {
    if (is_flow()) {
      m_text.insert(start() + 1, entry + ", ");
      return;
    }
    const char* line_end = util::contains(m_text, "\r\n") ? "\r\n" : "\n";
    const size_t first_line = line_start(start());
    const std::string indent(std::min(m_text.find_first_not_of(' ', first_line), m_text.size()) - first_line, ' ');
    if (!m_text.empty() && !m_text.ends_with('\n')) m_text += line_end;
    const size_t end_marker = m_text.find("\n...");
    m_text.insert(end_marker == std::string::npos ? m_text.size() : end_marker + 1, indent + entry + line_end);
  }

  void remove(size_t entry) {
    if (is_flow()) {
      m_text.erase(entry, m_text.find_first_not_of(", ", end_of(entry)) - entry);
    } else {
      const size_t from = line_start(entry);
      m_text.erase(from, std::min(m_text.find('\n', entry), m_text.size()) - from + 1);
    }
  }

  std::string m_text;
};

}  // namespace

workspace::Settings read_settings(const fs::path& root) {
  try {
    return workspace::load_settings(root);
  } catch (const Error& error) {
    throw Rejection(422, error.what());
  }
}

void change_settings(const fs::path& root, const std::map<std::string, std::optional<std::string>>& values) {
  const auto lock = lock_files(root);
  reject_link(root, k_config);
  const std::string before = fs::exists(root / k_config) ? bytes_of(root, k_config) : "version: 1\n";
  ConfigText config(before);
  for (const auto& [key, value] : values) config.set(key, value);
  if (config.text() == before) return;
  validate(root, k_config, config.text(),
           [](const fs::path& staged) { workspace::load_settings(staged.parent_path()); });
  replace_file(root / k_config, config.text());
}

}  // namespace datacharter::serve
