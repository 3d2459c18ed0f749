#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include <set>

#include "datacharter/util/error.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/workspace/workspace.hpp"
#include "datacharter/workspace/yaml.hpp"
#include "support/fixture.hpp"

namespace datacharter::test {

namespace {

namespace fs = std::filesystem;
using Plain = nlohmann::json;

Plain schema_named(const std::string& name) {
  return Plain::parse(read_bytes(k_root / "schemas" / (name + ".schema.json")));
}

bool valid(const std::string& name, const Plain& document) {
  valijson::Schema schema;
  valijson::SchemaParser().populateSchema(valijson::adapters::NlohmannJsonAdapter(schema_named(name)), schema);
  return valijson::Validator().validate(schema, valijson::adapters::NlohmannJsonAdapter(document), nullptr);
}

/// Typed as an editor's YAML 1.2 reader would type it.
Plain as_json(const workspace::YamlNode& node) {
  using Kind = workspace::YamlNode::Kind;
  if (node.kind == Kind::null) return nullptr;
  if (node.kind == Kind::scalar)
    return !node.quoted && Plain::accept(node.text) ? Plain::parse(node.text) : Plain(node.text);
  Plain json = node.kind == Kind::map ? Plain::object() : Plain::array();
  for (const auto& child : node.children)
    (node.kind == Kind::map ? json[child.key] : json.emplace_back()) = as_json(*child.value);
  return json;
}

Plain read_yaml(const std::string& text) {
  workspace::Diagnostics diagnostics;
  const auto root = workspace::parse_yaml(text, "document", diagnostics);
  diagnostics.throw_if_errors();
  return as_json(*root);
}

/// Empty when the loader takes the document.
std::string complaint_about(const std::string& kind, const Plain& document) {
  const Folder folder;
  folder.write("charter.yaml", "version: 1\n");
  folder.write("target/manifest.json", R"({"nodes": {}})");
  folder.write(kind == "charter" ? "charter.yaml" : "evals/suite.yaml", document.dump(1));
  try {
    workspace::load_workspace(folder.path());
    return "";
  } catch (const Error& error) {
    // No one engine reads every type of source. That is said only of a charter with nothing else wrong.
    return util::contains(error.what(), "DuckDB cannot read the source") ? "" : error.what();
  }
}

void each_object(const Plain& json, const Plain::json_pointer& at,
                 const std::function<void(const Plain::json_pointer&, const Plain&)>& visit) {
  if (json.is_object()) visit(at, json);
  if (!json.is_structured()) return;
  for (const auto& [key, value] : json.items()) each_object(value, at / key, visit);
}

std::set<std::string> properties_of(const std::string& kind) {
  std::set<std::string> names;
  each_object(schema_named(kind), Plain::json_pointer(), [&](const auto& at, const Plain& object) {
    if (at.empty() || at.back() != "properties") return;
    for (const auto& [key, value] : object.items()) names.insert(key);
  });
  return names;
}

std::set<std::string> keys_of(const Plain& document) {
  std::set<std::string> names;
  each_object(document, Plain::json_pointer(), [&](const auto&, const Plain& object) {
    for (const auto& [key, value] : object.items()) names.insert(key);
  });
  return names;
}

Strings choices_in(const std::string& complaint) {
  const auto listed = util::Regex(R"(Choose from: ([\w, -]+)\.)").search(complaint);
  return listed ? util::split(util::replace_all((*listed)[1], " ", ""), ',') : Strings();
}

}  // namespace

TEST_CASE("the schemas and the loader know the same keys and values") {
  const auto [name, file] =
      GENERATE(table<std::string, std::string>({{"charter", "charter.yaml"}, {"suite", "evals/suite.yaml"}}));
  const std::string kind = name;
  const Plain whole = read_yaml(read_bytes(k_root / "tests/project/every_key" / file));
  CHECK(valid(kind, whole));
  CHECK(complaint_about(kind, whole).empty());
  const std::set<std::string> properties = properties_of(kind);
  CHECK(std::ranges::includes(keys_of(whole), properties));

  each_object(whole, Plain::json_pointer(), [&](const Plain::json_pointer& at, const Plain& object) {
    CAPTURE(at.to_string());
    Plain changed = whole;
    changed[at]["unheard.of"] = Plain::array({Plain::object()});
    const std::string complaint = complaint_about(kind, changed);
    CHECK(valid(kind, changed) == complaint.empty());
    for (const auto& key : choices_in(complaint)) CHECK(properties.contains(key));

    if (!object.contains("type")) return;
    changed = whole;
    changed[at]["type"] = "unheard-of";
    CHECK_FALSE(valid(kind, changed));
    const Strings types = choices_in(complaint_about(kind, changed));
    CHECK_FALSE(types.empty());
    for (const auto& type : types) CHECK_THAT(schema_named(kind).dump(), says('"' + type + '"'));
  });
}

TEST_CASE("the examples fit the schemas") {
  for (const auto& example : fs::directory_iterator(k_root / "examples")) {
    if (example.path().filename() == "agents") continue;
    // `init` writes the charter of a dbt project, and the tutorial's.
    if (!fs::exists(example.path() / "dbt_project.yml") && example.path().filename() != "tutorial")
      CHECK(valid("charter", read_yaml(read_bytes(example.path() / "charter.yaml"))));
    for (const auto& suite : fs::directory_iterator(example.path() / "evals"))
      CHECK(valid("suite", read_yaml(read_bytes(suite.path()))));
  }
}

TEST_CASE("the manual's suites and charters load, and fit the schemas") {
  size_t found = 0;
  for (const char* page : {"README.md", "docs/suites.md", "docs/charter.md", "docs/personal-data.md",
                           "docs/data-checks.md", "docs/write-cases.md"}) {
    const std::string text = read_bytes(k_root / page);
    for (size_t at = text.find("```yaml\n"); at != std::string::npos; at = text.find("```yaml\n", at + 1), ++found) {
      const Plain document = read_yaml(text.substr(at + 8, text.find("```", at + 8) - at - 8));
      const std::string kind = document.contains("cases") ? "suite" : "charter";
      CAPTURE(page, document.dump());
      CHECK(valid(kind, document));
      CHECK(complaint_about(kind, document).empty());
    }
  }
  CHECK(found >= 4);
}

TEST_CASE_METHOD(Fixture, "reports fit their schemas, and hold no key that those lack") {
  write("guides/g.md", "A guide.");
  cases({{"SELECT 1", "{type: result_scalar, equals: 1}"},
         {"SELECT 2", "{type: result_scalar, equals: 1}"},
         {"SELECT 3", "", "expected_answer: x"}});
  eval();
  endpoint.play(in_order({GENERATE(false, true) ? failure(400, "no") : say("A regression.")}));
  const auto check = [](const std::string& kind, const Json& json) {
    Plain report = Plain::parse(json.dump());
    CHECK(valid(kind, report));
    // The history's schema describes those.
    if (kind == "report") report.erase("regressions");
    CHECK(std::ranges::includes(properties_of(kind), keys_of(report)));
    report.erase("schema");
    CHECK_FALSE(valid(kind, report));
  };
  check("report", eval({"--compare-guides", "--ablate", "--samples", "2", "--threshold", "0.5"}).json);
  check("history", eval({"--history"}).json);
  Strings improving = eval_command({"--hold-out", "0"});
  improving[1] = "improve";
  Process process(improving, environment);
  check("improve", finish(process).json);
}

}  // namespace datacharter::test
