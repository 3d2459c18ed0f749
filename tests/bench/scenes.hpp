#pragma once

#include <functional>

#include "datacharter/util/text.hpp"
#include "support/folder.hpp"

namespace datacharter::test {

/// A workspace in which one thing is large, and what users do with it.
struct Scene {
  struct Step {
    std::string name;
    /// Shell words after `datacharter`, or, from a slash, routes of the API with a space between them.
    std::string command;
  };

  std::string name;
  size_t size;  ///< The smaller of its two.
  void (*write)(const Folder& folder, size_t size);
  std::vector<Step> steps;
  /// Whether the first step's run is then copied until the history holds `size` runs.
  bool fills_history = false;
};

const std::vector<Scene>& scenes();

}  // namespace datacharter::test
