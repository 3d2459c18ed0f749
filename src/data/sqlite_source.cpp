#include <sqlite3.h>

#include "datacharter/data/sql_text.hpp"
#include "datacharter/data/text_table.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::data {

namespace {

using File = std::shared_ptr<sqlite3>;

File open_read_only(const std::string& path) {
  constexpr int k_busy_milliseconds = 10'000;
  sqlite3* handle = nullptr;
  const int result = sqlite3_open_v2(path.c_str(), &handle, SQLITE_OPEN_READONLY | SQLITE_OPEN_FULLMUTEX, nullptr);
  File file(handle, sqlite3_close_v2);
  if (result != SQLITE_OK) throw Error(sqlite3_errstr(result));
  sqlite3_busy_timeout(handle, k_busy_milliseconds);
  return file;
}

/// A statement's cells as text that loses nothing, whatever each one's storage class.
class Rows : public RowReader {
public:
  Rows(File file, const std::string& sql) : m_file(std::move(file)) {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(m_file.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) fail();
    m_statement.reset(statement);
  }

  sqlite3_stmt* statement() const { return m_statement.get(); }

  bool next() override {
    const int result = m_done ? SQLITE_DONE : sqlite3_step(statement());
    if (result != SQLITE_ROW && result != SQLITE_DONE) fail();
    m_done = result == SQLITE_DONE;
    return !m_done;
  }

  std::optional<std::string_view> cell(size_t column) override {
    const int index = static_cast<int>(column);
    const int storage = sqlite3_column_type(statement(), index);
    if (storage == SQLITE_NULL) return std::nullopt;
    // SQLite itself would print only 15 digits.
    if (storage == SQLITE_FLOAT) return spell(sqlite3_column_double(statement(), index));
    const auto* start = reinterpret_cast<const char*>(sqlite3_column_text(statement(), index));
    const std::string_view text(start ? start : "", sqlite3_column_bytes(statement(), index));
    const bool plain = std::ranges::all_of(text, [](char c) { return c > 0 && (c & 0x80) == 0; });
    return plain || util::first_invalid_utf8(text) == std::string::npos ? text : escape(text);
  }

  std::string text(size_t column) { return std::string(cell(column).value_or("")); }

private:
  [[noreturn]] void fail() const { throw Error(sqlite3_errmsg(m_file.get())); }

  std::string_view spell(double number) {
    m_spelt = fmt::format("{}", number);
    if (m_spelt.find_first_of(".ei") == std::string::npos) m_spelt += ".0";
    return m_spelt;
  }

  /// Bytes that are not text become \xE9, as DuckDB prints a BLOB.
  std::string_view escape(std::string_view bytes) {
    m_spelt.clear();
    for (size_t bad = 0; (bad = util::first_invalid_utf8(bytes)) != std::string::npos; bytes.remove_prefix(bad + 1))
      m_spelt.append(bytes.substr(0, bad)).append(fmt::format("\\x{:02X}", static_cast<unsigned char>(bytes[bad])));
    return m_spelt.append(bytes);
  }

  File m_file;
  std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> m_statement{nullptr, sqlite3_finalize};
  std::string m_spelt;
  bool m_done = false;
};

std::string select_all(const std::string& table) {
  return "SELECT * FROM " + quote_name(table);
}

/// For a column with no values to go by.
std::string declared_type(const std::string& declared) {
  if (util::contains(declared, "int")) return "BIGINT";
  if (util::contains_any(declared, {"real", "floa", "doub", "numeric", "decimal"})) return "DOUBLE";
  if (util::contains_any(declared, {"datetime", "timestamp"})) return "TIMESTAMP";
  return declared == "date" ? "DATE" : "VARCHAR";
}

std::string collation_of(const File& file, const std::string& table, const std::string& column) {
  const char* collation = nullptr;
  sqlite3_table_column_metadata(file.get(), "main", table.c_str(), column.c_str(), nullptr, &collation, nullptr,
                                nullptr, nullptr);
  return collation && util::same_name(collation, "NOCASE") ? "NOCASE" : "";
}

/// SQLite gives a generated column's expression only in its table's SQL.
std::string formula_in(const std::string& table_sql, const std::string& column) {
  if (!mentions(table_sql, "as")) return "";
  const auto found =
      util::Regex(
          fmt::format(
              R"re((?i)[(,]\s*["`\[]?\Q{}\E["`\]]?\s(?:[^,()]|\(\d[\d, ]*\))*?\bAS\s*(\((?:[^()]++|(?1))*\)))re",
              util::replace_all(column, "\\E", "")))
          .search(table_sql);
  return found ? (*found)[1] : "";
}

void add_keys_and_formulas(const File& file, const std::string& table_sql, Relation& relation) {
  Rows info(file, fmt::format("SELECT name, pk, iif(pk AND upper(type) = 'INTEGER' AND max(pk) OVER () = 1, "
                              "'nextval()', dflt_value) FROM pragma_table_xinfo({})",
                              quote_text(relation.table)));
  while (info.next()) {
    const auto column = std::ranges::find(relation.columns, info.text(0), &ColumnInfo::name);
    if (column == relation.columns.end()) continue;
    column->in_key = info.text(1) != "0";
    column->formula = info.cell(2) ? info.text(2) : formula_in(table_sql, column->name);
  }
}

// A declared type binds no cell in SQLite, so the values decide, as in a CSV file. Only text is sure to be text.
void describe(const SourceReading& reading, const File& file, const std::string& function, Relation& relation) {
  const Rows rows(file, select_all(relation.table));
  std::vector<TextColumn> columns;
  util::Strings declared;
  for (int i = 0; i < sqlite3_column_count(rows.statement()); ++i) {
    const char* type = sqlite3_column_decltype(rows.statement(), i);
    declared.push_back(util::lower(type ? type : ""));
    columns.push_back({.name = sqlite3_column_name(rows.statement(), i),
                       .expression = fmt::format("c{}", i),
                       .dates_only = util::contains_any(declared.back(), {"char", "clob", "text", "blob"})});
  }
  const std::string from = fmt::format("{}({}, {})", quote_name(function), quote_text(relation.table), columns.size());
  std::vector<Typing> typings = choose_types(reading.scans, from, columns, {.has_options = false});
  for (size_t i = 0; i < columns.size(); ++i) {
    const std::string meant = declared_type(declared[i]);
    if (typings[i].shapes == 0 && meant != "VARCHAR") typings[i] = {meant, "NULL::" + meant};
    if (typings[i].type == "VARCHAR" && meant != "VARCHAR") {
      reading.notice(
          fmt::format("'{}.{}' is declared {} and is read as text, since some of its cells are not of that type.",
                      relation.table, columns[i].name, declared[i]));
    }
  }
  adopt_types(relation, from, columns, typings);
  for (ColumnInfo& column : relation.columns) {
    if (column.type == "VARCHAR") column.collation = collation_of(file, relation.table, column.name);
  }
}

/// SQLite knows a shadow table only through its module, and a view can show one under any name.
void hide_raw_content(const SourceReading& reading, const File& file, const util::Strings& without_module,
                      std::vector<Relation>& relations) {
  util::Strings raw = {"sqlite_dbpage", "sqlite_stat4"};
  for (Rows shadows(file, "SELECT name FROM pragma_table_list WHERE type = 'shadow'"); shadows.next();)
    raw.push_back(shadows.text(0));
  const auto is_raw = [&](const Relation& relation) {
    const auto owns = [&](const auto& owner) { return !relation.is_view && relation.table.starts_with(owner + "_"); };
    const auto is_read = [&](const auto& name) { return mentions(relation.definition, name); };
    if (std::ranges::none_of(without_module, owns) && std::ranges::none_of(raw, is_read)) return false;
    reading.notice(fmt::format(
        "'{}' is hidden, because it may show what no rule can cover: the raw content of an index.", relation.table));
    raw.push_back(relation.table);
    return true;
  };
  for (size_t hidden = 1; hidden > 0;) hidden = std::erase_if(relations, is_raw);
}

}  // namespace

std::vector<Relation> read_sqlite(const SourceReading& reading) {
  const File file = open_read_only(reading.only_file());
  const std::string function = "sqlite rows of " + reading.source.name;
  reading.connection.define_rows(
      function, [file](const std::string& table) { return std::make_unique<Rows>(file, select_all(table)); });

  // A shadow table holds a full-text index's content under other names, where no rule would cover it.
  Rows listed(file,
              R"(SELECT name, sql, list.type FROM pragma_table_list AS list JOIN sqlite_master USING (name)
      WHERE list.type <> 'shadow' AND sqlite_master.type <> 'trigger' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name)");
  std::vector<Relation> relations;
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

  std::vector<Relation> readable;
  util::Strings without_module;
  for (Relation& relation : relations) {
    try {
      describe(reading, file, function, relation);
      add_keys_and_formulas(file, table_sql[relation.table], relation);
      readable.push_back(std::move(relation));
    } catch (const Error& error) {
      // These come of what its own application supplies, or of a stale view. Damage or a busy file is fatal.
      if (!util::contains_any(error.what(), {"no such ", "unknown function", "no query solution", " columns for '"}))
        throw;
      if (util::contains(error.what(), "no such module")) without_module.push_back(relation.table);
      reading.notice(fmt::format("'{}' is hidden, because it does not run: {}", relation.table, error.what()));
    }
  }
  hide_raw_content(reading, file, without_module, readable);
  return readable;
}

}  // namespace datacharter::data
