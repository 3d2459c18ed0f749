#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace datacharter::sniff {

/// Parts CSV text into records as Python's default reader does, except that spaces may stand around a quoted field.
/// DuckDB's reader refuses mixed line ends and stray quotes, or else drops the fields of a row that is too long.
class CsvReader {
public:
  enum class Quoting : uint8_t {
    exact,
    padded,  ///< Spaces stand outside a field's quotes.
    stray,   ///< Text follows the quote that closed a field, and is taken as part of it.
    unclosed
  };

  CsvReader(std::string_view text, char delimiter) : m_text(text), m_delimiter(delimiter) {}

  /// False after the last record. An empty line is a record of one empty field.
  bool next();

  char delimiter() const { return m_delimiter; }
  /// They last until the next record.
  const std::vector<std::string_view>& fields() const { return m_fields; }
  /// Whether no field has more than white space.
  bool is_blank() const;
  /// The worst of its fields'.
  Quoting quoting() const { return m_quoting; }
  /// Empty when the text ends first.
  std::string_view line_end() const { return m_line_end; }
  /// Where the record starts, from 1.
  size_t line() const { return m_line; }
  size_t lines_passed() const { return m_lines_passed; }
  size_t bytes_passed() const { return m_at; }

private:
  std::string_view take_plain();
  std::string_view take_quoted(size_t quote);

  std::string_view m_text;
  char m_delimiter;
  size_t m_at = 0;
  size_t m_line = 0;
  size_t m_lines_passed = 0;
  Quoting m_quoting = Quoting::exact;
  std::string_view m_line_end;
  std::vector<std::string_view> m_fields;
  std::deque<std::string> m_rewritten;  ///< The fields that are not a plain stretch of the text.
};

/// The length of the records in a file's text that no more of it could change.
size_t whole_records_in(std::string_view text, char delimiter);

/// A CR, an LF and the two together each end one line.
size_t line_ends_in(std::string_view text);

}  // namespace datacharter::sniff
