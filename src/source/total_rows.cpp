#include "total_rows.hpp"

#include <filesystem>

namespace datacharter::source {

namespace {

/// A file's last row that has a total's label.
struct LabelledRow {
  size_t place = 0;  ///< From 1; 0 when there is none.
  bool is_last = false;
  bool adds_up = false;  ///< It has a number, and each that it has is the sum of the other rows.
};

LabelledRow find_labelled_row(ScanCache& scans, const std::string& from, const util::Strings& labels,
                              const util::Strings& amounts) {
  util::Strings selected;
  util::Strings tests;
  for (const auto& amount : amounts) {
    const std::string name = fmt::format("amount{}", tests.size());
    selected.push_back(fmt::format("{}::DOUBLE AS {}", amount, name));
    const std::string total = fmt::format("arg_max_null({}, place) FILTER (labelled)", name);
    // A sheet adds up the exact values, and saves each rounded to its cents.
    tests.push_back(
        fmt::format("abs(sum({0}) - 2 * {1}) <= least(0.005 * count(*), 0.001 * abs({1})) + 1e-12 * "
                    "sum(abs({0}))",
                    name, total));
  }
  const record::Table found = scans.query(fmt::format(
      "SELECT coalesce(max(place) FILTER (labelled), 0), count(*), list_bool_and([{}]) FROM (SELECT "
      "row_number() OVER () AS place, ({}) & {} <> 0 AS labelled, {} FROM {})",
      util::join(tests), util::join(labels, " | "), sniff::shape::k_total_label, util::join(selected), from));
  const size_t rows = std::stoull(found.text(0, 1));
  if (rows < 2) return {};
  const size_t place = std::stoull(found.text(0, 0));
  return {place, place == rows, found.text(0, 2) == "true"};
}

}  // namespace

std::optional<std::string> without_total_rows(const SourceReading& reading, const TextTable& table,
                                              const std::vector<Typing>& typings) {
  util::Strings labels;
  util::Strings amounts;
  for (size_t i = 0; i < typings.size(); ++i) {
    if ((typings[i].shapes & sniff::shape::k_total_label) != 0)
      labels.push_back(fmt::format("shape_of({})", table.columns[i].expression));
    if (util::is_one_of(typings[i].type, {"BIGINT", "UBIGINT", "DOUBLE"}) || typings[i].type.starts_with("DECIMAL"))
      amounts.push_back(typings[i].expression);
  }
  if (labels.empty() || amounts.empty()) return std::nullopt;

  const size_t files = reading.files.size();
  size_t left_out = 0;
  util::Strings selects;
  for (size_t file = 0; file < files; ++file) {
    const std::string from = table.from_file(file);
    const LabelledRow row = find_labelled_row(reading.scans, from, labels, amounts);
    const bool is_total = row.is_last && row.adds_up;
    selects.push_back(is_total ? fmt::format("(FROM {} LIMIT {})", from, row.place - 1)
                               : fmt::format("(FROM {})", from));
    left_out += is_total ? 1 : 0;
    if (row.is_last == row.adds_up) continue;
    reading.notice(fmt::format(
        "{}row {} of the data is labelled as a total, but {}, so it is kept. If it is a total, delete it, or sums will "
        "count it.",
        files == 1 ? "" : fmt::format("in {}, ", std::filesystem::path(reading.files[file]).filename().string()),
        row.place, row.is_last ? "its numbers are not the sums of the other rows" : "it is not the last"));
  }
  if (left_out == 0) return std::nullopt;
  reading.notice(
      fmt::format("the last row{} is left out, since it is labelled as a total and equals the sums above it.",
                  files == 1 ? "" : " of " + util::count_of(left_out, "file")));
  return fmt::format("({})", util::join(selects, " UNION ALL "));
}

}  // namespace datacharter::source
