#include "datacharter/sniff/csv_reader.hpp"

#include "datacharter/util/text.hpp"

namespace datacharter::sniff {

bool CsvReader::next() {
  if (m_at == m_text.size()) return false;
  m_fields.clear();
  if (!m_rewritten.empty()) m_rewritten.clear();
  m_line = m_lines_passed + 1;
  m_quoting = Quoting::exact;
  for (;; ++m_at) {
    size_t first = m_at;
    while (first < m_text.size() && m_text[first] == ' ' && m_delimiter != ' ') ++first;
    m_fields.push_back(first < m_text.size() && m_text[first] == '"' ? take_quoted(first) : take_plain());
    if (m_at == m_text.size() || m_text[m_at] != m_delimiter) break;
  }
  m_line_end = m_text.substr(m_at, m_text.substr(m_at).starts_with("\r\n") ? 2 : 1);
  m_at += m_line_end.size();
  ++m_lines_passed;
  return true;
}

std::string_view CsvReader::take_plain() {
  const size_t start = m_at;
  size_t end = start;
  while (end < m_text.size() && m_text[end] != m_delimiter && m_text[end] != '\n' && m_text[end] != '\r') ++end;
  m_at = end;
  return m_text.substr(start, end - start);
}

std::string_view CsvReader::take_quoted(size_t quote) {
  if (quote > m_at) m_quoting = std::max(m_quoting, Quoting::padded);
  bool has_doubled = false;
  size_t close = m_text.find('"', quote + 1);
  for (; close != std::string_view::npos && m_text.substr(close).starts_with("\"\""); has_doubled = true)
    close = m_text.find('"', close + 2);
  if (close == std::string_view::npos) {
    m_quoting = Quoting::unclosed;
    m_at = m_text.size();
    return m_text.substr(quote + 1);
  }
  const std::string_view inside = m_text.substr(quote + 1, close - quote - 1);
  m_lines_passed += line_ends_in(inside);
  m_at = close + 1;
  std::string_view after = take_plain();
  if (!after.empty()) {
    if (util::trim(after).empty()) after = "";
    m_quoting = std::max(m_quoting, after.empty() ? Quoting::padded : Quoting::stray);
  }
  if (!has_doubled && after.empty()) return inside;
  return m_rewritten.emplace_back(util::replace_all(inside, "\"\"", "\"")).append(after);
}

bool CsvReader::is_blank() const {
  return std::ranges::all_of(m_fields, [](std::string_view field) { return util::trim(field).empty(); });
}

size_t whole_records_in(std::string_view text, char delimiter) {
  // Its LF may be still to come.
  if (text.ends_with('\r')) text.remove_suffix(1);
  if (text.find('"') == std::string_view::npos) return text.find_last_of("\r\n") + 1;
  size_t length = 0;
  for (CsvReader reader(text, delimiter); reader.next() && !reader.line_end().empty();) length = reader.bytes_passed();
  return length;
}

size_t line_ends_in(std::string_view text) {
  size_t count = 0;
  for (size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) ++count;
  for (size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1))
    count += text.substr(at).starts_with("\r\n") ? 0 : 1;
  return count;
}

}  // namespace datacharter::sniff
