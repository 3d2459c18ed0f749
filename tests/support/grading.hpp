#pragma once

#include "support/fixture.hpp"

namespace datacharter::test {

class Grading : public Fixture {
public:
  /// The verdict on an agent that sends these replies. `more` is as in Case.
  Result grade(const std::string& checks, const std::vector<Response>& replies, const std::string& more = "") {
    cases({{"question", checks, more}});
    endpoint.play(in_order(replies));
    return eval();
  }

  struct Row {
    std::string sql;
    std::string check;
    std::string verdict;
    std::string detail;  ///< Part of what its checks say.
  };

  /// Makes a case of each row, whose question the endpoint's script runs.
  void check_rows(const std::vector<Row>& rows, const std::string& more = "") {
    std::vector<Case> all;
    for (const Row& row : rows) all.push_back({row.sql, "{" + row.check + "}", more});
    cases(all);
    const Result result = eval();
    INFO(result.err);
    const Strings verdicts = util::split(result.verdicts(), ' ');
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto detail = [](const Json& check) { return util::text_of(check, "detail"); };
      const std::string details = util::join(util::map(result.trial(i).at("checks"), detail), "\n");
      CAPTURE(rows[i].sql, rows[i].check, details, result.trial(i).at("answer"));
      CHECK(verdicts.at(i) == rows[i].verdict);
      CHECK_THAT(details, says(rows[i].detail));
    }
  }

  /// Any other subcommand.
  static Exit command(Strings arguments) {
    arguments.insert(arguments.begin(), DATACHARTER_BINARY);
    return Process(arguments, {}).wait();
  }
};

/// Runs each of a conversation's questions as SQL, with this tool, and answers with the result.
inline Script obeying(const std::string& tool) {
  return [tool](const Request& request) {
    const bool asked = request.body.at("messages").back().at("role") == "user";
    return asked ? call(tool, util::dump({{"sql", request.last()}})) : say(request.last());
  };
}

}  // namespace datacharter::test
