#include "record_file.hpp"

#include <nlohmann/json.hpp>

#include <span>
#include <sstream>

#include "datacharter/sniff/csv_reader.hpp"
#include "datacharter/sniff/text_stream.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/json.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::author {

namespace fs = std::filesystem;

namespace {

constexpr size_t k_max_megabytes = 64;
constexpr size_t k_sniffed_lines = 30;

/// The JSON parser does not tell where a record was, so each is looked for in the text, after the one before.
class LineFinder {
public:
  explicit LineFinder(std::string_view text) : m_rest(text) {}

  /// The line of the longest plain stretch of the record's values, which no quoting has changed.
  int line_of(const FileRecord& record) {
    constexpr size_t k_furthest = 50'000;
    std::string_view longest;
    for (const auto& [name, values] : record.fields) {
      const std::string_view value = values[0];
      const auto is_plain = [](char c) { return c >= ' ' && c != '"' && c != '\\'; };
      const std::string_view plain = value.substr(0, std::ranges::find_if_not(value, is_plain) - value.begin());
      if (plain.size() > longest.size()) longest = plain;
    }
    if (const size_t at = m_rest.substr(0, k_furthest).find(longest); at != std::string_view::npos)
      pass(at + longest.size());
    return m_line;
  }

private:
  void pass(size_t bytes) {
    m_line += static_cast<int>(std::ranges::count(m_rest.substr(0, bytes), '\n'));
    m_rest.remove_prefix(bytes);
  }

  std::string_view m_rest;
  int m_line = 1;
};

void add_value(FileRecord& record, const std::string& name, std::string_view value) {
  const std::string text = util::replace_all(value, "\u00A0", " ");
  if (!util::trim(text).empty()) record.fields[util::slug(name)].emplace_back(util::trim(text));
}

FileRecord record_of(const Json& object) {
  FileRecord record;
  for (const auto& [name, value] : object.items()) {
    if (value.is_object()) continue;
    // Iterating over a single value gives that value.
    for (const Json& item : value) {
      if (item.is_primitive() && !item.is_null()) add_value(record, name, util::as_text(item));
    }
  }
  return record;
}

Json json_list(const fs::path& path, const std::string& text) {
  Json document = util::parse_json(text);
  if (document.is_array()) return document;
  for (Json& value : document) {
    if (value.is_array() && !value.empty() && value[0].is_object()) return std::move(value);
  }
  if (document.is_object()) return Json::array({document});
  Json list = Json::array();
  const util::Strings lines = util::split(text, '\n');
  for (size_t i = 0; i < lines.size(); ++i) {
    if (util::trim(lines[i]).empty() || list.emplace_back(util::parse_json(lines[i])).is_object()) continue;
    const std::string excess = util::passed_json_limit(text);
    throw Error("{}{}: this {}. It should be a list of objects, or one object a line, with no comment or ``` fence.",
                path.string(), list.size() > 1 ? fmt::format(":{}", i + 1) : "",
                excess.empty() ? "is not valid JSON" : excess);
  }
  return list;
}

std::vector<FileRecord> read_json_records(const fs::path& path, const std::string& text) {
  std::vector<FileRecord> records;
  LineFinder finder(text);
  for (const Json& item : json_list(path, text)) {
    if (!item.is_object())
      throw Error("{}: item {} is not an object with named fields.", path.string(), records.size() + 1);
    FileRecord& record = records.emplace_back(record_of(item));
    record.where = {path.string(), finder.line_of(record)};
  }
  return records;
}

/// A reader that has just passed the header.
std::optional<sniff::CsvReader> find_header(const std::string& text,
                                            const std::function<bool(const util::Strings&)>& is_header) {
  std::optional<sniff::CsvReader> first;
  for (const char delimiter : {',', ';', '\t', '|'}) {
    sniff::CsvReader reader(text, delimiter);
    bool found = false;
    while (!found && reader.next() && reader.line() <= k_sniffed_lines)
      found = is_header(util::map(reader.fields(), util::slug));
    if (found && (!first || reader.line() < first->line())) first = std::move(reader);
  }
  return first;
}

std::vector<FileRecord> read_csv_records(const fs::path& path, sniff::CsvReader reader) {
  using enum sniff::CsvReader::Quoting;
  const util::Strings names = util::map(reader.fields(), util::slug);
  std::vector<FileRecord> records;
  while (reader.next()) {
    FileRecord record{.where = {path.string(), static_cast<int>(reader.line())},
                      .decimal_comma = reader.delimiter() == ';',
                      .has_stray_quote = reader.quoting() == stray};
    const std::span cells(reader.fields());
    const size_t named = std::min(names.size(), cells.size());
    const auto is_filled = [](std::string_view cell) { return !util::trim(cell).empty(); };
    if (reader.quoting() == unclosed || std::ranges::any_of(cells.subspan(named), is_filled)) {
      throw Error(record.where.say(fmt::format(
          "this row does not fit the header. Put quotes around a cell with '{}' or a line end in it, and write a quote "
          "inside as \"\".",
          reader.delimiter())));
    }
    for (size_t i = 0; i < named; ++i) {
      if (!names[i].empty()) add_value(record, names[i], cells[i]);
    }
    for (auto& [name, values] : record.fields) {
      values.erase(std::ranges::unique(values).begin(), values.end());
      if (values.size() > 1) record.in_conflict.insert(name);
    }
    if (!record.fields.empty()) records.push_back(std::move(record));
  }
  return records;
}

/// With "\n" line ends.
std::string decoded_text(const fs::path& path, const std::string& encoding) {
  std::string text;
  sniff::TextStream stream(std::make_unique<std::istringstream>(util::read_bytes(path, k_max_megabytes)), encoding);
  while (stream.read(text, size_t{1} << 16)) {
  }
  if (const size_t bad = util::first_invalid_utf8(text); bad != std::string::npos) {
    throw Error(
        "{}:{}: this is not {} text. Name its encoding, as in --encoding windows-1252 for Excel's CSV in the West, or "
        "utf-16 for its Unicode Text.",
        path.string(), sniff::line_ends_in(text.substr(0, bad)) + 1, encoding.empty() ? "UTF-8" : encoding);
  }
  return util::replace_all(util::replace_all(text, "\r\n", "\n"), "\r", "\n");
}

}  // namespace

std::vector<FileRecord> read_records(const fs::path& path, const std::string& encoding,
                                     const std::function<bool(const util::Strings&)>& is_header) {
  const std::string extension = util::lower(path.extension().string());
  if (util::is_one_of(extension, {".xlsx", ".xls", ".ods", ".numbers"}))
    throw Error("{}: save the sheet as CSV in UTF-8, and import that.", path.string());
  const std::string text = decoded_text(path, encoding);
  if (util::trim(text).starts_with('[') || util::trim(text).starts_with('{') ||
      util::is_one_of(extension, {".json", ".jsonl", ".ndjson"}))
    return read_json_records(path, text);
  auto reader = find_header(text, is_header);
  return reader ? read_csv_records(path, std::move(*reader)) : std::vector<FileRecord>();
}

}  // namespace datacharter::author
