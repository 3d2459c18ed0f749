#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "datacharter/workspace/diagnostics.hpp"

namespace datacharter::workspace {

/// YAML as it was typed: scalars stay text, and every node knows its line.
struct YamlNode {
  enum class Kind : uint8_t { null, scalar, list, map };
  struct Child {
    std::string key;  ///< Empty in a list.
    int line = 0;
    std::shared_ptr<const YamlNode> value;
  };

  Kind kind = Kind::null;
  bool quoted = false;
  std::string text;  ///< Of a null, its spelling if it has one.
  std::vector<Child> children;
};

/// Parses one document, resolving aliases and merge keys. Null after a syntax error; repeated keys are errors too.
std::shared_ptr<const YamlNode> parse_yaml(const std::string& text, const std::string& file, Diagnostics& diagnostics);

}  // namespace datacharter::workspace
