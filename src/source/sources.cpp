#include "datacharter/source/sources.hpp"

#include "datacharter/client/pool.hpp"
#include "datacharter/source/column_typing.hpp"
#include "datacharter/source/remote.hpp"
#include "datacharter/source/scratch_folder.hpp"
#include "datacharter/source/source_readers.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/activity.hpp"
#include "datacharter/util/cancel.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/util/regex.hpp"

namespace datacharter::source {

namespace fs = std::filesystem;
using workspace::Source;
using workspace::SourceType;

namespace {

bool is_database(const Source& source) {
  return source.is_server() || source.type == SourceType::duckdb || source.type == SourceType::sqlite;
}

std::string log_of(const Source& source, const std::string& file) {
  return util::log_file(file, source.type == SourceType::duckdb ? ".wal" : "-wal");
}

}  // namespace

std::string create_schema(const util::Strings& path) {
  if (path[0] == "memory") return "";
  return fmt::format("ATTACH IF NOT EXISTS ':memory:' AS {}; CREATE SCHEMA IF NOT EXISTS {};", sql::quote_name(path[0]),
                     sql::quote_path({path[0], path[1]}));
}

std::string create_views(const std::vector<util::Strings>& paths, const std::string& from) {
  std::string sql;
  for (const auto& path : paths)
    sql += fmt::format("{} CREATE VIEW IF NOT EXISTS {} AS FROM {};", create_schema(path), sql::quote_path(path), from);
  return sql;
}

Sources::Sources(const workspace::Charter& charter, const fs::path& root, workspace::Diagnostics& diagnostics)
    : m_root(fs::absolute(root / ".").lexically_normal()),
      m_cache(root),
      m_instance(spill_folder(root)),
      m_connection(m_instance) {
  define_shape_function(m_connection);
  m_connection.define("hash_of", util::hash_number);
  // That step of DuckDB 2's planning takes time by the square of a table's columns, and gains a plain copy nothing.
  if (!duck::is_version_1()) m_connection.execute("SET disabled_optimizers = 'projection_placement'");
  m_connection.execute("SET file_search_path = " + sql::quote_text(m_root.string()));
  for (const Source& source : charter.sources) {
    const util::Activity activity("reading " + source.written_path, m_opened.size(), charter.sources.size());
    try {
      open(source);
      // SQLite's and a server's rows come from one reader.
      if (is_large(source) && source.type != SourceType::sqlite && !source.is_server())
        duck::use_all_cores(m_connection);
      std::ranges::move(read(source, diagnostics), std::back_inserter(m_relations));
      check_table_count(m_relations.size());
      m_opened[&source].outside_views =
          std::ranges::any_of(relations_of(source), sql::reads_files, &sql::Relation::definition);
    } catch (const Error& error) {
      std::string reason = source.redacted(error.what());
      reason.resize(std::min(reason.size(), reason.find('\n')));
      if (!source.is_remote())
        reason = util::replace_all(reason, (m_root / source.path).lexically_normal().string(), source.written_path);
      diagnostics.error(source.where, fmt::format("cannot read {}: {}", source.written_path, reason));
    }
  }
  // A rule for a source that failed would only add a misleading error.
  diagnostics.throw_if_errors();
  if (std::ranges::any_of(charter.sources, &Source::is_remote)) confine();
  for (const Source& source : charter.sources) {
    if (source.type != SourceType::duckdb) continue;
    answer_to_file_name(source);
    describe_views(source);
  }
}

util::Strings Sources::matches(const std::string& path) {
  const std::string pattern = path.starts_with("s3://")
                                  ? path
                                  : (fs::path(sql::escape_glob(m_root.string())) / path).lexically_normal().string();
  return m_connection.column(fmt::format("FROM glob({}) ORDER BY 1", sql::quote_text(pattern)));
}

util::Strings Sources::find_files(const Source& source) {
  if (source.is_remote()) return source.path.starts_with("s3://") ? matches(source.path) : util::Strings{source.path};
  const fs::path path = (m_root / source.path).lexically_normal();
  if (fs::is_directory(path))
    throw Error("it is a folder. Name its files with a pattern, such as {}/*.csv", source.written_path);
  return fs::exists(path) ? util::Strings{path.string()} : matches(source.path);
}

void Sources::open(const Source& source) {
  Opened& opened = m_opened[&source];
  if (is_database(source) && util::is_one_of(util::lower(source.name), {"main", "memory", "system", "temp"}))
    throw Error("DuckDB keeps the name '{}' for itself. Rename the source.", source.name);
  if (util::lower(source.path).ends_with(".xls")) throw Error("the old Excel format is not read. Save it as .xlsx.");
  source::connect(m_connection, source);
  if (source.is_server()) {
    opened.server =
        m_servers.emplace_back(std::make_unique<client::Pool>(source, client::Options{.in_utc = true})).get();
  } else {
    opened.files = find_files(source);
  }
  if (opened.files.empty() && !source.is_server())
    throw Error(source.is_remote() ? "nothing there matches."
                                   : "no such file. A path starts from the folder of charter.yaml.");
  if (source.is_remote()) {
    opened.scans = std::make_unique<ScanCache>(m_connection, "");
    return;
  }
  for (const auto& file : opened.files) {
    if (!fs::is_regular_file(file) || fs::file_size(file) == 0)
      throw Error("{} is empty.", opened.files.size() == 1 ? "the file" : fs::path(file).filename().string());
    for (const auto& part : is_database(source) ? util::Strings{file, log_of(source, file)} : util::Strings{file}) {
      opened.stamps[part] = util::data_stamp(part);
      if (opened.stamps[part].empty()) continue;
      opened.content.push_back(m_cache.content_hash(part));
      opened.bytes += fs::file_size(part);
    }
  }
  opened.scans =
      std::make_unique<ScanCache>(m_connection, m_cache.entry({source.name, util::hash(opened.content)}, ".scans"));
}

std::vector<sql::Relation> Sources::read(const Source& source, workspace::Diagnostics& diagnostics) {
  Opened& opened = m_opened.at(&source);
  const SourceReading reading{source, opened.files, m_connection, *opened.scans, diagnostics, opened.notes};
  switch (source.type) {
    case SourceType::csv: return {read_csv(reading)};
    case SourceType::json: return {read_json(reading)};
    case SourceType::parquet: return {read_parquet(reading)};
    case SourceType::excel: return {read_excel(reading)};
    case SourceType::duckdb: return read_duckdb(reading);
    case SourceType::sqlite: return read_sqlite(reading);
    default: return read_server(reading, *opened.server, m_server_functions);
  }
}

// A DuckDB file's views can read any file, and with a way out to the network they could pass it on.
void Sources::confine() {
  util::Strings files;
  for (const auto& [source, opened] : m_opened) files.insert(files.end(), opened.files.begin(), opened.files.end());
  m_connection.execute(
      fmt::format("SET allowed_paths = {}; SET allowed_directories = {}; SET enable_external_access = false",
                  sql::quote_list(files), sql::quote_list({m_root.string(), m_cache.folder().string()})));
}

// DuckDB 1 wrote a database's own name into its views, as dbt's all have it, and that is the file's name, not the
// source's.
void Sources::answer_to_file_name(const Source& source) {
  const std::string stem = fs::path(opened(source).files[0]).stem().string();
  const auto names_file = [&](const sql::Relation& one) { return sql::mentions(one.definition, stem); };
  const auto is_taken = [&] {
    return std::ranges::any_of(m_opened,
                               [&](const auto& other) {
                                 return is_database(*other.first) && util::same_name(other.first->name, stem);
                               }) ||
           util::has(m_connection.column("SELECT lower(database_name) FROM duckdb_databases()"), util::lower(stem));
  };
  if (std::ranges::none_of(relations_of(source), names_file) || is_taken()) return;
  std::vector<const sql::Relation*> waiting;
  for (const sql::Relation& relation : relations_of(source)) waiting.push_back(&relation);
  const auto mirror = [&](const sql::Relation* relation) {
    try {
      m_connection.execute(create_views({{stem, relation->schema, relation->table}}, relation->raw));
      return true;
    } catch (const duck::SqlError&) {
      return false;
    }
  };
  // A view can be mirrored only after those that it reads.
  while (std::erase_if(waiting, mirror) > 0) {
  }
}

void Sources::describe_views(const Source& source) {
  enter(&source);
  const bool may_collate = std::ranges::any_of(m_relations, [](const sql::Relation& one) {
    return sql::mentions(one.definition, "collate") ||
           !std::ranges::all_of(one.columns, &std::string::empty, &sql::ColumnInfo::collation);
  });
  for (sql::Relation& view : relations_of(source)) {
    if (!view.is_view) continue;
    try {
      describe_view(m_connection, view, may_collate);
      if (sql::reads_files(view.definition)) add_viewed_files(source, view.definition);
    } catch (const duck::SqlError& error) {
      view.fault = safe_reason(error, source);
    }
  }
}

void Sources::add_viewed_files(const Source& source, const std::string& definition) {
  static const util::Regex path_like(R"(^[^\s:]*[\w*]\.\w+$|^/[^:]+\.\w+$)");
  Opened& opened = m_opened[&source];
  for (const auto& quoted : util::split(util::replace_all(definition, "\"", "'"), '\'')) {
    for (const auto& file : path_like.search(quoted) ? matches(quoted) : util::Strings()) {
      if (fs::is_regular_file(file) && opened.stamps.emplace(file, util::data_stamp(file)).second)
        opened.viewed_content.push_back(m_cache.content_hash(file));
    }
  }
}

std::span<sql::Relation> Sources::relations_of(const Source& source) {
  return std::ranges::equal_range(m_relations, &source, std::less(), &sql::Relation::source);
}

bool Sources::is_large(const Source& source) const {
  // A small file of these kinds can hold millions of rows.
  const bool is_packed = source.type == SourceType::parquet || source.type == SourceType::duckdb ||
                         std::ranges::any_of(opened(source).files, is_compressed);
  return is_packed || source.is_remote() || opened(source).bytes >= k_large_source_bytes;
}

bool Sources::is_down(const Source& source) const {
  try {
    if (source.is_server()) opened(source).server->query("SELECT 1", {.seconds = 15});
    return false;
  } catch (const client::ServerError&) {
    return true;
  }
}

std::vector<sql::Macro> Sources::macros() {
  std::vector<sql::Macro> macros = m_server_functions;
  if (std::ranges::none_of(m_opened, [](const auto& one) { return one.first->type == SourceType::duckdb; }))
    return macros;
  const record::Table found = m_connection.query(
      "SELECT function_name, macro_definition FROM duckdb_functions() WHERE NOT internal AND macro_definition IS NOT "
      "NULL ORDER BY ALL");
  for (size_t row = 0; row < found.row_count(); ++row) macros.push_back({found.text(row, 0), found.text(row, 1)});
  return macros;
}

void Sources::enter(const Source* source) {
  const std::string own = source && source->type == SourceType::duckdb ? sql::quote_name(source->name) + ".main," : "";
  std::string sql = "SET search_path = " + sql::quote_text(own + "memory.main");
  // Two sources may each have a table of one name.
  for (const auto& alias : std::exchange(m_aliases, {})) sql += "; DROP VIEW memory.main." + sql::quote_name(alias);
  m_connection.execute(sql);
}

void Sources::publish(const sql::Relation& relation, const std::string& alias) {
  std::vector<util::Strings> paths = relation.second_homes();
  if (relation.source->type != SourceType::duckdb) paths.push_back(relation.home());
  if (!alias.empty()) paths.push_back({"memory", "main", alias});
  if (!paths.empty()) m_connection.execute(create_views(paths, relation.raw));
  if (!alias.empty() && !has(alias)) m_aliases.insert(alias);
}

void Sources::require_unchanged(const Source& source) const {
  for (const auto& [file, stamp] : opened(source).stamps) {
    if (util::data_stamp(file) != stamp)
      throw Error(source.where.say(fmt::format("{} changed during the run. Run again.", source.written_path)));
  }
}

void Sources::require_unchanged() const {
  for (const auto& [source, opened] : m_opened) require_unchanged(*source);
}

void Sources::save_scans() {
  require_unchanged();
  for (const auto& [source, opened] : m_opened) opened.scans->save();
}

}  // namespace datacharter::source
