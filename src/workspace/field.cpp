#include "field.hpp"

#include "datacharter/util/files.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::workspace {

using Kind = YamlNode::Kind;

namespace {

void flatten(const YamlNode& node, util::Strings& parts) {
  parts.push_back(node.children.empty() ? node.text : std::to_string(node.children.size()));
  for (const auto& child : node.children) {
    parts.push_back(child.key);
    flatten(*child.value, parts);
  }
}

}  // namespace

std::optional<Field> Field::load(const std::filesystem::path& path, Diagnostics& diagnostics) {
  constexpr size_t k_max_megabytes = 32;
  try {
    const auto root = parse_yaml(util::read_text(path, k_max_megabytes), path.string(), diagnostics);
    if (root) return Field(root, path.filename().string(), {path.string(), 1}, &diagnostics);
  } catch (const Error& error) {
    diagnostics.error(error.what());
  }
  return std::nullopt;
}

Field Field::operator[](std::string_view key) const {
  if (is_map()) {
    for (const auto& child : m_node->children) {
      if (child.key == key) return {child.value, child.key, {m_where.file, child.line}, m_diagnostics};
    }
  }
  return {nullptr, std::string(key), m_where, m_diagnostics};
}

Field Field::required(std::string_view key) const {
  Field field = (*this)[key];
  if (!field.m_node) {
    fail(fmt::format("'{}' is missing from '{}'. Add it.", key, util::one_line(m_name, 60)));
  } else if (field.m_node->children.empty() && util::trim(field.m_node->text).empty()) {
    field.fail(fmt::format("'{}' is empty. Give it a value, in quotes if it starts with '#'.", key));
  }
  return field;
}

bool Field::only_keys(const util::Strings& known) const {
  bool sound = !*this || is_map();
  for (const Field& entry : entries()) {
    if (util::has(known, entry.m_name)) continue;
    sound = false;
    const std::string advice = util::suggest(entry.m_name, known);
    const bool cut_at_comma = !entry && entry.m_where.line == m_where.line;
    entry.fail(
        fmt::format("unknown key '{}'. {}{}", util::one_line(entry.m_name, 60), advice,
                    cut_at_comma ? " If it is the rest of a value with a comma, put that value in quotes." : ""));
  }
  return sound;
}

std::vector<Field> Field::children_of(Kind kind, std::string_view shape) const {
  std::vector<Field> fields;
  if (!*this) return fields;
  if (m_node->kind != kind) {
    fail(fmt::format("'{}' must hold {} here. Check the indentation.", m_name, shape));
    return fields;
  }
  for (const auto& child : m_node->children) {
    fields.push_back({child.value, kind == Kind::map ? child.key : m_name, {m_where.file, child.line}, m_diagnostics});
  }
  return fields;
}

std::vector<Field> Field::entries() const {
  return children_of(Kind::map, "'key: value' pairs");
}

std::vector<Field> Field::items() const {
  return children_of(Kind::list, "a list, each item starting with '- ',");
}

std::vector<Field> Field::one_or_many() const {
  return *this && m_node->kind != Kind::list ? std::vector{*this} : items();
}

std::string Field::content_hash() const {
  util::Strings parts;
  if (m_node) flatten(*m_node, parts);
  return util::hash(parts);
}

std::string Field::content_hash_without(std::string_view key) const {
  if (!m_node) return content_hash();
  YamlNode outer = *m_node;
  for (auto& entry : outer.children) {
    YamlNode inner = *entry.value;
    std::erase_if(inner.children, [&](const YamlNode::Child& child) { return child.key == key; });
    entry.value = std::make_shared<const YamlNode>(std::move(inner));
  }
  util::Strings parts;
  flatten(outer, parts);
  return util::hash(parts);
}

std::string Field::text() const {
  if (!m_node) return "";
  if (m_node->kind == Kind::list || m_node->kind == Kind::map) {
    fail(fmt::format("'{}' must be a single value. If it is text with brackets or ': ', put it in quotes.", m_name));
  }
  return m_node->text;
}

util::Strings Field::texts() const {
  return util::map(one_or_many(), [](const Field& item) { return item.text(); });
}

std::string Field::choice(const util::Strings& choices) const {
  const auto known = [&](const std::string& value) {
    if (!util::has(choices, value)) throw Error("unknown value '{}'. {}", value, util::suggest(value, choices));
    return value;
  };
  return parsed(known).value_or("");
}

void check_version(const Field& version) {
  if (version && version.text() != "1") version.fail("this datacharter reads 'version: 1' only.");
}

}  // namespace datacharter::workspace
