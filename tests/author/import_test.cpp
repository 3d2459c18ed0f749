#include "support/grading.hpp"

namespace datacharter::test {

namespace {

class Importing : public Grading {
public:
  Exit import_file(const std::string& name, const std::string& content, Strings flags = {}) const {
    write(name, content);
    flags.insert(flags.begin(), {"import", folder.path(name), "-w", folder.path().string()});
    return command(flags);
  }

  std::string suite_from(const std::string& name, const std::string& content, const Strings& flags = {}) const {
    std::filesystem::remove_all(folder.path("evals"));
    const Exit exit = import_file(name, content, flags);
    INFO(exit.err);
    REQUIRE(exit.status == 0);
    return folder.read_all("evals");
  }
};

}  // namespace

TEST_CASE_METHOD(Importing, "an imported sheet is a readable suite that runs") {
  CHECK(
      suite_from(
          "q.csv",
          "Question,SQL,Expected Answer,Tags\n"
          "\"SELECT id FROM orders -- sorted: \"\"up\"\"\",\"SELECT id\nFROM orders ORDER BY 1;\",,\"a, b\"\n"
          "SELECT 1250,,\"$1,250.00\",\nSELECT 'north',,north,\nSELECT 'know',,No,\nSELECT 2,,It went up a lot.,\n") ==
      R"(version: 1
description: Imported from q.csv.
cases:
  - question: "SELECT id FROM orders -- sorted: \"up\""
    tags: [a, b]
    expect:
      - type: result_matches
        ordered: true
        sql: |
          SELECT id
          FROM orders ORDER BY 1

  - question: SELECT 1250
    expect:
      - {type: answer_number, equals: 1250.00}

  - question: SELECT 'north'
    expect:
      - {type: answer_contains, value: north}

  - question: SELECT 'know'
    expect:
      - {type: answer_matches, pattern: "(?is)^(?:(?!\\b(?:yes|no)\\b).)*+no\\b"}

  - question: SELECT 2
    expected_answer: It went up a lot.
)");
  CHECK(eval().verdicts() == "pass pass pass fail skipped");
}

TEST_CASE_METHOD(Importing, "a list of questions and answers does not become data that the agent can read") {
  write("q.csv", "question,gold sql\nOne?,SELECT 1\n");
  charter("sources:\n  key: {type: csv, path: ./q.csv}\n");
  const Strings importing = {"import", folder.path("q.csv"), "-w", folder.path().string()};
  CHECK_THAT(command(importing).err, says("charter.yaml:") && says("could read the answers"));
  CHECK_THAT(command({"check", folder.path().string()}).out, says("'key' seems to hold questions"));
  std::filesystem::remove(folder.path("charter.yaml"));
  std::filesystem::remove_all(folder.path("evals"));
  CHECK_THAT(command({"init", folder.path().string()}).err, says("q.csv seems to hold questions"));
  const Exit imported = command(importing);
  CHECK(imported.status == 0);
  CHECK_THAT(imported.err, says("starter.yaml count towards the score"));
}

TEST_CASE_METHOD(Importing, "a sheet imports the same however it was saved") {
  const std::string plain = suite_from("q.csv", "question,answer\n\"Sales, net?\",1250.5\n");
  for (const char* saved :
       {"\uFEFFquestion,answer\r\n\"Sales, net?\",\"1,250.5\"\r\n,\r\n",
        "Our questions;\n;\nQuestion;Answer\nSales, net?;1.250,5 €\n",
        "sep=;\nquestion;answer;\r\nSales, net?;1250,5;\n", "answer\t Question \n\n1250.5\tSales, net?"})
    CHECK(suite_from("q.csv", saved) == plain);
}

TEST_CASE_METHOD(Importing, "import reads a stray quote as Python does, and the encoding that it is given") {
  const Exit exit = import_file("q.csv", "question,answer\n\"Who said \"no\"?\",1\r  \n5\" pipes?,2\r\n");
  CHECK_THAT(exit.err, says("q.csv:2: a cell has a stray quote"));
  CHECK_THAT(folder.read("evals/q.yaml"), says("Who said no\"?\"\n") && says("5\" pipes?"));
  CHECK_THAT(suite_from("q.csv", "question,note,answer,note\nCaf\xE9?,a,5 \x80,b\n", {"--encoding", "cp1252"}),
             says("Café?") && says("equals: 5"));
}

TEST_CASE_METHOD(Importing, "Spider's, BIRD's and sql-eval's files import") {
  const std::string spider = R"([
    {"db_id": "shop", "question": "SELECT 2", "query": "SELECT count(*) FROM orders WHERE region = \"north\"", "sql": {}},
    {"db_id": "zoo", "question": "Lions?", "query": "SELECT 1"}])";
  CHECK_THAT(suite_from("dev.json", spider, {"--db", "shop"}), says("region = 'north'") && !says("Lions"));
  CHECK(eval().verdicts() == "pass");
  CHECK_THAT(import_file("dev.json", spider, {"--db", "shp"}).err, says("Did you mean 'shop'?"));

  CHECK_THAT(suite_from("bird.jsonl", R"({"question_id": 7, "question": "SELECT id FROM orders", "evidence": "-- all",)"
                                      R"( "SQL": "SELECT `id` FROM orders", "difficulty": "simple"})"),
             says("id: 7") && says("tags: [simple]") && says("orders -- all"));
  CHECK(eval().verdicts() == "pass");

  suite_from("gen.csv",
             "question,query,db_name,query_category\n"
             "\"SELECT region, count(*) FROM orders GROUP BY 1\",\"SELECT 0;SELECT {id, region}, count(*) FROM orders "
             "GROUP BY {};\",shop,group_by\n");
  CHECK(eval().verdicts() == "pass");
}

TEST_CASE_METHOD(Importing, "import overwrites nothing, and writes nothing from a file that it cannot take whole") {
  const std::string before = folder.read_all("evals");
  for (const auto& [name, content, message] : std::vector<std::tuple<std::string, std::string, std::string>>{
           {"main.csv", "question,answer\na,1\n", "main.yaml exists"},
           {"q.csv", "question,answer\n\"two\nlines\",1\n\nnothing,\n", "q.csv:5: this row has neither"},
           {"q.csv", "question;answer\nsales;1.250\n", "q.csv:2: in '1.250' the mark could be"},
           {"q.csv", "id,question,answer\n1,a,2\n1,b,3\n", "has the id '1' too"},
           {"q.csv", "question,answer\na,1,2\n", "does not fit the header"},
           {"q.csv", "question,answer\ncaf\xE9,1\n", "q.csv:2: this is not UTF-8"},
           {"q.csv", "question,answer\na,1\n\"b,2\n", "q.csv:3: this row does not fit"},
           {"q.csv", "question,answer,Answer\na,1,2\n", "q.csv:2: two columns are named 'answer'"},
           {"q.csv", "name,city\na,b\n", "no questions were found"},
           {"q.json", "[{\"question\": ", "not valid JSON"},
           {"q.json", "```json\n[{\"question\": \"a\", \"answer\": 1}]\n```", "no comment or ``` fence"},
           {"q.xlsx", "PK", "save the sheet as CSV"},
       }) {
    const Exit exit = import_file(name, content);
    CHECK(exit.status == 2);
    CHECK_THAT(exit.err, says(message));
    CHECK(folder.read_all("evals") == before);
  }
}

TEST_CASE_METHOD(Grading, "import takes no list for a number, and a no is not a yes") {
  write("q.csv", "question,answer\nA?,\"10, 200\"\nB?,\"1,2\"\nC?,555 1234\nD?,No\nE?,1 250\n");
  CHECK(command({"import", folder.path("q.csv"), "-w", folder.path().string()}).status == 0);
  endpoint.play(in_order({say("Yes, no doubt: 1,250.")}));
  CHECK(eval({"--suite", "q"}).verdicts() == "skipped skipped skipped fail pass");
}

}  // namespace datacharter::test
