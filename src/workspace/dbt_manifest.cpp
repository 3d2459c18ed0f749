#include "dbt_manifest.hpp"

#include <nlohmann/json.hpp>

#include <fstream>
#include <map>

#include "datacharter/util/json.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/workspace/values.hpp"

namespace datacharter::workspace {

namespace fs = std::filesystem;
using util::member;
using util::text_of;

namespace {

constexpr uintmax_t k_max_manifest_megabytes = 1024;
constexpr int k_deepest_read = 12;

std::string as_mark_word(std::string_view text) {
  return util::replace_all(util::replace_all(util::lower(util::trim(text)), "-", "_"), " ", "_");
}

bool denies_mark(const std::string& value) {
  return !as_boolean(value).value_or(!util::is_one_of(value, {"", "0", "none", "[]", "{}", "free", "safe", "public"}));
}

/// One of the marks, or one that names its kind, as pii_email does.
bool is_mark(const std::string& word) {
  if (util::has(k_personal_marks, word)) return true;
  return (word.starts_with("pii_") || word.starts_with("phi_")) && !denies_mark(word.substr(4));
}

/// A tag may be a key and a value, as in pii:direct or sensitivity=restricted.
bool text_marks_personal(std::string_view text, bool is_level) {
  const size_t end = text.find_first_of(":=/.");
  const std::string word = as_mark_word(text.substr(0, end));
  if (is_level && util::has(k_sensitive_levels, word)) return true;
  if (end == std::string_view::npos) return is_mark(word);
  const std::string_view rest = text.substr(end + 1);
  if (is_mark(word)) return !denies_mark(as_mark_word(rest));
  return text_marks_personal(rest.substr(0, rest.find_first_of(":=/.")), util::has(k_classifying_keys, word));
}

/// `is_level` is set under a key such as `classification`, and `is_tag` under that or `tags`.
bool meta_marks_personal(const Json& meta, bool is_tag, bool is_level) {
  if (meta.is_string()) return is_tag && text_marks_personal(meta.get_ref<const std::string&>(), is_level);
  if (meta.is_array())
    return std::ranges::any_of(meta, [&](const Json& one) { return meta_marks_personal(one, is_tag, is_level); });
  return meta.is_object() && std::ranges::any_of(meta.items(), [&](const auto& entry) {
           const std::string key = as_mark_word(entry.key());
           if (is_mark(key)) return !denies_mark(as_mark_word(util::as_text(entry.value())));
           const bool classifies = is_level || util::has(k_classifying_keys, key);
           return meta_marks_personal(entry.value(), classifies || key == "tags", classifies);
         });
}

/// Since dbt 1.10, `meta` and `tags` belong under `config`.
bool is_marked_personal(const Json& entry) {
  return std::ranges::any_of(std::array{&entry, &member(entry, "config")}, [](const Json* place) {
    return meta_marks_personal(member(*place, "meta"), false, false) ||
           meta_marks_personal(member(*place, "tags"), true, false) || !member(*place, "policy_tags").empty();
  });
}

std::string without_quotes(std::string_view name) {
  const bool quoted = name.size() > 2 && util::has(std::string_view("\"`["), name[0]);
  return std::string(quoted ? name.substr(1, name.size() - 2) : name);
}

/// A column's name, and "" for any other SQL.
std::string column_in(const Json& written) {
  static const util::Regex name(R"(^(?:[\pL_][\pL\w$]*|"[^"]+"|`[^`]+`|\[[^\]]+\])\z)");
  const std::string text(util::trim(util::as_text(written)));
  return written.is_string() && name.search(text) ? without_quotes(text) : "";
}

std::optional<util::Strings> names_upstream(const Json& column) {
  for (const Json* place : {&column, &member(column, "config")}) {
    const Json& names = member(member(*place, "meta"), "made_from");
    if (names.is_array() || names.is_string()) return util::map(names, util::as_text);
  }
  return std::nullopt;
}

DbtNode read_node(const Json& json, DbtNode::Kind kind) {
  const bool is_source = kind == DbtNode::Kind::source;
  DbtNode node{.kind = kind,
               .name = text_of(json, "name"),
               .owner = text_of(json, is_source ? "source_name" : "package_name"),
               .version = util::as_text(member(json, "version")),
               .database = without_quotes(text_of(json, "database")),
               .schema = without_quotes(text_of(json, "schema")),
               .table = without_quotes(text_of(json, is_source ? "identifier" : "alias")),
               .is_ephemeral = text_of(member(json, "config"), "materialized") == "ephemeral",
               .description = std::string(util::trim(text_of(json, "description"))),
               .personal = is_marked_personal(json)};
  node.is_latest = node.version == util::as_text(member(json, "latest_version"));
  if (node.table.empty()) node.table = node.name;
  if (kind == DbtNode::Kind::model) node.layer = dbt_layer_of(text_of(json, "path"), node.name);
  for (const Json& column : member(json, "columns")) {
    node.columns.push_back({without_quotes(text_of(column, "name")),
                            std::string(util::trim(text_of(column, "description"))), is_marked_personal(column),
                            names_upstream(column)});
  }
  return node;
}

/// dbt does not carry a mark from model to model, though the values are carried.
void spread_marks(std::vector<DbtNode>& nodes, const std::vector<std::vector<size_t>>& next) {
  for (size_t start = 0; start < nodes.size(); ++start) {
    std::set<std::string> marked;
    for (const DbtColumn& column : nodes[start].columns) {
      if (column.personal) marked.insert(util::lower(column.name));
    }
    std::set<size_t> seen;
    for (auto pending = marked.empty() ? std::vector<size_t>() : next[start]; !pending.empty();) {
      const size_t at = pending.back();
      pending.pop_back();
      if (!seen.insert(at).second) continue;
      nodes[at].personal_in_lineage.insert(marked.begin(), marked.end());
      pending.insert(pending.end(), next[at].begin(), next[at].end());
    }
  }
}

/// Throws an Error that says why the test has no equivalent.
DataTest read_dbt_test(const Json& json, const DbtProject& project) {
  const Json& generic = member(json, "test_metadata");
  const Json& arguments = member(generic, "kwargs");
  const Json& config = member(json, "config");
  const std::string& package = text_of(generic, "namespace");
  DataTest test{.name = text_of(json, "name"), .type = text_of(generic, "name"), .from_dbt = true};
  if (test.type.empty()) throw Error("it is written in SQL");
  if (package == "dbt_utils" && test.type == "unique_combination_of_columns") {
    test.type = "unique";
    test.columns = util::map(member(arguments, "combination_of_columns"), column_in);
  } else if (util::is_one_of(package, {"", "dbt"}) &&
             util::is_one_of(test.type, {"unique", "not_null", "accepted_values", "relationships"})) {
    test.columns = {column_in(member(arguments, "column_name"))};
  } else {
    throw Error("it is of the type {}", test.type);
  }
  // These let rows break the rule, so it is no key.
  if (!text_of(config, "where").empty()) throw Error("it has a `where`");
  if (util::same_name(text_of(config, "severity"), "warn")) throw Error("it only warns");
  if (!util::is_one_of(util::replace_all(text_of(config, "error_if"), " ", ""), {"", "!=0", ">0"}))
    throw Error("it has an `error_if`");

  const auto table_of = [&](const char* key) {
    const DbtNode& node = project.find(text_of(arguments, key));
    if (node.is_ephemeral) throw Error("{} is ephemeral", node.label);
    return node.call;
  };
  test.relation = table_of("model");
  if (test.type == "relationships") {
    test.to = table_of("to");
    test.field = column_in(member(arguments, "field"));
  }
  if (test.columns.empty() || util::has(test.columns, "") || test.to.empty() != test.field.empty())
    throw Error("it tests an expression");
  if (test.type != "accepted_values") return test;
  const Json& values = member(arguments, "values");
  const auto is_constant = [&](const std::string& value) {
    return member(arguments, "quote") == false ? is_number(value) || as_boolean(value).has_value()
                                               : !util::contains_any(value, {"{{", "''"});
  };
  test.values = util::map(values, util::as_text);
  if (!values.is_array() || values.empty() || !std::ranges::all_of(test.values, is_constant))
    throw Error("its values are not a plain list");
  return test;
}

const Json& entry_named(const Json& entries, const std::string& name) {
  static const Json none;
  const auto found = std::ranges::find(entries, name, [](const Json& one) { return text_of(one, "name"); });
  return found == entries.end() ? none : *found;
}

/// Of a measure, a dimension or an entity.
std::string expression_of(const Json& entry) {
  const std::string sql = util::as_text(member(entry, "expr"));
  return sql.empty() ? text_of(entry, "name") : std::string(util::trim(sql));
}

/// With the SQL of each of the semantic model's own dimensions in place of its reference.
std::string condition_of(std::string_view filter, const Json& model) {
  static const util::Regex reference(R"(\{\{\s*Dimension\(\s*['"](\w+?)__(\w+)['"]\s*\)\s*\}\})");
  const std::string sql = reference.replace_all(util::trim(filter), [&](const util::Strings& found) {
    const std::string& key = text_of(entry_named(member(model, "entities"), found[1]), "type");
    const Json& dimension = entry_named(member(model, "dimensions"), found[2]);
    const bool is_own = util::is_one_of(key, {"primary", "unique"}) || text_of(model, "primary_entity") == found[1];
    if (!is_own || dimension.is_null()) throw Error("its filter needs a join");
    // MetricFlow would truncate it to its grain first.
    if (text_of(dimension, "type") == "time") throw Error("its filter is on a time");
    const std::string expression = expression_of(dimension);
    return column_in(expression).empty() ? "(" + expression + ")" : expression;
  });
  return "(" + sql + (util::contains(sql, "--") ? "\n)" : ")");
}

std::string aggregate_of(const Json& measure, const util::Strings& conditions) {
  static const std::map<std::string, std::string> starts = {
      {"sum", "sum("},        {"min", "min("},     {"max", "max("},
      {"average", "avg("},    {"count", "count("}, {"count_distinct", "count(DISTINCT "},
      {"sum_boolean", "sum("}};
  const std::string kind = util::lower(text_of(measure, "agg"));
  if (!starts.contains(kind)) throw Error("it is a {}", kind);
  if (!member(measure, "non_additive_dimension").is_null()) throw Error("it does not add up over time");
  std::string value = expression_of(measure);
  if (value == "*") value = "1";
  if (util::contains(value, "--")) value += "\n";
  if (kind == "sum_boolean") value = fmt::format("CASE WHEN {} THEN 1 ELSE 0 END", value);
  if (!conditions.empty()) value = fmt::format("CASE WHEN {} THEN {} END", util::join(conditions, " AND "), value);
  return starts.at(kind) + value + ")";
}

/// Throws an Error that says why the metric has no equivalent.
Metric read_dbt_metric(const Json& json, const std::vector<Json>& models, const DbtProject& project) {
  const std::string& type = text_of(json, "type");
  if (type != "simple") throw Error("it is of the type {}", type.empty() ? "that dbt had before 1.6" : type);
  // Since dbt 1.12, a metric may hold its aggregation itself, and name no measure.
  const Json& parameters = member(json, "type_params");
  const Json& own = member(parameters, "metric_aggregation_params");
  const Json& input = own.is_object() ? parameters : member(parameters, "measure");
  const auto model = std::ranges::find_if(models, [&](const Json& one) {
    return own.is_object() ? text_of(one, "name") == text_of(own, "semantic_model")
                           : !entry_named(member(one, "measures"), text_of(input, "name")).is_null();
  });
  if (model == models.end()) throw Error("no semantic model has its measure");
  Json measure = own.is_object() ? own : entry_named(member(*model, "measures"), text_of(input, "name"));
  if (own.is_object()) measure.update({{"name", text_of(json, "name")}, {"expr", member(parameters, "expr")}});

  util::Strings conditions;
  for (const Json* filtered : {&json, &input}) {
    for (const Json& filter : member(member(*filtered, "filter"), "where_filters"))
      conditions.push_back(condition_of(text_of(filter, "where_sql_template"), *model));
  }
  Metric metric{.name = text_of(json, "name"),
                .relation = project.find(text_of(*model, "model")).call,
                .expression = aggregate_of(measure, conditions),
                .description = std::string(util::trim(text_of(json, "description"))),
                .from_dbt = true};
  if (util::contains_any(metric.expression, {"{{", "{%"})) throw Error("its SQL has a template");
  // It could name a table that the charter hides.
  static const util::Regex subquery(R"((?i)\(\s*(?:select|from|with|table)\b)");
  if (subquery.search(metric.expression)) throw Error("its SQL has a subquery");
  if (const Json& filler = member(input, "fill_nulls_with"); filler.is_number())
    metric.expression = fmt::format("coalesce({}, {})", metric.expression, util::dump(filler));
  std::string time = text_of(measure, "agg_time_dimension");
  if (time.empty()) time = text_of(member(*model, "defaults"), "agg_time_dimension");
  metric.time_column = column_in(expression_of(entry_named(member(*model, "dimensions"), time)));
  return metric;
}

/// What is kept of a manifest while it is read. That can be hundreds of megabytes, so each entry is dropped at its end.
class ManifestEntries {
public:
  bool keep(int depth, Json::parse_event_t event, Json& json) {
    using Event = Json::parse_event_t;
    if (event == Event::key && depth == 1) {
      m_section = json.get<std::string>();
      return util::is_one_of(m_section, {"metadata", "nodes", "sources", "metrics", "semantic_models"});
    }
    if (event == Event::key && depth == 2) m_id = json.get<std::string>();
    if (event == Event::key && depth == 3)
      return !util::is_one_of(json.get_ref<const std::string&>(), {"raw_code", "compiled_code", "unrendered_config"});
    if (event != Event::object_end || depth != 2) return depth <= k_deepest_read;
    take(json);
    return false;
  }

  std::vector<DbtNode> nodes_of(const std::string& project) {
    std::vector<std::vector<size_t>> parents(m_nodes.size());
    std::vector<std::vector<size_t>> children(m_nodes.size());
    for (size_t i = 0; i < m_nodes.size(); ++i) {
      m_nodes[i].is_own = project.empty() || m_nodes[i].kind == DbtNode::Kind::source || m_nodes[i].owner == project;
      for (const std::string& id : m_parents[i]) {
        if (!m_places.contains(id)) continue;
        parents[i].push_back(m_places[id]);
        children[m_places[id]].push_back(i);
      }
    }
    spread_marks(m_nodes, parents);
    spread_marks(m_nodes, children);
    name_dbt_nodes(m_nodes);
    return std::move(m_nodes);
  }

  std::vector<Json> tests;
  std::vector<Json> metrics;
  std::vector<Json> semantic_models;

private:
  void take(Json& entry) {
    static const util::Strings kinds = {"model", "seed", "snapshot", "source"};
    const std::string& type = text_of(entry, "resource_type");
    if (member(member(entry, "config"), "enabled") == false) return;
    if (const auto kind = std::ranges::find(kinds, type); kind != kinds.end()) {
      m_places[m_id] = m_nodes.size();
      m_nodes.push_back(read_node(entry, static_cast<DbtNode::Kind>(kind - kinds.begin())));
      m_parents.push_back(util::map(member(member(entry, "depends_on"), "nodes"), util::as_text));
    } else if (type == "test") {
      Json& test = tests.emplace_back();
      for (const char* key : {"name", "test_metadata", "config"}) test[key] = std::move(entry[key]);
    } else if (m_section == "metrics" || m_section == "semantic_models") {
      (m_section == "metrics" ? metrics : semantic_models).push_back(entry);
    }
  }

  std::string m_section;
  std::string m_id;
  std::vector<DbtNode> m_nodes;
  std::vector<util::Strings> m_parents;
  std::map<std::string, size_t> m_places;
};

}  // namespace

DbtManifest read_dbt_manifest(const fs::path& path) {
  if (fs::file_size(path) > k_max_manifest_megabytes << 20)
    throw Error("{}: is larger than the limit of {} MB", path.string(), k_max_manifest_megabytes);
  ManifestEntries entries;
  std::ifstream file(path, std::ios::binary);
  const Json rest = Json::parse(file, std::bind_front(&ManifestEntries::keep, &entries), false);
  if (!member(rest, "nodes").is_object())
    throw Error("{}: this is not a dbt manifest. Write it again with `dbt parse`, or delete it.", path.string());
  const Json& metadata = member(rest, "metadata");
  DbtManifest manifest{{.manifest = path,
                        .has_manifest = true,
                        .adapter = text_of(metadata, "adapter_type"),
                        .nodes = entries.nodes_of(text_of(metadata, "project_name"))}};
  const auto translate = [&](const char* what, const std::vector<Json>& all, auto& kept, auto read) {
    for (const Json& one : all) {
      try {
        kept.emplace_back(read(one)).where = {path.string()};
      } catch (const Error& error) {
        manifest.project.left_out.push_back(fmt::format("the {} {}: {}", what, text_of(one, "name"), error.what()));
      }
    }
    // dbt's own order depends on which files it parsed last.
    std::ranges::stable_sort(kept, {}, [](const auto& one) -> const std::string& { return one.name; });
  };
  translate("test", entries.tests, manifest.tests,
            [&](const Json& one) { return read_dbt_test(one, manifest.project); });
  translate("metric", entries.metrics, manifest.metrics,
            [&](const Json& one) { return read_dbt_metric(one, entries.semantic_models, manifest.project); });
  std::ranges::sort(manifest.project.left_out);
  return manifest;
}

}  // namespace datacharter::workspace
