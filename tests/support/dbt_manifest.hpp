#pragma once

#include "support/fixture.hpp"

namespace datacharter::test {

/// A manifest in dbt's form, with only the keys that a test gives. `make test-dbt` reads those that dbt writes.
struct Manifest {
  Json json = {{"metadata", {{"project_name", "shop"}, {"adapter_type", "duckdb"}}}, {"nodes", Json::object()}};

  Json& model(const std::string& name, const std::string& more = "{}") {
    Json& node = json["nodes"]["model.shop." + name] = {
        {"resource_type", "model"}, {"package_name", "shop"}, {"name", name},
        {"database", "shop"},       {"schema", "main"},       {"path", name + ".sql"}};
    node.update(Json::parse(more));
    return node;
  }

  void source(const std::string& name, const std::string& more = "{}") {
    Json& node = json["sources"]["source.shop.app." + name] = {
        {"resource_type", "source"}, {"source_name", "app"}, {"name", name}, {"database", "shop"}, {"schema", "raw"}};
    node.update(Json::parse(more));
  }

  static void column(Json& node, const std::string& name, const std::string& more) {
    node["columns"][name] = {{"name", name}};
    node["columns"][name].update(Json::parse(more));
  }

  Json& test(const std::string& name, const std::string& type, const std::string& call, const std::string& arguments) {
    Json kwargs = Json::parse(arguments);
    kwargs["model"] = "{{ get_where_subquery(" + call + ") }}";
    return json["nodes"]["test.shop." + name] = {
               {"resource_type", "test"}, {"name", name}, {"test_metadata", {{"name", type}, {"kwargs", kwargs}}}};
  }

  void save(const Fixture& fixture) const { fixture.write("target/manifest.json", json.dump()); }
};

}  // namespace datacharter::test
