#pragma once

#include <string>
#include <vector>

namespace datacharter::record {

/// A run at one moment.
struct Progress {
  struct Active {
    std::string name;
    std::string doing;
  };

  size_t done = 0;
  size_t total = 0;
  size_t failed = 0;
  size_t errors = 0;
  double seconds = 0;
  std::vector<Active> active;  ///< Longest-running first.
};

}  // namespace datacharter::record
