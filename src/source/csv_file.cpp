#include "csv_file.hpp"

#include <fstream>
#include <mutex>
#include <sstream>

#include "datacharter/sniff/csv_reader.hpp"
#include "datacharter/sniff/text_stream.hpp"
#include "datacharter/util/parallel.hpp"
#include "datacharter/util/resources.hpp"
#include "value_scanner.hpp"

namespace datacharter::source {

namespace {

using Quoting = sniff::CsvReader::Quoting;

constexpr size_t k_first_read = size_t{16} << 10;
constexpr size_t k_block_bytes = size_t{256} << 10;

sniff::TextStream open_text(const CsvFile& file) {
  if (file.fetched) return {std::make_unique<std::istringstream>(*file.fetched), file.encoding};
  return {std::make_unique<std::ifstream>(file.path, std::ios::binary), file.encoding};
}

/// A file's text below its header, in blocks of whole records.
class CsvBlocks {
public:
  explicit CsvBlocks(const CsvFile& file)
      : m_stream(open_text(file)), m_delimiter(file.layout.delimiter), m_to_skip(file.layout.records_before_data) {}

  /// False after the last. A record past the limit ends a block, cut short.
  bool next(std::string& block) {
    if (!m_has_more) return false;
    block.swap(m_rest);
    size_t length = 0;
    while (length == 0 && m_has_more && block.size() <= k_longest_csv_record) {
      m_has_more = m_stream.read(block, std::max(m_read_size, block.size()));
      m_read_size = std::min(m_read_size * 8, k_block_bytes);
      if (m_has_more) length = sniff::whole_records_in(block, m_delimiter);
    }
    m_has_more = m_has_more && length > 0;
    m_rest.assign(block, m_has_more ? length : block.size());
    block.resize(block.size() - m_rest.size());
    if (m_to_skip > 0) skip_header(block);
    return true;
  }

  size_t lines_skipped() const { return m_lines_skipped; }
  /// Of the header, if its quotes are exact.
  const std::string& header_end() const { return m_header_end; }

private:
  void skip_header(std::string& block) {
    sniff::CsvReader reader(block, m_delimiter);
    for (; m_to_skip > 0 && reader.next(); --m_to_skip)
      m_header_end = reader.quoting() == Quoting::exact ? reader.line_end() : "";
    m_lines_skipped += reader.lines_passed();
    block.erase(0, reader.bytes_passed());
  }

  sniff::TextStream m_stream;
  char m_delimiter;
  size_t m_to_skip;
  size_t m_read_size = k_first_read;  ///< Small at first, since most files are, and a sample needs little.
  size_t m_lines_skipped = 0;
  std::string m_header_end;
  std::string m_rest;
  bool m_has_more = true;
};

std::optional<std::string_view> csv_cell(const CsvFile& file, const sniff::CsvReader& record, size_t column) {
  if (file.fields[column] >= record.fields().size()) return std::nullopt;
  std::string_view cell = record.fields()[file.fields[column]];
  while (file.layout.spaced && cell.starts_with(' ')) cell.remove_prefix(1);
  return cell.empty() ? std::nullopt : std::optional(cell);
}

/// Scans one block after another, on one thread. It shares no cache line with another thread's.
class alignas(128) BlockScanner {
public:
  BlockScanner(const CsvFile& file, const util::Strings& null_values)
      : m_file(file), m_null_values(null_values), m_values(file.fields.size()) {
    const util::Strings& names = file.layout.names;
    m_fewest_fields = names.size();
    while (file.layout.header_line > 0 && m_fewest_fields > 0 && names[m_fewest_fields - 1].empty()) --m_fewest_fields;
  }

  std::string block;
  size_t lines = 0;   ///< Of the block, or up to its fault.
  std::string fault;  ///< Of its first record that has one.

  void scan(std::string_view line_end) {
    const size_t undecoded = sniff::first_undecoded(block);
    sniff::CsvReader record(block, m_file.layout.delimiter);
    for (size_t start = 0; record.next(); start = record.bytes_passed()) {
      const size_t bytes = record.bytes_passed() - start;
      const bool is_blank = record.is_blank();
      if (record.bytes_passed() > undecoded) return fail(record, undecoded_advice(m_file.encoding));
      if (record.quoting() >= Quoting::stray) return fail(record, k_quote_advice);
      if (bytes > k_longest_csv_record) return fail(record, k_length_advice);
      const size_t width = m_file.layout.names.size();
      const size_t count = record.fields().size();
      if (count != width && !is_blank && !fits_loosely(record))
        return fail(record, ragged_advice(count > width, width));
      // DuckDB passes over an empty line, and the SQL over a row of empty fields.
      const bool is_empty = bytes == record.line_end().size() + count - 1;
      m_is_regular = m_is_regular && record.quoting() == Quoting::exact &&
                     (record.line_end() == line_end || record.line_end().empty()) &&
                     (is_blank ? is_empty && (count == 1 || count == width) : count == width);
      m_has_blank_rows = m_has_blank_rows || is_blank;
      if (!is_blank) scan_cells(record);
    }
    lines = record.lines_passed();
  }

  CsvScan result() const { return {m_values.columns(), m_is_regular, m_has_blank_rows}; }

private:
  void fail(const sniff::CsvReader& record, std::string_view advice) {
    fault = advice;
    lines = record.line();
  }

  /// A spreadsheet pads some rows with empty fields, the header among them, and not others.
  bool fits_loosely(const sniff::CsvReader& record) const {
    const std::span fields(record.fields());
    return fields.size() >= m_fewest_fields &&
           std::ranges::all_of(fields.subspan(std::min(fields.size(), m_file.layout.names.size())),
                               &std::string_view::empty);
  }

  void scan_cells(const sniff::CsvReader& record) {
    for (size_t column = 0; column < m_file.fields.size(); ++column) {
      const auto cell = csv_cell(m_file, record, column);
      if (cell && (m_null_values.empty() || !util::has(m_null_values, without_spaces(*cell))))
        m_values.add(column, *cell);
    }
  }

  static std::string_view without_spaces(std::string_view cell) {
    cell.remove_prefix(std::min(cell.find_first_not_of(' '), cell.size()));
    return cell.substr(0, cell.find_last_not_of(' ') + 1);
  }

  const CsvFile& m_file;
  const util::Strings& m_null_values;
  ValueScanner m_values;
  size_t m_fewest_fields = 0;
  bool m_is_regular = true;
  bool m_has_blank_rows = false;
};

class CsvRows : public duck::RowReader {
public:
  explicit CsvRows(std::span<const CsvFile> files) : m_files(files) {}

  bool next() override {
    while (!m_files.empty()) {
      if (m_record && m_record->next()) {
        if (!m_record->is_blank()) return true;
      } else if (!m_blocks) {
        m_blocks.emplace(m_files[0]);
      } else if (m_blocks->next(m_block)) {
        m_record.emplace(m_block, m_files[0].layout.delimiter);
      } else {
        m_blocks.reset();
        m_files = m_files.subspan(1);
      }
    }
    return false;
  }

  std::optional<std::string_view> cell(size_t column) override {
    return column < m_files[0].fields.size() ? csv_cell(m_files[0], *m_record, column) : std::nullopt;
  }

private:
  std::span<const CsvFile> m_files;  ///< Those not yet read to their end.
  std::optional<CsvBlocks> m_blocks;
  std::string m_block;
  std::optional<sniff::CsvReader> m_record;
};

}  // namespace

sniff::CsvLayout read_csv_layout(const CsvFile& file, const workspace::FileOptions& options) {
  sniff::TextStream stream = open_text(file);
  std::string head;
  bool has_more = true;
  while (has_more && head.size() <= k_longest_csv_record && sniff::line_ends_in(head) <= sniff::k_head_records)
    has_more = stream.read(head, std::max(k_first_read, head.size()));
  if (has_more) head.resize(head.find_last_of("\r\n") + 1);
  if (has_more && head.empty()) throw Error("line 1 {}", k_length_advice);
  // UTF-16 without a byte-order mark is valid UTF-8, with a NUL beside each letter.
  const bool has_nul = util::has(std::string_view(head).substr(0, 2), '\0');
  if (const size_t bad = has_nul ? 0 : sniff::first_undecoded(head); bad != std::string::npos)
    throw Error("line {} {}", sniff::line_ends_in(head.substr(0, bad)) + 1, undecoded_advice(file.encoding));
  return sniff::find_csv_layout(head, !has_more, options);
}

void CsvScan::add(const CsvScan& more) {
  for (size_t i = 0; i < columns.size(); ++i) columns[i] |= more.columns.at(i);
  is_regular = is_regular && more.is_regular;
  has_blank_rows = has_blank_rows || more.has_blank_rows;
}

CsvScan scan_csv(const CsvFile& file, const util::Strings& null_values) {
  struct Scanned {
    size_t lines = 0;
    std::string fault;
  };
  CsvBlocks blocks(file);
  std::mutex reading;
  std::vector<Scanned> results;  // One for each block, in the file's order.
  bool has_fault = false;
  const bool is_one_block =
      (file.fetched ? file.fetched->size() : std::filesystem::file_size(file.path)) < k_block_bytes;
  std::vector<BlockScanner> scanners(is_one_block ? 1 : util::cores(), BlockScanner(file, null_values));
  util::in_parallel(scanners.size(), [&](size_t i) {
    BlockScanner& scanner = scanners[i];
    std::string line_end;
    for (std::unique_lock lock(reading); !has_fault && blocks.next(scanner.block);) {
      const size_t place = results.size();
      line_end = blocks.header_end();
      results.emplace_back();
      lock.unlock();
      util::throw_if_cancelled();
      scanner.scan(line_end);
      lock.lock();
      results[place] = {scanner.lines, scanner.fault};
      has_fault = has_fault || !scanner.fault.empty();
    }
  });
  for (size_t lines = blocks.lines_skipped(); const Scanned& block : results) {
    lines += block.lines;
    if (!block.fault.empty()) throw Error("line {} {}", lines, block.fault);
  }
  CsvScan scan{ScannedColumns(file.fields.size()), sniff::is_utf8(file.encoding) && file.layout.header_line == 1 &&
                                                       blocks.lines_skipped() == 1 &&
                                                       blocks.header_end().ends_with('\n')};
  for (const BlockScanner& scanner : scanners) scan.add(scanner.result());
  return scan;
}

std::unique_ptr<duck::RowReader> csv_rows(std::span<const CsvFile> files) {
  return std::make_unique<CsvRows>(files);
}

std::string undecoded_advice(const std::string& encoding) {
  if (!sniff::is_utf8(encoding))
    return fmt::format("is not in the encoding {}. Name the one that it was saved in.", encoding);
  return "is not UTF-8. Name its encoding, as in options: {encoding: windows-1252} for Excel's CSV in the West, or "
         "utf-16 for its Unicode Text.";
}

std::string ragged_advice(bool has_more, size_t width) {
  return fmt::format(
      "has {} fields than the {} of the header. Fix the line, quoting any value that holds the delimiter. If the "
      "header "
      "was mistaken, set options: {{header_line: N}}.",
      has_more ? "more" : "fewer", width);
}

}  // namespace datacharter::source
