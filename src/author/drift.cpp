#include "datacharter/author/drift.hpp"

#include <nlohmann/json.hpp>

#include <map>

#include "datacharter/govern/dbt_rules.hpp"
#include "datacharter/govern/rules.hpp"
#include "datacharter/sniff/personal_names.hpp"
#include "datacharter/source/sources.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/json.hpp"

namespace datacharter::author {

namespace fs = std::filesystem;

namespace {

using ColumnTypes = std::map<std::string, std::string>;
using Schema = std::map<std::string, ColumnTypes>;

/// The file is meant for git, so it leaves out what may be data: an ENUM's values, and the keys of a JSON file's
/// objects.
std::string recorded_type(const std::string& type, bool keys_are_data) {
  const size_t nested = std::min(type.find("ENUM("), keys_are_data ? type.find("STRUCT(") : std::string::npos);
  return nested == std::string::npos ? type : type.substr(0, type.find('(')) + (type.ends_with("[]") ? "[]" : "");
}

Schema read_baseline(const fs::path& file) {
  constexpr size_t k_max_megabytes = 128;
  // The Python package lists a table twice.
  const Json stored = util::parse_json(util::read_text(file, k_max_megabytes), {.keys = 2 * workspace::k_max_tables});
  const auto is_table = [](const Json& table) {
    return table.is_object() && std::ranges::all_of(table, &Json::is_string);
  };
  if (!stored.is_object() || !std::ranges::all_of(stored, is_table))
    throw Error(
        "{}: this is not JSON of the form {{relation: {{column: type}}}}. Mend it, or write it afresh with --update.",
        file.string());
  return stored.get<Schema>();
}

void compare(const sql::Relation& relation, const ColumnTypes& before, const ColumnTypes& now, util::Strings& changes) {
  const auto report = [&](const std::string& column, const std::string& what) {
    changes.push_back(fmt::format("{}.{}: {}", relation.name(), column, what));
  };
  for (const auto& [column, type] : now) {
    const auto was = before.find(column);
    if (was == before.end()) {
      const std::string kind = type == "BOOLEAN" ? "" : sniff::clue_in(column, sniff::subject_of(relation.table)).kind;
      report(column,
             fmt::format("column added ({}){}", type, kind.empty() ? "" : ", and its name suggests personal data"));
    } else if (const std::string old = recorded_type(was->second, relation.source->type == workspace::SourceType::json);
               old != type) {
      report(column, fmt::format("retyped from {} to {}", old, type));
    }
  }
  for (const auto& [column, type] : before) {
    if (!now.contains(column)) report(column, "column removed");
  }
}

}  // namespace

Drift find_drift(const workspace::Charter& charter, const fs::path& root, bool update) {
  const fs::path file = workspace::state_folder(root) / "schema.json";
  Drift drift{.had_baseline = fs::exists(file)};
  Schema baseline = drift.had_baseline && !update ? read_baseline(file) : Schema();

  workspace::Diagnostics diagnostics;
  source::Sources sources(charter, root, diagnostics);
  sources.save_scans();
  govern::apply_dbt_project(charter, sources.relations(), diagnostics);
  for (const auto& source : charter.sources)
    govern::apply_source_rules(source, sources.relations_of(source), diagnostics);
  govern::apply_policies(charter, sources.relations(), diagnostics);
  drift.gaps = util::map(diagnostics.errors(), &workspace::Diagnostic::text);
  drift.notices = diagnostics.notices();

  Schema schema;
  for (const sql::Relation& relation : sources.relations()) {
    // The Python package lists every table, without its schema, and again as source__table.
    auto before = baseline.extract(relation.name());
    if (const std::string flat = relation.source->name + "." + relation.table;
        !before && !relation.schema.empty() && !sources.has(flat))
      before = baseline.extract(flat);
    if (!relation.schema.empty()) baseline.erase(util::lower(relation.source->name + "__" + relation.table));
    if (!relation.exposed) continue;
    ColumnTypes& columns = schema[relation.name()];
    for (const sql::ColumnInfo& column : relation.columns)
      columns[column.name] = recorded_type(column.type, relation.source->type == workspace::SourceType::json);
    if (before) {
      compare(relation, before.mapped(), columns, drift.changes);
    } else {
      drift.changes.push_back(relation.name() + ": table added");
    }
  }
  for (const auto& [name, columns] : baseline) drift.changes.push_back(name + ": table removed");
  drift.tables = schema.size();

  if (update || !drift.had_baseline) {
    drift.changes.clear();
    workspace::create_state_folder(root);
    util::write_file(file, util::dump(schema, 2) + "\n");
  }
  return drift;
}

}  // namespace datacharter::author
