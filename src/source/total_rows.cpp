#include "total_rows.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace datacharter::source {

namespace {

/// The SQL of the cells that tell a total from data.
struct TotalCells {
  util::Strings amounts;
  util::Strings labels;  ///< Of the columns that have a word such as Total somewhere.
  util::Strings others;  ///< Of all that are not amounts.
  util::Strings kept;    ///< Of the labels that the charter keeps as typed.
};

/// `form` with each cell for its {}, joined by the operator.
std::string for_each_cell(const util::Strings& cells, const std::string& form, const char* joint, const char* if_none) {
  if (cells.empty()) return if_none;
  return "(" +
         util::join(util::map(cells, [&](const auto& cell) { return util::replace_all(form, "{}", cell); }), joint) +
         ")";
}

/// A sheet adds up the exact values, and saves each rounded to its cents.
std::string equals_sum(const std::string& amount, const std::string& sum, const char* count) {
  return fmt::format("abs({1} - {0}) <= least(0.005 * {2}, 0.001 * abs({0})) + 1e-11 * abs({0})", amount, sum, count);
}

/// A row whose label has a total's word.
struct LabelledRow {
  std::string place;  ///< From 1.
  bool is_last = false;
  bool is_plain = false;  ///< Its label is a total's as a whole, and it has no other words and no date.
  bool adds_up = false;   ///< Each of its numbers is the sum of the other rows, and not all are zero.
  bool is_kept_as_typed = false;
};

/// The last row if it is plainly a total, or else the first that may be one.
std::optional<LabelledRow> find_labelled_row(ScanCache& scans, const std::string& from, const TotalCells& cells) {
  using namespace sniff::shape;
  constexpr Bits k_of_a_record =
      k_text | k_date | k_day_first | k_month_first | k_day_or_month | k_named_date | k_timestamp | k_zoned_timestamp;
  util::Strings names;
  util::Strings selected;
  util::Strings sums;
  util::Strings equals_rest;
  util::Strings equals_part;
  for (const auto& amount : cells.amounts) {
    const std::string name = names.emplace_back(fmt::format("amount{}", names.size()));
    selected.push_back(fmt::format("{}::DOUBLE AS {}", amount, name));
    sums.push_back(
        fmt::format("sum({0}) OVER () - {0} AS {0}_rest, sum(if(labelled, 0, {0})) OVER () AS {0}_data, "
                    "sum(if(labelled, 0, {0})) OVER (ORDER BY place) AS {0}_above",
                    name));
    equals_rest.push_back(equals_sum(name, name + "_rest", "size"));
    // A subtotal adds up the rows since the one before it, and a grand total leaves the subtotals out.
    const std::string group = fmt::format("({0}_above - lag({0}_above, 1, 0) OVER (ORDER BY place))", name);
    equals_part.push_back(fmt::format("if({} = 0, NULL, {} OR {} OR {} OR {})", name, equals_rest.back(),
                                      equals_sum(name, group, "size"), equals_sum(name, name + "_above", "size"),
                                      equals_sum(name, name + "_data", "size")));
  }
  const std::string has_word = fmt::format("coalesce(shape_of({{}}), 0) & {} <> 0", k_total_label);
  const std::string rows = fmt::format(
      "SELECT row_number() OVER () AS place, {} AS labelled, labelled AND {} AS whole, labelled AND {} AS bare, "
      "labelled AND {} AS kept, {} FROM {}",
      for_each_cell(cells.labels, has_word, " OR ", "false"),
      for_each_cell(cells.labels, "coalesce(is_total({}), 0) = 1", " OR ", "false"),
      for_each_cell(cells.others,
                    fmt::format("coalesce(shape_of({{}}), 0) & {} IN (0, {})", k_of_a_record | k_total_label,
                                k_text | k_total_label),
                    " AND ", "true"),
      for_each_cell(cells.kept, has_word, " OR ", "false"), util::join(selected), from);
  const std::string labelled = fmt::format(
      "SELECT *, count(*) OVER () AS size, max(if(coalesce({}) IS NULL, 0, place)) OVER () AS last_figure, {} FROM "
      "({}) QUALIFY labelled",
      util::join(names), util::join(sums), rows);
  const std::string judged = fmt::format(
      "SELECT *, coalesce(list_bool_and([{}]) AND {}, false) AS adds_up, [{}] AS parts FROM ({})",
      util::join(equals_rest), for_each_cell(names, "{} <> 0", " OR ", "false"), util::join(equals_part), labelled);
  const record::Table found = scans.query(fmt::format(
      "SELECT place, place = size, whole AND bare, adds_up, kept FROM ({}) WHERE size > 1 AND (list_bool_and(parts) OR "
      "(bare AND list_bool_or(parts)) OR (place >= last_figure AND (whole OR bare) AND coalesce({}) IS NOT NULL)) "
      "ORDER BY (place = size AND whole AND bare AND adds_up) DESC, place LIMIT 1",
      judged, util::join(names)));
  if (found.cells.empty()) return std::nullopt;
  const auto holds = [&](size_t column) { return found.text(0, column) == "true"; };
  return LabelledRow{found.text(0, 0), holds(1), holds(2), holds(3), holds(4)};
}

/// Empty for a total that is left out.
std::string why_kept(const LabelledRow& row) {
  if (!row.is_last) return "it is not the last";
  if (!row.adds_up) return "its numbers are not the sums of the other rows";
  if (!row.is_plain) return "it has other words too, or a date";
  return row.is_kept_as_typed ? "the charter keeps its label's column as typed" : "";
}

/// The place of a row that has only numbers, one of which is the sum of the two or more rows above. Empty if none has.
std::string find_unlabelled_sum(ScanCache& scans, const std::string& from, const TotalCells& cells) {
  constexpr size_t k_amounts_tried = 12;
  util::Strings selected;
  util::Strings tests;
  for (size_t i = 0; i < std::min(cells.amounts.size(), k_amounts_tried); ++i) {
    const std::string name = fmt::format("amount{}", i);
    selected.push_back(fmt::format("{}::DOUBLE AS {}", cells.amounts[i], name));
    const std::string last = fmt::format("arg_max({}, place)", name);
    tests.push_back(
        fmt::format("(arg_max(bare, place) FILTER ({0} IS NOT NULL) AND count({0}) > 2 AND {1} <> 0 AND {2})", name,
                    last, equals_sum(last, fmt::format("(sum({}) - {})", name, last), "count(*)")));
  }
  const record::Table found =
      scans.query(fmt::format("SELECT max(place) FILTER (bare) FROM (SELECT row_number() OVER () AS place, "
                              "trim(concat({})) = '' AS bare, {} FROM {}) "
                              "HAVING count_if(bare) * 2 < count(*) AND ({})",
                              util::join(cells.others), util::join(selected), from, util::join(tests, " OR ")));
  return found.cells.empty() ? "" : found.text(0, 0);
}

/// False when each row has a visible ASCII character in one of these cells. That spares most files a query.
bool may_have_bare_row(ScanCache& scans, const TextTable& table, const std::vector<size_t>& cells) {
  const auto search = [&] {
    for (const auto rows = table.open_rows(); rows->next();) {
      const auto is_filled = [&](size_t cell) {
        return std::ranges::any_of(rows->cell(cell).value_or(""), [](char c) { return c > ' ' && c <= '~'; });
      };
      if (std::ranges::none_of(cells, is_filled)) return "maybe";
    }
    return "no";
  };
  return !table.open_rows || scans.text(fmt::format("bare {} {}", table.from, fmt::join(cells, ",")), search) != "no";
}

/// Without a label to go by, every source would be read once more, which only a small one can afford.
bool is_small_source(const SourceReading& reading) {
  constexpr uintmax_t k_most_bytes = uintmax_t{2} << 20;
  constexpr size_t k_most_files = 24;
  if (reading.source.is_remote() || reading.files.size() > k_most_files) return false;
  uintmax_t bytes = 0;
  for (const auto& file : reading.files) bytes += std::filesystem::file_size(file);
  return bytes <= k_most_bytes;
}

}  // namespace

std::optional<std::string> without_total_rows(const SourceReading& reading, const TextTable& table,
                                              const std::vector<Typing>& typings) {
  TotalCells cells;
  std::vector<size_t> other_places;
  for (size_t i = 0; i < typings.size(); ++i) {
    const TextColumn& column = table.columns[i];
    if (util::is_one_of(typings[i].type, {"BIGINT", "UBIGINT", "DOUBLE"}) || typings[i].type.starts_with("DECIMAL")) {
      cells.amounts.push_back(typings[i].expression);
    } else if (typings[i].shapes != 0) {
      cells.others.push_back(column.expression);
      other_places.push_back(i);
    }
    if ((typings[i].shapes & sniff::shape::k_total_label) == 0) continue;
    cells.labels.push_back(column.expression);
    if (column.wanted_type == "VARCHAR") cells.kept.push_back(column.expression);
  }
  if (cells.amounts.empty() || cells.others.empty()) return std::nullopt;
  const bool seeks_sum = is_small_source(reading) && may_have_bare_row(reading.scans, table, other_places);
  if (cells.labels.empty() && !seeks_sum) return std::nullopt;

  const size_t files = reading.files.size();
  size_t left_out = 0;
  util::Strings selects;
  for (size_t file = 0; file < files; ++file) {
    const std::string from = table.from_file(file);
    const auto tell = [&](const std::string& place, const std::string& what) {
      reading.notice(fmt::format(
          "{}row {} of the data {}, so it is kept. If it is a total, delete it and any like it, or sums will count it.",
          files == 1 ? "" : fmt::format("in {}, ", std::filesystem::path(reading.files[file]).filename().string()),
          place, what));
    };
    const auto row = cells.labels.empty() ? std::nullopt : find_labelled_row(reading.scans, from, cells);
    const bool is_total = row && why_kept(*row).empty();
    selects.push_back(is_total ? fmt::format("(FROM {} LIMIT {} - 1)", from, row->place)
                               : fmt::format("(FROM {})", from));
    if (is_total) {
      ++left_out;
    } else if (row) {
      tell(row->place, "is labelled as a total, but " + why_kept(*row));
    } else if (const std::string place = seeks_sum ? find_unlabelled_sum(reading.scans, from, cells) : "";
               !place.empty()) {
      tell(place, "has the sum of the rows above it, but no label");
    }
  }
  if (left_out == 0) return std::nullopt;
  reading.notice(
      fmt::format("the last row{} is left out, since it is labelled as a total and equals the sums above it. If it is "
                  "data, list its "
                  "label's column in options: {{text_columns: [...]}}",
                  files == 1 ? "" : " of " + util::count_of(left_out, "file")));
  return fmt::format("({})", util::join(selects, " UNION ALL "));
}

}  // namespace datacharter::source
