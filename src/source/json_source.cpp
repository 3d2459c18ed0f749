#include "datacharter/source/text_table.hpp"
#include "datacharter/sql/sql_text.hpp"

namespace datacharter::source {

namespace {

/// The type with text in place of each date and timestamp. Its keys, which may be in quotes, stay as they are.
std::string without_dates(const std::string& type) {
  std::string result;
  bool in_key = false;
  for (std::string_view rest = type; !rest.empty();) {
    const size_t length = std::max<size_t>(1, std::min(rest.find_first_of("\"(),[ "), rest.size()));
    const std::string_view word = rest.substr(0, length);
    rest.remove_prefix(length);
    if (word == "\"") in_key = !in_key;
    result += !in_key && !rest.starts_with(' ') && util::is_one_of(word, {"DATE", "TIMESTAMP"}) ? "VARCHAR" : word;
  }
  return result;
}

/// A source's JSON files, as the columns that DuckDB finds in them.
class JsonFiles {
public:
  explicit JsonFiles(const SourceReading& reading) : m_reading(reading) {
    // Every record decides the types, and rare keys stay columns.
    m_options =
        "sample_size = -1, maximum_sample_files = -1, union_by_name = true, map_inference_threshold = -1, "
        "field_appearance_threshold = 0";
    m_columns = detect();
    if (m_columns.size() == 1 && m_columns[0].name == "json") {
      // After a byte-order mark, DuckDB does not see that the file is one array of records.
      if (!m_columns[0].type.ends_with(")[]")) return;
      m_options += ", format = 'array'";
      m_columns = detect();
      m_format = "format = 'array', ";
    }
    keep_false_dates_as_text();
    // With the types given, a query need not read the file once more to find them.
    declare(m_columns);
  }

  const std::vector<sql::ColumnInfo>& columns() const { return m_columns; }

  std::string from(const util::Strings& files) const {
    // DuckDB is not to guess what 01-02-2024 means.
    return fmt::format("read_json({}, dateformat = 'iso', timestampformat = 'iso', {})", file_list(files), m_options);
  }

private:
  void declare(const std::vector<sql::ColumnInfo>& columns) {
    const auto entry = [](const sql::ColumnInfo& column) {
      return fmt::format("{}: {}", sql::quote_text(column.name), sql::quote_text(column.type));
    };
    m_options = fmt::format("{}columns = {{{}}}", m_format, util::join(util::map(columns, entry)));
  }

  /// DuckDB takes 15-01-26 and 1-2-3 for dates in the years 15 and 1.
  void keep_false_dates_as_text() {
    std::vector<sql::ColumnInfo*> dated;
    std::vector<sql::ColumnInfo> as_written;
    util::Strings tests;
    for (sql::ColumnInfo& column : m_columns) {
      if (without_dates(column.type) == column.type) continue;
      dated.push_back(&column);
      as_written.push_back({.name = column.name, .type = "JSON"});
      tests.push_back(fmt::format(R"(bool_or(regexp_matches({}, '"\s*-?\d{{1,3}}[-/ \\]+\d\d?[-/ \\]+\d\d?["T ]')))",
                                  sql::quote_name(column.name)));
    }
    if (dated.empty()) return;
    declare(as_written);
    const record::Table found =
        m_reading.scans.query(fmt::format("SELECT {} FROM {}", util::join(tests), from(m_reading.files)));
    for (size_t i = 0; i < dated.size(); ++i) {
      if (found.text(0, i) == "true") dated[i]->type = without_dates(dated[i]->type);
    }
  }

  std::vector<sql::ColumnInfo> detect() const {
    const std::string describe = "DESCRIBE FROM " + from(m_reading.files);
    // A nested type names its keys, which can be data. So it is not stored, nor shown where records are filtered out.
    const record::Table flat = m_reading.scans.query(
        fmt::format("SELECT column_name, if(contains(column_type, 'STRUCT('), 'JSON', column_type), "
                    "contains(column_type, 'STRUCT(') FROM ({})",
                    describe));
    bool nested = false;
    for (size_t row = 0; row < flat.row_count(); ++row) nested = nested || flat.text(row, 2) == "true";
    const bool spelt_out = nested && (m_reading.source.row_filters.empty() || flat.text(0, 0) == "json");
    return described_columns(spelt_out ? m_reading.connection.query(describe) : flat);
  }

  const SourceReading& m_reading;
  std::string m_format;
  std::string m_options;
  std::vector<sql::ColumnInfo> m_columns;
};

/// The names of the columns of mixed types that hold an object or an array somewhere.
std::set<std::string> nesting_mixtures(const SourceReading& reading, const JsonFiles& files) {
  util::Strings names;
  util::Strings tests;
  for (const sql::ColumnInfo& column : files.columns()) {
    if (column.type != "JSON") continue;
    names.push_back(column.name);
    tests.push_back(fmt::format("bool_or(json_type({}) IN ('OBJECT', 'ARRAY'))", sql::quote_name(column.name)));
  }
  if (names.empty()) return {};
  const record::Table found =
      reading.scans.query(fmt::format("SELECT {} FROM {}", util::join(tests), files.from(reading.files)));
  std::set<std::string> nesting;
  for (size_t i = 0; i < names.size(); ++i) {
    if (found.text(0, i) == "true") nesting.insert(names[i]);
  }
  return nesting;
}

TextColumn json_column(const sql::ColumnInfo& column, bool nests) {
  const std::string name = sql::quote_name(column.name);
  if (column.type == "VARCHAR") return {.name = column.name, .expression = name, .is_string = true};
  // A mixture such as "x" and 5 is read like the cells of a sheet.
  if (column.type == "JSON" && !nests) return {.name = column.name, .expression = fmt::format("({} ->> '$')", name)};
  // Looking at these too makes the scan prove that the whole file converts. Python writes NaN for a missing number.
  const bool is_double = column.type == "DOUBLE";
  return {.name = column.name,
          .expression = fmt::format("if({} IS NULL, NULL, {})", name,
                                    is_double ? fmt::format("if(isnan({}), 'NaN', 'typed')", name) : "'typed'"),
          .own_type = column.type,
          .own_expression = is_double ? fmt::format("nullif({}, 'NaN'::DOUBLE)", name) : name};
}

/// An API wraps its list in an object, and pandas saves an object of columns unless it is told not to.
void tell_if_wrapped(const SourceReading& reading, const JsonFiles& files) {
  const auto is_nested = [](const sql::ColumnInfo& one) { return util::contains_any(one.type, {"STRUCT(", "[]"}); };
  if (std::ranges::none_of(files.columns(), is_nested)) return;
  // The SQL names nested keys, but only its hash is stored.
  const std::string count = fmt::format("SELECT count(*) FROM (FROM {} LIMIT 2)", files.from(reading.files));
  if (reading.scans.query(count).text(0, 0) != "1") return;
  reading.notice(
      "it holds one object, which is read as one row. If the records are inside it, save them as a list of objects, as "
      "pandas does with orient='records'.");
}

}  // namespace

sql::Relation read_json(const SourceReading& reading) {
  const JsonFiles files(reading);
  tell_if_wrapped(reading, files);
  const std::set<std::string> nesting = nesting_mixtures(reading, files);
  TextTable table{.from = files.from(reading.files),
                  .from_file = [&](size_t file) { return files.from({reading.files[file]}); },
                  .hints = {.has_own_numbers = true}};
  for (const sql::ColumnInfo& column : files.columns())
    table.columns.push_back(json_column(column, nesting.contains(column.name)));
  return type_table(reading, std::move(table), nullptr);
}

}  // namespace datacharter::source
