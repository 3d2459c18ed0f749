#include "datacharter/source/column_typing.hpp"

#include <optional>

#include "datacharter/sniff/personal_values.hpp"
#include "datacharter/sql/sql_text.hpp"

namespace datacharter::source {

namespace {

using namespace sniff::shape;

constexpr Bits k_whole = k_integer | k_long_integer | k_number_or_code;
constexpr Bits k_shows_point = k_point | k_exponent | k_grouped_point;
constexpr Bits k_unclear = k_point_or_group | k_comma_or_group;
constexpr Bits k_commas = k_comma | k_sure_comma;
constexpr Bits k_numeric = k_whole | k_wide | k_shows_point | k_commas | k_dotted_groups | k_unclear;
constexpr Bits k_spelt_dates = k_day_first | k_month_first | k_day_or_month;
constexpr Bits k_dates = k_date | k_spelt_dates | k_named_date | k_timestamp | k_zoned_timestamp;

constexpr Bits k_not_plain = k_missing_word | k_sure_comma | k_formatted | k_money | k_with_clock | k_short_year;

constexpr const char* k_keep_as_text = "list the column in options: {text_columns: [...]}";

bool any(Bits shapes, Bits wanted) {
  return (shapes & wanted) != 0;
}

bool only(Bits shapes, Bits allowed) {
  return any(shapes, k_shapes) && !any(shapes, k_shapes & ~allowed);
}

/// The shapes that a type must fit. Alone, NA may be Namibia.
Bits shapes_of_values(Bits shapes) {
  shapes &= ~k_blank;
  return shapes == k_missing_word ? k_text : shapes & ~k_missing_word;
}

/// The column's text, with NULL for what says nothing.
std::string present_value(const TextColumn& column, Bits shapes) {
  std::string value = any(shapes, k_blank) ? fmt::format("nullif(trim({}), '')", column.expression) : column.expression;
  if (!any(shapes, k_missing_word)) return value;
  static const std::string words = sql::quote_list({k_missing_words.begin(), k_missing_words.end()});
  return fmt::format("if(lower(trim({0})) IN {1}, NULL, {0})", value, words);
}

Typing cast_to(const std::string& value, const std::string& type) {
  return {type, fmt::format("CAST({} AS {})", value, type)};
}

/// `forms` have {} where the year goes. Short years come first, since %Y would take 26 for the year 26.
Typing spelt_date(const std::string& value, Bits shapes, const util::Strings& forms) {
  const bool has_clock = any(shapes, k_with_clock);
  util::Strings formats;
  for (const auto& year : any(shapes, k_short_year) ? util::Strings{"%y", "%Y"} : util::Strings{"%Y"}) {
    for (const auto& form : forms) {
      const std::string date = util::replace_all(form, "{}", year);
      for (const char* clock : {" %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"}) {
        if (has_clock) formats.push_back(date + clock);
      }
      formats.push_back(date);
    }
  }
  return cast_to(fmt::format("strptime({}, {})", value, sql::quote_list(formats)), has_clock ? "TIMESTAMP" : "DATE");
}

/// Digits, marks and a minus. The 0 in front is all the digits that "$ -" has.
std::string without_format(const std::string& value) {
  return fmt::format(
      R"((if(regexp_matches({0}, '[-−(].*\d|\d.*-'), '-0', '0') || regexp_replace({0}, '[^0-9.,]', '', 'g')))", value);
}

class ColumnTyper {
public:
  ColumnTyper(ScanCache& scans, const std::string& from, const TypingHints& hints, Bits file_shapes)
      : m_scans(scans), m_from(from), m_hints(hints), m_file_shapes(file_shapes) {}

  Typing type_of(const TextColumn& column, Bits all_shapes, bool fits_date_format) const {
    if (column.wanted_type == "VARCHAR") {
      return {.expression = column.own_type.empty() ? column.expression : column.own_expression + "::VARCHAR",
              .why_text = {"the charter says so"}};
    }
    const Bits shapes = shapes_of_values(all_shapes);
    const std::string value = present_value(column, all_shapes);
    std::optional<Typing> typing;
    if (!column.own_type.empty()) {
      typing = Typing{column.own_type, column.own_expression};
    } else if (fits_date_format) {
      const bool has_time = util::contains_any(m_hints.date_format, {"%H", "%-H", "%I", "%-I", "%X", "%T", "%c"});
      typing = cast_to(fmt::format("strptime(trim({}), {})", value, sql::quote_text(m_hints.date_format)),
                       has_time ? "TIMESTAMP" : "DATE");
    } else if (!m_hints.is_database || !any(all_shapes, k_not_plain)) {
      typing = by_values(column, value, shapes);
    }
    if (!column.wanted_type.empty()) typing = as_wanted(column, typing ? typing->expression : value);
    if (!typing) return {.expression = column.expression, .why_text = why_text(column, shapes)};
    typing->interpreted = all_shapes & (fits_date_format ? k_missing_word : k_not_plain);
    if (column.own_type.empty() && !fits_date_format) typing->assumed = assumed_of(column, shapes);
    return *typing;
  }

private:
  /// Of a column that got a type.
  Bits assumed_of(const TextColumn& column, Bits shapes) const {
    if (only(shapes, k_day_or_month)) return k_day_or_month;
    const bool in_doubt = any(shapes, k_point_or_group) && only(shapes, k_whole | k_point_or_group) &&
                          m_hints.decimal_mark.empty() && !any(m_file_shapes, k_shows_point | k_wide);
    return in_doubt && !may_hold_own_numbers(column, shapes) && decimal_mark(column, shapes) == '.' ? k_point_or_group
                                                                                                    : 0;
  }

  std::optional<Typing> by_values(const TextColumn& column, const std::string& value, Bits shapes) const {
    const bool is_wanted = !column.wanted_type.empty();
    if (shapes == k_boolean && !column.is_string) return cast_to(fmt::format("trim({})", value), "BOOLEAN");
    if (!only(shapes, k_numeric)) return as_date(value, shapes);
    // A string may be an id, but not one with a currency.
    if (!is_wanted && ((column.is_string && !any(shapes, k_money)) || only(shapes, k_number_or_code)))
      return std::nullopt;
    return as_number(column, value, shapes);
  }

  // CAST would round 1.6 to 2 and drop a time of day, so the values are compared before and after.
  Typing as_wanted(const TextColumn& column, const std::string& value) const {
    const std::string& type = column.wanted_type;
    const std::string wider =
        type == "DATE" ? "TIMESTAMP" : (type == "BIGINT" || type.starts_with("DECIMAL") ? "DOUBLE" : type);
    const std::string misfits =
        m_scans
            .query(fmt::format("SELECT count(v) FILTER ((TRY_CAST(TRY_CAST(v AS {0}) AS {1}) = TRY_CAST(v AS {1})) IS "
                               "NOT TRUE) FROM (SELECT {2} AS v FROM {3})",
                               type, wider, value, m_from))
            .text(0, 0);
    if (misfits == "0") return cast_to(value, type);
    throw Error(
        "column_types: {} of the values in '{}' cannot be {} without loss. List words for a missing value under "
        "null_values, or choose another type.",
        misfits, column.name, type);
  }

  std::optional<Typing> as_date(const std::string& value, Bits shapes) const {
    if (only(shapes, k_named_date)) {
      return spelt_date(fmt::format("translate(trim({}), '-,', ' ')", value), shapes,
                        {"%d %b {}", "%d %B {}", "%b %d {}", "%B %d {}"});
    }
    if (only(shapes, k_date)) return cast_to(value, "DATE");
    if (only(shapes, k_date | k_timestamp)) return cast_to(value, "TIMESTAMP");
    if (only(shapes, k_zoned_timestamp)) return cast_to(value, "TIMESTAMP WITH TIME ZONE");
    if (only(shapes, k_time)) return cast_to(value, "TIME");
    if (!only(shapes, k_spelt_dates)) return std::nullopt;
    const Bits order = (only(shapes, k_day_or_month) ? m_file_shapes : shapes) & (k_day_first | k_month_first);
    if (order != k_day_first && order != k_month_first) return std::nullopt;
    return spelt_date(fmt::format("translate(trim({}), '.-,', '//')", value), shapes,
                      {order == k_day_first ? "%d/%m/{}" : "%m/%d/{}"});
  }

  /// '.', ',' or, when nothing shows which, 0.
  char decimal_mark(const TextColumn& column, Bits shapes) const {
    if (may_hold_own_numbers(column, shapes) && !any(shapes, k_formatted) && only(shapes, k_whole | k_point_or_group))
      return '.';
    if (!m_hints.decimal_mark.empty()) return m_hints.decimal_mark[0];
    if (m_hints.commas_likely) {
      for (const Bits evidence : {shapes, m_file_shapes}) {
        const bool point = any(evidence, k_shows_point | k_wide);
        if (point != any(evidence, k_commas)) return point ? '.' : ',';
      }
      return 0;
    }
    if (any(shapes, k_sure_comma)) return ',';
    if (any(shapes, k_shows_point | k_wide)) return '.';
    if (any(m_file_shapes, k_sure_comma)) {
      // A program may have printed 1.125 beside a person's amounts.
      const bool may_be_point = any(shapes, k_point_or_group) && !any(shapes, k_money);
      return may_be_point || any(m_file_shapes, k_shows_point) ? 0 : ',';
    }
    if (any(shapes, k_comma_or_group))
      return any(m_file_shapes, k_grouped_point) || has_point_currency(shapes) ? '.' : 0;
    if (m_hints.is_database || !any(shapes, k_point_or_group)) return '.';
    // $ 1.250 is seldom a dollar and a quarter, nor is 1.250 beside 12,50.
    if (any(shapes, k_money)) return 0;
    return any(m_file_shapes, k_comma | k_dotted_groups) && !any(m_file_shapes, k_shows_point) ? 0 : '.';
  }

  bool may_hold_own_numbers(const TextColumn& column, Bits shapes) const {
    if (!m_hints.has_own_numbers || column.is_string || column.has_text_cells) return false;
    if (m_hints.is_database || !any(shapes, k_point_or_group)) return true;
    // No stored number is spelt with a 0 at the end of its decimals.
    const std::string padded = fmt::format(R"(SELECT bool_or(regexp_matches({}, '^-?[1-9]\d?\d?\.\d\d0$')) FROM {})",
                                           column.expression, m_from);
    return m_scans.query(padded).text(0, 0) != "true";
  }

  std::optional<Typing> as_number(const TextColumn& column, const std::string& value, Bits shapes) const {
    if (has_several_currencies(shapes) || (any(shapes, k_formatted) && any(shapes, k_exponent))) return std::nullopt;
    std::string plain = any(shapes, k_formatted) ? without_format(value) : value;
    if (only(shapes, k_whole)) return cast_to(plain, "BIGINT");
    const char mark = decimal_mark(column, shapes);
    if (mark == 0 && m_hints.commas_likely && only(shapes, k_whole | k_unclear)) {
      throw Error(
          "column '{}' has numbers written like {}, which could be thousands or decimals. Say which mark starts the "
          "decimals: options: {{decimal_mark: ','}} or '.'",
          column.name, any(shapes, k_point_or_group) ? "1.250" : "1,250");
    }
    Bits fractions = 0;
    if (mark == ',' && only(shapes, k_whole | k_commas | k_dotted_groups | k_unclear)) {
      // Stored numbers may stand among text cells, so only the charter can say that none does.
      const bool may_be_stored = m_hints.decimal_mark.empty() ? m_hints.has_own_numbers && !column.is_string
                                                              : may_hold_own_numbers(column, shapes);
      if (may_be_stored && any(shapes, k_point_or_group)) return std::nullopt;
      plain = fmt::format("replace(replace({}, '.', ''), ',', '.')", plain);
      fractions = k_commas | k_comma_or_group;
    } else if (mark == '.' && only(shapes, k_whole | k_wide | k_shows_point | k_unclear)) {
      if (any(shapes, k_grouped_point | k_comma_or_group)) plain = fmt::format("replace({}, ',', '')", plain);
      fractions = k_wide | k_shows_point | k_point_or_group;
    } else {
      return std::nullopt;
    }
    if (!any(shapes, fractions)) return cast_to(plain, "BIGINT");
    if (!any(shapes, k_long_integer | k_wide)) return cast_to(plain, "DOUBLE");
    return any(shapes, k_exponent) ? std::nullopt : as_decimal(plain);
  }

  std::optional<Typing> as_decimal(const std::string& value) const {
    const record::Table scale = m_scans.query(fmt::format(
        "SELECT max(len(parts[2])) AS scale FROM (SELECT split(trim({}, ' -') || '.', '.') AS parts FROM {}) "
        "HAVING scale + max(len(parts[1])) <= 38",
        value, m_from));
    if (scale.cells.empty()) return std::nullopt;
    return cast_to(value, fmt::format("DECIMAL(38,{})", std::stoi(scale.text(0, 0))));
  }

  TextReason why_text(const TextColumn& column, Bits shapes) const {
    if (m_hints.is_database)
      return {any(shapes, k_numeric | k_dates) ? "the values are not all of one plain type" : ""};
    if (only(shapes, k_spelt_dates) && !(any(shapes, k_day_first) && any(shapes, k_month_first))) {
      const std::string rest =
          std::string(any(shapes, k_short_year) ? "%y" : "%Y") + (any(shapes, k_with_clock) ? " %H:%M" : "");
      return {"the dates could be day first or month first",
              fmt::format("Set options: {{date_format: '%d/%m/{0}'}} or '%m/%d/{0}'", rest)};
    }
    if (only(shapes, k_dates))
      return {"the dates are not all written the same way", fmt::format("Write them alike, or {}", k_keep_as_text)};
    if (any(shapes, k_filler) && only(shapes & ~k_filler, k_numeric | k_dates)) {
      return {"some values are a dash or a filler such as ?, which could mean zero or missing",
              "If they mean missing, list them, as in options: {null_values: ['-']}"};
    }
    if (any(shapes, k_code)) return {"some values start with 0 or +, as codes do"};
    if (any(shapes, k_with_unit) && only(shapes, k_numeric | k_with_unit))
      return {"the numbers have a unit, such as % or kg", "Move the unit to the column's name"};
    if (only(shapes, k_numeric)) return why_numbers_are_text(column, shapes);
    return any(shapes, k_numeric | k_dates) ? stray_values(column, any(shapes, k_numeric)) : TextReason();
  }

  static TextReason why_numbers_are_text(const TextColumn& column, Bits shapes) {
    const std::string give_type = "If they are numbers, set options: {column_types: {NAME: double}}";
    if (has_several_currencies(shapes))
      return {"the amounts are in more than one currency", "Give the currency a column of its own"};
    if (column.is_string && !any(shapes, k_money)) return {"the numbers are written as strings", give_type};
    if (only(shapes, k_number_or_code))
      return {"values written like (555) or 612 345 678 could be codes or numbers", give_type};
    if (any(shapes, k_shows_point) && any(shapes, k_commas))
      return {"some numbers have a decimal point and others a comma",
              fmt::format("Write them alike, or {}", k_keep_as_text)};
    if (any(shapes, k_commas | k_unclear | k_dotted_groups)) {
      return {fmt::format("the {} could mark decimals or thousands",
                          any(shapes, k_commas | k_comma_or_group) ? "commas" : "points"),
              "Set options: {decimal_mark: ','} or '.'"};
    }
    return {"no one type of number holds all the values without loss", give_type};
  }

  /// A column that is mostly words was meant as text.
  TextReason stray_values(const TextColumn& column, bool among_numbers) const {
    const Bits usual = among_numbers ? k_numeric : k_dates;
    const record::Table found = m_scans.query(
        fmt::format("SELECT count_if(bits & {0} = 0) <= count_if(bits & {1} <> 0), min(place) FILTER (bits & {0} = 0) "
                    "FROM (SELECT row_number() OVER () AS place, shape_of({2}) AS bits FROM {3}) WHERE bits <> 0",
                    usual | k_blank | k_missing_word, usual, column.expression, m_from));
    const std::string seen = fmt::format("other text stands among the {}", among_numbers ? "numbers" : "dates");
    if (found.text(0, 0) != "true") return {seen};
    return {seen, "Mend it, or if it means missing, list it in options: {null_values: [...]}", found.text(0, 1)};
  }

  ScanCache& m_scans;
  const std::string& m_from;
  const TypingHints& m_hints;
  Bits m_file_shapes;  ///< Of the columns that hold only numbers or only dates.
};

/// One aggregate for each column, or "" for one that has no rows to go by.
util::Strings measure_columns(ScanCache& scans, const std::string& from, const util::Strings& aggregates) {
  if (aggregates.empty()) return {};
  const record::Table found = scans.query(fmt::format("SELECT {} FROM {}", util::join(aggregates), from));
  return util::map(found.cells, [](const record::Cell& cell) { return cell.value_or(""); });
}

}  // namespace

uint64_t scan_value(std::string_view value) {
  const Bits shape = sniff::shape::of(value);
  if (!any(shape, k_text | k_code | k_formatted) || any(shape, k_money)) return shape;
  return shape | (uint64_t{sniff::trait::unmistakable_in(value)} << k_bits_used);
}

void define_shape_function(duck::Connection& connection) {
  connection.define("shape_of", scan_value);
  connection.define("is_total", [](std::string_view value) { return uint64_t{is_whole_total_label(value)}; });
  connection.define("ids_in", [](std::string_view value) { return sniff::ids_in(value).pack(); });
}

ScannedColumns scan_columns(ScanCache& scans, const std::string& from, const std::vector<TextColumn>& columns) {
  const auto aggregate = [](const TextColumn& one) { return fmt::format("bit_or(shape_of({}))", one.expression); };
  ScannedColumns scanned;
  for (const auto& bits : measure_columns(scans, from, util::map(columns, aggregate)))
    scanned.push_back(bits.empty() ? 0 : std::stoull(bits));
  return scanned;
}

std::vector<Typing> choose_types(ScanCache& scans, const std::string& from, const std::vector<TextColumn>& columns,
                                 const ScannedColumns& scanned, const TypingHints& hints) {
  const auto shapes_at = [&](size_t i) { return scanned.at(i) & ((Bits{1} << k_bits_used) - 1); };
  Bits file_shapes = 0;
  util::Strings date_tests;
  for (size_t i = 0; i < columns.size(); ++i) {
    const Bits shapes = shapes_at(i);
    if (only(shapes_of_values(shapes), k_numeric | k_spelt_dates) && !(hints.is_database && any(shapes, k_not_plain)))
      file_shapes |= shapes;
    if (hints.date_format.empty()) continue;
    date_tests.push_back(fmt::format("bool_and(try_strptime(trim({0}), {1}) IS NOT NULL) FILTER ({0} IS NOT NULL)",
                                     present_value(columns[i], shapes), sql::quote_text(hints.date_format)));
  }
  const util::Strings fits = measure_columns(scans, from, date_tests);
  const ColumnTyper typer(scans, from, hints, file_shapes);
  std::vector<Typing> typings;
  typings.reserve(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    Typing& typing = typings.emplace_back(typer.type_of(columns[i], shapes_at(i), !fits.empty() && fits[i] == "true"));
    typing.shapes = shapes_at(i) & ~k_blank;
    typing.personal = sniff::trait::kind_of(static_cast<uint32_t>(scanned[i] >> k_bits_used));
  }
  return typings;
}

}  // namespace datacharter::source
