#include "datacharter/util/regex.hpp"
#include "datacharter/workspace/dbt.hpp"
#include "datacharter/workspace/values.hpp"
#include "readers.hpp"

namespace datacharter::workspace {

namespace {

// In the order of SourceType.
const util::Strings k_source_types = {"csv",       "parquet",  "json",       "duckdb",   "excel",
                                      "sqlite",    "postgres", "mysql",      "redshift", "trino",
                                      "snowflake", "bigquery", "databricks", "mssql",    "clickhouse"};

std::map<std::string, std::string> read_column_types(const Field& field) {
  static const util::Regex known(R"(^(VARCHAR|BIGINT|DOUBLE|DECIMAL\(\d\d?,\d\d?\)|BOOLEAN|DATE|TIMESTAMP|TIME)$)");
  const auto parse = [](const std::string& text) {
    std::string type = util::replace_all(text, " ", "");
    std::ranges::transform(type, type.begin(), [](unsigned char c) { return std::toupper(c); });
    if (type == "TEXT") type = "VARCHAR";
    if (type == "INTEGER") type = "BIGINT";
    if (!known.search(type))
      throw Error("'{}' must be text, integer, double, 'decimal(18,2)', boolean, date, timestamp or time.", text);
    return type;
  };
  std::map<std::string, std::string> types;
  for (const Field& entry : field.entries())
    types[entry.name()] = field.required(entry.name()).parsed(parse).value_or("");
  return types;
}

FileOptions read_options(const Field& field, SourceType type) {
  util::Strings keys = {"decimal_mark", "date_format", "null_values", "text_columns", "column_types"};
  if (type == SourceType::excel) keys.insert(keys.end(), {"header_line", "sheet"});
  if (type == SourceType::csv) keys.insert(keys.end(), {"header_line", "delimiter", "encoding"});
  field.only_keys(keys);
  const auto one_character = [](const std::string& text) -> std::string {
    if (text == "\\t" || text == "tab") return "\t";
    if (text.size() != 1 || text == "\"") throw Error("give one character in quotes, such as ';', or the word tab.");
    return text;
  };
  return {
      .delimiter = field["delimiter"].parsed(one_character).value_or(""),
      .encoding = field["encoding"].text(),
      .header_line = field["header_line"].parsed([](const std::string& text) { return parse_count(text, 0, 100); }),
      .decimal_mark = field["decimal_mark"].choice({".", ","}),
      .date_format = field["date_format"].text(),
      .null_values = field["null_values"].texts(),
      .text_columns = field["text_columns"].texts(),
      .sheet = field["sheet"].text(),
      .column_types = read_column_types(field["column_types"]),
  };
}

// A rule with nothing after it looks like protection and would give none.
bool read_shown(const Field& entry) {
  if (!entry) entry.fail(fmt::format("'{}' needs true (the agent sees it) or false (masked).", entry.name()));
  return entry && entry.parsed(parse_boolean).value_or(false);
}

void read_access(const Field& field, Source& source) {
  field.only_keys({"source", "tables", "columns"});
  if (field["source"].is_written()) source.shown = read_shown(field["source"]);
  for (const Field& entry : field["tables"].entries()) {
    source.access.push_back({entry.name(), {"", read_shown(entry)}, entry.where()});
  }
  for (const Field& entry : field["columns"].entries()) {
    const size_t dot = entry.name().rfind('.');
    if (dot == std::string::npos || dot + 1 == entry.name().size()) {
      entry.fail(fmt::format("write '{}' as table.column.", entry.name()));
    } else {
      source.access.push_back(
          {entry.name().substr(0, dot), {entry.name().substr(dot + 1), read_shown(entry)}, entry.where()});
    }
  }
}

void read_rules(const Field& entry, Source& source) {
  for (const Field& table : entry["tables"].one_or_many()) source.tables.push_back({table.text(), true, table.where()});
  for (const Field& group : entry["dbt_tables"].one_or_many()) source.dbt_tables.push_back(group.choice(k_dbt_groups));
  for (const Field& table : entry["pii"].entries()) {
    if (!table) table.fail(fmt::format("list the columns of '{}' to mask, such as [email, phone].", table.name()));
    for (const Field& column : table.one_or_many()) source.pii.push_back({table.name(), column.text(), column.where()});
  }
  read_access(entry["agent_access"], source);
  for (const Field& table : entry["row_filters"].entries()) {
    source.row_filters.push_back({table.name(), entry["row_filters"].required(table.name()).text(), table.where()});
  }
  for (const Field& table : entry["context"].entries()) {
    source.context.push_back({table.name(), std::string(util::trim(table.text())), table.where()});
  }
}

}  // namespace

SourceType parse_source_type(const std::string& name) {
  const auto found = std::ranges::find(k_source_types, name);
  if (found == k_source_types.end())
    throw Error("'{}' sources are not supported. {}", name, util::suggest(name, k_source_types));
  return static_cast<SourceType>(found - k_source_types.begin());
}

std::string name_of(SourceType type) {
  return k_source_types.at(static_cast<size_t>(type));
}

Source read_source(const Field& entry, Variables& variables) {
  Source source{.name = entry.name(), .where = entry.where()};
  if (!entry.only_keys({"type", "path", "options", "tables", "pii", "agent_access", "row_filters", "context",
                        "connection", "credentials", "max_rows", "functions", "dbt_tables"})) {
    return source;
  }
  source.type = entry.required("type").parsed(parse_source_type).value_or(SourceType::csv);
  if (!util::has(k_source_types, entry["type"].text())) return source;

  read_location(entry, variables, source);
  if (source.type == SourceType::csv || source.type == SourceType::excel || source.type == SourceType::json) {
    source.options = read_options(entry["options"], source.type);
  } else if (entry["options"]) {
    entry["options"].fail("'options' is for csv, excel and json sources only.");
  }
  if (entry["max_rows"]) entry["max_rows"].notice("'max_rows' has no effect in an eval.");
  source.functions = entry["functions"].texts();
  read_rules(entry, source);
  return source;
}

}  // namespace datacharter::workspace
