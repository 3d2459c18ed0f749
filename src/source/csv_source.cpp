#include <nlohmann/json.hpp>

#include <charconv>
#include <filesystem>

#include "csv_file.hpp"
#include "datacharter/sniff/text_stream.hpp"
#include "datacharter/source/text_table.hpp"
#include "datacharter/sql/sql_text.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/util/json.hpp"
#include "datacharter/util/regex.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::source {

namespace {

constexpr uintmax_t k_most_fetched = uintmax_t{64} << 20;

/// DuckDB's reader with its sniffer off: every field is text, and nothing is guessed.
std::string reader(const util::Strings& files, size_t width, const std::string& encoding, const std::string& dialect) {
  util::Strings columns;
  for (size_t i = 0; i < width; ++i) columns.push_back(fmt::format("f{}: 'VARCHAR'", i));
  return fmt::format(
      "read_csv({}, auto_detect = false, header = false, hive_partitioning = false, max_line_size = {}, "
      "buffer_size = {}, encoding = {}, columns = {{{}}}, {})",
      file_list(files), k_longest_csv_record, 2 * k_longest_csv_record,
      sql::quote_text(sniff::is_utf8(encoding) ? "utf-8" : encoding), util::join(columns), dialect);
}

/// The rows of files that are laid out like `first`, in columns called c0, c1 and so on.
std::string select_text(const CsvFile& first, const util::Strings& paths, bool has_blank_rows) {
  util::Strings fields;
  util::Strings selected;
  for (const size_t place : first.fields) {
    std::string& field = fields.emplace_back(fmt::format("f{}", place));
    if (first.layout.spaced) field = fmt::format("nullif(ltrim({}, ' '), '')", field);
    selected.push_back(fmt::format("{} AS c{}", field, selected.size()));
  }
  const std::string dialect =
      fmt::format(R"(delim = {}, quote = '"', escape = '"', skip = {})", sql::quote_text({&first.layout.delimiter, 1}),
                  first.layout.records_before_data);
  // The condition would add a seventh to the time of a load.
  return fmt::format("SELECT {} FROM {}{}", util::join(selected),
                     reader(paths, first.fields.size(), first.encoding, dialect),
                     has_blank_rows ? fmt::format(" WHERE coalesce({}) IS NOT NULL", util::join(fields)) : "");
}

std::string read_by_duckdb(std::span<const CsvFile> files, bool has_blank_rows) {
  std::vector<std::pair<const CsvFile*, util::Strings>> batches;
  for (const CsvFile& file : files) {
    auto batch = std::ranges::find_if(batches, [&](const auto& one) { return one.first->layout == file.layout; });
    if (batch == batches.end()) batch = batches.emplace(batches.end(), &file, util::Strings());
    batch->second.push_back(file.path);
  }
  const auto select = [&](const auto& batch) { return select_text(*batch.first, batch.second, has_blank_rows); };
  return fmt::format("({})", util::join(util::map(batches, select), " UNION ALL "));
}

/// Which of a file's own columns each of the table's is.
std::vector<size_t> match_columns(const util::Strings& own, const util::Strings& names) {
  const bool same_order = std::ranges::equal(own, names, util::same_name);
  std::map<std::string, size_t> places;
  for (size_t i = 0; i < own.size() && !same_order; ++i) places[util::lower(own[i])] = i;
  places.erase("");
  std::vector<size_t> fields;
  for (const auto& name : names) {
    const auto named = places.find(util::lower(name));
    if (own.size() != names.size() || (!same_order && named == places.end()))
      throw Error("its columns are not those of the source's first file. Give it a source of its own.");
    fields.push_back(same_order ? fields.size() : named->second);
  }
  return fields;
}

auto members_of(auto& layout) {
  return std::tie(layout.delimiter, layout.records_before_data, layout.header_line, layout.has_title,
                  layout.title_may_be_header, layout.spaced, layout.names, layout.repeats);
}

std::string bytes_of_hex(std::string_view hex) {
  std::string bytes(hex.size() / 2, '\0');
  for (size_t i = 0; i < bytes.size(); ++i) {
    uint8_t byte = 0;
    std::from_chars(hex.data() + (2 * i), hex.data() + (2 * i) + 2, byte, 16);
    bytes[i] = static_cast<char>(byte);
  }
  return bytes;
}

/// DuckDB's message quotes the whole raw line, masked values and all, so only its facts are passed on.
std::string explain(const std::string& message, const std::string& encoding) {
  const auto line = util::Regex(R"(CSV Error on Line: (\d+))").search(util::printable(message.substr(0, 100)));
  const std::string where = line ? fmt::format("line {} ", (*line)[1]) : "it ";
  if (util::contains_any(message, {"not latin-1 encoded", "not utf-16 encoded", "not utf-8 encoded"}))
    return where + (sniff::is_utf8(encoding) ? "is not UTF-8" : "is not in the encoding given") + ". Save it as UTF-8.";
  if (const size_t at = message.rfind("Expected Number of Columns"); at != std::string::npos) {
    const auto counts = util::Regex(R"((\d+) Found: (\d+))").search(util::printable(message.substr(at, 60)));
    if (counts)
      return where + ragged_advice(std::stoi((*counts)[2]) > std::stoi((*counts)[1]), std::stoul((*counts)[1]));
  }
  if (util::contains(message, "unterminated quote")) return where + std::string(k_quote_advice);
  if (util::contains(message, "Maximum line size")) return where + std::string(k_length_advice);
  if (util::contains(message, "invalid state"))
    return "its lines do not all end the same way, or it has a stray quote. Save it again as CSV.";
  return message.substr(0, message.find('\n'));
}

class CsvSource {
public:
  explicit CsvSource(const SourceReading& reading) : m_reading(reading), m_options(reading.source.options) {}

  sql::Relation read() {
    try {
      return describe();
    } catch (const duck::SqlError& error) {
      const auto blamed = std::ranges::find_if(m_reading.files, [&](const auto& file) {
        return util::contains(error.what(), fmt::format("file = {}\n", file));
      });
      if (blamed != m_reading.files.end()) m_blamed = *blamed;
      throw Error(in_file(explain(error.what(), m_options.encoding)));
    } catch (const Error& error) {
      throw Error(in_file(error.what()));
    }
  }

private:
  sql::Relation describe() {
    const bool is_remote = m_reading.source.is_remote();
    const uintmax_t bytes = total_bytes();
    m_is_streamed = (is_remote && bytes > k_most_fetched) || std::ranges::any_of(m_reading.files, is_compressed);
    for (const auto& path : m_reading.files) add_file(path);
    const std::span<const CsvFile> files(*m_files);
    TextTable table{.columns = sheet_columns(files[0].layout)};
    const CsvScan scan = m_is_streamed ? CsvScan{.has_blank_rows = true} : scan_files(table.columns.size());
    if (!m_is_streamed) table.scanned = scan.columns;
    m_blamed.clear();
    // DuckDB's reader uses every core, but takes longer to start than ours takes to read a small file.
    if (m_is_streamed || (scan.is_regular && !is_remote && bytes >= k_large_source_bytes)) {
      table.from = read_by_duckdb(files, scan.has_blank_rows);
      table.from_file = [&](size_t file) { return read_by_duckdb(files.subspan(file, 1), scan.has_blank_rows); };
    } else {
      const std::string function = define_rows();
      table.from = fmt::format("{}('', {}::USMALLINT)", function, table.columns.size());
      table.from_file = [&, function](size_t file) {
        return fmt::format("{}('{}', {}::USMALLINT)", function, file, files[0].fields.size());
      };
    }
    if (!m_is_streamed) table.open_rows = [all = m_files] { return csv_rows(*all); };
    table.hints.commas_likely =
        std::ranges::any_of(files, [](const CsvFile& one) { return one.layout.delimiter == ';'; });
    return type_table(m_reading, std::move(table), &files[0].layout);
  }

  std::string in_file(const std::string& message) const {
    if (m_reading.files.size() == 1 || m_blamed.empty()) return message;
    return fmt::format("in {}, {}", std::filesystem::path(m_blamed).filename().string(), message);
  }

  uintmax_t total_bytes() const {
    if (m_reading.source.is_remote()) {
      return std::stoull(
          m_reading.connection.column(fmt::format("SELECT sum(size) FROM read_blob({})", m_reading.file_list())).at(0));
    }
    uintmax_t bytes = 0;
    for (const auto& path : m_reading.files) bytes += std::filesystem::file_size(path);
    return bytes;
  }

  /// All but the files' content that decides which rows they have.
  std::string reading_key(const std::string& path) const {
    return util::hash({m_reading.source.name, path, m_options.encoding, m_options.delimiter,
                       std::to_string(m_options.header_line.value_or(-1))});
  }

  void add_file(const std::string& path) {
    m_blamed = path;
    CsvFile file{.path = path, .encoding = m_options.encoding};
    if (m_reading.source.is_remote() && !m_is_streamed) {
      const std::string content = fmt::format("SELECT hex(content) FROM read_blob({})", sql::quote_text(path));
      file.fetched = std::make_shared<std::string>(bytes_of_hex(m_reading.connection.query(content).text(0, 0)));
    }
    const Json found = Json::parse(m_reading.scans.text("layout " + reading_key(path), [&] {
      const sniff::CsvLayout layout = m_is_streamed ? streamed_layout(path) : read_csv_layout(file, m_options);
      return util::dump(members_of(layout));
    }));
    std::apply([&, place = 0](auto&... members) mutable { (found.at(place++).get_to(members), ...); },
               members_of(file.layout));
    check_width(file.layout.names.size());
    file.fields = match_columns(file.layout.names, (m_files->empty() ? file : m_files->front()).layout.names);
    if (file.layout.has_title && !util::has(m_title_lines, file.layout.header_line)) {
      m_title_lines.push_back(file.layout.header_line);
      m_reading.notice(in_file(title_notice(file.layout)));
    }
    m_files->push_back(std::move(file));
  }

  sniff::CsvLayout streamed_layout(const std::string& path) const {
    if (!sniff::is_utf8(m_options.encoding) && !util::is_one_of(m_options.encoding, {"utf-16", "latin-1"}))
      throw Error(
          "a compressed file, or a remote one of over 64 MB, can be read only as utf-8, utf-16 or latin-1. Use an "
          "unpacked local copy.");
    const std::string whole_lines = R"(delim = '\0', quote = '', escape = '', strict_mode = false, parallel = false)";
    const util::Strings lines = m_reading.connection.column(
        fmt::format("FROM {} LIMIT {}", reader({path}, 1, m_options.encoding, whole_lines), sniff::k_head_records));
    return sniff::find_csv_layout(util::join(lines, "\n"), lines.size() < sniff::k_head_records, m_options);
  }

  /// Of all the files together.
  CsvScan scan_files(size_t width) {
    CsvScan all{ScannedColumns(width)};
    for (const CsvFile& file : *m_files) {
      m_blamed = file.path;
      const std::string key = fmt::format("scan {} {}", reading_key(file.path), util::hash(m_options.null_values));
      const Json found = Json::parse(m_reading.scans.text(key, [&] {
        const CsvScan scan = scan_csv(file, m_options.null_values);
        return util::dump(std::tie(scan.columns, scan.is_regular, scan.has_blank_rows));
      }));
      all.add({found.at(0).get<ScannedColumns>(), found.at(1).get<bool>(), found.at(2).get<bool>()});
    }
    return all;
  }

  /// A table function whose argument is a file's number, or '' for all. Its name is in the key of all that is cached
  /// of the rows, and sql::reads_files knows it for a reader of files.
  std::string define_rows() const {
    const std::string function = "read_rows_" + reading_key("");
    m_reading.connection.define_rows(function, [files = m_files](const std::string& number) {
      const std::span<const CsvFile> all(*files);
      return csv_rows(number.empty() ? all : std::span(&files->at(std::stoul(number)), 1));
    });
    return function;
  }

  const SourceReading& m_reading;
  const workspace::FileOptions& m_options;
  std::shared_ptr<std::vector<CsvFile>> m_files = std::make_shared<std::vector<CsvFile>>();
  bool m_is_streamed = false;  ///< Compressed, or too large to fetch, so that DuckDB alone reads it.
  std::vector<int> m_title_lines;
  std::string m_blamed;  ///< The file to blame for an error.
};

}  // namespace

sql::Relation read_csv(const SourceReading& reading) {
  return CsvSource(reading).read();
}

}  // namespace datacharter::source
