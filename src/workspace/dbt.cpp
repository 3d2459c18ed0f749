#include "datacharter/workspace/dbt.hpp"

#include <map>

#include "datacharter/util/files.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/util/process.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/workspace/settings.hpp"
#include "dbt_manifest.hpp"
#include "readers.hpp"

namespace datacharter::workspace {

namespace fs = std::filesystem;

namespace {

/// What dbt_project.yml says of where things are.
struct DbtLayout {
  util::Strings model_paths = {"models"};
  util::Strings other_paths;
  util::Strings seed_paths = other_paths;
  fs::path manifest;
};

DbtLayout layout_of(const fs::path& project) {
  // The file is dbt's to check. What cannot be read of it keeps dbt's default.
  Diagnostics unreported;
  const fs::path project_file = project / "dbt_project.yml";
  const auto file = fs::exists(project_file) ? Field::load(project_file, unreported) : std::nullopt;
  const auto paths = [&](const char* key, const char* usual) {
    const util::Strings written = file ? (*file)[key].texts() : util::Strings();
    return written.empty() ? util::Strings{usual} : written;
  };
  DbtLayout layout{paths("model-paths", "models"), paths("seed-paths", "seeds")};
  std::ranges::move(paths("snapshot-paths", "snapshots"), std::back_inserter(layout.other_paths));
  std::string target = dbt_variable("TARGET_PATH");
  if (target.empty()) target = paths("target-path", "target")[0];
  layout.manifest = (project / target / "manifest.json").lexically_normal();
  return layout;
}

std::vector<fs::path> project_files(const fs::path& folder, std::initializer_list<std::string_view> extensions) {
  std::vector<fs::path> files;
  if (!fs::is_directory(folder)) return files;
  for (const auto& entry : fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    if (entry.is_regular_file() && !entry.path().filename().string().starts_with('.') &&
        util::is_one_of(entry.path().extension().string(), extensions))
      files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

/// dbt would say what is wrong with a file that cannot be read.
std::string text_if_readable(const fs::path& path) {
  try {
    return util::read_text(path, 8);
  } catch (const Error&) {
    return "";
  }
}

/// With no manifest, each model's and each seed's file.
std::vector<DbtNode> nodes_from_files(const fs::path& project, const DbtLayout& layout) {
  static const util::Regex aliased(R"(\bconfig\s*\((?:[^()]|\([^()]*\))*?\balias\s*=\s*["']([^"']+)["'])");
  std::vector<DbtNode> nodes;
  for (const auto& folder : layout.model_paths) {
    for (const fs::path& path : project_files(project / folder, {".sql", ".py"})) {
      const std::string name = path.stem().string();
      const std::string text = text_if_readable(path);
      if (path.extension() == ".py" && !util::contains(text, "def model(")) continue;
      const auto alias = aliased.search(text);
      nodes.push_back({.name = name,
                       .layer = dbt_layer_of(path.lexically_relative(project / folder), name),
                       .table = alias ? (*alias)[1] : name});
    }
  }
  for (const auto& folder : nodes.empty() ? util::Strings() : layout.other_paths) {
    for (const fs::path& path : project_files(project / folder, {".csv"}))
      nodes.push_back({.kind = DbtNode::Kind::seed, .name = path.stem(), .table = path.stem()});
  }
  name_dbt_nodes(nodes);
  return nodes;
}

/// Only the manifest is read, so a description or a mark that is not yet in it would go unheeded.
void check_manifest_is_current(const fs::path& project, const DbtLayout& layout, Diagnostics& diagnostics) {
  // A checkout writes its files in any order.
  constexpr std::chrono::seconds k_slack(2);
  static const util::Regex mark(fmt::format(
      R"((?im)^[^#\n]*?(?:\b(?:{0})["']?\s*:|(?:[:\[,]|^\s*-)\s*["']?(?:{0})["']?\s*(?:[,\]}}#=/]|$)))",
      util::replace_all(util::join(k_personal_marks, "|") + "|" + util::join(k_classifying_keys, "|"), "_", "[_-]") +
          R"(|policy_tags|p[ih]i[_-]\w+)"));
  const bool exists = fs::is_regular_file(layout.manifest);
  const auto parsed_at = exists ? fs::last_write_time(layout.manifest) + k_slack : fs::file_time_type::min();
  std::vector<fs::path> unread;
  for (const util::Strings* folders : {&layout.model_paths, &layout.other_paths}) {
    for (const auto& folder : *folders) {
      std::ranges::copy_if(project_files(project / folder, {".yml", ".yaml", ".md"}), std::back_inserter(unread),
                           [&](const fs::path& file) { return fs::last_write_time(file) > parsed_at; });
    }
  }
  const auto say = [&](const char* what) {
    return fmt::format("{}, and {}. Run `dbt parse`.",
                       exists ? "this is newer than dbt's manifest" : "dbt has written no manifest", what);
  };
  for (const fs::path& file : unread) {
    const auto has_mark = [](const std::string& line) { return mark.search(line).has_value(); };
    if (file.extension() != ".md" && std::ranges::any_of(util::split(text_if_readable(file), '\n'), has_mark))
      return diagnostics.error({file.lexically_normal()},
                               say("the personal data that this file marks may not be masked"));
  }
  if (!unread.empty())
    diagnostics.notice({unread[0].lexically_normal()}, say("what this file says may not reach the agent"));
}

/// A manifest of another target may have none of the charter's databases, and then its names tell nothing.
void note_other_databases(std::vector<DbtNode>& nodes, const Charter& charter) {
  const util::Strings read =
      util::map(charter.sources, [](const Source& one) { return util::lower(database_of(one)); });
  const auto is_read = [&](const DbtNode& node) {
    return !node.database.empty() && util::has(read, util::lower(node.database));
  };
  if (std::ranges::none_of(nodes, is_read)) return;
  for (DbtNode& node : nodes) node.is_elsewhere = !node.database.empty() && !is_read(node);
}

void adopt(DbtManifest manifest, Charter& charter) {
  note_other_databases(manifest.project.nodes, charter);
  const util::Strings own_metrics = util::map(charter.metrics, [](const Metric& one) { return util::lower(one.name); });
  util::Strings rules;
  for (Metric& metric : manifest.metrics) {
    if (util::has(own_metrics, util::lower(metric.name))) continue;
    rules.insert(rules.end(), {metric.name, metric.relation, metric.expression, metric.time_column});
    charter.metrics.push_back(std::move(metric));
  }
  std::ranges::move(manifest.tests, std::back_inserter(charter.tests));
  const bool picks_tables =
      std::ranges::any_of(charter.sources, [](const Source& one) { return !one.dbt_tables.empty(); });
  for (const DbtNode& node : manifest.project.nodes) {
    util::Strings masks(node.personal_in_lineage.begin(), node.personal_in_lineage.end());
    for (const DbtColumn& column : node.columns) {
      if (column.personal) masks.push_back(column.name);
      if (column.made_from) masks.push_back(util::hash(*column.made_from));
    }
    if (picks_tables || !masks.empty()) rules.insert(rules.end(), {node.label, node.layer, util::hash(masks)});
  }
  if (!rules.empty()) {
    charter.dbt_hash = util::hash(rules);
    charter.rules_hash = util::hash({charter.own_hash, charter.dbt_hash});
  }
  charter.dbt = std::make_shared<const DbtProject>(std::move(manifest.project));
}

}  // namespace

std::string dbt_layer_of(const std::string& file, const std::string& name) {
  // A manifest that was written on Windows has backslashes.
  util::Strings hints = util::split(util::lower(util::replace_all(file, "\\", "/")), '/');
  hints.back() = util::lower(name.substr(0, name.find('_')));
  for (const auto& hint : hints) {
    if (util::is_one_of(hint, {"staging", "stg", "base"})) return "staging";
    if (util::is_one_of(hint, {"intermediate", "int"})) return "intermediate";
    if (util::is_one_of(hint, {"marts", "mart", "fct", "fact", "dim"})) return "marts";
  }
  return "other";
}

void name_dbt_nodes(std::vector<DbtNode>& nodes) {
  std::ranges::sort(nodes, {}, [](const DbtNode& node) { return std::tie(node.name, node.owner, node.version); });
  for (DbtNode& node : nodes) {
    const bool is_source = node.kind == DbtNode::Kind::source;
    const bool has_owner = is_source || !node.is_own;
    node.label = (has_owner ? node.owner + "." : "") + node.name + (node.is_latest ? "" : ".v" + node.version);
    node.call = fmt::format("{}({}'{}'{})", is_source ? "source" : "ref", has_owner ? "'" + node.owner + "', " : "",
                            node.name, node.is_latest ? "" : ", v=" + node.version);
  }
}

std::string database_of(const Source& source) {
  if (source.type == SourceType::duckdb) return fs::path(source.path).stem();
  return source.setting("database") + source.setting("catalog") + source.setting("project");
}

const DbtColumn* DbtNode::column(std::string_view column_name) const {
  const auto found =
      std::ranges::find_if(columns, [&](const DbtColumn& one) { return util::same_name(one.name, column_name); });
  return found == columns.end() ? nullptr : &*found;
}

bool DbtNode::is_among(const util::Strings& groups) const {
  return util::has(groups, k_dbt_groups.at(static_cast<size_t>(kind))) || util::has(groups, layer);
}

std::string dbt_variable(const std::string& name) {
  const std::string value = util::environment("DBT_ENGINE_" + name);
  return value.empty() ? util::environment("DBT_" + name) : value;
}

fs::path dbt_manifest_file(const fs::path& project) {
  return layout_of(project).manifest;
}

void read_dbt(const Field& file, const fs::path& root, Charter& charter, Diagnostics& diagnostics) {
  Diagnostics reported_elsewhere;
  const Field named = file["dbt_project"];
  const std::string folder = named ? named.text() : load_settings(root, reported_elsewhere).dbt_project;
  const DbtLayout layout = layout_of(root / folder);
  DbtManifest manifest{{.manifest = layout.manifest}};
  try {
    if (fs::is_regular_file(layout.manifest)) {
      manifest = read_dbt_manifest(layout.manifest);
    } else if (named) {
      named.fail(fmt::format("there is no {}. Write it with `dbt parse` or `dbt build`.", layout.manifest.string()));
    } else {
      manifest.project.nodes = nodes_from_files(root / folder, layout);
    }
    for (const std::string& seeds : layout.seed_paths) manifest.project.seed_folders.push_back(root / folder / seeds);
    if (!manifest.project.nodes.empty()) check_manifest_is_current(root / folder, layout, diagnostics);
  } catch (const std::runtime_error& error) {
    diagnostics.error(error.what());
    return adopt(std::move(manifest), charter);
  }
  for (const Source& source : charter.sources) {
    if (!source.dbt_tables.empty() && !named)
      file["sources"][source.name]["dbt_tables"].fail("'dbt_tables' needs the charter to name its 'dbt_project'.");
  }
  if (manifest.project.nodes.empty() && !named) {
    if (folder.empty()) return;
    return diagnostics.error({root / "eval.config.yaml"},
                             fmt::format("'dbt_project' names {}, which has no dbt models. Name the folder that holds "
                                         "dbt_project.yml.",
                                         folder));
  }
  manifest.project.is_named_by_charter = static_cast<bool>(named);
  adopt(std::move(manifest), charter);
}

}  // namespace datacharter::workspace
