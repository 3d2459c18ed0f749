// Grades Defog's questions through the binary: each equivalent query must pass, and each wrong one must fail.
// Usage: datacharter-defog FOLDER, where FOLDER holds DATABASE/questions.json and DATABASE/data/*.csv.
#include <fmt/core.h>

#include "datacharter/util/error.hpp"
#include "support/endpoint.hpp"
#include "support/process.hpp"

namespace {

using namespace datacharter;
namespace fs = std::filesystem;

struct Side {
  const char* key;
  const char* verdict;
  size_t right = 0;
  size_t all = 0;
};

// JSON is YAML too.
std::string charter_for(const fs::path& database) {
  Json sources;
  for (const auto& file : fs::directory_iterator(database / "data")) {
    sources[file.path().stem().string()] = {
        {"type", "csv"}, {"path", fs::absolute(file.path()).string()}, {"agent_access", {{"source", true}}}};
  }
  return util::dump({{"version", 1}, {"sources", sources}}, 1);
}

/// The scripted model runs each question as SQL.
std::string suite_for(const Json& questions, const Side& side) {
  Json cases;
  for (const Json& one : questions) {
    const Json check = {{"type", "result_matches"}, {"sql", one.at("gold_sql")}, {"ordered", one.at("gold_ordered")}};
    cases.push_back({{"id", one.at("id")}, {"question", one.at(side.key)}, {"expect", Json::array({check})}});
  }
  return util::dump({{"version", 1}, {"cases", cases}}, 1);
}

void grade(const fs::path& database, std::vector<Side>& sides, const test::Endpoint& endpoint) {
  const Json questions = Json::parse(test::read_bytes(database / "questions.json"));
  const test::Folder folder;
  folder.write("charter.yaml", charter_for(database));
  for (const Side& side : sides) folder.write(fmt::format("evals/{}.yaml", side.key), suite_for(questions, side));
  const test::Exit exit = test::Process({DATACHARTER_BINARY, "eval", folder.path().string(), "--json", "-"},
                                        {{"OPENAI_BASE_URL", endpoint.address() + "/v1"}})
                              .wait();
  if (exit.status != 0) throw Error("{} exited with {}:\n{}", database.string(), exit.status, exit.err);
  const Json report = Json::parse(exit.out);
  for (const Json& suite : report.at("suites")) {
    Side& side = *std::ranges::find(sides, util::text_of(suite, "name"), &Side::key);
    side.all += questions.size();
    for (const Json& one : suite.at("cases")) {
      const std::string& detail = util::text_of(one.at("trials").at(0).at("checks").at(0), "detail");
      // A query that did not run has told nothing about the comparison.
      if (one.at("verdict") == side.verdict && !util::contains(detail, "query failed")) {
        ++side.right;
      } else {
        fmt::print("{} of {} should {}: {}\n", side.key, util::text_of(one, "id"), side.verdict, detail);
      }
    }
  }
}

bool run(const util::Strings& arguments) {
  if (arguments.size() != 1 || !fs::is_directory(arguments[0])) throw Error("name the data: make defog DATA=FOLDER");
  const test::Endpoint endpoint;
  std::vector<Side> sides = {{"equivalent_sql", "pass"}, {"wrong_sql", "fail"}};
  for (const auto& entry : fs::directory_iterator(arguments[0])) {
    if (fs::exists(entry.path() / "questions.json")) grade(entry.path(), sides, endpoint);
  }
  for (const Side& side : sides) fmt::print("{}: {} of {} {}\n", side.key, side.right, side.all, side.verdict);
  return std::ranges::all_of(sides, [](const Side& side) { return side.all > 0 && side.right == side.all; });
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run({argv + 1, argv + argc}) ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
