#pragma once

#include "support/commands.hpp"

namespace datacharter::test {

/// A workspace whose one table, `t`, is a file.
class OneFile : public Fixture {
public:
  void csv(const std::string& content, const std::string& options = "", const std::string& rules = "") const {
    write("t.csv", content);
    charter("sources:\n  t: {type: csv, path: t.csv, options: {" + options + "}, " + rules + "}\n");
  }

  void json(const std::string& content, const std::string& options = "") const {
    write("t.json", content);
    charter("sources:\n  t: {type: json, path: t.json, options: {" + options + "}}\n");
  }

  std::string whole() { return ask({"FROM t"})[0]; }
  std::string notes() const { return run_command(*this, "check").err; }
};

}  // namespace datacharter::test
