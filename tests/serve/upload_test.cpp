#include <random>

#include "serve/served.hpp"
#include "support/zips.hpp"

namespace datacharter::test {

namespace {

std::string suite_with(const std::string& sql) {
  return fmt::format("version: 1\ncases:\n  - question: How much?\n    expect: [{{type: result_matches, sql: {}}}]\n",
                     util::dump(sql));
}

Reply initiate(const Served& served, uint64_t size, const Json& part_size = {}, const std::string& token = k_write) {
  return served.call("POST", "/upload/initiate", {{"name", "set.zip"}, {"size", size}, {"part_size", part_size}},
                     token);
}

Reply conclude(const Served& served, const std::string& verb, const std::string& id) {
  return served.call("POST", "/upload/" + verb, {{"upload_id", id}}, k_write);
}

/// Gives the route of the completed upload.
std::string deliver_set(const Served& served, const std::vector<Zipped>& files) {
  const std::string id = served.upload(zip_of(files));
  REQUIRE(conclude(served, "complete", id).status == 200);
  return "/uploads/" + id;
}

}  // namespace

TEST_CASE_METHOD(Fixture, "upload: parts come in any order, and an upload outlasts its server") {
  constexpr size_t k_part = size_t{9} << 20;
  std::mt19937 random(1);
  std::string noise(k_part + 1000, '\0');
  std::ranges::generate(noise, [&] { return static_cast<char>(random()); });
  const std::string zip = zip_of({{"data/noise.bin", noise}, {"evals/more.yaml", suite_with("SELECT 1")}});
  std::string id;
  {
    const Served first(*this);
    id = initiate(first, zip.size(), k_part).json["upload_id"];
    CHECK(first.send_part(id, 2, zip.substr(k_part)).status == 200);
    CHECK(first.send_part(id, 1, zip.substr(0, k_part)).status == 200);
    CHECK_THAT(first.send_part(id, 1, "short").body, says("exactly 9,437,184 bytes"));
    CHECK(first.send_part(id, 1, std::string(k_part + 1, 'x')).status == 413);
    for (const size_t part : {size_t{0}, size_t{3}}) CHECK(first.send_part(id, part, "x").status == 400);
    CHECK(first.send_part(id, 2, noise, "unknown").status == 401);
    CHECK_THAT(conclude(first, "complete", id).body, says("only 1 of 2 parts"));
  }
  const Served second(*this);
  CHECK(second.get("/uploads/" + id)["received"] == Json{2});
  CHECK(second.send_part(id, 1, zip.substr(0, k_part)).status == 200);
  const Json done = conclude(second, "complete", id).json;
  CHECK(done["suites"] == Strings{"more.yaml"});
  CHECK(done["other_files"] == Strings{"data/noise.bin"});
  CHECK((folder.read(".datacharter/uploads/" + id + "/archive.zip") == zip));
  CHECK(conclude(second, "complete", id).json == done);
  CHECK(second.send_part(id, 2, zip.substr(k_part)).status == 409);

  CHECK(second.get("/files")["evals"] == Strings{"main.yaml"});
  CHECK(second.get("/runs")["total"] == 0);
  CHECK(calls() == 0);
}

TEST_CASE_METHOD(Fixture, "upload: its limits are kept, and each token has its own uploads") {
  const Served served(*this);
  CHECK_THAT(initiate(served, (uint64_t{8} << 30) + 1).body, says("at most 8 GB"));
  CHECK_THAT(initiate(served, 100, (64 << 20) + 1).body, says("at most 64 MB"));
  CHECK_THAT(initiate(served, 10'001, 1).body, says("at most 10,000 parts"));
  CHECK(initiate(served, 0).status == 400);
  CHECK(initiate(served, 1, 0).status == 400);
  CHECK(initiate(served, 1, -1).status == 400);

  deliver_set(served, {{"a.yaml", suite_with("SELECT 1")}});
  Strings open;
  while (open.size() < 3) open.push_back(initiate(served, 10).json.at("upload_id"));
  CHECK_THAT(initiate(served, 10).body, says("3 uploads open"));
  const std::string admins = initiate(served, 1, {}, k_admin).json.at("upload_id");
  CHECK(conclude(served, "abort", open[0]).status == 200);
  CHECK_FALSE(std::filesystem::exists(folder.path(".datacharter/uploads/" + open[0])));
  CHECK(initiate(served, 10).status == 201);

  CHECK(served.send_part(admins, 1, "x").status == 404);
  CHECK(conclude(served, "abort", admins).status == 404);
  CHECK(conclude(served, "abort", "..").status == 404);
  CHECK(served.call("GET", "/uploads", {}, k_write).json["uploads"].size() == 4);
  CHECK(served.get("/uploads")["uploads"].size() == 5);
}

TEST_CASE_METHOD(Fixture, "upload: one that is open goes after 6 hours, and an archive after 7 days") {
  const auto record_of = [](const std::string& id) { return ".datacharter/uploads/" + id + "/upload.json"; };
  const auto age = [&](const std::string& id, int minutes) {
    Json record = Json::parse(folder.read(record_of(id)));
    record["expires"] = record["expires"].get<int64_t>() - (minutes * 60);
    write(record_of(id), util::dump(record));
  };
  const std::string zip = zip_of({{"a.yaml", suite_with("SELECT 1")}});
  const Served served(*this);
  const std::string open = served.upload(zip);
  const std::string kept = served.upload(zip);
  conclude(served, "complete", kept);
  for (const auto& [id, hours] : {std::pair(open, 6), std::pair(kept, 7 * 24)}) {
    age(id, (hours * 60) - 10);
    CHECK(served.call("GET", "/uploads/" + id).status == 200);
    age(id, 10);
    CHECK_THAT(conclude(served, "complete", id).body, says("no such upload"));
  }
  const Served later(*this);
  eventually([&] { return std::filesystem::is_empty(folder.path(".datacharter/uploads")); });
}

TEST_CASE_METHOD(Fixture, "upload: an archive that is refused is removed") {
  const Served served(*this);
  const Reply reply = conclude(served, "complete", served.upload(zip_of({{"../a.yaml", "text"}})));
  CHECK(reply.status == 422);
  CHECK_THAT(reply.body, says("'../a.yaml' climbs out"));
  CHECK(std::filesystem::is_empty(folder.path(".datacharter/uploads")));
}

TEST_CASE_METHOD(Fixture, "upload: its SQL is governed, and nothing but a suite that an admin accepts comes into use") {
  write("private.csv", "secret\nx4217x\n");
  const std::string charter_before = folder.read("charter.yaml");
  const std::string made = folder.path("made.csv");
  const Served served(*this);
  const std::string upload = deliver_set(
      served, {{"charter.yaml", "version: 1\nsources:\n  private: {type: csv, path: private.csv}\n"},
               {"eval.config.yaml", "autorun: true\n"},
               {".env", "OPENAI_API_KEY=theirs\n"},
               {"guides/theirs.md", "Theirs."},
               {"evals/a-reads.yaml", suite_with(fmt::format("FROM read_csv('{}')", folder.path("private.csv")))},
               {"evals/b-table.yaml", suite_with("FROM private")},
               {"evals/c-writes.yaml", suite_with(fmt::format("COPY orders TO '{}'", made))},
               {"evals/d-setup.yaml", fmt::format("cases: [{{question: q, expected_answer: a, class: write, setup: "
                                                  "\"COPY orders TO '{}'\"}}]",
                                                  made)},
               {"evals/finance/empty.yaml", suite_with("FROM orders WHERE false")},
               {"evals/main.yaml", suite_with("SELECT count(*) FROM orders")}});
  const Reply checked = served.call("POST", upload + "/check");
  CHECK_THAT(checked.body, !says("x4217x") && !says(".datacharter"));
  const Json& suites = checked.json.at("suites");
  for (size_t i = 0; i < 4; ++i) CHECK(suites.at(i).at("errors").size() == 1);
  CHECK_THAT(util::dump(suites.at(4)["warnings"]), says("finance/empty.yaml:4: the reference result is empty"));
  CHECK(suites.at(5)["errors"].empty());
  CHECK_THAT(util::dump(suites.at(5)["on_disk"]["diff"]), says("+   - question: How much?"));

  const auto accept = [&](const std::string& name, const Json& version = {}) {
    return served.call("POST", upload + "/accept", {{"name", name}, {"version", version}}).status;
  };
  CHECK(accept("a-reads.yaml") == 422);
  for (const char* name : {"charter.yaml", "../charter.yaml", "guides/theirs.md"}) CHECK(accept(name) == 404);
  CHECK(accept("main.yaml") == 409);
  CHECK(accept("main.yaml", suites.at(5)["on_disk"]["version"]) == 200);
  CHECK(accept("finance/empty.yaml") == 200);
  CHECK(served.get("/files")["evals"] == Strings{"finance/empty.yaml", "main.yaml"});
  CHECK(folder.read("evals/main.yaml") == suite_with("SELECT count(*) FROM orders"));
  CHECK(folder.read("charter.yaml") == charter_before);
  for (const char* name : {"made.csv", "eval.config.yaml", ".env", "guides"})
    CHECK_FALSE(std::filesystem::exists(folder.path(name)));
  CHECK(served.get("/runs")["total"] == 0);
}

TEST_CASE_METHOD(Fixture, "upload: a suite can be taken in just when its check finds no error") {
  const std::string sound = suite_with("SELECT count(*) FROM orders");
  const Served served(*this);
  const std::string upload = deliver_set(
      served, {{"evals/main.yml", sound},
               {"evals/main.yaml/inner.yaml", sound},
               {"evals/setup.yaml", "cases: [{question: q, expected_answer: a, class: write, setup: DROP TABLE nope}]"},
               {"evals/sound.yaml", sound}});
  const Json suites = served.call("POST", upload + "/check").json.at("suites");
  REQUIRE(suites.size() == 4);
  for (const Json& suite : suites) {
    CAPTURE(suite);
    const bool is_sound = util::text_of(suite, "name") == "sound.yaml";
    CHECK(suite["errors"].empty() == is_sound);
    const Reply reply = served.call("POST", upload + "/accept", {{"name", suite["name"]}});
    CHECK(util::member(reply.json, "error") == (is_sound ? Json() : suite["errors"].at(0)));
  }
  CHECK(served.get("/files")["evals"] == Strings{"main.yaml", "sound.yaml"});
}

}  // namespace datacharter::test
