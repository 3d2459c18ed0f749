#include "datacharter/workspace/workspace.hpp"
#include "support/grading.hpp"

namespace datacharter::test {

namespace {

namespace fs = std::filesystem;

class Example : public Grading {
public:
  void use(const std::string& name) const {
    fs::remove_all(folder.path());
    fs::copy(fs::path(DATACHARTER_SOURCE_DIR) / "examples" / name, folder.path(), fs::copy_options::recursive);
    fs::remove_all(folder.path(".datacharter"));
  }

  /// The SQL of each of the dbt project's models, by name.
  std::map<std::string, std::string> models() const {
    std::map<std::string, std::string> all;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path("models"))) {
      if (entry.path().extension() != ".sql") continue;
      all[entry.path().stem().string()] =
          util::replace_all(util::replace_all(read_bytes(entry.path()), "{{ ref('", ""), "') }}", "");
    }
    return all;
  }
};

}  // namespace

TEST_CASE_METHOD(Example, "the examples have no case that check would warn of") {
  use(GENERATE("ecommerce", "warehouse"));
  const Exit exit = command({"check", folder.path().string(), "--strict"});
  INFO(exit.out << exit.err);
  CHECK(exit.status == 0);
}

TEST_CASE_METHOD(Example, "the warehouse's tables are what its models build") {
  use("warehouse");
  fs::remove_all(folder.path("evals"));
  std::vector<Row> rows;
  for (const auto& [name, sql] : models())
    rows.push_back({sql, "type: result_matches, extra_columns: false, sql: FROM " + name, "pass"});
  CHECK(rows.size() >= 6);
  check_rows(rows);
}

TEST_CASE_METHOD(Example, "an agent that knows the references passes all of the warehouse's cases") {
  use("warehouse");
  std::map<std::string, Response> moves;
  for (const auto& suite : workspace::load_workspace(folder.path()).suites) {
    for (const auto& one : suite.cases) {
      for (const workspace::Ask* ask : one.asks()) {
        const std::string sql = ask->expect.at(0).reference_sql().at(0);
        const auto* built = ask->expect[0].as<workspace::TableBuilt>();
        const std::string build = built && models().contains(built->table) ? models()[built->table] : sql;
        moves[ask->question] =
            built ? call("execute", util::dump({{"sql", "CREATE OR REPLACE TABLE " + built->table + " AS " + build}}))
                  : run_sql(sql);
      }
    }
  }
  endpoint.play([&](const Request& request) {
    return moves.contains(request.last()) ? moves.at(request.last()) : say(request.last());
  });
  CHECK(eval({"--threshold", "1"}).status == 0);
}

}  // namespace datacharter::test
