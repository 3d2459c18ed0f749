#include <nlohmann/json.hpp>

#include "datacharter/client/sqlite_rows.hpp"
#include "datacharter/source/text_table.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/activity.hpp"
#include "datacharter/util/json.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/util/unicode.hpp"
#include "value_scanner.hpp"

namespace datacharter::source {

namespace {

std::string select_all(const std::string& table) {
  return "SELECT * FROM " + sql::quote_name(table);
}

/// For a column with no values to go by.
std::string declared_type(const std::string& declared) {
  if (util::contains(declared, "int")) return "BIGINT";
  if (util::contains_any(declared, {"real", "floa", "doub", "numeric", "decimal"})) return "DOUBLE";
  if (util::contains_any(declared, {"datetime", "timestamp"})) return "TIMESTAMP";
  return declared == "date" ? "DATE" : "VARCHAR";
}

/// SQLite tells no collation of a view's column, so it is asked to compare by it.
bool ignores_case(const client::SqliteConnection& file, const std::string& table, const std::string& column) {
  const size_t faults = file.sql_faults();
  try {
    client::SqliteRows compared(file,
                                fmt::format("SELECT c = 'A' FROM (SELECT {} AS c FROM {} WHERE 0 UNION ALL SELECT 'a')",
                                            sql::quote_name(column), sql::quote_name(table)));
    return compared.next() && compared.text(0) == "1";
  } catch (const Error&) {
    if (file.sql_faults() == faults) throw;
    return false;  // Its application supplies the collation.
  }
}

/// SQLite gives a generated column's expression only in its table's SQL, all of which stands for it in case of doubt.
std::string formula_in(const std::string& table_sql, size_t position) {
  static const util::Regex plain_name(R"(\A(\[[\w ]*\]|`[\w ]*`))");
  const std::string code = util::printable(util::replace_all(sql::without_comments(table_sql), "\r", " "));
  std::string formula;
  size_t depth = 0;
  size_t definition = 0;
  bool in_backticks = false;
  for (const std::string_view token : sql::tokens_of(code)) {
    // A name in [] or `` may hold a comma, a bracket or a quote, which only SQLite would see through.
    const std::string_view rest = std::string_view(code).substr(token.data() - code.data());
    if (token == "`") in_backticks = !in_backticks;
    if ((token == "[" || (token == "`" && in_backticks)) && !plain_name.search(util::excerpt(rest, 200)))
      return table_sql;
    if (token == ")") --depth;
    if (depth == 1 && token == ",") ++definition;
    if (definition == position && (!formula.empty() || (depth == 1 && util::same_name(token, "as")))) formula += token;
    if (token == "(") ++depth;
  }
  return formula.empty() ? table_sql : formula;
}

void add_keys_and_formulas(const client::SqliteConnection& file, const std::string& table_sql,
                           sql::Relation& relation) {
  client::SqliteRows info(file,
                          fmt::format("SELECT name, pk, iif(pk AND upper(type) = 'INTEGER' AND max(pk) OVER () = 1, "
                                      "'nextval()', dflt_value), hidden > 1, cid FROM pragma_table_xinfo({})",
                                      sql::quote_text(relation.table)));
  while (info.next()) {
    const auto column = std::ranges::find(relation.columns, info.text(0), &sql::ColumnInfo::name);
    if (column == relation.columns.end()) continue;
    column->in_key = info.text(1) != "0";
    column->formula = info.text(3) == "1" ? formula_in(table_sql, std::stoul(info.text(4))) : info.text(2);
  }
}

ScannedColumns scan_table(const SourceReading& reading, const client::SqliteConnection& file, const std::string& table,
                          size_t width) {
  const auto scan = [&] {
    ValueScanner values(width);
    for (client::SqliteRows rows(file, select_all(table)); rows.next();) {
      util::throw_if_cancelled();
      for (size_t i = 0; i < width; ++i) {
        if (const auto cell = rows.cell(i)) values.add(i, *cell);
      }
    }
    return util::dump(values.columns());
  };
  return Json::parse(reading.scans.text("scan " + table, scan)).get<ScannedColumns>();
}

// A declared type binds no cell in SQLite, so the values decide, as in a CSV file. Only text is sure to be text.
void describe(const SourceReading& reading, const client::SqliteConnection& file, const std::string& function,
              sql::Relation& relation) {
  std::vector<TextColumn> columns;
  util::Strings declared;
  for (const auto& [name, type] : client::SqliteRows(file, select_all(relation.table)).columns()) {
    declared.push_back(type);
    columns.push_back({.name = name,
                       .expression = fmt::format("c{}", columns.size()),
                       .is_string = util::contains_any(type, {"char", "clob", "text", "blob"})});
  }
  const std::string from =
      fmt::format("{}({}, {}::USMALLINT)", sql::quote_name(function), sql::quote_text(relation.table), columns.size());
  std::vector<Typing> typings = choose_types(
      reading.scans, from, columns, scan_table(reading, file, relation.table, columns.size()), {.is_database = true});
  for (size_t i = 0; i < columns.size(); ++i) {
    const std::string meant = declared_type(declared[i]);
    if (typings[i].shapes == 0 && meant != "VARCHAR") typings[i] = {meant, "NULL::" + meant};
    if (typings[i].type == "VARCHAR" && ignores_case(file, relation.table, columns[i].name))
      typings[i].collation = "NOCASE";
    if (typings[i].type == "VARCHAR" && meant != "VARCHAR") {
      reading.notice(
          fmt::format("'{}.{}' is declared {} and is read as text, since some of its cells are not of that type.",
                      relation.table, columns[i].name, declared[i]));
    }
  }
  adopt_types(reading, relation, from, columns, typings);
  // Only DuckDB could stop a slow view.
  if (relation.is_view) return;
  const auto open = [file, sql = select_all(relation.table)] {
    return std::make_unique<client::SqliteRows>(file, sql);
  };
  reading.notes.direct_rows[relation.table] = direct_rows(open, columns, typings);
}

/// SQLite knows a shadow table only through its module, and a view can show one under any name.
void hide_raw_content(const SourceReading& reading, const client::SqliteConnection& file,
                      const util::Strings& without_module, std::vector<sql::Relation>& relations) {
  util::Strings raw = {"sqlite_dbpage", "sqlite_stat4"};
  for (client::SqliteRows shadows(file, "SELECT name FROM pragma_table_list WHERE type = 'shadow'"); shadows.next();)
    raw.push_back(shadows.text(0));
  const auto is_raw = [&](const sql::Relation& relation) {
    const auto owns = [&](const auto& owner) { return !relation.is_view && relation.table.starts_with(owner + "_"); };
    const auto is_read = [&](const auto& name) { return sql::mentions(relation.definition, name); };
    if (std::ranges::none_of(without_module, owns) && std::ranges::none_of(raw, is_read)) return false;
    reading.notice(fmt::format(
        "'{}' is hidden, because it may show the raw content of an index, which no mask or row filter can cover.",
        relation.table));
    raw.push_back(relation.table);
    return true;
  };
  for (size_t hidden = 1; hidden > 0;) hidden = std::erase_if(relations, is_raw);
}

}  // namespace

std::vector<sql::Relation> read_sqlite(const SourceReading& reading) {
  const client::SqliteConnection file = client::open_sqlite(reading.only_file());
  const std::string function = "sqlite rows of " + reading.source.name;
  reading.connection.define_rows(function, [file](const std::string& table) {
    return std::make_unique<client::SqliteRows>(file, select_all(table));
  });

  // A shadow table holds a full-text index's content under other names, where no rule would cover it.
  client::SqliteRows listed(
      file,
      R"(SELECT name, sql, list.type FROM pragma_table_list AS list JOIN sqlite_master USING (name)
      WHERE list.type <> 'shadow' AND sqlite_master.type <> 'trigger' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name)");
  std::vector<sql::Relation> relations;
  std::map<std::string, std::string> table_sql;
  while (listed.next()) {
    relations.push_back({.source = &reading.source,
                         .schema = "main",
                         .table = listed.text(0),
                         .is_view = listed.text(2) == "view",
                         .in_default_schema = true});
    (listed.text(2) == "table" ? table_sql[listed.text(0)] : relations.back().definition) = listed.text(1);
  }
  check_table_count(relations.size());

  std::vector<sql::Relation> readable;
  util::Strings without_module;
  for (sql::Relation& relation : relations) {
    const util::Activity activity("reading " + relation.name(), &relation - relations.data(), relations.size());
    const size_t faults = file.sql_faults();
    try {
      describe(reading, file, function, relation);
      add_keys_and_formulas(file, table_sql[relation.table], relation);
      readable.push_back(std::move(relation));
    } catch (const Error& error) {
      // That comes of what its own application supplies, or of a stale view. Damage or a busy file is fatal.
      if (file.sql_faults() == faults) throw;
      if (util::contains(error.what(), "no such module")) without_module.push_back(relation.table);
      reading.notice(fmt::format("'{}' is hidden, because it does not run: {}", relation.table, error.what()));
    }
  }
  hide_raw_content(reading, file, without_module, readable);
  return readable;
}

}  // namespace datacharter::source
