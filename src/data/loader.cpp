#include "datacharter/data/loader.hpp"

#include <span>

#include "datacharter/data/column_typing.hpp"
#include "datacharter/data/guard.hpp"
#include "datacharter/data/rules.hpp"
#include "datacharter/data/source_readers.hpp"
#include "datacharter/data/sql_text.hpp"
#include "datacharter/data/view_rules.hpp"
#include "datacharter/util/cancel.hpp"
#include "datacharter/util/files.hpp"

namespace datacharter::data {

namespace fs = std::filesystem;
using workspace::Diagnostics;
using workspace::Source;
using workspace::SourceType;

namespace {

std::string first_line(std::string_view message) {
  return std::string(message.substr(0, message.find('\n')));
}

std::string visible_rows(const Relation& relation) {
  return fmt::format("{} AS {}{}{}", relation.raw, quote_name(relation.table),
                     relation.row_filter.empty() ? "" : " WHERE ", relation.row_filter);
}

/// An ENUM lists every value of its column, those of withheld rows too, so the agent is told that it is text.
void govern_type(const Relation& relation, ColumnInfo& column) {
  const bool withholds_rows = !relation.row_filter.empty() || relation.policy.aggregate_only;
  if (!column.masked && !(withholds_rows && util::contains(column.type, "ENUM("))) return;
  column.is_ordered_enum = !column.masked && !relation.policy.aggregate_only && column.type.starts_with("ENUM(") &&
                           column.type.ends_with(')');
  column.type = "VARCHAR";
}

}  // namespace

Loader::Loader(const workspace::Charter& charter, const fs::path& root, const std::string& spill_folder,
               Diagnostics& diagnostics)
    : m_instance(spill_folder), m_connection(m_instance) {
  define_shape_function(m_connection);
  m_connection.execute("SET file_search_path = " + quote_text(fs::absolute(root / ".").string()));
  std::vector<Relation> relations;
  for (const Source& source : charter.sources)
    std::ranges::move(read_source(source, root, diagnostics), std::back_inserter(relations));
  // A policy on a source that failed would only add a misleading error.
  diagnostics.throw_if_errors();
  apply_policies(charter, relations, diagnostics);
  for (const Source& source : charter.sources) {
    if (source.type == SourceType::duckdb) answer_to_file_name(source, relations);
  }
  check_views(relations, diagnostics);
  for (Relation& relation : relations) {
    for (ColumnInfo& column : relation.columns) govern_type(relation, column);
  }
  m_all = Catalog(std::move(relations));

  for (const Relation& relation : m_all.relations()) {
    if (relation.row_filter.empty()) continue;
    const auto& rules = relation.source->row_filters;
    const auto rule = std::ranges::find_if(rules, [&](const auto& one) { return relation.answers_to(one.table); });
    try {
      check_row_filter(relation);
    } catch (const SqlError& error) {
      diagnostics.error(rule->where, fmt::format("the row filter of '{}' fails: {}", relation.name(),
                                                 first_line(error.without_values())));
    } catch (const Refusal& refusal) {
      diagnostics.error(rule->where, fmt::format("the row filter of '{}' cannot be used: {}", relation.name(),
                                                 first_line(refusal.what())));
    }
  }
}

util::Strings Loader::find_files(const Source& source, const fs::path& root) {
  const fs::path path = fs::absolute(root / source.path).lexically_normal();
  if (fs::is_directory(path))
    throw Error("it is a folder. Name its files with a pattern, such as {}/*.csv", source.written_path);
  util::Strings files = {path.string()};
  if (!fs::exists(path)) {
    const fs::path pattern = fs::path(escape_glob(fs::absolute(root / ".").string())) / source.path;
    files =
        m_connection.column(fmt::format("FROM glob({}) ORDER BY 1", quote_text(pattern.lexically_normal().string())));
  }
  if (files.empty()) throw Error("no such file. A path starts from the folder of charter.yaml.");
  for (const auto& file : files) {
    if (!fs::is_regular_file(file) || fs::file_size(file) == 0)
      throw Error("{} is empty.", fs::path(file).filename().string());
    m_stamps.emplace(file, util::file_stamp(file));
  }
  return files;
}

std::vector<Relation> Loader::read_source(const Source& source, const fs::path& root, Diagnostics& diagnostics) {
  std::vector<Relation> relations;
  try {
    const SourceReading reading{source, m_files[&source] = find_files(source, root), m_connection, diagnostics};
    switch (source.type) {
      case SourceType::csv: relations = {read_csv(reading)}; break;
      case SourceType::json: relations = {read_json(reading)}; break;
      case SourceType::parquet: relations = {read_parquet(reading)}; break;
      case SourceType::duckdb: relations = read_duckdb(reading); break;
    }
    apply_source_rules(source, relations, diagnostics);
  } catch (const Error& error) {
    util::throw_if_cancelled();
    const std::string reason = util::replace_all(
        first_line(error.what()), fs::absolute(root / source.path).lexically_normal().string(), source.written_path);
    diagnostics.error(source.where, fmt::format("cannot read {}: {}", source.written_path, reason));
  }
  return relations;
}

// DuckDB 1 wrote a database's own name into its views, as dbt's all have it, and that is the file's name, not the
// source's.
void Loader::answer_to_file_name(const Source& source, std::span<const Relation> relations) {
  const std::string stem = fs::path(files_of(source)[0]).stem().string();
  const auto names_file = [&](const Relation& one) { return one.source == &source && mentions(one.definition, stem); };
  const auto is_taken = [&] {
    return util::has(m_connection.column("SELECT lower(database_name) FROM duckdb_databases()"), util::lower(stem));
  };
  if (std::ranges::none_of(relations, names_file) || is_taken()) return;
  m_connection.execute("ATTACH ':memory:' AS " + quote_name(stem));

  std::vector<const Relation*> waiting;
  for (const Relation& relation : relations) {
    if (relation.source == &source) waiting.push_back(&relation);
  }
  const auto mirror = [&](const Relation* relation) {
    try {
      m_connection.execute(fmt::format("CREATE SCHEMA IF NOT EXISTS {}; CREATE VIEW {} AS FROM {}",
                                       quote_path({stem, relation->schema}),
                                       quote_path({stem, relation->schema, relation->table}), relation->raw));
      return true;
    } catch (const SqlError&) {
      return false;
    }
  };
  // A view can be mirrored only after those that it reads.
  while (std::erase_if(waiting, mirror) > 0) {
  }
}

void Loader::check_views(std::span<Relation> relations, Diagnostics& diagnostics) {
  const auto is_view = [](const Relation& relation) { return relation.exposed && !relation.definition.empty(); };
  if (std::ranges::any_of(relations, is_view) && std::ranges::any_of(relations, &Relation::is_protected)) {
    const record::Table found =
        m_connection.query("SELECT function_name, macro_definition FROM duckdb_functions() WHERE NOT internal");
    std::vector<Macro> macros;
    for (size_t row = 0; row < found.row_count(); ++row) macros.push_back({found.text(row, 0), found.text(row, 1)});
    withhold_revealing_views(relations, macros, diagnostics);
  }
  for (Relation& relation : relations) {
    if (!is_view(relation)) continue;
    try {
      enter(relation);
      m_connection.execute("DESCRIBE FROM " + relation.raw);
    } catch (const SqlError& error) {
      relation.exposed = false;
      diagnostics.notice(relation.source->where, fmt::format("the view '{}' is hidden, because it does not run: {}",
                                                             relation.name(), first_line(error.what())));
    }
  }
}

void Loader::enter(const Relation& relation) {
  const std::string own = relation.schema.empty() ? "" : quote_name(relation.source->name) + ".main,";
  m_connection.execute("SET search_path = " + quote_text(own + "memory.main"));
}

// The charter's SQL runs here, where files can be read, so it is held to the agent's own limits.
void Loader::provide_reads(const std::string& sql, const std::string& preferred_source) {
  Statement statement = parse_select(m_connection, sql);
  const auto find = [&](const util::Strings& path) {
    const Relation* sibling = path.size() == 1 ? m_all.find({preferred_source, path[0]}) : nullptr;
    return sibling ? sibling : m_all.find(path);
  };
  for (const auto& [node, use] : check_reads(statement.root(), m_all, find)) {
    if (use.alias.empty() && !use.relation->schema.empty()) continue;
    m_connection.execute(fmt::format("CREATE VIEW IF NOT EXISTS memory.main.{} AS FROM {}",
                                     quote_name(use.alias.empty() ? use.relation->table : use.alias),
                                     use.relation->raw));
  }
}

void Loader::check_row_filter(const Relation& relation) {
  provide_reads("SELECT 1 WHERE " + relation.row_filter, relation.source->name);
  enter(relation);
  m_connection.query("SELECT count(*) FROM " + visible_rows(relation));
}

void Loader::check_binds(const std::string& sql) {
  provide_reads(sql, "");
  m_connection.execute("RESET search_path");
  m_connection.query("DESCRIBE " + sql);
}

/// A filtered ENUM keeps its order, but only the values of visible rows.
std::string Loader::stored_type(const Relation& relation, const ColumnInfo& column) {
  if (!column.is_ordered_enum) return column.type;
  const util::Strings values =
      m_connection.column(fmt::format("SELECT * FROM (SELECT DISTINCT {} AS v FROM {}) WHERE v IS NOT NULL ORDER BY v",
                                      quote_name(column.name), visible_rows(relation)));
  return values.empty() ? column.type : fmt::format("ENUM({})", util::join(util::map(values, quote_text)));
}

void Loader::copy(const Relation& relation, Connection& target) {
  try {
    if (!relation.schema.empty() || !relation.row_filter.empty()) enter(relation);
    util::Strings definitions;
    util::Strings values;
    for (const ColumnInfo& column : relation.columns) {
      const std::string type = stored_type(relation, column);
      definitions.push_back(fmt::format("{} {}{}", quote_name(column.name), type,
                                        column.collation.empty() ? "" : " COLLATE " + column.collation));
      values.push_back(column.masked ? quote_text(k_mask)
                                     : fmt::format("CAST({} AS {})", quote_name(column.name), type));
    }
    target.execute(
        fmt::format("CREATE OR REPLACE TABLE {} ({})", quote_path(relation.home()), util::join(definitions)));
    m_connection.copy(fmt::format("SELECT {} FROM {}", util::join(values), visible_rows(relation)), target,
                      relation.home());
  } catch (const SqlError& error) {
    throw Error(relation.source->where.say(
        fmt::format("cannot load '{}': {}", relation.name(), first_line(error.without_values()))));
  }
  // Its types were verified on the file as it was.
  for (const auto& file : files_of(*relation.source)) {
    if (util::file_stamp(file) == m_stamps.at(file)) continue;
    throw Error(relation.source->where.say(
        fmt::format("{} changed during the run. Run again.", relation.source->written_path)));
  }
}

}  // namespace datacharter::data
