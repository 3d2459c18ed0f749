#pragma once

#include <filesystem>
#include <optional>

#include "datacharter/util/error.hpp"
#include "datacharter/workspace/yaml.hpp"

namespace datacharter::workspace {

/// A place in a YAML file, present or not. Its readers report a wrong shape and return an empty value, so that
/// loading goes on to the next problem.
class Field {
public:
  /// The file's top level, or nothing when the file cannot be read or parsed.
  static std::optional<Field> load(const std::filesystem::path& path, Diagnostics& diagnostics);

  /// Whether it has a value; `key:` followed by nothing has none.
  explicit operator bool() const { return m_node && m_node->kind != YamlNode::Kind::null; }
  bool is_map() const { return m_node && m_node->kind == YamlNode::Kind::map; }
  bool is_written() const { return m_node != nullptr; }
  bool is_quoted() const { return m_node && m_node->quoted; }
  const std::string& name() const { return m_name; }
  const Location& where() const { return m_where; }

  Field operator[](std::string_view key) const;
  /// As `[]`, and an error when the key has no value.
  Field required(std::string_view key) const;
  /// Reports keys outside `known`. False when there were any, or this is not a mapping.
  bool only_keys(const util::Strings& known) const;
  std::vector<Field> entries() const;
  std::vector<Field> items() const;
  /// The items of a list, or the field itself when it is a single value.
  std::vector<Field> one_or_many() const;

  /// Comments, quoting and layout do not change it.
  std::string content_hash() const;
  /// Of a mapping of mappings, as if none of those had the key.
  std::string content_hash_without(std::string_view key) const;

  std::string text() const;
  util::Strings texts() const;
  std::string choice(const util::Strings& choices) const;

  /// `parse(text())`, reporting here any Error that it throws. Nothing when the field is absent or wrong.
  template <typename Parse>
  auto parsed(Parse parse) const -> std::optional<decltype(parse(std::string()))> {
    const size_t errors_before = m_diagnostics->error_count();
    const std::string value = text();
    if ((!*this && value.empty()) || m_diagnostics->error_count() > errors_before) return std::nullopt;
    try {
      return parse(value);
    } catch (const Error& error) {
      fail(fmt::format("'{}': {}", m_name, error.what()));
      return std::nullopt;
    }
  }

  void fail(std::string_view message) const { m_diagnostics->error(m_where, message); }
  void notice(std::string_view message) const { m_diagnostics->notice(m_where, message); }

private:
  Field(std::shared_ptr<const YamlNode> node, std::string name, Location where, Diagnostics* diagnostics)
      : m_node(std::move(node)), m_name(std::move(name)), m_where(std::move(where)), m_diagnostics(diagnostics) {}
  std::vector<Field> children_of(YamlNode::Kind kind, std::string_view shape) const;

  std::shared_ptr<const YamlNode> m_node;
  std::string m_name;
  Location m_where;
  Diagnostics* m_diagnostics;
};

/// Reports a `version` other than 1.
void check_version(const Field& version);

}  // namespace datacharter::workspace
