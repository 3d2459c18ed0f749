#include "datacharter/workspace/charter_sections.hpp"
#include "datacharter/workspace/values.hpp"

namespace datacharter::workspace {

namespace {

const util::Strings k_types = {"csv", "parquet", "json", "duckdb"};  // In the order of SourceType.

SourceType read_type(const Field& field) {
  const auto known = [](const std::string& name) {
    const auto found = std::ranges::find(k_types, name);
    if (found == k_types.end()) throw Error("'{}' sources are not supported. {}", name, util::suggest(name, k_types));
    return static_cast<SourceType>(found - k_types.begin());
  };
  return field.parsed(known).value_or(SourceType::csv);
}

CsvOptions read_options(const Field& field) {
  field.only_keys(
      {"delimiter", "encoding", "header_line", "decimal_mark", "date_format", "null_values", "text_columns"});
  const auto one_character = [](const std::string& text) -> std::string {
    if (text == "\\t" || text == "tab") return "\t";
    if (text.size() != 1 || text == "\"") throw Error("give one character in quotes, such as ';', or the word tab.");
    return text;
  };
  return {
      .delimiter = field["delimiter"].parsed(one_character).value_or(""),
      .encoding = field["encoding"].choice({"utf-8", "utf-16", "latin-1"}),
      .header_line = field["header_line"].parsed([](const std::string& text) { return parse_count(text, 0, 100); }),
      .decimal_mark = field["decimal_mark"].choice({".", ","}),
      .date_format = field["date_format"].text(),
      .null_values = field["null_values"].texts(),
      .text_columns = field["text_columns"].texts(),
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

Source read_source(const Field& entry, Variables& variables) {
  Source source{.name = entry.name(), .where = entry.where()};
  if (!entry.only_keys({"type", "path", "options", "tables", "pii", "agent_access", "row_filters", "context",
                        "connection", "credentials", "max_rows"})) {
    return source;
  }
  source.type = read_type(entry.required("type"));
  if (!util::has(k_types, entry["type"].text())) return source;

  const Field path = entry.required("path");
  source.where = path.where();
  source.written_path = path.text();
  source.path =
      path.parsed([&](const std::string& text) { return variables.expand(util::replace_all(text, "\\", "/")); })
          .value_or("");
  if (util::contains(source.path, "://")) path.fail("remote paths are not supported. Name a local file.");
  if (entry["options"] && source.type != SourceType::csv) entry["options"].fail("'options' is for csv sources only.");
  source.options = read_options(entry["options"]);
  for (const char* key : {"connection", "credentials", "max_rows"}) {
    if (entry[key]) entry[key].notice(fmt::format("'{}' has no effect on a local file.", key));
  }
  read_rules(entry, source);
  return source;
}

}  // namespace datacharter::workspace
