#include "datacharter/workspace/charter.hpp"

#include <set>

#include "datacharter/util/hash.hpp"
#include "datacharter/workspace/values.hpp"
#include "datacharter/workspace/workspace.hpp"
#include "readers.hpp"

namespace datacharter::workspace {

namespace {

Metric read_metric(const Field& entry) {
  Metric metric{.name = entry.name(), .where = entry.where()};
  if (!entry.only_keys({"relation", "expression", "dimensions", "time_column", "joins"})) return metric;
  metric.relation = entry.required("relation").text();
  metric.expression = entry.required("expression").text();
  metric.dimensions = entry["dimensions"].texts();
  metric.time_column = entry["time_column"].text();
  for (const Field& join : entry["joins"].items()) {
    if (!join.only_keys({"relation", "on", "type"})) continue;
    metric.joins.push_back({join.required("relation").text(), join.required("on").text(),
                            join["type"] ? join["type"].choice({"inner", "left", "right", "full"}) : "inner"});
  }
  return metric;
}

long long parse_row_count(const std::string& text) {
  const auto count = util::parse_integer(text);
  if (!count || *count < 0) throw Error("'{}' must be a number of rows.", text);
  return *count;
}

DataTest read_test(const Field& entry) {
  DataTest test{.name = entry.name(), .where = entry.where()};
  if (!entry.only_keys({"type", "relation", "column", "columns", "values", "min", "max", "expression", "to", "field"}))
    return test;
  test.type = entry.required("type").choice(
      {"not_null", "unique", "accepted_values", "relationships", "row_count", "expression"});
  test.relation = entry.required("relation").text();
  test.min = entry["min"].parsed(parse_row_count);
  test.max = entry["max"].parsed(parse_row_count);
  if (test.type == "unique" && entry["columns"]) {
    test.columns = entry["columns"].texts();
  } else if (util::is_one_of(test.type, {"not_null", "unique", "accepted_values", "relationships"})) {
    test.columns = {entry.required("column").text()};
  }
  if (test.type == "accepted_values") test.values = entry.required("values").texts();
  if (test.type == "relationships") {
    test.to = entry.required("to").text();
    test.field = entry.required("field").text();
  }
  if (test.type == "expression") test.expression = entry.required("expression").text();
  if (test.type == "row_count" && !entry["min"] && !entry["max"]) entry.fail("a row_count test needs 'min' or 'max'.");
  return test;
}

/// Whether a setting of the Python package is switched on, as opposed to off or only logging.
bool restricts(const Field& field) {
  if (!field) return false;
  if (!field.is_map())
    return field.name() == "grants" || (as_boolean(field.text()).value_or(true) && field.text() != "log");
  if (field["mode"]) return restricts(field["mode"]);
  return !field.entries().empty();
}

bool masks_anything(const Field& field) {
  if (field.is_map()) return std::ranges::any_of(field.entries(), masks_anything);
  return field && !as_boolean(field.text()).value_or(false);
}

// Ignoring a restriction would show the agent more than the charter's author meant.
void check_unenforced(const Field& root) {
  const auto report = [](const Field& field, bool restricting) {
    if (restricting) {
      field.fail(
          fmt::format("'{}' would restrict the agent, and datacharter does not enforce it. Remove it, and use pii, "
                      "row_filters or policies.",
                      field.name()));
    } else if (field) {
      field.notice(fmt::format("'{}' has no effect in an eval.", field.name()));
    }
  };
  for (const char* key : {"quarantine", "firewall", "max_scan_rows", "grants", "access"})
    report(root[key], restricts(root[key]));
  for (const char* key : {"audit", "canary", "principals"}) report(root[key], false);
  report(root["local_access"], masks_anything(root["local_access"]));
}

bool check_top_level_keys(const Field& root) {
  for (const char* key : {"pii", "agent_access", "row_filters", "context", "tables", "dbt_tables"}) {
    if (!root[key].is_written()) continue;
    root[key].fail(fmt::format("'{}' belongs to a source. Indent it under the source that it is for.", key));
    return false;
  }
  return root.only_keys({"version", "engine", "dbt_project", "sources", "metrics", "tests", "policies", "audit",
                         "canary", "quarantine", "firewall", "max_scan_rows", "local_access", "principals", "grants",
                         "access"});
}

}  // namespace

Charter load_charter(const std::filesystem::path& root, Diagnostics& diagnostics) {
  Charter charter;
  const size_t errors_before = diagnostics.error_count();
  const auto file = Field::load(root / "charter.yaml", diagnostics);
  if (!file) return charter;
  if (check_top_level_keys(*file)) check_version(file->required("version"));
  check_unenforced(*file);

  Variables variables(root);
  std::set<std::string> names;
  const std::vector<Field> sources = (*file)["sources"].entries();
  if (sources.size() > k_max_tables) {
    (*file)["sources"].fail(fmt::format("a charter has at most {}.", util::count_of(k_max_tables, "source")));
    return charter;
  }
  for (const Field& entry : sources) {
    if (entry.name().empty() || util::contains(entry.name(), ".") || !names.insert(util::lower(entry.name())).second) {
      entry.fail(
          fmt::format("rename the source '{}': names have no dots, and differ by more than case.", entry.name()));
    }
    charter.sources.push_back(read_source(entry, variables));
  }
  for (const Field& entry : (*file)["policies"].entries()) {
    charter.policies.push_back({entry.name(), read_policy(entry), entry.where()});
  }
  for (const Field& entry : (*file)["metrics"].entries()) charter.metrics.push_back(read_metric(entry));
  for (const Field& entry : (*file)["tests"].entries()) charter.tests.push_back(read_test(entry));
  charter.where = file->where();
  if (diagnostics.error_count() == errors_before) read_engine(*file, charter);
  charter.variables = variables.names();
  charter.rules_hash = charter.own_hash =
      util::hash({(*file)["sources"].content_hash_without("context"), (*file)["policies"].content_hash(),
                  (*file)["metrics"].content_hash()});
  read_dbt(*file, root, charter, diagnostics);
  return charter;
}

Charter load_charter_alone(const std::filesystem::path& root) {
  require_workspace(root);
  Diagnostics diagnostics;
  Charter charter = load_charter(root, diagnostics);
  diagnostics.throw_if_errors();
  return charter;
}

std::string Charter::redacted(std::string message) const {
  for (const Source& source : sources) message = source.redacted(std::move(message));
  return message;
}

}  // namespace datacharter::workspace
