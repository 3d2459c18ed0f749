#include "datacharter/workspace/dbt_lineage.hpp"

#include <nlohmann/json.hpp>

#include <fstream>

#include "datacharter/util/json.hpp"
#include "datacharter/util/regex.hpp"

namespace datacharter::workspace {

namespace {

const DbtNode* node_of_entry(const Json& entry, const DbtProject& project) {
  const std::string& type = util::text_of(entry, "resource_type");
  if (!util::is_one_of(type, {"model", "seed", "snapshot", "source"})) return nullptr;
  const bool is_source = type == "source";
  for (const DbtNode& node :
       std::ranges::equal_range(project.nodes, util::text_of(entry, "name"), {}, &DbtNode::name)) {
    if ((node.kind == DbtNode::Kind::source) == is_source &&
        node.owner == util::text_of(entry, is_source ? "source_name" : "package_name") &&
        node.version == util::as_text(util::member(entry, "version")))
      return &node;
  }
  return nullptr;
}

std::string sql_without_jinja(const std::string& code, const std::vector<const DbtNode*>& parents,
                              const DbtProject& project) try {
  // A full build and an incremental one make their columns of the same, unless there is an `else`.
  static const util::Regex incremental(R"(\{%-?\s*(?:if\s+is_incremental\s*\(\s*\)|endif)\s*-?%\})");
  static const util::Regex expression(R"((?s)\{\{-?\s*(?:((?:ref|source)\s*\([^(){}]*\))\s*-?|.*?)\}\})");
  const std::string full =
      incremental.replace_all(without_silent_jinja(code), [](const util::Strings&) { return " "; });
  const std::string sql = expression.replace_all(full, [&](const util::Strings& found) -> std::string {
    if (found.size() < 2 || found[1].empty()) return fmt::format("(SELECT {0} FROM {0})", DbtRecipe::k_macro);
    const auto parent = std::ranges::find(parents, &project.find(found[1]));
    return parent == parents.end() ? found[0] : DbtRecipe::parent_name(static_cast<size_t>(parent - parents.begin()));
  });
  return util::contains_any(sql, {"{{", "{%"}) ? "" : sql;
} catch (const Error&) {
  return "";
}

}  // namespace

std::map<const DbtNode*, DbtRecipe> read_dbt_recipes(const DbtProject& project) {
  struct Entry {
    const DbtNode* node = nullptr;
    util::Strings parents;
    std::string code;
    std::string compiled;
    bool is_python = false;
  };
  std::map<std::string, Entry> entries;
  std::string id;
  const auto keep = [&](int depth, Json::parse_event_t event, Json& json) {
    if (event == Json::parse_event_t::key && depth <= 3) {
      const auto& key = json.get_ref<const std::string&>();
      if (depth == 2) id = key;
      return depth == 2 ||
             util::is_one_of(key, {"nodes", "sources", "resource_type", "name", "source_name", "package_name",
                                   "version", "depends_on", "raw_code", "compiled_code", "language"});
    }
    if (event != Json::parse_event_t::object_end || depth != 2) return depth <= 5;
    if (const DbtNode* node = node_of_entry(json, project)) {
      entries[id] = {node, util::map(util::member(util::member(json, "depends_on"), "nodes"), util::as_text),
                     util::text_of(json, "raw_code"), util::text_of(json, "compiled_code"),
                     util::text_of(json, "language") == "python"};
    }
    return false;
  };
  std::ifstream file(project.manifest, std::ios::binary);
  if (!Json::parse(file, keep, false).is_object())
    throw Error("{}: it changed while it was read. Try again.", project.manifest.string());
  std::map<const DbtNode*, DbtRecipe> recipes;
  for (auto& [key, entry] : entries) {
    DbtRecipe recipe{.compiled = std::move(entry.compiled), .is_python = entry.is_python};
    for (const std::string& parent : entry.parents) {
      if (entries.contains(parent)) recipe.parents.push_back(entries.at(parent).node);
    }
    if (recipe.parents.empty()) continue;
    recipe.sql = sql_without_jinja(entry.code, recipe.parents, project);
    recipes[entry.node] = std::move(recipe);
  }
  return recipes;
}

}  // namespace datacharter::workspace
