#include "datacharter/author/saved_queries.hpp"

#include <set>
#include <unordered_map>

#include "datacharter/util/files.hpp"
#include "datacharter/workspace/charter.hpp"
#include "record_file.hpp"

namespace datacharter::author {

namespace {

constexpr size_t k_largest_script_megabytes = 64;

// As Snowflake, BigQuery, PostgreSQL, Databricks and Redshift name it in their query histories.
const util::Strings k_query_columns = {"query-text", "query", "statement-text", "querytxt", "sql", "statement"};

bool is_script(const std::filesystem::path& file) {
  return util::same_name(file.extension().string(), ".sql");
}

std::set<std::filesystem::path> query_files_at(const std::filesystem::path& path) {
  if (!std::filesystem::is_directory(path)) return {path};
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
    const bool is_log =
        util::is_one_of(util::lower(entry.path().extension().string()), {".csv", ".tsv", ".json", ".jsonl", ".ndjson"});
    if (entry.is_regular_file() && (is_log || is_script(entry)) && !entry.path().filename().string().starts_with('.'))
      files.insert(entry);
  }
  return files;
}

util::Strings scripts_in(const std::filesystem::path& file) {
  if (is_script(file)) return {workspace::without_silent_jinja(util::read_text(file, k_largest_script_megabytes))};
  const auto names_a_query = [](const util::Strings& names) {
    return std::ranges::find_first_of(names, k_query_columns) != names.end();
  };
  util::Strings scripts;
  for (const FileRecord& record : read_records(file, "", names_a_query)) {
    const auto name =
        std::ranges::find_if(k_query_columns, [&](const auto& one) { return record.fields.contains(one); });
    if (name != k_query_columns.end()) scripts.push_back(record.fields.at(*name)[0]);
  }
  return scripts;
}

workspace::ResolvedSql with_tables_named(const std::string& statement, const std::filesystem::path& file,
                                         const workspace::Charter& charter) try {
  return workspace::resolve_refs(statement, charter);
} catch (const Error& error) {
  if (!charter.dbt) throw Error("{}: {}", file.string(), error.what());
  // It is then counted with the queries that do not run.
  return {statement};
}

std::string shape_of(const std::string& statement, const sql::Dialect& dialect) {
  std::string shape;
  for (const std::string_view token : dialect.tokens_of(statement)) {
    if (!util::trim(token).empty())
      shape += token[0] == '\'' || util::is_digit(token[0]) ? "? " : util::lower(token) + " ";
  }
  return shape;
}

}  // namespace

std::vector<SavedQuery> read_saved_queries(const util::Strings& paths, const sql::Dialect& dialect,
                                           const workspace::Charter& charter) {
  std::vector<SavedQuery> queries;
  std::unordered_map<std::string, size_t> by_shape;
  for (const std::string& path : paths) {
    bool has_any = false;
    for (const auto& file : query_files_at(path)) {
      for (const std::string& script : scripts_in(file)) {
        for (const std::string& statement : dialect.split_statements(script)) {
          auto [sql, calls] = with_tables_named(statement, file, charter);
          const auto [known, is_new] = by_shape.emplace(shape_of(sql, dialect), queries.size());
          if (is_new) queries.push_back({std::move(sql), file.filename().string(), 0, std::move(calls)});
          ++queries[known->second].count;
          has_any = true;
        }
      }
    }
    if (!has_any)
      throw Error("{}: there is no query here. Name .sql files, or a CSV or JSON log with a column named {}.", path,
                  "query_text, query or sql");
  }
  std::ranges::stable_sort(queries, std::greater(), &SavedQuery::count);
  return queries;
}

}  // namespace datacharter::author
