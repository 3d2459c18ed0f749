#include "datacharter/data/column_typing.hpp"
#include "datacharter/data/source_readers.hpp"
#include "datacharter/data/sql_text.hpp"

namespace datacharter::data {

namespace {

Relation describe_file(const SourceReading& reading, const std::string& raw) {
  Relation relation{.source = &reading.source, .table = reading.source.name, .raw = raw};
  const record::Table columns = reading.connection.query("DESCRIBE FROM " + raw);
  for (size_t row = 0; row < columns.row_count(); ++row)
    relation.columns.push_back({columns.text(row, 0), columns.text(row, 1)});
  return relation;
}

}  // namespace

Relation read_parquet(const SourceReading& reading) {
  return describe_file(reading, fmt::format("read_parquet({}, union_by_name = true)", quote_list(reading.files)));
}

Relation read_json(const SourceReading& reading) {
  // Every record decides the types, rare keys stay columns, and DuckDB does not guess what 01-02-2024 means.
  Relation relation =
      describe_file(reading, fmt::format("read_json({}, sample_size = -1, maximum_sample_files = -1, union_by_name = "
                                         "true, map_inference_threshold = -1, "
                                         "field_appearance_threshold = 0, dateformat = 'iso', timestampformat = 'iso')",
                                         quote_list(reading.files)));
  std::vector<TextColumn> columns;
  for (const ColumnInfo& column : relation.columns) {
    // Counting the others makes this pass prove that the whole file converts.
    const std::string name = quote_name(column.name);
    columns.push_back(
        {column.name, column.type == "VARCHAR" ? name : fmt::format("if({} IS NULL, NULL, 'typed')", name)});
  }
  const auto typings = choose_types(reading.connection, relation.raw, columns, {.dates_only = true});
  util::Strings typed;
  for (size_t i = 0; i < typings.size(); ++i) {
    const std::string name = quote_name(columns[i].name);
    if (typings[i].type != "VARCHAR") relation.columns[i].type = typings[i].type;
    typed.push_back(typings[i].type == "VARCHAR" ? name : fmt::format("{} AS {}", typings[i].expression, name));
  }
  relation.raw = fmt::format("(SELECT {} FROM {})", util::join(typed), relation.raw);
  return relation;
}

std::string attach_statement(const workspace::Source& source, const std::string& file) {
  return fmt::format("ATTACH {} AS {} (TYPE duckdb, READ_ONLY)", quote_text(file), quote_name(source.name));
}

std::vector<Relation> read_duckdb(const SourceReading& reading) {
  if (reading.files.size() > 1)
    throw Error("it matches {} files, and a duckdb source is one file.", reading.files.size());
  if (util::is_one_of(util::lower(reading.source.name), {"main", "memory", "system", "temp"})) {
    throw Error("DuckDB keeps the name '{}' for itself. Rename the source.", reading.source.name);
  }
  reading.connection.execute(attach_statement(reading.source, reading.files[0]));
  const record::Table columns = reading.connection.query(fmt::format(
      "SELECT schema_name, table_name, column_name, data_type, if(column_index = 1, sql, NULL) "
      "FROM duckdb_columns() LEFT JOIN (SELECT view_oid AS table_oid, sql FROM duckdb_views()) USING (table_oid) "
      "WHERE database_name = {} AND NOT internal ORDER BY schema_name, table_name, column_index",
      quote_text(reading.source.name)));
  std::vector<Relation> relations;
  for (size_t row = 0; row < columns.row_count(); ++row) {
    if (relations.empty() || relations.back().schema != columns.text(row, 0) ||
        relations.back().table != columns.text(row, 1)) {
      relations.push_back({&reading.source, columns.text(row, 0), columns.text(row, 1)});
      relations.back().raw = quote_path(relations.back().home());
      relations.back().definition = columns.text(row, 4);
    }
    relations.back().columns.push_back({columns.text(row, 2), columns.text(row, 3)});
  }
  return relations;
}

}  // namespace datacharter::data
