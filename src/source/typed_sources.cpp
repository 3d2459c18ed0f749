#include "datacharter/source/column_typing.hpp"
#include "datacharter/source/source_readers.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/regex.hpp"

namespace datacharter::source {

namespace {

sql::Relation describe_file(const SourceReading& reading, const std::string& raw, const record::Table& columns) {
  check_width(columns.row_count());
  sql::Relation relation{.source = &reading.source, .table = reading.source.name, .raw = raw};
  for (size_t row = 0; row < columns.row_count(); ++row)
    relation.columns.push_back({columns.text(row, 0), columns.text(row, 1)});
  // DuckDB tells Email from email by calling it Email_1, which would slip past a mask on the name.
  for (const sql::ColumnInfo& renamed : relation.columns) {
    if (!renamed.name.ends_with("_1")) continue;
    const std::string name = renamed.name.substr(0, renamed.name.size() - 2);
    for (const sql::ColumnInfo& other : relation.columns) {
      if (other.name != name && util::same_name(other.name, name))
        throw Error("the names '{}' and '{}' differ only by case. Spell them alike.", other.name, name);
    }
  }
  return relation;
}

sql::Relation describe_file(const SourceReading& reading, const std::string& raw) {
  return describe_file(reading, raw, reading.connection.query("DESCRIBE FROM " + raw));
}

sql::Relation describe_json(const SourceReading& reading) {
  // Every record decides the types, rare keys stay columns, and DuckDB does not guess what 01-02-2024 means.
  const auto reader = [&](const std::string& options) {
    return fmt::format("read_json({}, dateformat = 'iso', timestampformat = 'iso', {})", reading.file_list(), options);
  };
  const std::string detecting = reader(
      "sample_size = -1, maximum_sample_files = -1, union_by_name = true, map_inference_threshold = -1, "
      "field_appearance_threshold = 0");
  // A nested type names its keys, which can be data. So it is not stored, nor shown where records are filtered out.
  const record::Table flat =
      reading.scans.query(fmt::format("SELECT column_name, if(contains(column_type, 'STRUCT('), 'JSON', column_type), "
                                      "contains(column_type, 'STRUCT(') FROM (DESCRIBE FROM {})",
                                      detecting));
  bool nested = false;
  for (size_t row = 0; row < flat.row_count(); ++row) nested = nested || flat.text(row, 2) == "true";
  const sql::Relation detected = nested && (reading.source.row_filters.empty() || flat.text(0, 0) == "json")
                                     ? describe_file(reading, detecting)
                                     : describe_file(reading, detecting, flat);
  if (detected.columns.size() == 1 && detected.columns[0].name == "json") {
    if (detected.columns[0].type.ends_with(")[]"))
      throw Error("it would be one row that holds all the records. Save it as one array, without a byte-order mark.");
    return describe_file(reading, detecting);
  }
  // With the types given, a query need not read the file once more to find them.
  const auto declare = [&](const sql::ColumnInfo& column) {
    return fmt::format("{}: {}", sql::quote_text(column.name), sql::quote_text(column.type));
  };
  return describe_file(reading,
                       reader(fmt::format("columns = {{{}}}", util::join(util::map(detected.columns, declare)))));
}

/// DuckDB gives a column's collation only in its table's SQL.
std::string collation_in(const std::string& table_sql, const std::string& column) {
  if (!util::contains(table_sql, " COLLATE ")) return "";
  const auto found = util::Regex(fmt::format(R"re([(,] ?"?\Q{}\E"? VARCHAR[^,]* COLLATE "?([\w.]+))re",
                                             util::replace_all(column, "\\E", "")))
                         .search(table_sql);
  return found ? (*found)[1] : "";
}

}  // namespace

sql::Relation read_parquet(const SourceReading& reading) {
  return describe_file(reading, fmt::format("read_parquet({}, union_by_name = true)", reading.file_list()));
}

sql::Relation read_json(const SourceReading& reading) {
  sql::Relation relation = describe_json(reading);
  std::vector<TextColumn> columns;
  for (const sql::ColumnInfo& column : relation.columns) {
    // Looking at the others too makes this pass prove that the whole file converts.
    const std::string name = sql::quote_name(column.name);
    if (column.type == "JSON") {
      columns.push_back({column.name, fmt::format("if(json_type({0}) IN ('OBJECT', 'ARRAY'), 'nested', NULL)", name)});
    } else {
      columns.push_back(
          {column.name, column.type == "VARCHAR" ? name : fmt::format("if({} IS NULL, NULL, 'typed')", name)});
    }
  }
  for (TextColumn& column : columns) column.dates_only = true;
  const auto typings = choose_types(reading.scans, relation.raw, columns, {});
  util::Strings typed;
  for (size_t i = 0; i < typings.size(); ++i) {
    sql::ColumnInfo& column = relation.columns[i];
    column.personal = typings[i].personal;
    std::string value = sql::quote_name(column.name);
    if (column.type == "JSON" && typings[i].shapes == 0) {
      // A mixture such as "x" and 5 is text. Left as JSON, the x would keep its quotes.
      value += " ->> '$'";
      column.type = "VARCHAR";
    } else if (typings[i].type != "VARCHAR") {
      value = typings[i].expression;
      column.type = typings[i].type;
    }
    typed.push_back(fmt::format("{} AS {}", value, sql::quote_name(column.name)));
  }
  relation.raw = fmt::format("(SELECT {} FROM {})", util::join(typed), relation.raw);
  return relation;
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
