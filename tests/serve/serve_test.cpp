#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include <atomic>
#include <csignal>
#include <list>

#include "datacharter/serve/server.hpp"
#include "serve/served.hpp"
#include "support/zips.hpp"

namespace datacharter::test {

namespace {

namespace fs = std::filesystem;
using Plain = nlohmann::json;

Plain openapi() {
  return Plain::parse(read_bytes(k_root / "schemas/openapi.json"));
}

bool conforms(const Plain& content, const std::string& text) {
  const Plain whole = {{"allOf", Plain::array({content.at("application/json").at("schema")})},
                       {"components", openapi()["components"]}};
  valijson::Schema schema;
  valijson::SchemaParser().populateSchema(valijson::adapters::NlohmannJsonAdapter(whole), schema);
  const Plain document = Plain::parse(text);
  return valijson::Validator().validate(schema, valijson::adapters::NlohmannJsonAdapter(document), nullptr);
}

/// Holds back every reply until it is opened.
class Gate {
public:
  explicit Gate(Endpoint& endpoint) {
    endpoint.play([open = m_open](const Request& request) {
      while (!*open) std::this_thread::sleep_for(std::chrono::milliseconds(5));
      return obedient(request);
    });
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }
  void open() const { *m_open = true; }

private:
  std::shared_ptr<std::atomic<bool>> m_open = std::make_shared<std::atomic<bool>>();
};

Json file_change(const std::string& text, const Json& version = {}) {
  return {{"text", text}, {"version", version}};
}

}  // namespace

TEST_CASE_METHOD(Fixture,
                 "serve: each route takes the scopes that include its own, and answers as the OpenAPI file says") {
  // Each piece of evidence holds 4217.
  cases({{"Build it", "{type: table_built, table: made, row_count: 4217}",
          "id: build, class: write, capture: full, setup: SELECT 'x4217x', teardown: SELECT 'x4217x'"}});
  write("guides/terms.md", "Sum x4217x.");
  charter(
      "sources:\n  orders: {type: csv, path: orders.csv}\ntests:\n  one_a_region: {type: unique, relation: orders, "
      "column: region}\n");
  endpoint.play([](const Request& request) {
    return request.first_turn() ? call("execute", R"({"sql": "CREATE TABLE made AS SELECT 'x4217x' AS a"})")
                                : say("x4217x");
  });
  const Served served(*this);
  const std::string run = served.start({{"compare_guides", true}});
  const Json row = served.finished(run)["suites"][0]["cases"][0];
  CHECK(row["class"] == "write");
  CHECK(row["checks"].at(1)["name"] == "table_built.row_count");
  write("guides/terms.md", "Count x4217x.");
  const std::string later = served.finished(served.start())["run"]["id"];
  const std::string artifact = served.get(run + "/artifacts")["artifacts"].at(0)["name"];

  const Strings scopes = {"read", "query", "write", "admin"};
  const Strings tokens = {k_read, k_query, k_write, k_admin};
  const std::string zip = zip_of({{"evals/more.yaml", "cases: [{question: q, expected_answer: x4217x}]"}});
  const std::string upload = served.upload(zip);
  const Plain document = openapi();
  size_t described = 0;
  for (const Plain& methods : document["paths"]) described += methods.size();
  CHECK(described == serve::routes().size());

  for (const serve::Route& route : serve::routes()) {
    const std::string method(route.method);
    const Plain& operation = document["paths"].at(std::string(route.path)).at(util::lower(method));
    std::string path(route.path);
    for (const auto& [name, value] : Headers{{"/runs/{id}", run},
                                             {"{later}", later},
                                             {"{upload}", upload},
                                             {"{part}", "1"},
                                             {"{case}", "main/build"},
                                             {"artifacts/{name}", "artifacts/" + artifact},
                                             {"{folder}/{name}", "guides/terms.md"}})
      path = util::replace_all(path, name, value);
    Json body;
    if (path == "/files/guides/terms.md") {
      const Json version = served.get(path)["version"];
      if (method == "PUT") body = file_change("New.", version);
      if (method == "DELETE") path += "?version=" + version.get<std::string>();
    }
    if (path.starts_with("/drafts/")) write("guides/drafts/terms.md", "Draft x4217x.");
    if (path.starts_with("/drafts/") && method == "POST")
      body = {{"version", served.get("/drafts/guides/terms.md")["version"]}};
    if (path == "/upload/initiate") body = {{"name", "set.zip"}, {"size", 1}};
    if (path == "/upload/complete") body = {{"upload_id", upload}};
    if (path.starts_with("/uploads/") && path.ends_with("/accept")) body = {{"name", "more.yaml"}};
    CAPTURE(method, path);
    CHECK(Exchange(served.port, method, "/api/evals" + path, {}).read().status == 401);
    CHECK(served.call(method, path, body, k_admin + "x").status == 401);

    const auto needed =
        std::ranges::find(scopes, operation["security"][0]["token"][0].get<std::string>()) - scopes.begin();
    for (int held = 0; held < 4; ++held) {
      CAPTURE(scopes[held]);
      const bool allowed = held == needed || held == 3 || needed == 0;
      if (path == "/upload/abort" && allowed) body = {{"upload_id", served.upload(zip)}};
      const Reply reply = path.ends_with("/parts/1") ? served.send_part(upload, 1, zip, tokens[held])
                                                     : served.call(method, path, body, tokens[held]);
      if (held == 0 || held == 2) CHECK_THAT(reply.body, !says("x4217x") && !says("4,217") && !says(" 4217"));
      if (!allowed || path.ends_with("/cancel") || path.ends_with("/resume")) {
        CHECK(reply.status == (allowed ? 409 : 403));
        CHECK(conforms(document["components"]["responses"]["Refused"]["content"], reply.body));
        continue;
      }
      const Plain& content = operation["responses"].at(std::to_string(reply.status))["content"];
      CHECK_THAT(reply.head, says(content.begin().key()));
      if (content.contains("application/json")) CHECK(conforms(content, reply.body));
      if (needed == 1 && !path.ends_with("/artifacts") && !path.ends_with("/export"))
        CHECK(util::contains(reply.body, "x4217x"));
    }
  }
  CHECK(document["components"]["schemas"]["Order"]["properties"].size() == serve::order_fields().size());
  CHECK(served.call("POST", "/data-tests").json["tests"][0]["passed"] == false);
  CHECK(served.call("GET", run + "/artifacts/..%2F..%2Fhistory.db").status == 404);
  CHECK(served.call("DELETE", run).status == 405);
  CHECK(served.call("GET", "/runs/none").status == 404);

  write("evals/main.yaml", "version: 1\ncases: [{question: q, x4217x: 1}]\n");
  for (const char* path : {"/tasks", "/availability"}) {
    CHECK_THAT(served.call("GET", path, {}, k_read).body, says("does not load") && !says("x4217x"));
    CHECK_THAT(served.call("GET", path).body, says("x4217x"));
  }
}

TEST_CASE_METHOD(Fixture, "serve: the read scope sees no parameter's value") {
  numbered_cases(2);
  const Served plain(*this);
  const std::string earlier = plain.finished(plain.start())["run"]["id"];
  endpoint.play([](const Request&) { return say("No idea."); });
  const Served served(*this, {"--param", "user=x4217x"});
  const std::string later = served.finished(served.start())["run"]["id"];
  for (const std::string& path : Strings{"/runs/" + later, "/runs/" + earlier + "/diff/" + later, "/accuracy"}) {
    CHECK_THAT(served.call("GET", path, {}, k_query).body, says("x4217x"));
    CHECK_THAT(served.call("GET", path, {}, k_read).body, says("the parameters changed") && !says("x4217x"));
  }
}

TEST_CASE_METHOD(Fixture, "serve: it makes a token if it has none, and refuses other hosts and origins") {
  const Served served(*this, {"--allow-host", "evals.example"}, false);
  const std::string token = util::Regex("#token=([0-9a-f]{32})\n").search(served.process.output()).value()[1];
  CHECK(served.call("GET", "/availability", {}, token).json["scope"] == "admin");
  CHECK(served.call("GET", "/availability", {}, "").status == 401);

  const auto status_with = [&](Headers headers) {
    headers["Authorization"] = "Bearer " + token;
    return Exchange(served.port, "GET", "/api/evals/runs", headers).read().status;
  };
  CHECK(status_with({{"Host", "localhost:9"}, {"Origin", "http://localhost:9"}}) == 200);
  CHECK(status_with({{"Host", "evals.example"}, {"Origin", "https://evals.example"}}) == 200);
  for (const char* host : {"other.example", "127.0.0.1.other.example", "192.0.2.1", "localhost@other.example"})
    CHECK(status_with({{"Host", host}}) == 403);
  for (const char* origin : {"http://other.example", "null", "http://127.0.0.1:9"})
    CHECK(status_with({{"Origin", origin}}) == 403);

  const Reply page = Exchange(served.port, "GET", "/", {{"Accept-Encoding", "br"}}).read();
  CHECK_THAT(page.head, says("default-src 'none'") && says("nosniff") && !says("unsafe"));
  CHECK_THAT(page.body, StartsWith("<!doctype html>"));
  CHECK(Exchange(served.port, "GET", "/serve/web/../../charter.yaml", {}).read().status == 404);

  const Strings again = {DATACHARTER_BINARY, "serve", folder.path().string(), "--port", std::to_string(served.port)};
  CHECK_THAT(Process(again, {}).wait().err, says("Is the port in use?"));
  CHECK_THAT(Process(again, {{"DATACHARTER_TOKEN_READ", "a"}, {"DATACHARTER_TOKEN_ADMIN", "a"}}).wait().err,
             says("Give each its own"));
}

TEST_CASE_METHOD(Fixture, "serve: editing is off on a network address") {
  const Served served(*this, {"--host", "0.0.0.0"});
  CHECK(served.get("/availability")["editing"] == false);
  CHECK(served.call("PUT", "/files/guides/a.md", file_change("A")).status == 403);
  CHECK(served.call("DELETE", "/files/evals/main.yaml?version=1").status == 403);
  CHECK(served.call("PUT", "/config", {{"samples", 2}}).status == 403);
  CHECK_FALSE(fs::exists(folder.path("guides")));

  const std::string upload = served.upload(zip_of({{"more.yaml", folder.read("evals/main.yaml")}}));
  CHECK(served.call("POST", "/upload/complete", {{"upload_id", upload}}).status == 200);
  CHECK(served.call("POST", "/uploads/" + upload + "/accept", {{"name", "more.yaml"}}).status == 403);
}

TEST_CASE_METHOD(Fixture, "serve: a run takes its choices from the request, and one that cannot start says why") {
  numbered_cases(3);
  write("guides/a.md", "Old a.");
  write("guides/drafts/b.md", "Draft b.");
  const Served served(*this, {"--model", "chosen"});
  const Json view = served.finished(served.start({{"task_ids", {"c2"}},
                                                  {"samples", 2},
                                                  {"doc_ids", {"b.md"}},
                                                  {"guides", {{"a.md", "New a."}}},
                                                  {"prompt_preamble", "First."}}));
  CHECK(view["run"]["trigger"] == "proposal");
  CHECK(view["run"]["model"] == "chosen");
  CHECK(view["run"]["partial"] == true);
  CHECK(served.get("/runs")["runs"][0]["partial"] == true);
  CHECK(served.get("/runs")["runs"][0]["cases"] == 1);
  CHECK(view["suites"][0]["cases"].size() == 1);
  CHECK(view["suites"][0]["cases"][0]["samples_passed"] == 2);
  const util::Regex in_order(R"((?s)First\..*New a\..*Draft b\.)");
  CHECK(std::ranges::any_of(endpoint.requests(),
                            [&](const Request& one) { return in_order.search(one.system()).has_value(); }));
  CHECK(folder.read("guides/a.md") == "Old a.");
  CHECK(fs::is_empty(folder.path(".datacharter/proposals")));

  const auto refusal = [&](const std::string& key, const Json& value) {
    const Reply reply = served.call("POST", "/runs", {{key, value}});
    return fmt::format("{} {}", reply.status, util::text_of(reply.json, "error"));
  };
  for (const char* key : {"agent", "model", "base_url", "header", "replay"})
    CHECK_THAT(refusal(key, "x"), StartsWith("400 there is no field"));
  CHECK_THAT(refusal("samples", 1001), StartsWith("400 'samples'"));
  CHECK_THAT(refusal("task_ids", Json::array()), StartsWith("400 'task_ids' is empty"));
  CHECK_THAT(refusal("task_ids", Strings(5001, "c1")), says("at most 5,000"));
  CHECK_THAT(refusal("prompt_preamble", std::string(20'001, 'x')), says("at most 20,000"));
  CHECK_THAT(refusal("doc_ids", Strings{"../a.md"}), StartsWith("400 a name"));
  CHECK_THAT(refusal("suites", Strings{"mian"}), StartsWith("422 there is no suite 'mian'"));
  CHECK_THAT(refusal("guides", {{"a.md", "Old a."}}), StartsWith("422 a.md changes nothing"));
  CHECK(served.get("/runs")["total"] == 1);

  environment.clear();
  const Served unconnected(*this);
  CHECK(unconnected.get("/availability")["available"] == false);
  CHECK_THAT(unconnected.call("POST", "/runs").body, says("no model endpoint is configured"));
}

TEST_CASE_METHOD(Fixture, "serve: two runs are in flight at most, across servers, and one is cancelled alone") {
  const Served one(*this);
  const Served other(*this);
  const Gate gate(endpoint);
  const std::string first = one.start();
  const std::string second = one.start();
  CHECK(one.call("POST", "/runs").status == 409);
  CHECK(other.call("POST", "/runs").status == 409);
  CHECK(other.call("POST", first + "/cancel").status == 409);
  eventually([&] { return one.get(first + "/progress")["active"].size() == 1; });
  CHECK(one.get(first + "/progress")["active"][0]["phase"] == "agent");
  CHECK(other.get(first + "/progress")["total"] == 1);
  Process from_the_command_line(eval_command({}), environment);
  endpoint.await(3);

  CHECK(one.call("POST", first + "/cancel").status == 202);
  CHECK(one.finished(first)["run"]["status"] == "interrupted");
  const std::string third = other.start();
  gate.open();
  CHECK(one.finished(second)["run"]["status"] == "complete");
  CHECK(other.finished(third)["run"]["status"] == "complete");
  CHECK(finish(from_the_command_line).status == 0);
}

TEST_CASE_METHOD(Fixture, "serve: a run whose server ended is interrupted, and can be resumed") {
  const int signal = GENERATE(SIGKILL, SIGTERM);
  Served dying(*this);
  const Gate gate(endpoint);
  const std::string proposal = dying.start({{"guides", {{"a.md", "Unsaved."}}}});
  const std::string later = dying.start();
  Exchange stream = dying.open("GET", later + "/events");
  stream.read("heartbeat");
  const Served next(*this);
  dying.process.signal(signal);
  CHECK(dying.process.wait().status == (signal == SIGKILL ? 137 : 0));
  gate.open();

  CHECK(next.get(proposal)["run"]["status"] == "interrupted");
  CHECK(next.call("POST", proposal + "/resume").status == 202);
  const Json view = next.finished(proposal);
  CHECK(view["run"]["status"] == "complete");
  CHECK(view["comparisons"][0]["subject"] == "a.md");
  CHECK(next.get(later)["run"]["resumable"] == true);
}

TEST_CASE_METHOD(Fixture, "serve: eight streams are open at most, and tell of each phase and turn") {
  const Served served(*this);
  const Gate gate(endpoint);
  const std::string events = served.start() + "/events";
  std::list<Exchange> streams;
  while (streams.size() < 8) {
    streams.emplace_back(served.port, "GET", "/api/evals" + events, Headers{{"Authorization", "Bearer " + k_query}});
    CHECK(streams.back().read(": heartbeat").status == 200);
  }
  const Reply ninth = served.call("GET", events);
  CHECK(ninth.status == 429);
  CHECK_THAT(ninth.head, says("Retry-After: 5"));
  streams.pop_back();
  eventually([&] { return served.open("GET", events).read("\r\n\r\n").status == 200; });

  gate.open();
  CHECK_THAT(streams.front().read().body, says(R"("phase":"grading")") && says("event: turn") && says("count(*)") &&
                                              says(R"("verdict":"pass")") && says("event: end"));
  streams.clear();
  eventually([&] { return served.call("GET", events).status == 200; });
  CHECK_THAT(served.call("GET", events + "?after=1000").body, !says("event: turn"));
}

TEST_CASE_METHOD(Fixture, "serve: an outside agent's log is streamed, and the agent gets no token") {
  const Served served(*this, {"--agent", "echo \"thinking [$DATACHARTER_TOKEN_ADMIN]\" >&2; echo 3"});
  CHECK_THAT(served.call("GET", served.start() + "/events").body, says("event: log") && says("thinking []"));
}

TEST_CASE_METHOD(Fixture, "serve: a save is validated, kept as typed, and never overwrites a change") {
  const Served served(*this);
  const std::string route = "/files/evals/main.yaml";
  const std::string before = folder.read("evals/main.yaml");
  const Json version = served.get(route)["version"];
  const std::string head = "\uFEFF# kept\r\nversion: 1\r\ncases:\r\n  - question: q  \r\n";
  const auto problem = [&](const std::string& rest) {
    const Reply reply = served.call("PUT", route, file_change(head + rest, version));
    CHECK(reply.status == 422);
    CHECK(folder.read("evals/main.yaml") == before);
    return util::dump(reply.json.at("problems").at(0));
  };
  CHECK_THAT(problem("    expct: []\r\n"), says(R"("line":5)") && says("expect"));
  CHECK_THAT(problem("    expect:\r\n      - {type: result_scalar, sql: SELECT nope FROM orders}\r\n"),
             says(R"("line":6)") && says("nope"));
  CHECK_THAT(problem("    covers: [ordrs]\r\n    expected_answer: a\r\n"), says("ordrs"));
  CHECK(served.call("PUT", "/files/guides/a.md", file_change("a\n<!-- open")).json["problems"][0]["line"] == 2);

  write("evals/broken.yaml", "cases: [");
  const auto permissions = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.path("evals/main.yaml"), permissions);
  const std::string good = head + "    expected_answer: a";
  const Json saved = served.call("PUT", route, file_change(good, version)).json["version"];
  CHECK(folder.read("evals/main.yaml") == good);
  CHECK(fs::status(folder.path("evals/main.yaml")).permissions() == permissions);
  CHECK(served.get(route) == file_change(good, saved));

  write("evals/main.yaml", before);
  CHECK(served.call("PUT", route, file_change(good, saved)).status == 409);
  CHECK(served.call("PUT", route, file_change(good)).status == 409);
  CHECK(served.call("PUT", "/files/evals/main.yml", file_change(good)).status == 409);
  CHECK(served.call("DELETE", route + "?version=" + saved.get<std::string>()).status == 409);
  CHECK(served.call("DELETE", route).status == 400);
  CHECK(folder.read("evals/main.yaml") == before);
  CHECK(served.get("/files")["evals"] == Strings{"broken.yaml", "main.yaml"});
}

TEST_CASE_METHOD(Fixture, "serve: a file's name cannot leave its folder, by a link either") {
  const Folder outside;
  outside.write("private.md", "private");
  const Served served(*this);
  for (const char* name : {"../charter.yaml", "..%2Fcharter.yaml", "%2Ftmp%2Fa.yaml", ".hidden.yaml", "a.txt",
                           "a%00.yaml", "a%5Cb.yaml"}) {
    CHECK(served.call("GET", std::string("/files/evals/") + name).status == 400);
    CHECK(served.call("PUT", std::string("/files/evals/") + name, file_change("a")).status == 400);
  }
  CHECK(served.call("GET", "/files/./charter.yaml").status == 404);

  fs::create_directory_symlink(outside.path(), folder.path("guides"));
  CHECK(served.call("PUT", "/files/guides/new.md", file_change("a")).status == 403);
  CHECK(served.get("/files")["guides"].empty());
  fs::remove(folder.path("guides"));
  fs::create_directory(folder.path("guides"));
  fs::create_symlink(outside.path("private.md"), folder.path("guides/a.md"));
  fs::create_symlink(outside.path("new.md"), folder.path("guides/dangling.md"));
  fs::create_directory_symlink(outside.path(), folder.path("guides/drafts"));
  for (const char* method : {"GET", "PUT", "DELETE"}) CHECK(served.call(method, "/files/guides/a.md").status == 403);
  CHECK(served.call("PUT", "/files/guides/dangling.md", file_change("a")).status == 403);
  CHECK(served.call("POST", "/runs", {{"doc_ids", {"private.md"}}}).status == 403);
  CHECK(outside.read("private.md") == "private");
  CHECK_FALSE(fs::exists(outside.path("new.md")));
}

TEST_CASE_METHOD(Fixture, "serve: the config keeps its other lines, and autorun joins saves") {
  write("eval.config.yaml", "# ours\nsamples: 3  # odd\njudge: true\nretention:\n  captures: 2");
  const Served served(*this);
  const auto save = [&](const std::string& name) {
    REQUIRE(served.call("PUT", "/files/guides/" + name, file_change("Text of " + name)).status == 200);
  };
  save("unrun.md");
  CHECK(served.get("/availability")["autorun"]["pending"] == false);
  CHECK(served.get("/config")["autorun_interval"] == 120);
  CHECK(served.call("PUT", "/config", {{"samples", 0}}).status == 422);
  CHECK(served.call("PUT", "/config", {{"samples", "1\nnotify: a@b.example"}}).status == 400);
  CHECK(served.call("PUT", "/config", {{"samples", 1}, {"judge", nullptr}, {"autorun", true}, {"autorun_interval", 3}})
            .status == 200);
  CHECK(folder.read("eval.config.yaml") ==
        "# ours\nsamples: 1  # odd\nretention:\n  captures: 2\nautorun: true\nautorun_interval: 3\n");

  const auto settled = [&] { return served.get("/availability")["autorun"]["pending"] == false; };
  save("a.md");
  eventually(settled);
  for (const char* name : {"b.md", "c.md", "d.md"}) save(name);
  eventually(settled);
  const Json last = served.finished("/runs/last")["run"];
  CHECK(served.get("/runs")["total"] == 2);
  CHECK(last["trigger"] == "autorun");
  CHECK(last["guides"].size() == 5);
}

TEST_CASE_METHOD(Fixture, "serve: a setting is changed in a config of any layout") {
  const Served served(*this);
  for (const auto& [before, after] : std::vector<std::pair<std::string, std::string>>{
           {"\uFEFFautorun: false\r\njudge: true\r\n", "\uFEFFautorun: true\r\n"},
           {"\uFEFFjudge: true\n", "\uFEFFautorun: true\n"},
           {"{version: 1, judge: true, autorun: false}  # ours\n", "{version: 1, autorun: true}  # ours\n"},
           {"# ours\n---\n{\n  \"samples\": 2\n}\n", "# ours\n---\n{autorun: true, \n  \"samples\": 2\n}\n"},
           {"  samples: 2\n...\n", "  samples: 2\n  autorun: true\n...\n"},
           {"'autorun' : 'false'", "autorun: true"},
           {"", "autorun: true\n"}}) {
    write("eval.config.yaml", before);
    CHECK(served.call("PUT", "/config", {{"autorun", true}, {"judge", nullptr}}).json["autorun"] == true);
    CHECK(folder.read("eval.config.yaml") == after);
  }
  const std::string namesake = "{params: {samples: 1}, samples: 2}";
  write("eval.config.yaml", namesake);
  CHECK_THAT(served.call("PUT", "/config", {{"samples", 3}}).body, says("Edit that file"));
  CHECK(folder.read("eval.config.yaml") == namesake);
}

TEST_CASE_METHOD(Fixture, "serve: the read scope sees that a request failed, and not why") {
  numbered_cases(2);
  endpoint.play([](const Request& request) {
    Response refusal = failure(500, "x4217x");
    refusal.headers["Retry-After"] = util::contains(request.question(), "1") ? "0" : "60";
    return refusal;
  });
  const Served served(*this, {"--retries", "1"});
  const std::string progress = served.start() + "/progress";
  eventually([&] {
    const Json now = served.get(progress);
    return now["errors"] == 1 && now["active"].size() == 1 && now["active"][0].contains("retry");
  });
  CHECK_THAT(util::dump(served.get(progress)["last_error"]), says("x4217x"));
  CHECK_THAT(util::dump(served.get(progress)["active"][0]["retry"]), says("x4217x"));
  CHECK_THAT(served.call("GET", progress, {}, k_read).body, says("seconds_to_wait") && !says("x4217x"));
}

TEST_CASE("serve: its manual has every route and its own flags") {
  const std::string manual = read_bytes(k_root / "docs/serve.md") + read_bytes(k_root / "docs/uploads.md");
  for (const serve::Route& route : serve::routes()) CHECK_THAT(manual, says(fmt::format("{}`", route.path)));
  const std::string elsewhere = read_bytes(k_root / "docs/cli.md");
  for (const auto& line : util::split(Process({DATACHARTER_BINARY, "serve", "--help"}, {}).wait().out, '\n')) {
    if (const auto flag = util::Regex(R"(^  (--[\w-]+))").search(line))
      CHECK_THAT(manual + elsewhere, says("`" + (*flag)[1]));
  }
}

}  // namespace datacharter::test
