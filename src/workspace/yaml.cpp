#include "datacharter/workspace/yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <sstream>
#include <unordered_map>

#include "datacharter/util/unicode.hpp"

namespace datacharter::workspace {

namespace {

using Kind = YamlNode::Kind;
using NodePointer = std::shared_ptr<const YamlNode>;

constexpr size_t k_max_depth = 32;
constexpr const char* k_too_deep = "this is nested past the limit of 32 levels";
constexpr size_t k_max_expanded_bytes = size_t{128} << 20;
constexpr size_t k_bytes_per_node = 32;
constexpr const char* k_too_large = "the file expands past the limit of 128 MB, at 32 bytes a value plus its text";

/// yaml-cpp 0.7 gives the escapes \_ and \N, which PyYAML writes, as one byte of their two.
std::string with_whole_escapes(std::string_view value) {
  std::string text;
  for (size_t bad = 0; (bad = util::first_invalid_utf8(value)) != std::string::npos; value.remove_prefix(bad + 1))
    text.append(value.substr(0, bad)).append(value[bad] == '\0' ? "" : "\xC2").push_back(value[bad]);
  return text.append(value);
}

class TreeBuilder : public YAML::EventHandler {
public:
  TreeBuilder(std::string_view text, std::string file, Diagnostics& diagnostics)
      : m_text(text), m_file(std::move(file)), m_diagnostics(diagnostics) {}

  NodePointer root() const { return m_root; }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add({Kind::null, false, spelling_of_null(mark), {}}, mark, anchor, m_expanded);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    if (tag != "?" && tag != "!" && !tag.starts_with("tag:yaml.org")) {
      throw YAML::ParserException(mark, "YAML takes a leading '!' for a tag. Put the text in quotes");
    }
    add({Kind::scalar, tag == "!" || tag.ends_with(":str"), with_whole_escapes(value), {}}, mark, anchor, m_expanded);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = m_anchors.find(anchor);
    if (found == m_anchors.end()) throw YAML::ParserException(mark, "an alias cannot be inside its own anchor");
    grow(found->second.second, mark);
    attach(found->second.first, mark);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Kind::list, mark, anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Kind::map, mark, anchor);
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

private:
  struct Open {
    YamlNode node;
    YAML::Mark mark;
    YAML::anchor_t anchor;
    size_t expanded_before;
  };

  // The parser drops the spelling, and `value: NULL` in a check means that word.
  std::string spelling_of_null(const YAML::Mark& mark) const {
    const std::string_view rest = m_text.substr(std::min<size_t>(mark.pos, m_text.size()));
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t\n,]}"));
    return util::is_one_of(word, {"null", "Null", "NULL"}) ? std::string(word) : "";
  }

  void grow(size_t bytes, const YAML::Mark& mark) {
    m_expanded += bytes;
    if (m_expanded > k_max_expanded_bytes) throw YAML::ParserException(mark, k_too_large);
  }

  void open(Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (m_open.size() == k_max_depth) throw YAML::ParserException(mark, k_too_deep);
    m_open.push_back({{kind, false, "", {}}, mark, anchor, m_expanded});
  }

  void close() {
    Open closed = std::move(m_open.back());
    m_open.pop_back();
    if (closed.node.kind == Kind::map) closed.node.children = resolve_keys(closed.node.children);
    add(std::move(closed.node), closed.mark, closed.anchor, closed.expanded_before);
  }

  std::vector<YamlNode::Child> resolve_keys(const std::vector<YamlNode::Child>& written) {
    std::vector<YamlNode::Child> entries;
    std::vector<NodePointer> merged;
    std::unordered_map<std::string_view, int> lines;
    for (const auto& entry : written) {
      if (const auto [first, is_new] = lines.emplace(entry.key, entry.line); !is_new) {
        m_diagnostics.error({m_file, entry.line},
                            fmt::format("'{}' is repeated from line {}. Keep one of them.", entry.key, first->second));
      } else if (entry.key != "<<") {
        entries.push_back(entry);
      } else if (entry.value->kind == Kind::list) {
        for (const auto& item : entry.value->children) merged.push_back(item.value);
      } else {
        merged.push_back(entry.value);
      }
    }
    for (const auto& base : merged) {
      if (base->kind != Kind::map) m_diagnostics.error({m_file, lines["<<"]}, "'<<' can only merge mappings.");
      for (const auto& entry : base->children) {
        if (lines.emplace(entry.key, entry.line).second) entries.push_back(entry);
      }
    }
    return entries;
  }

  void add(YamlNode node, const YAML::Mark& mark, YAML::anchor_t anchor, size_t expanded_before) {
    grow(k_bytes_per_node + node.text.size(), mark);
    const auto shared = std::make_shared<const YamlNode>(std::move(node));
    if (anchor != YAML::NullAnchor) m_anchors[anchor] = {shared, m_expanded - expanded_before};
    attach(shared, mark);
  }

  void attach(const NodePointer& node, const YAML::Mark& mark) {
    if (m_open.empty()) {
      if (m_root->kind == Kind::null) {
        m_root = node;
      } else if (node->kind != Kind::null) {
        throw YAML::ParserException(mark, "a second document starts here. Remove the '---', or use another file");
      }
      return;
    }
    YamlNode& parent = m_open.back().node;
    if (parent.kind == Kind::list) {
      parent.children.push_back({"", mark.line + 1, node});
    } else if (!parent.children.empty() && !parent.children.back().value) {
      parent.children.back().value = node;
    } else if (node->kind == Kind::list || node->kind == Kind::map) {
      throw YAML::ParserException(mark, "text that starts with '{' or '[' needs quotes");
    } else {
      parent.children.push_back({node->text, mark.line + 1, nullptr});
    }
  }

  std::string_view m_text;
  std::string m_file;
  Diagnostics& m_diagnostics;
  NodePointer m_root = std::make_shared<const YamlNode>();
  std::vector<Open> m_open;
  std::map<YAML::anchor_t, std::pair<NodePointer, size_t>> m_anchors;
  size_t m_expanded = 0;
};

/// `lines` are the one at fault and the one before, since the parser often notices a line late.
std::string explain(const std::string& complaint, const util::Strings& lines) {
  using util::contains;
  for (const auto& line : lines) {
    if (line.find('\t') < line.find_first_not_of(" \t")) return "a line is indented with a tab. Use spaces";
    if (line.starts_with("```")) return "remove the Markdown fence (```) around the text";
    if (contains(line, ":\u00A0") || line.starts_with("\u00A0"))
      return "a no-break space stands where a plain space must. Type the line again";
  }
  if (contains(complaint, "indicator in scalar")) return "a quote is never closed";
  if (contains(complaint, "invalid unicode")) return R"(a pair of \u escapes is not read. Write the character itself)";
  if (contains(complaint, "unknown token")) return "text with a symbol such as ? or @ needs quotes here";
  if (contains(complaint, "escape")) return complaint + ". Put text with backslashes in 'single quotes'";
  if (contains(complaint, "illegal map value"))
    return "a ':' is out of place. Check the indentation, and quote text that holds ': '";
  if (contains(complaint, "flow")) return "a bracket is never closed, or text inside brackets needs quotes";
  if (contains(complaint, "not found")) return "the indentation or the quoting is off here";
  return complaint;
}

/// Whether a quoted value starts on the line and does not end on it.
bool leaves_quote_open(std::string_view line) {
  int brackets = 0;
  bool at_value = true;
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (c == ' ') continue;
    if (c == '#' && (i == 0 || line[i - 1] == ' ')) return false;
    if (at_value && (c == '"' || c == '\'')) {
      for (++i; i < line.size() && line[i] != c; ++i) i += c == '"' && line[i] == '\\' ? 1 : 0;
      if (i >= line.size()) return true;
      // Two single quotes stand for one, and so the value goes on.
      at_value = c == '\'' && line.substr(i).starts_with("''");
      continue;
    }
    const bool opens = at_value && (c == '[' || c == '{');
    brackets += opens ? 1 : 0;
    const bool before_space = line.substr(i + 1).starts_with(' ');
    at_value = opens || (c == ',' && brackets > 0) || (before_space && (c == ':' || (c == '-' && at_value)));
  }
  return false;
}

/// The parser notices an open quote only at the next quote, or at the end of the file. This is the first line, up to
/// `last`, whose quoted value is not continued by a line that is indented further. 0 when there is none.
int line_of_open_quote(const util::Strings& lines, int last) {
  constexpr size_t k_blank = std::string::npos;
  size_t block_indent = k_blank;
  for (auto line = lines.begin(); line != lines.begin() + last; ++line) {
    const size_t indent = line->find_first_not_of(' ');
    if (indent == k_blank || (block_indent != k_blank && indent > block_indent)) continue;
    const size_t key = line->find_first_not_of(" -");
    const std::string_view last_word = std::string_view(*line).substr(line->rfind(' ') + 1);
    const bool is_open = leaves_quote_open(*line);
    block_indent = is_open || last_word.starts_with('|') || last_word.starts_with('>') ? key : k_blank;
    if (!is_open) continue;
    const auto next = std::find_if(line + 1, lines.end(), [](const auto& one) { return !util::trim(one).empty(); });
    if (next == lines.end() || next->find_first_not_of(' ') <= key) return static_cast<int>(line - lines.begin()) + 1;
  }
  return 0;
}

/// yaml-cpp keeps every token up to a bracket's end before it reports any. The bounds are loose, since text counts too.
void refuse_endless_brackets(std::string_view text) {
  constexpr size_t k_most_open = 200'000;
  size_t open = 0;
  size_t values = 0;
  for (const char c : text) {
    if (c == ',' && open > 0 && ++values * k_bytes_per_node > k_max_expanded_bytes)
      throw YAML::ParserException(YAML::Mark(), k_too_large);
    if ((c == ']' || c == '}') && open > 0) --open;
    if ((c == '[' || c == '{') && ++open > k_most_open) throw YAML::ParserException(YAML::Mark(), k_too_deep);
  }
}

}  // namespace

std::shared_ptr<const YamlNode> parse_yaml(const std::string& text, const std::string& file, Diagnostics& diagnostics) {
  constexpr int k_most_documents = 4;
  // Without an end marker, yaml-cpp lets an unclosed quote swallow the rest of the file.
  std::istringstream stream(text + "\n...\n");
  TreeBuilder builder(text, file, diagnostics);
  try {
    refuse_endless_brackets(text);
    YAML::Parser parser(stream);
    // A stray comma yields empty documents for ever.
    for (int documents = 0; parser.HandleNextDocument(builder);) {
      if (++documents > k_most_documents)
        throw YAML::ParserException(YAML::Mark(), "a stray ',' or '---' splits the file");
    }
    return builder.root();
  } catch (const YAML::Exception& error) {
    const util::Strings lines = util::split(std::string_view(text).substr(0, text.find_last_not_of('\n') + 1), '\n');
    const int line = std::min(error.mark.line + 1, static_cast<int>(lines.size()));
    if (const int opened = line_of_open_quote(lines, std::max(line, 0))) {
      diagnostics.error({file, opened}, "not valid YAML: a quote is never closed.");
      return nullptr;
    }
    const util::Strings near(lines.begin() + std::max(line - 2, 0), lines.begin() + line);
    diagnostics.error({file, line}, fmt::format("not valid YAML: {}.", explain(error.msg, near)));
    return nullptr;
  }
}

}  // namespace datacharter::workspace
