#include "datacharter/author/scaffold.hpp"

#include <nlohmann/json.hpp>

#include <cstdlib>

#include "datacharter/agent/docs.hpp"
#include "datacharter/author/case_drafts.hpp"
#include "datacharter/author/question_import.hpp"
#include "datacharter/engine/engine.hpp"
#include "datacharter/govern/loader.hpp"
#include "datacharter/util/cancel.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/json.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/util/unicode.hpp"
#include "datacharter/workspace/dbt.hpp"
#include "datacharter/workspace/values.hpp"
#include "discovery.hpp"
#include "new_source.hpp"

namespace datacharter::author {

namespace fs = std::filesystem;

namespace {

constexpr size_t k_starter_cases = 20;

constexpr std::string_view k_guide = R"(<!--
A guide tells the agent what a new colleague would need to know. Comments like this one never reach it.
Write yours below, then run `datacharter eval --compare-guides` to see how much it helps. Worth saying:

- Which table answers which kind of question, and how the tables join.
- Units and codes: "total is in cents", "status 9 means cancelled".
- Your definitions: "revenue leaves out refunds and test accounts".
-->
)";

std::string yaml_text(const std::string& text) {
  static const util::Regex plain(R"(^\pL[\w./-]*\z)");
  const bool bare =
      plain.search(util::printable(text)) && !workspace::as_boolean(text) && !util::same_name(text, "null");
  return bare ? text : util::dump(text);
}

std::string source_lines(const FoundSource& source, const std::string& indent) {
  return fmt::format("{0}{1}:\n{0}  type: {2}\n{0}  path: {3}\n", indent, yaml_text(source.name), source.type,
                     yaml_text(source.path));
}

std::string pii_lines(const std::string& source, const std::vector<sql::Relation>& relations) {
  std::string lines;
  for (const sql::Relation& relation : relations) {
    util::Strings columns;
    for (const auto& column : relation.columns) {
      if (relation.source->name == source && !column.personal.empty()) columns.push_back(yaml_text(column.name));
    }
    const std::string table =
        relation.schema.empty() || relation.in_default_schema ? relation.table : relation.schema + "." + relation.table;
    if (!columns.empty()) lines += fmt::format("      {}: [{}]\n", yaml_text(table), util::join(columns));
  }
  return lines.empty() ? "" : "    pii:\n" + lines;
}

workspace::Charter charter_of(const std::vector<FoundSource>& found) {
  workspace::Charter charter;
  for (const auto& [name, type, path] : found)
    charter.sources.push_back({.name = name,
                               .type = workspace::parse_source_type(type),
                               .path = path,
                               .written_path = path,
                               .where = {name}});
  return charter;
}

/// A file that cannot be read, or holds answers, goes in as a comment, with the reason, so that it does not hold up the
/// rest.
std::string leave_out_unfit(const fs::path& folder, std::vector<FoundSource>& found, Scaffold& result) {
  workspace::Diagnostics diagnostics;
  try {
    const workspace::Charter charter = charter_of(found);
    source::Sources sources(charter, folder, diagnostics);
    sources.save_scans();
    for (const sql::Relation& relation : sources.relations()) {
      if (holds_questions(relation) &&
          std::ranges::count(sources.relations(), relation.source, &sql::Relation::source) == 1)
        diagnostics.error(relation.source->where, relation.source->path +
                                                      " seems to hold questions with their answers, which the agent "
                                                      "must not read. `datacharter import` makes a suite of it.");
    }
  } catch (const Error&) {
    if (diagnostics.error_count() == 0) throw;
  }
  std::string comments;
  for (const auto& source : found) {
    const bool failed =
        std::ranges::any_of(diagnostics.errors(), [&](const auto& error) { return error.where.file == source.name; });
    if (!failed && util::contains_any(source.path, {"${", "\\"}))
      diagnostics.error({source.name}, source.path + " has ${ or \\ in its name. Rename it.");
  }
  for (const auto& [where, message] : diagnostics.errors()) {
    const auto source = std::ranges::find(found, where.file, &FoundSource::name);
    comments += fmt::format("  # {}\n{}", util::one_line(result.problems.emplace_back(message), 1000),
                            source_lines(*source, "  # "));
    found.erase(source);
  }
  return comments;
}

std::string new_charter(const fs::path& folder, Scaffold& result) {
  std::vector<FoundSource> found = discover_sources(folder);
  if (found.empty()) {
    throw Error(
        "{} has no CSV, Parquet, JSON, Excel, SQLite or DuckDB file. Put your exports there, or try `datacharter init "
        "--demo`.",
        folder.string());
  }
  std::string left_out = leave_out_unfit(folder, found, result);
  // Columns are seen only once every file can be read.
  if (!left_out.empty() && !found.empty()) left_out += leave_out_unfit(folder, found, result);
  const workspace::Charter charter = charter_of(found);
  workspace::Diagnostics diagnostics;
  const govern::Loader loader(charter, folder, diagnostics);
  std::string text =
      "# The data that the agent may query. It sees each column under `pii` as •••.\n"
      "# To show one, take it out and add agent_access: {columns: {table.column: true}} to its source.\nversion: "
      "1\n# Where SQL runs, and so its dialect: duckdb, or the name of a database among the sources.\nengine: " +
      (found.size() == 1 && found[0].type == "sqlite" ? yaml_text(found[0].name) : "duckdb") + "\nsources:\n";
  for (const auto& source : found) text += source_lines(source, "  ") + pii_lines(source.name, loader.relations());
  return text + left_out;
}

std::string settings_lines(const char* section, const NewSource::Settings& settings) {
  std::string lines = settings.empty() ? "" : fmt::format("    {}:\n", section);
  for (const auto& [key, value] : settings)
    lines += fmt::format("      {}: {}\n", key, util::parse_integer(value) ? value : yaml_text(value));
  return lines;
}

std::string database_charter(const NewSource& source, const std::string& dbt_project) {
  std::string text = fmt::format(
      "# The data that the agent may query. To mask a column, add pii: {{table: [column]}} to its source.\n"
      "version: 1\n# Where SQL runs, and so its dialect.\nengine: {}\n",
      source.type == "duckdb" ? "duckdb" : source.name);
  if (!dbt_project.empty()) {
    text +=
        "# Each run reads descriptions, personal columns, tests and metrics from this project's manifest.\n"
        "dbt_project: " +
        yaml_text(dbt_project) + "\n";
  }
  text += fmt::format("sources:\n  {}:\n    type: {}\n", yaml_text(source.name), source.type);
  if (!source.path.empty()) text += fmt::format("    path: {}\n", yaml_text(source.path));
  text += settings_lines("connection", source.connection) + settings_lines("credentials", source.credentials);
  if (dbt_project.empty()) return text;
  return text +
         "    # What the agent sees. Layers may be named too, as in [marts].\n"
         "    dbt_tables: [models, seeds, snapshots, sources]\n";
}

void require_dbt_project(const fs::path& project) {
  if (!fs::is_regular_file(project / "dbt_project.yml"))
    throw Error("{} has no dbt_project.yml. Name the project's folder: --dbt PROJECT", project.string());
}

/// With dbt's name for its table, so that the case holds for a colleague's schema too.
void name_as_dbt_does(CaseDraft& draft, const engine::Dataset& data) {
  for (const sql::RelationRead& read : data.would_read(draft.sql.at(0))) {
    const sql::Relation* relation = data.catalog().find(read.relation.home());
    if (!relation || !relation->dbt || !data.charter().dbt->is_named_by_charter) continue;
    if (!util::same_name(relation->dbt->schema, relation->schema)) continue;
    draft.sql[0] =
        util::replace_all(draft.sql[0], " FROM " + relation->sql_name(), " FROM {{ " + relation->dbt->call + " }}");
    if (data.catalog().find({relation->table}) != relation) continue;
    draft.question = util::replace_all(draft.question, relation->name(), relation->table);
    draft.id = util::replace_all(draft.id, util::slug(relation->name()), util::slug(relation->table));
  }
}

std::vector<CaseDraft> starter_cases(engine::Dataset& data) {
  std::vector<CaseDraft> drafts = draft_cases(data, k_starter_cases);
  for (CaseDraft& draft : drafts) name_as_dbt_does(draft, data);
  return drafts;
}

bool is_taken(const fs::path& path) {
  return fs::exists(fs::symlink_status(path)) && !(fs::is_directory(path) && fs::is_empty(path));
}

void write_new(const fs::path& file, std::string_view content, Scaffold& result) {
  util::prepare_to_write(file);
  util::write_file(file, content);
  result.written.push_back(file.lexically_normal().string());
}

/// Writes the charter of a dbt target or of an address, unless there is one.
NewSource add_database(const fs::path& folder, const Origin& origin, Scaffold& result) {
  if (origin.dbt) require_dbt_project(origin.dbt->project);
  NewSource source = origin.dbt ? source_from_profile(*origin.dbt, folder) : source_from_url(origin.url, folder);
  std::string project;
  if (origin.dbt) {
    if (const fs::path manifest = workspace::dbt_manifest_file(origin.dbt->project); !fs::is_regular_file(manifest))
      throw Error("there is no {}. Run `dbt build`, or `dbt parse` if the tables are built.", manifest.string());
    project = fs::proximate(fs::absolute(origin.dbt->project), fs::absolute(folder)).string();
  }
  const std::string text = database_charter(source, project);
  const fs::path file = folder / "charter.yaml";
  if (!is_taken(file)) {
    write_new(file, text, result);
  } else if (result.kept.push_back(file.lexically_normal().string()); util::read_text(file, 32) != text) {
    result.notices.emplace_back("the charter that is there names the data. To have a new one written, delete it.");
    return {};
  }
  result.notices = source.notices;
  result.variables = source.variables;
  // No thread has started yet. The values are stored nowhere.
  for (const auto& [name, value] : source.lent)
    setenv(name.c_str(), value.c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
  return source;
}

/// A manifest does not name its target, so only its adapter and its schemas tell.
void check_manifest_target(const workspace::DbtProject& project, const NewSource& source, Scaffold& result) {
  if (project.adapter != source.dbt_adapter) {
    throw Error("{} was written for {}, and the target is {}. Run `dbt parse --target {}`.", project.manifest.string(),
                project.adapter, source.dbt_adapter, source.dbt_target);
  }
  const auto is_of_target = [&](const workspace::DbtNode& node) {
    return node.kind == workspace::DbtNode::Kind::model &&
           util::lower(node.schema).starts_with(util::lower(source.dbt_schema));
  };
  if (std::ranges::any_of(project.nodes, is_of_target)) return;
  result.notices.push_back(fmt::format(
      "{} has no model in the target's schema, {}, and the agent sees the tables that it names. If it was written for "
      "another target, run `dbt parse --target {}`.",
      project.manifest.string(), source.dbt_schema, source.dbt_target));
}

void take_stock_of_dbt(const engine::Dataset& data, Scaffold& result) {
  const workspace::DbtProject& project = *data.charter().dbt;
  result.left_out = project.left_out;
  for (const workspace::DbtNode& node : project.nodes) {
    if (node.is_ephemeral || data.catalog().find_written(node.call) ||
        !node.is_among(data.charter().sources[0].dbt_tables))
      continue;
    result.left_out.push_back(fmt::format(
        "the table of {}: {}", node.label,
        node.is_elsewhere ? "it is in the database " + node.database : "it is not built, or cannot be shown"));
  }
}

void take_stock(const engine::Dataset& data, Scaffold& result) {
  for (const sql::Relation& relation : data.catalog().relations()) {
    for (const sql::ColumnInfo& column : relation.columns) {
      if (column.masked) result.masked.push_back(relation.table + "." + column.name);
    }
  }
  result.tables = data.catalog().relations().size();
  result.descriptions = agent::docs_of(data).size();
  result.tests = data.charter().tests.size();
  result.metrics = data.metrics().size();
  if (data.charter().dbt && !data.charter().sources.empty()) take_stock_of_dbt(data, result);
}

}  // namespace

Scaffold scaffold(const fs::path& folder, const Origin& origin) {
  Scaffold result;
  const auto is_missing = [&](const char* name) {
    if (is_taken(folder / name)) result.kept.push_back((folder / name).lexically_normal().string());
    return !is_taken(folder / name);
  };
  NewSource source;
  if (origin.dbt || !origin.url.empty()) {
    source = add_database(folder, origin, result);
  } else if (!fs::is_directory(folder)) {
    throw Error("{}: no such folder. Name one that holds data files, or add --demo.", folder.string());
  } else if (is_missing("charter.yaml")) {
    // A charter of its seeds would stand in the way of the right one.
    if (fs::exists(folder / "dbt_project.yml"))
      throw Error("this is a dbt project. To use its warehouse, descriptions and tests, add --dbt.");
    write_new(folder / "charter.yaml", new_charter(folder, result), result);
  }
  if (is_missing("guides")) write_new(folder / "guides/overview.md", k_guide, result);

  try {
    workspace::Diagnostics diagnostics;
    const workspace::Workspace workspace{.root = folder, .charter = workspace::load_charter(folder, diagnostics)};
    diagnostics.throw_if_errors();
    if (workspace.charter.dbt && !source.dbt_adapter.empty())
      check_manifest_target(*workspace.charter.dbt, source, result);
    const auto data = engine::open_dataset(workspace);
    for (const util::Strings* notices : {&diagnostics.notices(), &data->notices()})
      std::ranges::copy(*notices, std::back_inserter(result.notices));
    take_stock(*data, result);
    const std::vector<CaseDraft> cases = is_missing("evals") ? starter_cases(*data) : std::vector<CaseDraft>();
    if (cases.empty()) return result;
    write_new(folder / k_starter_suite,
              suite_text("Drafted from the metrics and tables. Add the questions that your team asks.", cases), result);
    result.cases = cases.size();
  } catch (const Error& error) {
    util::throw_if_cancelled();
    result.failure = error.what();
  }
  return result;
}

Scaffold scaffold_demo(const fs::path& folder) {
  Scaffold result;
  for (const auto& [path, content] : demo_files()) {
    const fs::path file = folder / path;
    if (!fs::exists(fs::symlink_status(file))) continue;
    if (!fs::is_regular_file(file) || fs::file_size(file) != content.size() || util::read_bytes(file, 16) != content)
      throw Error("{} is already there. Name a new folder: datacharter init --demo demo",
                  file.lexically_normal().string());
    result.kept.push_back(file.lexically_normal().string());
  }
  for (const auto& [path, content] : demo_files()) {
    if (!fs::exists(folder / path)) write_new(folder / path, content, result);
  }
  return result;
}

}  // namespace datacharter::author
