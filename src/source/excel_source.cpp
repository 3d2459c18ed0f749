#include <zip.h>

#include <filesystem>
#include <map>

#include "datacharter/source/text_table.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::source {

namespace {

constexpr size_t k_widest_sheet = 2000;
constexpr size_t k_spare_columns = 8;

/// A, B, ... Z, AA.
std::string letters_of(size_t column) {
  return (column < 26 ? "" : letters_of((column / 26) - 1)) + static_cast<char>('A' + (column % 26));
}

/// The start of one of the XML files that a workbook is a zip of. DuckDB's reader does not tell all that is in them.
std::string part_of(const workspace::Source& source, const std::string& file, const char* name) {
  if (source.is_remote()) return "";
  const std::unique_ptr<zip_t, decltype(&zip_discard)> archive(zip_open(file.c_str(), ZIP_RDONLY, nullptr),
                                                               zip_discard);
  if (!archive) throw Error("it is not an .xlsx workbook. Save it as one, without a password.");
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> entry(zip_fopen(archive.get(), name, 0), zip_fclose);
  std::string head(size_t{1} << 16, '\0');
  head.resize(entry ? std::max<zip_int64_t>(0, zip_fread(entry.get(), head.data(), head.size())) : 0);
  return head;
}

void note_what_is_not_read(const SourceReading& reading) {
  const std::string book = part_of(reading.source, reading.files[0], "xl/workbook.xml");
  const auto first = util::Regex("<sheet [^>]*>").search(util::printable(book));
  if (reading.source.options.sheet.empty() && first &&
      util::contains_any((*first)[0], {R"(state="hidden")", R"(state="veryHidden")"}))
    reading.notice("its first sheet is read, though it is hidden. Choose one with options: {sheet: NAME}");
  else if (reading.source.options.sheet.empty() && book.find("<sheet ") != book.rfind("<sheet "))
    reading.notice(
        "only the first of its sheets is read. Choose one with options: {sheet: NAME}, in a source for each.");
  if (util::Regex(R"(formatCode="00+[\\ 0-]*")")
          .search(util::printable(part_of(reading.source, reading.files[0], "xl/styles.xml"))))
    reading.notice(
        "some cells show leading zeros that are only their format, and are read without them. If they are codes, store "
        "them as text.");
}

/// One file's sheet. DuckDB's own guesses take the first row for the header and the second for the types, and stop at
/// an empty row, so every cell is read as text from a given range.
class Sheet {
public:
  Sheet(const SourceReading& reading, const std::string& file)
      : m_reading(reading),
        m_file(file),
        // Workbooks from old Macs count their days from 1904.
        m_day_zero(util::contains_any(part_of(reading.source, file, "xl/workbook.xml"),
                                      {R"(date1904="1")", R"(date1904="true")"})
                       ? "1904-01-01"
                       : "1899-12-30"),
        m_layout(find_layout()),
        m_formats(cell_formats()) {}

  const sniff::CsvLayout& layout() const { return m_layout; }
  bool stores_numbers_as_text(size_t column) const { return m_formats.at(column) == "VARCHAR"; }

  /// Its rows, with dates and booleans spelt as a CSV file would have them.
  std::string select_text() const {
    util::Strings cells;
    util::Strings selected;
    for (size_t i = 0; i < m_formats.size(); ++i)
      selected.push_back(
          fmt::format("{} AS c{}", spelt(cells.emplace_back(sql::quote_name(letters_of(i))), m_formats[i]), i));
    return fmt::format("(SELECT {} FROM {} WHERE trim(concat({})) <> '')", util::join(selected), body(),
                       util::join(cells));
  }

private:
  std::string reader(const std::string& range, bool as_text) const {
    const std::string& sheet = m_reading.source.options.sheet;
    return fmt::format("read_xlsx({}, header = false, stop_at_empty = false, all_varchar = {}, range = '{}'{})",
                       sql::quote_text(m_reading.source.is_remote() ? m_file : sql::escape_glob(m_file)), as_text,
                       range, sheet.empty() ? "" : ", sheet = " + sql::quote_text(sheet));
  }

  /// The range starts at the header, since DuckDB finds no columns in one that has no rows.
  std::string body() const {
    const size_t header = m_layout.records_before_data;
    const std::string range = fmt::format("A{}:{}", std::max<size_t>(header, 1), letters_of(m_layout.names.size() - 1));
    return fmt::format("(FROM {} OFFSET {})", reader(range, true), header > 0 ? 1 : 0);
  }

  sniff::CsvLayout find_layout() const {
    const record::Table head = m_reading.connection.query(
        "FROM " + reader(fmt::format("A1:{}{}", letters_of(k_widest_sheet), sniff::k_head_records), true));
    size_t width = 0;
    for (size_t i = 0; i < head.cells.size(); ++i) {
      if (head.cells[i]) width = std::max(width, (i % head.columns.size()) + 1);
    }
    if (width == 0) throw Error("the sheet is empty. Name another with options: {sheet: NAME}");
    if (width > k_widest_sheet)
      throw Error("the sheet is wider than the limit of {}.", util::count_of(k_widest_sheet, "column"));
    util::Strings lines;
    for (size_t row = 0; row < head.row_count(); ++row) {
      util::Strings fields;
      // A line is a row, so that `header_line` counts rows.
      for (size_t i = 0; i < width; ++i)
        fields.push_back(sql::quote_name(util::replace_all(util::replace_all(head.text(row, i), "\r", ""), "\n", " ")));
      lines.push_back(util::join(fields, ","));
    }
    workspace::FileOptions options = m_reading.source.options;
    options.delimiter = ",";
    sniff::CsvLayout layout = sniff::find_csv_layout(util::join(lines, "\n"), true, options);
    // Room for a cell that stands further right, far down. Those that stay empty are dropped.
    layout.names.resize(width + k_spare_columns);
    return layout;
  }

  std::string format_at(const std::string& line, size_t column) const {
    const std::string row = fmt::format("A{0}:{1}{0}", std::stoi(line), letters_of(m_layout.names.size() - 1));
    return m_reading.scans.query("SELECT column_type FROM (DESCRIBE FROM " + reader(row, false) + ")").text(column, 0);
  }

  /// A date is a number with a format, and DuckDB tells the formats of one row at a time. So each column's first number
  /// is looked at, and its least and its greatest too where only one of them could be a date.
  std::vector<std::string> cell_formats() const {
    const std::string n = "TRY_CAST(COLUMNS(* EXCLUDE line) AS DOUBLE)";
    const record::Table found = m_reading.scans.query(
        fmt::format("SELECT min(line) FILTER ({0} IS NOT NULL), arg_min(line, {0}), arg_max(line, {0}), min({0}) < "
                    "10000 AND max({0}) BETWEEN 10000 AND 80000, max({0}) >= 1 "
                    "FROM (SELECT row_number() OVER () + {1} AS line, * FROM {2})",
                    n, m_layout.records_before_data, body()));
    std::vector<std::string> formats(m_layout.names.size());
    for (size_t i = 0; i < formats.size(); ++i) {
      const auto measure = [&](size_t which) { return found.text(0, (which * formats.size()) + i); };
      if (measure(0).empty()) continue;
      formats[i] = format_at(measure(0), i);
      if (formats[i] == "TIME" && measure(4) == "true") {
        m_reading.notice(fmt::format("column '{}' has times of 24 hours or more, so it is read as a number of days.",
                                     m_layout.names[i]));
        formats[i] = "DOUBLE";
      } else if (measure(3) == "true" && is_date(format_at(measure(1), i)) != is_date(format_at(measure(2), i))) {
        throw Error("column {} mixes dates with plain numbers, as in rows {} and {}. Clear or mend the odd cells.",
                    letters_of(i), measure(1), measure(2));
      }
    }
    return formats;
  }

  static bool is_date(const std::string& format) { return format == "DATE" || format == "TIMESTAMP"; }

  std::string spelt(const std::string& cell, const std::string& format) const {
    if (format == "BOOLEAN")
      return fmt::format("CASE {0} WHEN '1' THEN 'true' WHEN '0' THEN 'false' ELSE {0} END", cell);
    if (!util::is_one_of(format, {"DATE", "TIMESTAMP", "TIME"})) return cell;
    const std::string days = fmt::format("TRY_CAST({} AS DOUBLE)", cell);
    const std::string moment =
        fmt::format("(TIMESTAMP '{}' + to_milliseconds(round({} * 86400000)))", m_day_zero, days);
    if (format == "TIME") return fmt::format("coalesce({}::TIME::VARCHAR, {})", moment, cell);
    return fmt::format("coalesce(regexp_replace({}::VARCHAR, '{}', ''), {})", moment,
                       format == "DATE" ? " 00:00:00$" : "^", cell);
  }

  const SourceReading& m_reading;
  const std::string& m_file;
  std::string m_day_zero;
  sniff::CsvLayout m_layout;
  std::vector<std::string> m_formats;
};

}  // namespace

sql::Relation read_excel(const SourceReading& reading) {
  std::optional<sniff::CsvLayout> first;
  std::vector<TextColumn> columns;
  util::Strings selects;
  for (const auto& file : reading.files) {
    const Sheet sheet(reading, file);
    if (!first) columns = sheet_columns(first.emplace(sheet.layout()));
    if (!std::ranges::equal(first->names, sheet.layout().names, util::same_name)) {
      throw Error(
          "in {}, the columns are not those of the source's first file, in their order. Give it a source of its own.",
          std::filesystem::path(file).filename().string());
    }
    selects.push_back(sheet.select_text());
    for (size_t i = 0; i < columns.size(); ++i) columns[i].has_text_cells |= sheet.stores_numbers_as_text(i);
  }
  note_what_is_not_read(reading);
  if (first->has_title) reading.notice(title_notice(*first));
  return type_table(reading,
                    {.columns = std::move(columns),
                     .from = fmt::format("({})", util::join(selects, " UNION ALL ")),
                     .from_file = [&](size_t file) { return selects[file]; },
                     .hints = {.has_own_numbers = true}},
                    &*first);
}

}  // namespace datacharter::source
