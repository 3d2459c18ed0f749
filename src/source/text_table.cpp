#include "datacharter/source/text_table.hpp"

#include "datacharter/sniff/value_shape.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/util/unicode.hpp"
#include "total_rows.hpp"

namespace datacharter::source {

namespace {

/// As in region,2025,2026.
bool are_successive_years(const util::Strings& names) {
  for (size_t i = 0; i < names.size(); ++i) {
    const auto year = util::parse_integer(names[i]);
    if (!year || *year < 1900 || *year > 2100 || (i > 0 && names[i - 1] != std::to_string(*year - 1))) return false;
  }
  return names.size() > 1;
}

// Taking a row of data for the header would drop it without a trace.
void check_header(const SourceReading& reading, const sniff::CsvLayout& layout, const std::vector<Typing>& typings) {
  size_t typed = 0;
  util::Strings like_their_values;
  for (size_t i = 0; i < typings.size(); ++i) {
    if (typings[i].type == "VARCHAR" || layout.names[i].empty()) continue;
    ++typed;
    if ((sniff::shape::of(layout.names[i]) &
         (sniff::shape::k_text | sniff::shape::k_missing_word | sniff::shape::k_filler)) == 0)
      like_their_values.push_back(layout.names[i]);
  }
  const bool has_address = std::ranges::any_of(
      layout.names, [](const auto& name) { return name.find('.', name.find('@', 1)) != std::string::npos; });
  const bool like_data = !like_their_values.empty() && (like_their_values.size() == typed || layout.has_title);
  if (like_data && !has_address && are_successive_years(like_their_values)) {
    return reading.notice(
        fmt::format("the years in line {} are read as column names. If they are data, set options: {{header_line: 0}}",
                    layout.header_line));
  }
  if (!like_data && !has_address && (!layout.title_may_be_header || typed > 0)) return;
  throw Error(
      "line {} could be column names or data. Give the header's line, or 0 for none: options: {{header_line: N}}",
      layout.header_line);
}

void apply_options(const workspace::FileOptions& options, std::vector<TextColumn>& columns) {
  for (TextColumn& column : columns) {
    if (options.null_values.empty()) break;
    const std::string test = fmt::format("trim({}) IN {}", column.expression, sql::quote_list(options.null_values));
    column.expression = fmt::format("if({}, NULL, {})", test, column.expression);
    if (!column.own_type.empty()) column.own_expression = fmt::format("if({}, NULL, {})", test, column.own_expression);
  }
  const auto named = [&](const char* option, const std::string& name) -> TextColumn& {
    const auto column =
        std::ranges::find_if(columns, [&](const TextColumn& one) { return util::same_name(one.name, name); });
    if (column == columns.end()) {
      throw Error("{}: there is no column '{}'. {}", option, name,
                  util::suggest(name, util::map(columns, &TextColumn::name)));
    }
    return *column;
  };
  for (const auto& name : options.text_columns) named("text_columns", name).wanted_type = "VARCHAR";
  for (const auto& [name, type] : options.column_types) named("column_types", name).wanted_type = type;
}

/// "column 'a'", or "columns 'a', 'b', 'c' and 7 more".
std::string column_phrase(util::Strings names) {
  constexpr size_t k_named = 5;
  const size_t count = names.size();
  names.resize(std::min(count, k_named));
  return fmt::format("column{} '{}'{}", count == 1 ? "" : "s", util::join(names, "', '"),
                     count > k_named ? fmt::format(" and {} more", util::with_commas(count - k_named)) : "");
}

/// One notice for each reading that the user may not expect, however many columns it bears on.
void tell_of_assumptions(const SourceReading& reading, const std::vector<TextColumn>& columns,
                         const std::vector<Typing>& typings) {
  constexpr const char* k_to_keep = "To keep a column as typed, list it in options: {text_columns: [...]}";
  for (const auto& [shapes, what, fix] :
       std::initializer_list<std::tuple<sniff::shape::Bits, const char*, const char*>>{
           {sniff::shape::k_missing_word, "words such as N/A, NaN or #DIV/0! are read as NULL", k_to_keep},
           {sniff::shape::k_money, "amounts are read as numbers, without their currency", k_to_keep},
           {sniff::shape::k_short_year, "the last two digits of a date are read as a year from 1969 to 2068",
            "If they are not, set options: {date_format: ...}"},
           {sniff::shape::k_point_or_group,
            "numbers written like 1.250 are read as decimals, though the point could mark thousands",
            "If it does, set options: {decimal_mark: ','}"},
           {sniff::shape::k_day_or_month,
            "the dates could be day first or month first, and take the order that another column shows", k_to_keep}}) {
    util::Strings names;
    for (size_t i = 0; i < columns.size(); ++i) {
      if (((typings[i].interpreted | typings[i].assumed) & shapes) != 0) names.push_back(columns[i].name);
    }
    if (!names.empty()) reading.notice(fmt::format("in {}, {}. {}", column_phrase(names), what, fix));
  }
}

void tell_of_text(const SourceReading& reading, const std::vector<TextColumn>& columns,
                  const std::vector<Typing>& typings) {
  std::map<std::string, std::pair<const TextReason*, util::Strings>> by_reason;
  for (size_t i = 0; i < columns.size(); ++i) {
    const TextReason& reason = typings[i].why_text;
    if (!reason.fix.empty())
      by_reason.try_emplace(reason.seen + reason.fix, &reason, util::Strings())
          .first->second.second.push_back(columns[i].name);
  }
  for (const auto& [key, group] : by_reason) {
    const auto& [reason, names] = group;
    const bool is_one = names.size() == 1;
    const std::string place = reason->row.empty() ? ""
                                                  : fmt::format(", first in row {} of {}", reason->row,
                                                                is_one ? "the data" : "'" + names[0] + "'");
    reading.notice(fmt::format("{} {} text: {}{}. {}", column_phrase(names), is_one ? "stays" : "stay", reason->seen,
                               place, util::replace_all(reason->fix, "NAME", names[0])));
  }
}

/// A spreadsheet counts days from 1900 in a cell that has lost its format, and pandas writes milliseconds from 1970.
void tell_of_numbered_dates(const SourceReading& reading, const std::string& from,
                            const std::vector<TextColumn>& columns, const std::vector<Typing>& typings) {
  static const util::Regex date_name(R"((^|-)(date|datum|fecha|day|timestamp)(-|$)|-(on|at)$)");
  util::Strings names;
  util::Strings tests;
  for (size_t i = 0; i < columns.size(); ++i) {
    const bool is_number = util::is_one_of(typings[i].type, {"BIGINT", "UBIGINT", "DOUBLE"});
    if (!is_number || !columns[i].wanted_type.empty() || !date_name.search(util::slug(columns[i].name))) continue;
    names.push_back(columns[i].name);
    tests.push_back(
        fmt::format("bool_and({0} BETWEEN 10000 AND 80000 OR {0} BETWEEN 1e11 AND 5e12)", typings[i].expression));
  }
  if (names.empty()) return;
  const record::Table found = reading.scans.query(fmt::format("SELECT {} FROM {}", util::join(tests), from));
  util::Strings numbered;
  for (size_t i = 0; i < names.size(); ++i) {
    if (found.text(0, i) == "true") numbered.push_back(names[i]);
  }
  if (numbered.empty()) return;
  reading.notice(fmt::format(
      "in {}, dates seem to be saved as counts of days or milliseconds, and are read as numbers. Save them as dates.",
      column_phrase(numbered)));
}

/// Whether two of a column's cells differ only in the zeros after their point.
bool has_merged_values(const record::Table& cells, size_t column) {
  std::map<std::string_view, size_t> lengths;  // By the cell without those zeros.
  for (size_t at = column; at < cells.cells.size(); at += cells.columns.size()) {
    const std::string_view cell = cells.cells[at] ? util::trim(*cells.cells[at]) : "";
    if (!util::has(cell, '.')) continue;
    const auto first = lengths.emplace(cell.substr(0, cell.find_last_not_of('0') + 1), cell.size()).first;
    if (first->second != cell.size()) return true;
  }
  return false;
}

/// Versions and codes such as 1.1 and 1.10. The first rows are enough to show them, and keep a large file quick to
/// load.
void tell_of_merged_values(const SourceReading& reading, const TextTable& table, const std::vector<Typing>& typings) {
  constexpr size_t k_cells_compared = 10'000;
  constexpr size_t k_longest_number = 400;
  using namespace sniff::shape;
  util::Strings names;
  util::Strings cells;
  DirectRows direct{table.open_rows};
  for (size_t i = 0; i < typings.size(); ++i) {
    const TextColumn& column = table.columns[i];
    if (typings[i].type != "DOUBLE" || !column.wanted_type.empty() || (typings[i].shapes & k_point) == 0 ||
        (typings[i].shapes & (k_formatted | k_grouped_point | k_exponent)) != 0)
      continue;
    names.push_back(column.name);
    cells.push_back(column.expression);
    direct.places[column.name] = i;
  }
  if (names.empty()) return;
  const size_t rows = std::max<size_t>(100, k_cells_compared / names.size());
  const std::string select = fmt::format("SELECT {} FROM {} LIMIT {}", util::join(cells), table.from, rows);
  const std::string merged = reading.scans.text("merged " + select, [&] {
    const record::Table head =
        direct.open ? direct.head(names, k_longest_number, {rows}).value() : reading.connection.query(select);
    util::Strings found;
    for (size_t i = 0; i < names.size(); ++i) {
      if (has_merged_values(head, i)) found.push_back(names[i]);
    }
    return found.empty() ? "" : column_phrase(found);
  });
  if (merged.empty()) return;
  reading.notice(fmt::format(
      "in {}, values that differ as 1.1 and 1.10 do are read as one number. If they are versions or codes, list the "
      "column in options: {{text_columns: [...]}}",
      merged));
}

void tell_of_repeats(const SourceReading& reading, const sniff::CsvLayout& layout) {
  reading.notes.repeats = layout.repeats;
  if (layout.repeats.empty()) return;
  reading.notice(fmt::format("the header repeats a name, so a number is added to it in {}.",
                             column_phrase(util::map(layout.repeats, [](const auto& pair) { return pair.first; }))));
}

}  // namespace

std::vector<TextColumn> sheet_columns(const sniff::CsvLayout& layout) {
  std::set<std::string> taken;
  for (const auto& name : layout.names) taken.insert(util::lower(name));
  std::vector<TextColumn> columns;
  for (std::string name : layout.names) {
    if (name.empty()) {
      name = fmt::format("column{}", columns.size());
      while (taken.contains(name)) name += '_';
    }
    columns.push_back({name, fmt::format("c{}", columns.size())});
  }
  return columns;
}

sql::Relation type_table(const SourceReading& reading, TextTable table, const sniff::CsvLayout* layout) {
  const workspace::FileOptions& options = reading.source.options;
  apply_options(options, table.columns);
  if (!options.null_values.empty()) table.open_rows = nullptr;
  table.hints.decimal_mark = options.decimal_mark;
  table.hints.date_format = options.date_format;
  const auto choose = [&] {
    if (!table.scanned) table.scanned = scan_columns(reading.scans, table.from, table.columns);
    return choose_types(reading.scans, table.from, table.columns, *table.scanned, table.hints);
  };
  std::vector<Typing> all_typings = choose();
  if (const auto from = without_total_rows(reading, table, all_typings)) {
    table.from = *from;
    table.scanned.reset();
    table.open_rows = nullptr;
    reading.notes.interpreted.emplace_back("without totals");
    all_typings = choose();
  }
  if (layout && !options.header_line) check_header(reading, *layout, all_typings);

  std::vector<TextColumn> columns;
  std::vector<Typing> typings;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (layout && layout->names[i].empty() && all_typings[i].shapes == 0) continue;
    columns.push_back(table.columns[i]);
    typings.push_back(all_typings[i]);
    if (typings.back().interpreted != 0) reading.notes.interpreted.push_back(columns.back().name);
  }
  if (layout) tell_of_repeats(reading, *layout);
  tell_of_assumptions(reading, columns, typings);
  tell_of_text(reading, columns, typings);
  tell_of_numbered_dates(reading, table.from, columns, typings);
  tell_of_merged_values(reading, table, all_typings);
  if (table.open_rows)
    reading.notes.direct_rows[reading.source.name] = direct_rows(table.open_rows, table.columns, all_typings);
  sql::Relation relation{.source = &reading.source, .table = reading.source.name};
  adopt_types(reading, relation, table.from, columns, typings);
  return relation;
}

void adopt_types(const SourceReading& reading, sql::Relation& relation, const std::string& from,
                 const std::vector<TextColumn>& columns, const std::vector<Typing>& typings) {
  util::Strings typed;
  for (size_t i = 0; i < columns.size(); ++i) {
    const Typing& typing = typings[i];
    relation.columns.push_back(
        {.name = columns[i].name, .type = typing.type, .collation = typing.collation, .personal = typing.personal});
    typed.push_back(fmt::format("{}{} AS {}", typing.expression, sql::collate_clause(typing.collation),
                                sql::quote_name(columns[i].name)));
    if (!typing.why_text.seen.empty())
      reading.notes.why_text[{relation.table, util::lower(columns[i].name)}] = typing.why_text.seen;
  }
  relation.raw = fmt::format("(SELECT {} FROM {})", util::join(typed), from);
}

DirectRows direct_rows(decltype(DirectRows::open) open, const std::vector<TextColumn>& columns,
                       const std::vector<Typing>& typings) {
  constexpr sniff::shape::Bits k_plain_digits = sniff::shape::k_integer | sniff::shape::k_long_integer;
  DirectRows rows{std::move(open)};
  for (size_t i = 0; i < columns.size(); ++i) {
    if (typings[i].type == "VARCHAR" || (typings[i].type == "BIGINT" && (typings[i].shapes & ~k_plain_digits) == 0))
      rows.places[columns[i].name] = i;
  }
  return rows;
}

std::string title_notice(const sniff::CsvLayout& layout) {
  return fmt::format("the header is taken from line {}, and the text above it is left out.", layout.header_line);
}

}  // namespace datacharter::source
