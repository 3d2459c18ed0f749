#include "datacharter/sniff/csv_layout.hpp"

#include <map>
#include <set>
#include <span>

#include "datacharter/sniff/csv_reader.hpp"
#include "datacharter/sniff/value_shape.hpp"
#include "datacharter/util/error.hpp"

namespace datacharter::sniff {

namespace {

struct Record {
  util::Strings fields;
  int line = 0;

  size_t filled() const {
    return std::ranges::count_if(fields, [](const std::string& field) { return !util::trim(field).empty(); });
  }
};

std::vector<Record> split_records(std::string_view head, bool whole, char delimiter) {
  std::vector<Record> records;
  for (CsvReader reader(head, delimiter); records.size() < k_head_records && reader.next();) {
    if (!whole && !records.empty() && reader.quoting() == CsvReader::Quoting::unclosed) break;
    records.push_back({{reader.fields().begin(), reader.fields().end()}, static_cast<int>(reader.line())});
  }
  return records;
}

struct Split {
  char delimiter = ',';
  std::vector<Record> records;
  size_t width = 1;     ///< The commonest number of fields.
  size_t agreeing = 0;  ///< How many records have it.
};

Split split_by(std::string_view head, bool whole, char delimiter) {
  Split split{delimiter, split_records(head, whole, delimiter)};
  std::map<size_t, size_t> widths;
  for (const Record& record : split.records) {
    if (record.filled() > 0) ++widths[record.fields.size()];
  }
  for (const auto& [width, count] : widths) {
    if (count < split.agreeing) continue;
    split.width = width;
    split.agreeing = count;
  }
  return split;
}

Split best_split(std::string_view head, bool whole, const std::string& delimiter) {
  Split best = split_by(head, whole, delimiter.empty() ? ',' : delimiter[0]);
  if (!delimiter.empty()) return best;
  for (const char candidate : {';', '\t', '|'}) {
    Split split = split_by(head, whole, candidate);
    if (split.width == 1) continue;
    if (best.width == 1 || std::pair(split.agreeing, split.width) > std::pair(best.agreeing, best.width))
      best = std::move(split);
  }
  return best;
}

// A spreadsheet pads every row with empty fields to its widest, so only columns with something in them count.
size_t columns_in_use(const Split& split) {
  std::set<size_t> used;
  for (const Record& record : split.records) {
    for (size_t i = 0; i < std::min(split.width, record.fields.size()); ++i) {
      if (!util::trim(record.fields[i]).empty()) used.insert(i);
    }
  }
  return used.size();
}

bool could_be_header(const Record& record, size_t columns) {
  const bool only_index_unnamed = record.fields.size() == 2 && record.fields[0].empty() && record.filled() == 1;
  return record.filled() * 2 > columns || (columns == 2 && only_index_unnamed);
}

/// Whether the first of the rows is all words, over a column of numbers or dates.
bool starts_with_names(std::span<const Record> rows) {
  const auto shape_at = [](const Record& row, size_t i) {
    return i < row.fields.size() ? shape::of(row.fields[i]) & shape::k_shapes : shape::k_blank;
  };
  bool over_values = false;
  for (size_t i = 0; !rows.empty() && i < rows[0].fields.size(); ++i) {
    if (shape_at(rows[0], i) != shape::k_text) return false;
    shape::Bits below = 0;
    for (const Record& row : rows.subspan(1)) below |= shape_at(row, i) & ~(shape::k_blank | shape::k_missing_word);
    over_values = over_values || (rows.size() > 2 && below != 0 && (below & (shape::k_text | shape::k_filler)) == 0);
  }
  return over_values;
}

/// A name that is repeated gets the first number that makes it a new one.
void name_columns(const Record& header, CsvLayout& layout) {
  std::set<std::string> taken;
  for (const auto& field : header.fields) {
    std::string name = util::replace_all(util::trim(field), "\r\n", " ");
    std::ranges::replace_if(name, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    taken.insert(util::lower(layout.names.emplace_back(std::move(name))));
  }
  std::map<std::string, std::pair<std::string, int>> seen;
  for (std::string& name : layout.names) {
    auto& [first, number] = seen.try_emplace(util::lower(name), name, 0).first->second;
    if (name.empty() || ++number == 1) continue;
    while (!taken.insert(util::lower(fmt::format("{}_{}", name, number))).second) ++number;
    name = fmt::format("{}_{}", name, number);
    layout.repeats[name] = first;
  }
}

}  // namespace

CsvLayout find_csv_layout(std::string_view head, bool whole, const workspace::FileOptions& options) {
  const Split split = best_split(head, whole, options.delimiter);
  if (split.agreeing == 0) throw Error("the file is empty. It needs a line of column names.");
  if (options.header_line == 0) return {.delimiter = split.delimiter, .names = util::Strings(split.width)};

  const size_t columns = columns_in_use(split);
  const auto header = std::ranges::find_if(split.records, [&](const Record& record) {
    return options.header_line ? record.line == *options.header_line && record.filled() > 0
                               : could_be_header(record, columns);
  });
  if (header == split.records.end())
    throw Error("no line of column names was found. Give its number: options: {header_line: N}");
  if (!options.header_line && starts_with_names({header + 1, split.records.end()})) {
    throw Error("the header could be line {} or line {}. Say which: options: {{header_line: N}}", header->line,
                (header + 1)->line);
  }
  CsvLayout layout{
      .delimiter = split.delimiter,
      .records_before_data = static_cast<size_t>(header - split.records.begin()) + 1,
      .header_line = header->line,
      .has_title = !options.header_line &&
                   std::any_of(split.records.begin(), header, [](const Record& r) { return r.filled() > 0; }),
      .title_may_be_header = header != split.records.begin() && (header - 1)->filled() > 0 &&
                             !(header - 1)->fields[0].starts_with("sep=") &&
                             ((header - 1)->filled() > 1 || (header - 1)->fields.size() < split.width),
      .spaced = header->fields.size() > 1 && std::all_of(header->fields.begin() + 1, header->fields.end(),
                                                         [](const auto& name) { return name.starts_with(' '); }),
  };
  name_columns(*header, layout);
  return layout;
}

}  // namespace datacharter::sniff
