#pragma once

#include <string>

#include "bench/workloads.hpp"
#include "datacharter/util/error.hpp"

namespace datacharter::bench {

/// A benchmark's command line: [--once] [--program PATH] [NAME...]
struct Options {
  size_t repeats = 3;
  std::string program = DATACHARTER_BINARY;
  util::Strings names;

  /// A name is a workload's, or one of `known`.
  Options(const util::Strings& words, util::Strings known) {
    for (const Workload& workload : workloads()) known.push_back(workload.name);
    for (size_t index = 0; index < words.size(); ++index) {
      const std::string& word = words[index];
      if (word == "--once") {
        repeats = 1;
      } else if (word == "--program") {
        if (++index == words.size()) throw Error("--program needs a path");
        program = words[index];
      } else if (util::has(known, word)) {
        names.push_back(word);
      } else {
        throw Error("there is nothing named '{}' to time. {}", word, util::suggest(word, known));
      }
    }
  }
};

}  // namespace datacharter::bench
