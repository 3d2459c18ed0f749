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

std::string writing_hooks(const Json& entry) {
  static const util::Regex writes(R"((?i)\b(?:update|insert|merge)\s)");
  std::string all;
  for (const Json& hook : util::member(util::member(entry, "config"), "post-hook")) {
    if (const std::string& sql = util::text_of(hook, "sql"); writes.search(sql)) all += sql + "\n";
  }
  return all;
}

/// `{{ a if b else c }}` is a statement in all but its spelling.
std::string with_ifs_as_statements(const std::string& code) {
  static const util::Regex choice(
      R"((?s)\{\{-?\s*((?&part))\sif\s((?&part))(?:\selse\s((?&part)))?\s*-?\}\}(?(DEFINE)(?<part>(?:'[^']*'|"[^"]*"|[^{}'"])+?)))");
  return choice.replace_all(code, [](const util::Strings& found) {
    const auto shown = [](std::string_view part) {
      static const util::Regex text(R"re(\A(?|'([^'\\]*)'|"([^"\\]*)"|())\z)re");
      const auto literal = text.search(util::trim(part));
      return literal ? literal->back() : fmt::format("{{{{ {} }}}}", part);
    };
    return fmt::format("{{% if {} %}}{}{{% else %}}{}{{% endif %}}", found[2], shown(found[1]), shown(found[3]));
  });
}

/// Whether a branch that stands after `before` can only choose or order rows.
bool only_filters(const std::string& before, const std::string& branch) {
  static const util::Regex start(
      R"((?is)\A(?:\s|--[^\n]*\n)*(?:where|having|qualify|limit|order\s+by|(and|or))\b(?!.*\b(?:union|then)\b))");
  static const util::Regex last_clause(R"((?is)\A.*\b(?:(select|when)|from|where|on|having|qualify)\b)");
  const auto found = start.search(branch);
  if (!found || (*found)[1].empty()) return found.has_value();
  const auto clause = last_clause.search(before);
  return clause && (*clause)[1].empty();
}

/// The code with one branch of its first innermost `{% if %}` in that statement's place, for each branch that can
/// change what a column is made from. Empty when there is no such statement.
util::Strings take_first_branch(const std::string& code) {
  static const util::Regex statement(
      R"((?s)\A(.*?)\{%[-+]?\s*if\b([^%]*(?:%(?!\})[^%]*)*)%\}((?:[^{]++|\{(?!%[-+]?\s*if\b))*?)\{%[-+]?\s*endif\s*[-+]?%\}(.*)\z)");
  static const util::Regex divider(R"((?s)\A(.*?)\{%[-+]?\s*(elif|else)\b.*?%\}(.*)\z)");
  const auto found = statement.search(code);
  if (!found) return {};
  util::Strings bodies = {(*found)[3]};
  bool has_else = false;
  while (const auto parts = divider.search(bodies.back())) {
    has_else = (*parts)[2] == "else";
    bodies.back() = (*parts)[1];
    bodies.push_back((*parts)[3]);
  }
  if (!has_else) bodies.emplace_back();
  // A loop's own test, as for the comma between its items, goes the same way in every build.
  if (util::contains((*found)[2], "loop.")) bodies.resize(1);
  return util::map(bodies, [&](const std::string& body) {
    const bool is_idle = util::trim(body).empty() || only_filters((*found)[1], body);
    return fmt::format("{}{}{}", (*found)[1], is_idle ? " " : body, (*found)[4]);
  });
}

/// dbt lists only the parents of the branch that it took, so this adds to them.
std::string sql_without_jinja(const std::string& full, std::vector<const DbtNode*>& parents,
                              const DbtProject& project) try {
  static const util::Regex expression(R"((?s)\{\{-?\s*(?:((?:ref|source)\s*\([^(){}]*\)|this)\s*-?|.*?)\}\})");
  const std::string sql = expression.replace_all(full, [&](const util::Strings& found) -> std::string {
    if (found[1].empty()) return fmt::format("(SELECT {0} FROM {0})", DbtRecipe::k_macro);
    if (found[1] == "this") return DbtRecipe::k_this;
    const DbtNode* parent = &project.find(found[1]);
    if (!util::has(parents, parent)) parents.push_back(parent);
    return DbtRecipe::parent_name(static_cast<size_t>(std::ranges::find(parents, parent) - parents.begin()));
  });
  return util::contains_any(sql, {"{{", "{%"}) ? "" : sql;
} catch (const Error&) {
  return "";
}

util::Strings branches_of(const std::string& code, std::vector<const DbtNode*>& parents,
                          const DbtProject& project) try {
  constexpr size_t k_most_branches = 64;
  util::Strings branches;
  for (std::set<std::string> pending = {with_ifs_as_statements(code)}; !pending.empty();) {
    if (pending.size() + branches.size() > k_most_branches) throw Error("too many branches");
    const std::string one = std::move(pending.extract(pending.begin()).value());
    const util::Strings taken = take_first_branch(one);
    pending.insert(taken.begin(), taken.end());
    if (taken.empty()) branches.push_back(sql_without_jinja(one, parents, project));
  }
  return branches;
} catch (const Error&) {
  return {"", ""};
}

}  // namespace

std::map<const DbtNode*, DbtRecipe> read_dbt_recipes(const DbtProject& project) {
  struct Entry {
    const DbtNode* node = nullptr;
    util::Strings parents;
    std::string code;
    std::string compiled;
    std::string hooks;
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
                                   "version", "depends_on", "raw_code", "compiled_code", "language", "config"});
    }
    if (event != Json::parse_event_t::object_end || depth != 2) return depth <= 6;
    if (const DbtNode* node = node_of_entry(json, project)) {
      entries[id] = {node,
                     util::map(util::member(util::member(json, "depends_on"), "nodes"), util::as_text),
                     util::text_of(json, "raw_code"),
                     util::text_of(json, "compiled_code"),
                     writing_hooks(json),
                     util::text_of(json, "language") == "python"};
    }
    return false;
  };
  std::ifstream file(project.manifest, std::ios::binary);
  if (!Json::parse(file, keep, false).is_object())
    throw Error("{}: it changed while it was read. Try again.", project.manifest.string());
  std::map<const DbtNode*, DbtRecipe> recipes;
  for (auto& [key, entry] : entries) {
    DbtRecipe recipe{.code = without_silent_jinja(entry.code),
                     .compiled = std::move(entry.compiled),
                     .hooks = std::move(entry.hooks),
                     .is_python = entry.is_python};
    for (const std::string& parent : entry.parents) {
      if (entries.contains(parent)) recipe.parents.push_back(entries.at(parent).node);
    }
    if (recipe.parents.empty() && entry.code.empty()) continue;
    recipe.branches = branches_of(recipe.code, recipe.parents, project);
    recipes[entry.node] = std::move(recipe);
  }
  return recipes;
}

}  // namespace datacharter::workspace
