#pragma once

#include <memory>
#include <span>

#include "datacharter/sniff/csv_layout.hpp"
#include "datacharter/source/column_typing.hpp"

namespace datacharter::source {

constexpr size_t k_longest_csv_record = 16'000'000;

/// One CSV file, read without DuckDB. No message quotes a value from it.
struct CsvFile {
  std::string path;
  std::shared_ptr<const std::string> fetched;  ///< Its bytes, if it is remote.
  std::string encoding;
  sniff::CsvLayout layout;
  std::vector<size_t> fields;  ///< Which of its fields each of the table's columns is.
};

sniff::CsvLayout read_csv_layout(const CsvFile& file, const workspace::FileOptions& options);

struct CsvScan {
  ScannedColumns columns;
  /// Whether it keeps to RFC 4180, in UTF-8 and with one kind of line end, so that DuckDB's reader gives the same rows.
  bool is_regular = true;
  bool has_blank_rows = false;

  void add(const CsvScan& more);
};

/// Checks every record, on all cores. Throws for the first that is not sound.
CsvScan scan_csv(const CsvFile& file, const util::Strings& null_values);

/// The rows of files that were scanned, without the blank ones.
std::unique_ptr<duck::RowReader> csv_rows(std::span<const CsvFile> files);

// What is wrong with a line, to follow its number.
std::string undecoded_advice(const std::string& encoding);
std::string ragged_advice(bool has_more, size_t width);
constexpr std::string_view k_quote_advice =
    R"(has a quote that is not closed, or text after one that is. Inside quotes, write " as "".)";
constexpr std::string_view k_length_advice = "is longer than the limit of 16 MB.";

}  // namespace datacharter::source
