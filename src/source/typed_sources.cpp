#include "datacharter/source/source_readers.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/regex.hpp"

namespace datacharter::source {

namespace {

/// DuckDB gives a column's collation only in its table's SQL.
std::string collation_in(const std::string& table_sql, const std::string& column) {
  if (!util::contains(table_sql, " COLLATE ")) return "";
  const auto found = util::Regex(fmt::format(R"re([(,] ?"?\Q{}\E"? VARCHAR[^,]* COLLATE "?([\w.]+))re",
                                             util::replace_all(column, "\\E", "")))
                         .search(table_sql);
  return found ? (*found)[1] : "";
}

}  // namespace

std::vector<sql::ColumnInfo> described_columns(const record::Table& description) {
  check_width(description.row_count());
  std::vector<sql::ColumnInfo> columns;
  std::map<std::string, std::string> spellings;
  for (size_t row = 0; row < description.row_count(); ++row) {
    columns.push_back({description.text(row, 0), description.text(row, 1)});
    spellings[util::lower(columns.back().name)] = columns.back().name;
  }
  // DuckDB tells Email from email by calling it Email_1, which would slip past a mask on the name.
  for (const sql::ColumnInfo& renamed : columns) {
    if (!renamed.name.ends_with("_1")) continue;
    const std::string name = renamed.name.substr(0, renamed.name.size() - 2);
    if (const auto other = spellings.find(util::lower(name)); other != spellings.end() && other->second != name)
      throw Error("the names '{}' and '{}' differ only by case. Spell them alike.", other->second, name);
  }
  return columns;
}

sql::Relation read_parquet(const SourceReading& reading) {
  const std::string raw = fmt::format("read_parquet({}, union_by_name = true)", reading.file_list());
  return {.source = &reading.source,
          .table = reading.source.name,
          .columns = described_columns(reading.connection.query("DESCRIBE FROM " + raw)),
          .raw = raw};
}

void describe_view(duck::Connection& connection, sql::Relation& view, bool may_collate) {
  const record::Table columns = connection.query("DESCRIBE FROM " + view.raw);
  std::string table_sql;
  if (may_collate) {
    connection.execute(fmt::format(R"(CREATE OR REPLACE TEMP TABLE "view.shape" AS FROM {} LIMIT 0)", view.raw));
    table_sql =
        connection.column("SELECT sql FROM duckdb_tables() WHERE temporary AND table_name = 'view.shape'").at(0);
  }
  const std::vector<sql::ColumnInfo> stored = std::exchange(view.columns, {});
  for (size_t row = 0; row < columns.row_count(); ++row) {
    view.columns.push_back({.name = columns.text(row, 0),
                            .type = columns.text(row, 1),
                            .collation = collation_in(table_sql, columns.text(row, 0))});
    if (row < stored.size() && stored[row].name == columns.text(row, 0))
      view.columns[row].comment = stored[row].comment;
  }
}

std::string attach_statement(const workspace::Source& source, const std::string& file) {
  return fmt::format("ATTACH {} AS {} (TYPE duckdb, READ_ONLY)", sql::quote_text(file), sql::quote_name(source.name));
}

std::vector<sql::Relation> read_duckdb(const SourceReading& reading) {
  reading.connection.execute(attach_statement(reading.source, reading.only_file()));
  const record::Table columns = reading.connection.query(fmt::format(
      "SELECT schema_name, table_name, column_name, data_type, if(column_index = 1, sql, NULL), collated, "
      "column_default, list_contains(key_columns, column_name), comment, table_comment "
      "FROM duckdb_columns() LEFT JOIN (SELECT view_oid AS table_oid, sql FROM duckdb_views()) USING (table_oid) "
      "LEFT JOIN (SELECT table_oid, sql AS collated FROM duckdb_tables() WHERE contains(sql, ' COLLATE ')) USING "
      "(table_oid) "
      "LEFT JOIN (SELECT table_oid, constraint_column_names AS key_columns FROM duckdb_constraints() WHERE "
      "constraint_type = 'PRIMARY KEY') USING (table_oid) "
      "LEFT JOIN (SELECT table_oid, comment AS table_comment FROM duckdb_tables() UNION ALL SELECT view_oid, comment "
      "FROM duckdb_views()) USING (table_oid) "
      "WHERE database_name = {} AND NOT internal ORDER BY schema_name, table_name, column_index",
      sql::quote_text(reading.source.name)));
  std::vector<sql::Relation> relations;
  for (size_t row = 0; row < columns.row_count(); ++row) {
    if (relations.empty() || relations.back().schema != columns.text(row, 0) ||
        relations.back().table != columns.text(row, 1)) {
      relations.push_back({&reading.source, columns.text(row, 0), columns.text(row, 1)});
      relations.back().raw = sql::quote_path(relations.back().home());
      relations.back().definition = columns.text(row, 4);
      relations.back().is_view = !relations.back().definition.empty();
      relations.back().in_default_schema = relations.back().schema == "main";
      relations.back().comment = columns.text(row, 9);
    }
    relations.back().columns.push_back({.name = columns.text(row, 2),
                                        .type = columns.text(row, 3),
                                        .collation = collation_in(columns.text(row, 5), columns.text(row, 2)),
                                        .formula = columns.text(row, 6),
                                        .in_key = columns.text(row, 7) == "true",
                                        .comment = columns.text(row, 8)});
  }
  return relations;
}

}  // namespace datacharter::source
